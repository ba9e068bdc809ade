//! A task's blockers and mentions.

use foldback_api::{list_related_issues, update_issue};
use foldback_model::issues::{
    Blocker, IssueDetail, ListRelated, MAX_RELATED, Mention, Related, RelationKind, UpdateIssue,
};
use foldback_model::overview::Workspace;
use foldback_model::{ApiError, ApiResult, Choice, ErrorCode, IssueId, IssueRef, Limit, Offset};
use icondata_lu::LuLock;
use leptos::prelude::*;

use crate::components::{
    Button, Disclosure, Fields, Form, Input, Section, icon, keyed_rows, query_link, status_mark,
};
use crate::directory::Directory;
use crate::page::Address;
use crate::screen::{Question, Then};

/// A later page of one of the lists, which `?related=` and `?part=` name.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct RelatedPage {
    kind: RelationKind,
    number: u16,
    /// One more than a page shows, if another follows.
    tasks: Vec<Mention>,
}

pub async fn load(id: IssueId, address: &Address) -> ApiResult<Option<RelatedPage>> {
    let Some(kind) = address.option("related")? else {
        return Ok(None);
    };
    let number = address.option::<u16>("part")?.unwrap_or(1).max(1);
    let request = ListRelated {
        id: id.into(),
        kind,
        limit: Some(Limit::clamped(MAX_RELATED + 1)),
        offset: Some(Offset::clamped(i32::from(number - 1) * MAX_RELATED)),
        cursor: None,
    };
    let tasks = list_related_issues(request).await?;
    Ok(Some(RelatedPage {
        kind,
        number,
        tasks,
    }))
}

/// The rows of one list, and under them the links to its other pages.
fn list(
    detail: &IssueDetail,
    kind: RelationKind,
    later: Option<&RelatedPage>,
    address: &Address,
) -> Vec<AnyView> {
    let relations = &detail.relations;
    let later = later.filter(|page| page.kind == kind);
    let far_ends =
        |mentions: &[Mention]| Vec::from_iter(mentions.iter().map(|mention| mention.issue.clone()));
    let mut tasks = match (later, kind) {
        (Some(page), _) => far_ends(&page.tasks),
        (None, RelationKind::Outbound) => far_ends(&relations.related_work.outbound),
        (None, RelationKind::Inbound) => far_ends(&relations.related_work.inbound),
        (None, _) => relations.blocks.clone(),
    };
    let number = later.map_or(1, |page| page.number);
    let has_more = match later {
        Some(_) => tasks.len() > MAX_RELATED as usize,
        None => relations.truncated_relations.contains(&kind),
    };
    tasks.truncate(MAX_RELATED as usize);
    let mut rows = Vec::from_iter(tasks.iter().map(|task| row(kind.label(), task, None)));
    if number > 1 || has_more {
        let of_kind = address.without("part").with("related", kind.as_str());
        let link = |label, to: u16| query_link(label, format!("{of_kind}&part={to}"));
        let earlier = (number > 1).then(|| link("Earlier tasks", number - 1));
        let later = has_more.then(|| link("Later tasks", number.saturating_add(1)));
        let links = view! {
            <li class="row">
                <span class="hint w-20 shrink-0">{kind.label()}</span>
                {earlier}
                {later}
            </li>
        };
        rows.push(links.into_any());
    }
    rows
}

pub fn view(
    workspace: &Workspace,
    detail: &IssueDetail,
    later: Option<RelatedPage>,
    address: &Address,
) -> AnyView {
    let id = detail.issue.id;
    let relations = &detail.relations;
    let writes = workspace.may_write();
    // Locked blockers too: a manager who left one out would take it off.
    let current: Vec<IssueRef> = relations
        .blocked_by
        .iter()
        .map(|blocker| blocker.issue.id().into())
        .collect();
    let blocker = |Blocker {
                       issue,
                       terminal_blockers,
                   }: &Blocker| {
        let rest: Vec<_> = current
            .iter()
            .filter(|other| other.id() != Some(issue.id()))
            .cloned()
            .collect();
        let is_readable = matches!(issue, Related::Readable(_));
        let may_remove = writes && (is_readable || detail.can_manage);
        let remove = may_remove.then(|| remove_button(id, issue, rest));
        (
            row("Waits for", issue, remove),
            terminal_blockers
                .iter()
                .map(|task| row("… and so for", task, None))
                .collect_view(),
        )
            .into_any()
    };
    let blockers = keyed_rows(&relations.blocked_by, |blocker| blocker.issue.id(), blocker);
    let mut rows = Vec::new();
    for kind in [
        RelationKind::Blocks,
        RelationKind::Outbound,
        RelationKind::Inbound,
    ] {
        rows.extend(list(detail, kind, later.as_ref(), address));
    }
    let is_empty = rows.is_empty() && relations.blocked_by.is_empty();
    if is_empty && !writes {
        return ().into_any();
    }
    let submit = move |fields: Fields| {
        let blockers = fields
            .get("Blocker")
            .map(|added| [&current[..], &[added]].concat());
        async move { set_blockers(id, blockers?).await }
    };
    let form = writes.then(|| {
        view! {
            <Disclosure label="Add blocker">
                <Form verb="Add" inline=true submit>
                    <Input
                        label="Blocker"
                        placeholder="Find the task that this waits for"
                        task=true
                    />
                </Form>
            </Disclosure>
        }
    });
    let rows = (!is_empty).then(|| view! { <ul class="rows">{blockers} {rows}</ul> });
    view! { <Section title="Related work">{rows} {form}</Section> }.into_any()
}

/// `rest` are the blockers that stay.
fn remove_button(id: IssueId, blocker: &Related, rest: Vec<IssueRef>) -> AnyView {
    let label = format!("Remove blocker {}", blocker.identifier());
    let action = move || set_blockers(id, rest.clone());
    if matches!(blocker, Related::Readable(_)) {
        return view! {
            <Button class="quiet ml-auto" label action>
                "Remove"
            </Button>
        }
        .into_any();
    }
    let question = Question {
        title: format!("{label}?"),
        text: "You cannot read that task, so you will not be able to add it again.".into(),
        verb: "Remove",
    };
    view! {
        <Button class="quiet ml-auto" label question action>
            "Remove"
        </Button>
    }
    .into_any()
}

async fn set_blockers(id: IssueId, blockers: Vec<IssueRef>) -> ApiResult<Then> {
    match update_issue(UpdateIssue {
        blocked_by_issue_ids: Some(blockers),
        ..UpdateIssue::of(id)
    })
    .await
    {
        Err(error) if error.code == ErrorCode::NotFound => Err(ApiError::invalid(
            "Blocker",
            "names no task that you can read",
        )),
        saved => saved.map(|_| Then::Refresh),
    }
}

fn row(label: &'static str, task: &Related, action: Option<AnyView>) -> AnyView {
    let identifier = task.identifier().to_owned();
    let far_end = match task {
        Related::Readable(edge) => {
            let href = format!("/issues/{identifier}");
            let text = format!("{identifier} {}", edge.title);
            view! {
                {status_mark(edge.status)}
                <a class="link truncate" href=href>
                    {text}
                </a>
            }
            .into_any()
        }
        Related::Locked(_) => view! {
            <span class="flex items-center gap-3 text-private">
                {icon(LuLock)} {identifier} " is private"
            </span>
        }
        .into_any(),
    };
    view! {
        <li class="row">
            <span class="hint w-20 shrink-0">{label}</span>
            {far_end}
            {action}
        </li>
    }
    .into_any()
}
