//! Whether someone reads a task and why, and who has read it in the past.

use foldback_api::{explain_access, get_issue, list_access_history};
use foldback_model::issues::{GetIssue, Issue, ListOnIssue};
use foldback_model::oversight::{
    AccessEvent, AccessEventKind, EdgeKind, ExplainAccess, ExplainedReason, Explanation, PathStep,
};
use foldback_model::overview::Workspace;
use foldback_model::{ApiError, ApiResult, Choice, Subject};
use icondata_lu::{LuArrowRight, LuCircleCheck, LuCircleX};
use leptos::prelude::*;

use super::sharing::lift_seal;
use crate::components::{
    Filters, Heading, Section, ago, empty, icon, keyed_rows, page_offset, pager, paging_limit,
    private_badge,
};
use crate::directory::{Directory, or_none, parse_subject};
use crate::page::{Address, page, workspace_of};

type Data = (Issue, Option<(Subject, Explanation)>, Vec<AccessEvent>);

#[component]
pub fn IssueAccessPage() -> impl IntoView {
    page(load, view)
}

async fn load(address: Address) -> ApiResult<(Workspace, Data)> {
    let issue = get_issue(GetIssue::of(address.segment("id", "Task")?))
        .await?
        .issue;
    let explanation = async {
        let Some(subject) = parse_subject(&address.text("who")) else {
            return Ok(None);
        };
        let subject_id = subject
            .id()
            .parse()
            .map_err(|problem| ApiError::invalid("who", problem))?;
        let explanation = explain_access(ExplainAccess {
            id: issue.id.into(),
            subject_type: subject.subject_type(),
            subject_id,
        });
        Ok(Some((subject, explanation.await?)))
    };
    let history = ListOnIssue {
        id: issue.id.into(),
        limit: paging_limit(),
        offset: page_offset(&address)?,
        cursor: None,
    };
    let (workspace, explanation, events) = futures::try_join!(
        workspace_of(issue.company_id),
        explanation,
        list_access_history(history)
    )?;
    Ok((workspace, (issue, explanation, events)))
}

fn view(
    workspace: &Workspace,
    (issue, explanation, mut events): Data,
    address: Address,
) -> AnyView {
    let task = format!("/issues/{}", issue.identifier);
    let pager = pager(&mut events, &address, ["Newer", "Older"]);
    let filters = Filters {
        path: format!("{task}/access"),
        address: &address,
    };
    let picker = filters.picker(
        "who",
        "Person or agent",
        or_none("Choose…", workspace.subject_options(None, |_| true)),
    );
    let verdict =
        explanation.map(|(subject, explanation)| verdict(workspace, &subject, explanation));
    let history = if events.is_empty() {
        empty("It has always been open.")
    } else {
        view! {
            <ul class="rows">
                {events.into_iter().map(|event| event_row(workspace, event)).collect_view()}
            </ul>
        }
        .into_any()
    };
    let title = format!("Access to {}", issue.identifier);
    let badge = private_badge(issue.visibility);
    view! {
        <div class="grid max-w-3xl grid-cols-1 gap-8">
            <div class="grid grid-cols-1 gap-1">
                <a
                    class="max-w-full justify-self-start truncate text-soft hover:text-ink"
                    href=task
                >
                    {issue.title}
                </a>
                <Heading title>{badge}</Heading>
            </div>
            <Section title="Explain" hint="Can this person or agent read it, and why?">
                <div class="w-64 max-w-full">{picker}</div>
                {verdict}
            </Section>
            <Section
                title="History"
                hint="Each line is about one reason. Someone keeps access until their last one ends."
            >
                {history}
                {pager}
            </Section>
        </div>
    }
    .into_any()
}

fn verdict(workspace: &Workspace, subject: &Subject, explanation: Explanation) -> AnyView {
    let Explanation {
        can_read,
        visibility,
        reasons,
        acts_for_user_ids,
        seals,
    } = explanation;
    let why = match (can_read, visibility.is_private(), reasons.is_empty()) {
        (true, false, _) => "can read it, because it is open",
        (true, true, true) => "can read it, through work above it that you cannot read",
        (true, true, false) => "can read it",
        (false, _, false) => "cannot read it until a change of its configuration is confirmed",
        (false, _, true) => "cannot read it, and holds no reason in force on it or above it",
    };
    let (glyph, colour) = if can_read {
        (LuCircleCheck, "text-good")
    } else {
        (LuCircleX, "text-bad")
    };
    let people = Vec::from_iter(
        acts_for_user_ids
            .into_iter()
            .map(|id| workspace.name_of(&Subject::User(id))),
    );
    let acts_for = (visibility.is_private() && !people.is_empty())
        .then(|| view! { <p>{format!("Only while it acts for {}.", people.join(" or "))}</p> });
    let seals = seals.into_iter().map(|seal| {
        lift_seal(
            seal.issue_id,
            &format!(
                "A seal on {} keeps out the readers of the work above it.",
                seal.identifier
            ),
        )
    });
    view! {
        <div class="card grid grid-cols-1 gap-3 p-4">
            <p class=format!(
                "flex items-center gap-2 font-medium {colour}",
            )>{icon(glyph)} {format!("{} {why}.", workspace.name_of(subject))}</p>
            {acts_for}
            <ul aria-label="Paths" class="grid grid-cols-1 gap-2 empty:hidden">
                {keyed_rows(reasons, |explained| explained.reason.id, path)}
            </ul>
            {seals.collect_view()}
        </div>
    }
    .into_any()
}

fn path(ExplainedReason { reason, path }: ExplainedReason) -> AnyView {
    let arrow = |label: &'static str| view! { <span class="hint flex items-center gap-1">{label} {icon(LuArrowRight)}</span> };
    let step = |PathStep { id, name, edge }| {
        let href = if edge == Some(EdgeKind::Project) {
            format!("/projects/{id}")
        } else {
            format!("/issues/{name}")
        };
        view! {
            <a class="button max-w-48" href=href>
                <span class="truncate">{name}</span>
            </a>
            {edge.map(|edge| arrow(edge.label()))}
        }
    };
    view! {
        <li class="flex flex-wrap items-center gap-2">
            <span class="badge bg-private-wash text-private">
                {reason.source.label()} {reason.expires_at.map(|end| (" · ends ", ago(end)))}
                {reason.suspended.then_some(" · suspended")}
            </span>
            {arrow("on")}
            {path.into_iter().map(step).collect_view()}
        </li>
    }
    .into_any()
}

fn event_row(workspace: &Workspace, event: AccessEvent) -> AnyView {
    let subject = workspace
        .directory
        .iter()
        .find(|entry| Some(entry.subject.id()) == event.subject_id);
    let name = subject.map(|entry| {
        view! {
            <span class="font-medium">{entry.name.clone()}</span>
            " "
        }
    });
    let notes = [
        event.source.map(|source| source.label().to_owned()),
        event.inherited_from.map(|scope| format!("from {scope}")),
        event
            .by_user_id
            .map(|id| format!("by {}", workspace.name_of(&Subject::User(id)))),
    ];
    let colours = if event.kind == AccessEventKind::BreakGlass {
        "bg-bad-wash font-medium text-bad"
    } else {
        ""
    };
    view! {
        <li class=format!("row {colours}")>
            <p class="min-w-0 grow wrap-anywhere">
                {name} {event.kind.label()}
                <span class="hint">
                    {String::from_iter(
                        notes.into_iter().flatten().map(|note| format!(" · {note}")),
                    )}
                </span>
            </p>
            <span class="hint">{ago(event.at)}</span>
        </li>
    }
    .into_any()
}
