//! The sharing panel, for tasks and for projects: who reads, and for which reasons.

use foldback_model::{ApiError, ApiResult, Subject, Visibility, Workspace};
use icondata_lu::{LuGlobe, LuLock};
use leptos::prelude::*;

use super::{Avatar, Fields, Form, Select, icon};
use crate::directory::{Directory, or_none, parse_subject};
use crate::screen::{Question, Then, screen};

pub struct Reader {
    pub subject: Subject,
    pub reasons: Vec<Reason>,
}

pub struct Reason {
    pub text: AnyView,
    /// The button that ends it, where it can be ended from here.
    pub end: Option<AnyView>,
}

pub fn audience_panel(visibility: Visibility, summary: String, content: AnyView) -> AnyView {
    let (glyph, title, colours) = match visibility {
        Visibility::Private => (LuLock, "Private", "bg-private-wash text-private"),
        Visibility::Open => (LuGlobe, "Open", "bg-shade"),
    };
    view! {
        <section aria-label="Sharing" class="card overflow-hidden">
            <div class=format!("px-4 py-3 {colours}")>
                <h2 class="flex items-center gap-2">{icon(glyph)} {title}</h2>
                <p class="mt-0.5 text-xs wrap-anywhere">{summary}</p>
            </div>
            <div class="*:border-t *:px-4 *:py-3">{content}</div>
        </section>
    }
    .into_any()
}

pub fn reader_list(workspace: &Workspace, readers: Vec<Reader>) -> AnyView {
    let reason = |Reason { text, end }| {
        view! { <li class="flex min-h-5 items-center justify-between gap-2"><span class="hint wrap-anywhere">{text}</span> {end}</li> }
    };
    let reader = |Reader { subject, reasons }| {
        let (name, agent) = (workspace.name_of(&subject), subject.agent_id().is_some());
        let aside = if agent {
            "agent, while acting for a reader"
        } else if subject == workspace.me() {
            "you"
        } else {
            ""
        };
        let (label, pictured) = (name.clone(), name.clone());
        view! {
            <li aria-label=label class="flex gap-2.5">
                <Avatar name=pictured agent />
                <div class="min-w-0 grow">
                    <p class="leading-6 font-medium wrap-anywhere">{name} <span class="hint ml-1.5">{aside}</span></p>
                    <ul>{reasons.into_iter().map(reason).collect_view()}</ul>
                </div>
            </li>
        }
    };
    view! { <ul aria-label="Readers" class="grid gap-2.5">{readers.into_iter().map(reader).collect_view()}</ul> }
        .into_any()
}

/// A form that adds anyone not in `present`, with a caution before an agent.
pub fn add_reader<F>(
    workspace: &Workspace,
    present: &[Subject],
    add: impl Fn(Subject) -> F + Copy + Send + 'static,
) -> AnyView
where
    F: Future<Output = ApiResult<()>> + 'static,
{
    const LABEL: &str = "Add a person or agent";
    let (screen, directory) = (screen(), workspace.directory.clone());
    let submit = move |fields: Fields| {
        let subject = parse_subject(&fields.text(LABEL));
        let entry = directory.iter().find(|entry| Some(&entry.subject) == subject.as_ref()).cloned();
        async move {
            let entry = entry.ok_or_else(|| ApiError::invalid(LABEL, "choose someone first"))?;
            if entry.subject.agent_id().is_some() && !screen.confirm(caution(&entry.name)).await {
                return Ok(Then::Stay);
            }
            add(entry.subject).await?;
            screen.say(format!("Shared with {}", entry.name));
            Ok(Then::Refresh)
        }
    };
    let options = or_none("Choose…", workspace.subject_options(None, |subject| !present.contains(subject)));
    view! { <Form verb="Share" inline=true submit><Select label=LABEL options /></Form> }.into_any()
}

fn caution(agent: &str) -> Question {
    let text = format!(
        "{agent} will read this only while it acts for someone who can read it too.\n\n\
         But an agent can keep what it reads, in its memory, its files or other tools, and repeat it elsewhere. \
         Revoking does not take that back."
    );
    Question { title: format!("Share with the agent {agent}?"), text, verb: "Share" }
}
