//! The tasks, as a nested list or as a board. Filters, order and layout live in the URL.

mod board;
mod first_steps;
mod rows;
mod scrolling;

use foldback_api::{count_issues, list_outline};
use foldback_model::issue_views::Outline;
use foldback_model::issues::{Issue, IssueQuery, IssueSort, IssueStatus, Priority, Visibility};
use foldback_model::overview::Workspace;
use foldback_model::{ApiResult, Direction, Limit, Subject};
use icondata_lu::{LuKanban, LuListTree, LuPlus};
use leptos::prelude::*;
use rows::Marks;
use scrolling::Scroller;

use crate::components::{Filters, Heading, empty, icon};
use crate::directory::{Directory, options_of, or_none, parse_subject};
use crate::page::{Address, page};

const FILTERS: [&str; 6] = [
    "q",
    "status",
    "priority",
    "assignee",
    "project",
    "visibility",
];

#[derive(serde::Serialize, serde::Deserialize)]
enum Tasks {
    List(Outline),
    /// A column for each status.
    Board(Vec<(IssueStatus, Vec<Issue>)>),
}

#[component]
pub fn IssueListPage() -> impl IntoView {
    // Made here, because the view is drawn again whenever the data changes.
    let marks = Marks::new();
    let scroller = Scroller::new(marks);
    page(load, move |workspace, data, address| {
        view(workspace, data, &address, marks, scroller)
    })
}

fn is_filtered(address: &Address) -> bool {
    FILTERS
        .iter()
        .any(|name| !address.text(name).trim().is_empty())
}

fn query(workspace: &Workspace, address: &Address) -> ApiResult<IssueQuery> {
    let assignee = parse_subject(&address.text("assignee"));
    let oldest = address.text("sort") == "oldest";
    Ok(IssueQuery {
        q: address.option("q")?,
        status: Vec::from_iter(address.option("status")?),
        priority: Vec::from_iter(address.option("priority")?),
        visibility: Vec::from_iter(address.option("visibility")?),
        project_id: Vec::from_iter(address.option("project")?),
        parent_id: Vec::from_iter(address.option("parent")?),
        assignee_user_id: Vec::from_iter(
            assignee
                .as_ref()
                .and_then(|subject| subject.user_id()?.parse().ok()),
        ),
        assignee_agent_id: Vec::from_iter(assignee.as_ref().and_then(Subject::agent_id)),
        sort_field: if oldest {
            Some(IssueSort::Created)
        } else {
            address.option("sort")?
        },
        sort_dir: oldest.then_some(Direction::Asc),
        limit: Some(Limit::clamped(50)),
        ..IssueQuery::of(workspace.company.id)
    })
}

/// With a filter, a match is listed whether or not its parent matches.
fn outline_query(workspace: &Workspace, address: &Address) -> ApiResult<IssueQuery> {
    let query = query(workspace, address)?;
    Ok(IssueQuery {
        top_level: !is_filtered(address) && query.parent_id.is_empty(),
        ..query
    })
}

async fn load(address: Address) -> ApiResult<(Workspace, (Tasks, i64))> {
    let workspace = address.workspace().await?;
    let tasks = async {
        match &*address.text("view") {
            "board" => board::load(query(&workspace, &address)?)
                .await
                .map(Tasks::Board),
            _ => list_outline(outline_query(&workspace, &address)?)
                .await
                .map(Tasks::List),
        }
    };
    let (tasks, count) = futures::try_join!(tasks, count_issues(query(&workspace, &address)?))?;
    Ok((workspace, (tasks, count.count)))
}

fn view(
    workspace: &Workspace,
    (tasks, count): (Tasks, i64),
    address: &Address,
    marks: Marks,
    scroller: Scroller,
) -> AnyView {
    let path = workspace.path("issues");
    let parent = address.text("parent");
    let on_board = matches!(tasks, Tasks::Board(_));
    let filtered = is_filtered(address) || !parent.is_empty();
    let next = if let Tasks::List(outline) = &tasks {
        outline.next_cursor.clone()
    } else {
        None
    };
    scroller.continue_from(outline_query(workspace, address).ok(), next);
    if count == 0 {
        marks.redraw(std::iter::empty());
    }
    let content = match tasks {
        Tasks::Board(columns) => board::view(workspace, columns, address, marks),
        Tasks::List(_) if count == 0 && filtered => {
            empty("No task that you can read matches these filters.")
        }
        Tasks::List(_) if count == 0 => {
            empty("No tasks yet. A new one is open to the company unless you make it private.")
        }
        Tasks::List(outline) => view! {
            <div class="rows @container">
                {rows::view(workspace, outline.rows, marks)} {scroller.view()}
            </div>
        }
        .into_any(),
    };
    let layout = |label, glyph, value, current: bool| {
        let href = format!(
            "{path}{}",
            address.with("view", value).trim_end_matches('?')
        );
        view! {
            <a class="tab" aria-current=current.then_some("page") href=href>
                {icon(glyph)}
                {label}
            </a>
        }
    };
    let layouts = [
        layout("List", LuListTree, "", !on_board),
        layout("Board", LuKanban, "board", on_board),
    ];
    let clear = filtered.then(|| format!("{path}{}", if on_board { "?view=board" } else { "" }));
    let new_task = workspace.may_write().then(|| workspace.path("issues/new"));
    let under = if parent.is_empty() {
        parent
    } else {
        format!(" under {}", parent.trim())
    };
    view! {
        <Heading title="Tasks">
            {clear
                .map(|href| {
                    view! {
                        <a class="link" href=href>
                            "Clear filters"
                        </a>
                    }
                })}
            <span class="px-1 text-soft">
                {format!("{count} {}{under}", if count == 1 { "task" } else { "tasks" })}
            </span> <nav aria-label="Layout" class="tabs">
                {layouts}
            </nav>
            {new_task
                .map(|href| {
                    view! {
                        <a class="button primary" href=href>
                            {icon(LuPlus)}
                            "New task"
                        </a>
                    }
                })}
        </Heading>
        {(!filtered).then(|| first_steps::view(workspace, count))}
        {filters(workspace, address)}
        {content}
        {(!on_board).then(|| rows::bulk_bar(marks))}
    }
    .into_any()
}

fn filters(workspace: &Workspace, address: &Address) -> AnyView {
    let filters = Filters {
        path: workspace.path("issues"),
        address,
    };
    let sorts = [
        ("priority", "Most urgent first"),
        ("updated", "Last updated first"),
        ("created", "Newest first"),
        ("oldest", "Oldest first"),
    ];
    let sorts = Vec::from(sorts.map(|(value, label)| (value.into(), label.into())));
    view! {
        <div role="search" class="filters">
            {filters.text("q", "Search", "Filter by words, then Enter")}
            {filters.picker("status", "Status", or_none("Any status", options_of::<IssueStatus>()))}
            {filters
                .picker("priority", "Priority", or_none("Any priority", options_of::<Priority>()))}
            {filters
                .picker(
                    "assignee",
                    "Assignee",
                    or_none("Any assignee", workspace.subject_options(None, |_| true)),
                )}
            {filters
                .picker(
                    "project",
                    "Project",
                    or_none(
                        "Any project",
                        workspace.project_options(address.text("project").parse().ok()),
                    ),
                )}
            {filters
                .picker(
                    "visibility",
                    "Visibility",
                    or_none("Any visibility", options_of::<Visibility>()),
                )}
            {filters.picker("sort", "Order", sorts)}
        </div>
    }
    .into_any()
}
