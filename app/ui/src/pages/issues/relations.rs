//! A task's blockers and mentions.

use foldback_api::update_issue;
use foldback_model::{
    ApiError, ApiResult, Blocker, ErrorCode, IssueDetail, IssueRef, Mention, Related, UpdateIssue,
    Workspace,
};
use icondata_lu::LuLock;
use leptos::prelude::*;
use uuid::Uuid;

use crate::components::{
    Button, Disclosure, Fields, Form, Input, Section, icon, keyed_rows, status_mark,
};
use crate::directory::Directory;
use crate::screen::{Question, Then};

pub fn view(workspace: &Workspace, detail: &IssueDetail) -> AnyView {
    let (id, relations, writes) = (detail.issue.id, &detail.relations, workspace.may_write());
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
    let mentions = |label, mentions: &[Mention]| {
        mentions
            .iter()
            .map(|mention| row(label, &mention.issue, None))
            .collect::<Vec<_>>()
    };
    let blockers = keyed_rows(&relations.blocked_by, |blocker| blocker.issue.id(), blocker);
    let mut rows = Vec::new();
    rows.extend(
        relations
            .blocks
            .iter()
            .map(|task| row("Holds up", task, None)),
    );
    rows.extend(mentions("Mentions", &relations.related_work.outbound));
    rows.extend(mentions("Mentioned in", &relations.related_work.inbound));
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
fn remove_button(id: Uuid, blocker: &Related, rest: Vec<IssueRef>) -> AnyView {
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

async fn set_blockers(id: Uuid, blockers: Vec<IssueRef>) -> ApiResult<Then> {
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
            let (href, text) = (
                format!("/issues/{identifier}"),
                format!("{identifier} {}", edge.title),
            );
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
