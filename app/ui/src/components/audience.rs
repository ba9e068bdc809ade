//! The sharing panel, for tasks and for projects: who reads, and for which reasons.

use chrono::{TimeDelta, Utc};
use foldback_model::issues::Visibility;
use foldback_model::oversight::{AccessChange, NewGrant};
use foldback_model::overview::{DirectoryEntry, Workspace};
use foldback_model::{ApiError, ApiResult, GrantId, Moment, Patch, Subject};
use icondata_lu::{LuGlobe, LuLock};
use leptos::prelude::*;

use super::{
    Avatar, Fields, Form, Scope, Select, confirm_change, icon, keyed_rows, steering_warning,
};
use crate::directory::{Directory, or_none, parse_subject, subject_value};
use crate::screen::{Question, Then, screen};

pub struct Reader {
    pub subject: Subject,
    pub reasons: Vec<Reason>,
}

pub struct Reason {
    pub id: GrantId,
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
    let reason = |Reason { text, end, .. }| {
        view! {
            <li class="flex min-h-5 items-center justify-between gap-2">
                <span class="hint wrap-anywhere">{text}</span>
                {end}
            </li>
        }
    };
    let reader = |Reader { subject, reasons }| {
        let name = workspace.name_of(&subject);
        let agent = subject.agent_id().is_some();
        let aside = if agent {
            "agent, while acting for a reader"
        } else if subject == workspace.me() {
            "you"
        } else {
            ""
        };
        let label = name.clone();
        let pictured = name.clone();
        view! {
            <li aria-label=label class="flex gap-2.5">
                <Avatar name=pictured agent />
                <div class="min-w-0 grow">
                    <p class="leading-6 font-medium wrap-anywhere">
                        {name} <span class="hint ml-1.5">{aside}</span>
                    </p>
                    <ul>{keyed_rows(reasons, |reason| reason.id, reason)}</ul>
                </div>
            </li>
        }
    };
    view! {
        <ul aria-label="Readers" class="grid gap-2.5">
            {keyed_rows(readers, |reader| subject_value(&reader.subject), reader)}
        </ul>
    }
    .into_any()
}

const LIVES: [(i64, &str); 5] = [
    (1, "1 hour"),
    (24, "1 day"),
    (168, "1 week"),
    (720, "30 days"),
    (2_160, "90 days"),
];

/// A form that adds anyone not in `present`, after a preview.
pub fn add_reader<P, A>(
    workspace: &Workspace,
    present: &[Subject],
    scope: Scope,
    preview: impl Fn(NewGrant) -> P + Copy + Send + 'static,
    add: impl Fn(NewGrant) -> A + Copy + Send + 'static,
) -> AnyView
where
    P: Future<Output = ApiResult<AccessChange>> + 'static,
    A: Future<Output = ApiResult<()>> + 'static,
{
    const LABEL: &str = "Add a person or agent";
    let screen = screen();
    let task_id = match scope {
        Scope::Task(id) => Some(id),
        Scope::Project(_) => None,
    };
    let may_expire = task_id.is_some();
    let submit = move |fields: Fields| async move {
        let subject = parse_subject(&fields.text(LABEL));
        let entry = screen
            .directory()
            .into_iter()
            .find(|entry| Some(&entry.subject) == subject.as_ref());
        let entry = entry.ok_or_else(|| ApiError::invalid(LABEL, "choose someone first"))?;
        let life = fields
            .option("For")?
            .and_then(|hours: i64| LIVES.into_iter().find(|life| life.0 == hours));
        let grant = NewGrant {
            subject_type: entry.subject.subject_type(),
            subject_id: entry
                .subject
                .id()
                .parse()
                .map_err(|problem| ApiError::invalid(LABEL, problem))?,
            expires_at: life.map_or(Patch::Keep, |(hours, _)| {
                Patch::Set(Moment(Utc::now() + TimeDelta::hours(hours)))
            }),
        };
        let mut question = question(&entry, life.map(|life| life.1));
        if let Some(agent_id) = entry.subject.agent_id()
            && let Some(warning) = steering_warning(screen, agent_id, task_id).await?
        {
            question.text = format!("{warning}\n\n{}", question.text);
        }
        if !confirm_change(screen, question, preview(grant.clone()).await?).await {
            return Ok(Then::Stay);
        }
        add(grant).await?;
        screen.say(format!("Shared with {}", entry.name));
        Ok(Then::Refresh)
    };
    let options = or_none(
        "Choose…",
        workspace.subject_options(None, |subject| !present.contains(subject)),
    );
    let lives = or_none(
        "No end",
        LIVES
            .map(|(hours, label)| (hours.to_string(), label.into()))
            .into(),
    );
    view! {
        <Form verb="Share" inline=true submit>
            <div class="w-full">
                <Select label=LABEL options />
            </div>
            {may_expire.then(|| view! { <Select label="For" options=lives /> })}
        </Form>
    }
    .into_any()
}

fn question(DirectoryEntry { name, subject, .. }: &DirectoryEntry, life: Option<&str>) -> Question {
    let lasts = life.map_or("It lasts until you end it.".into(), |life| {
        format!("It ends by itself in {life}.")
    });
    if subject.agent_id().is_none() {
        return Question {
            title: format!("Share with {name}?"),
            text: lasts,
            verb: "Share",
        };
    }
    let text = format!(
        "{name} will read this only while it acts for someone who can read it too. {lasts}\n\n\
         But an agent can keep what it reads, in its memory, its files or other tools, and repeat it elsewhere. \
         Revoking does not take that back."
    );
    Question {
        title: format!("Share with the agent {name}?"),
        text,
        verb: "Share",
    }
}
