//! The lines of a thread that tell of a change or a run.

use chrono::NaiveDate;
use foldback_model::issue_views::{Changed, Place, TaskChange};
use foldback_model::runs::Run;
use foldback_model::{Choice, LabelId, Subject, Time};
use icondata_lu::{
    LuBox, LuCalendar, LuCornerDownRight, LuGlobe, LuLock, LuPause, LuPencil, LuPlay, LuTag,
    LuTarget, LuUserRound,
};
use leptos::prelude::*;

use crate::components::runs::{RunBadge, duration, run_remark};
use crate::components::tracking::{date_name, label_names};
use crate::components::{Ago, Avatar, Icon, Name, PriorityIcon, StatusIcon};
use crate::store::{AppStore, use_store};
use crate::wording::{counted, usage_cost};

/// Its first space does not break, so no line starts with it.
const DOT: &str = "\u{a0}· ";

fn line(mark: AnyView, actor: Option<Subject>, words: AnyView, time: Time) -> AnyView {
    let actor = actor.map_or_else(|| strong("Foldback"), name);
    view! {
        <div class="happening">
            <span aria-hidden="true">{mark}</span>
            <p class="min-w-0 wrap-anywhere">{actor} " " {words} {DOT} <Ago time /></p>
        </div>
    }
    .into_any()
}

fn strong(text: impl Into<String>) -> AnyView {
    view! { <b>{text.into()}</b> }.into_any()
}

fn name(subject: Subject) -> AnyView {
    view! {
        <b>
            <Name subject />
        </b>
    }
    .into_any()
}

fn icon(glyph: icondata_core::Icon) -> AnyView {
    view! { <Icon glyph class="size-3.5" /> }.into_any()
}

fn place(place: Place, unknown: &'static str) -> AnyView {
    let (href, text) = match place {
        Place::Task {
            identifier, title, ..
        } => (
            format!("/issues/{identifier}"),
            format!("{identifier} {title}"),
        ),
        Place::Project { id, name } => (format!("/projects/{id}"), name),
        Place::Goal { id, title } => (format!("/goals/{id}"), title),
        Place::Unknown => return unknown.into_any(),
    };
    view! {
        <a class="link" href=href>
            {text}
        </a>
    }
    .into_any()
}

/// "changed the status from A to B", or the same for a value that was set or removed.
fn from_to(noun: &str, from: Option<AnyView>, to: Option<AnyView>) -> AnyView {
    let parts = match (from, to) {
        (Some(from), Some(to)) => vec![
            format!("changed the {noun} from ").into_any(),
            from,
            " to ".into_any(),
            to,
        ],
        (None, to) => vec![format!("set the {noun} to ").into_any(), to.into_any()],
        (Some(from), None) => vec![
            "removed ".into_any(),
            from,
            format!(" as the {noun}").into_any(),
        ],
    };
    parts.into_any()
}

/// "added the labels Bug, Design and removed the label Docs". It follows the labels' names.
fn label_changes(store: AppStore, added: Vec<LabelId>, removed: Vec<LabelId>) -> AnyView {
    let words = move || {
        let mut parts = Vec::new();
        for (verb, ids) in [("added ", &added), ("removed ", &removed)] {
            if ids.is_empty() {
                continue;
            }
            if !parts.is_empty() {
                parts.push(" and ".into_any());
            }
            parts.push(verb.into_any());
            parts.extend(labels(store, ids));
        }
        parts
    };
    words.into_any()
}

fn labels(store: AppStore, ids: &[LabelId]) -> Vec<AnyView> {
    let known = store.labels_of(ids);
    let mut parts = Vec::new();
    match known.len() {
        0 => {}
        1 => parts.push("the label ".into_any()),
        _ => parts.push("the labels ".into_any()),
    }
    let deleted = ids.len() - known.len();
    if !known.is_empty() {
        parts.push(strong(label_names(&known)));
    }
    if deleted > 0 {
        let joint = if known.is_empty() { "" } else { " and " };
        let count = counted(deleted as i64, "deleted label", "deleted labels");
        parts.push(format!("{joint}{count}").into_any());
    }
    parts
}

pub fn change_line(change: TaskChange) -> AnyView {
    let store = use_store();
    let (mark, words) = match change.what {
        Changed::Title { from, to: Some(to) } => (
            icon(LuPencil),
            from_to("title", Some(strong(from)), Some(strong(to))),
        ),
        Changed::Title { from, to: None } => (
            icon(LuPencil),
            ("changed the title from ", strong(from)).into_any(),
        ),
        Changed::Description => (icon(LuPencil), "edited the description".into_any()),
        Changed::Status { from, to } => (
            view! { <StatusIcon status=to /> }.into_any(),
            from_to(
                "status",
                Some(strong(from.label())),
                Some(strong(to.label())),
            ),
        ),
        Changed::Priority { from, to } => (
            view! { <PriorityIcon priority=to /> }.into_any(),
            from_to(
                "priority",
                Some(strong(from.label())),
                Some(strong(to.label())),
            ),
        ),
        Changed::Assignee { from, to } => (
            icon(LuUserRound),
            from_to("assignee", from.map(name), to.map(name)),
        ),
        Changed::Responsible { from, to } => (
            icon(LuUserRound),
            from_to("responsible person", from.map(name), to.map(name)),
        ),
        Changed::Parent { from, to } => {
            let task = |task| place(task, "a private or deleted task");
            (
                icon(LuCornerDownRight),
                from_to("parent", from.map(task), to.map(task)),
            )
        }
        Changed::Project { from, to } => {
            let project = |project| place(project, "a private or deleted project");
            (
                icon(LuBox),
                from_to("project", from.map(project), to.map(project)),
            )
        }
        Changed::Goal { from, to } => {
            let goal = |goal| place(goal, "a deleted goal");
            (
                icon(LuTarget),
                from_to("goal", from.map(goal), to.map(goal)),
            )
        }
        Changed::Labels { added, removed } => (icon(LuTag), label_changes(store, added, removed)),
        Changed::DueDate { from, to } => {
            let today = untrack(|| store.today());
            let day = |day: NaiveDate| strong(date_name(day, today));
            (
                icon(LuCalendar),
                from_to("due date", from.map(day), to.map(day)),
            )
        }
        Changed::MadePrivate => (icon(LuLock), "made the task private".into_any()),
        Changed::Opened => (icon(LuGlobe), "opened the task to the company".into_any()),
        Changed::Paused => (icon(LuPause), "paused the task".into_any()),
        Changed::Resumed => (icon(LuPlay), "resumed the task".into_any()),
    };
    line(mark, change.actor, words, change.created_at)
}

pub fn run_line(run: Run) -> AnyView {
    let agent = Subject::Agent(run.agent_id);
    let mark = view! { <Avatar subject=agent.clone() size="small" /> }.into_any();
    let link = match run.content {
        Some(_) => view! {
            <a class="link" href=format!("/runs/{}", run.id)>
                "run"
            </a>
        }
        .into_any(),
        None => "private run".into_any(),
    };
    let mut facts = Vec::new();
    if run.content.is_some() {
        facts.push(run_remark(&run));
    }
    facts.extend(run.duration_ms.map(duration));
    facts.extend(usage_cost(&run.usage_json));
    let facts = facts
        .iter()
        .map(|fact| format!("{DOT}{fact}"))
        .collect::<String>();
    let words = view! {
        "started a "
        {link}
        " "
        <RunBadge status=run.status />
        {facts}
    };
    line(mark, Some(agent), words.into_any(), run.created_at)
}
