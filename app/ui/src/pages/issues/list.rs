//! The task list. Its filters live in the URL.

use foldback_api::{count_issues, list_issues};
use foldback_model::{ApiResult, Issue, IssueQuery, IssueSort, IssueStatus, Subject, Visibility, Workspace};
use icondata_lu::LuPlus;
use leptos::prelude::*;

use crate::components::{Filters, Heading, empty, icon, issue_rows, page_offset, pager, paging_limit};
use crate::directory::{Directory, options_of, or_none, parse_subject};
use crate::page::{Address, page};

#[component]
pub fn IssueListPage() -> impl IntoView {
    page(load, view)
}

async fn load(address: Address) -> ApiResult<(Workspace, (Vec<Issue>, i64))> {
    let workspace = address.workspace().await?;
    let assignee = parse_subject(&address.text("assignee"));
    let query = IssueQuery {
        company_id: workspace.company.id,
        q: address.option("q")?,
        status: Vec::from_iter(address.option("status")?),
        visibility: Vec::from_iter(address.option("visibility")?),
        project_id: Vec::from_iter(address.option("project")?),
        parent_id: Vec::from_iter(address.option("parent")?),
        assignee_user_id: Vec::from_iter(assignee.as_ref().and_then(|subject| subject.user_id()?.parse().ok())),
        assignee_agent_id: Vec::from_iter(assignee.as_ref().and_then(Subject::agent_id)),
        sort_field: address.option("sort")?,
        limit: paging_limit(),
        offset: page_offset(&address)?,
        ..IssueQuery::default()
    };
    let (issues, count) = futures::try_join!(list_issues(query.clone()), count_issues(query))?;
    Ok((workspace, (issues, count.count)))
}

fn view(workspace: &Workspace, (mut issues, count): (Vec<Issue>, i64), address: Address) -> AnyView {
    let pager = pager(&mut issues, &address, ["Previous", "Next"]);
    let filtered = address.with("sort", "") != "?";
    let rows = match (issues.is_empty(), filtered) {
        (false, _) => issue_rows(workspace, issues),
        (true, true) => empty("No task that you can read matches these filters."),
        (true, false) => empty("No tasks yet. A new one is open to the company unless you make it private."),
    };
    let (new_task, all_tasks) = (workspace.may_write().then(|| workspace.path("issues/new")), workspace.path("issues"));
    view! {
        <Heading title="Tasks">
            {filtered.then(|| view! { <a class="link" href=all_tasks>"Clear filters"</a> })}
            <span class="px-1 text-soft">{format!("{count} {}", if count == 1 { "task" } else { "tasks" })}</span>
            {new_task.map(|href| view! { <a class="button primary" href=href>{icon(LuPlus)} "New task"</a> })}
        </Heading>
        {filters(workspace, &address)}
        {rows}
        {pager}
    }
    .into_any()
}

fn filters(workspace: &Workspace, address: &Address) -> AnyView {
    let filters = Filters { path: workspace.path("issues"), address };
    let mut sorts = options_of::<IssueSort>();
    sorts.retain(|(value, _)| *value != IssueSort::Id.to_string());
    view! {
        <div role="search" class="grid grid-cols-2 gap-2 lg:grid-cols-7">
            {filters.text("q", "Search", "Search, then press Enter")}
            {filters.picker("status", "Status", or_none("Any status", options_of::<IssueStatus>()))}
            {filters.picker("assignee", "Assignee", or_none("Any assignee", workspace.subject_options(None, |_| true)))}
            {filters.picker("project", "Project", or_none("Any project", workspace.project_options(address.text("project").parse().ok())))}
            {filters.picker("visibility", "Visibility", or_none("Any visibility", options_of::<Visibility>()))}
            {filters.picker("sort", "Order", sorts)}
        </div>
    }
    .into_any()
}
