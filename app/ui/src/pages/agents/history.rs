//! The history panel: an agent's revisions, the difference between any two, and rollback.

use foldback_api::{diff_config, list_config_revisions, preview_rollback, roll_back_config};
use foldback_model::agents::{
    Agent, ConfigDiff, ConfigRevision, DiffConfig, ListRevisions, RevisionNumber, RevisionPath,
    RollBack,
};
use foldback_model::overview::Workspace;
use foldback_model::{AgentId, ApiError, ApiResult, Choice, Subject};
use leptos::prelude::*;

use crate::components::{
    Fields, Form, Input, Section, ago, diff_view, field_name, keyed_rows, page_offset, pager,
    paging_limit, person,
};
use crate::directory::Directory;
use crate::page::Address;
use crate::screen::{Question, Then, screen};

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct History {
    revisions: Vec<ConfigRevision>,
    /// That of `?from=` and `?to=`, or else of the latest revision.
    diff: ConfigDiff,
}

pub async fn load(id: AgentId, address: &Address) -> ApiResult<History> {
    let number = |name| {
        address
            .option(name)
            .map(|number| number.map(RevisionNumber::clamped))
    };
    let list = ListRevisions {
        id: id.into(),
        company_id: None,
        limit: paging_limit(),
        offset: page_offset(address)?,
        cursor: None,
    };
    let diff = DiffConfig {
        id: id.into(),
        company_id: None,
        from: number("from")?,
        to: number("to")?,
    };
    let (revisions, diff) = futures::try_join!(list_config_revisions(list), diff_config(diff))?;
    Ok(History { revisions, diff })
}

pub fn view(
    workspace: &Workspace,
    agent: &Agent,
    History {
        mut revisions,
        diff,
    }: History,
    address: &Address,
) -> AnyView {
    let pager = pager(&mut revisions, address, ["Newer", "Older"]);
    let unfolded = revisions
        .iter()
        .map(|revision| revision.revision_number)
        .find(|number| *number == diff.to && address.text("from").is_empty());
    let comparison = unfolded.is_none().then(|| {
        view! {
            <section aria-label="Comparison" class="card grid grid-cols-1 gap-3 p-4">
                <h3 class="font-medium">
                    {format!("From revision {} to revision {}", diff.from, diff.to)}
                </h3>
                {diff_view(workspace, &diff.changes)}
            </section>
        }
    });
    let page: u16 = address.text("page").parse().unwrap_or(1);
    let entry = |revision: ConfigRevision| {
        let details = (Some(revision.revision_number) == unfolded).then(|| {
            view! {
                <div class="grid grid-cols-1 gap-4 border-t p-4">
                    {diff_view(workspace, &diff.changes)}
                    {rollback_form(workspace, agent, &revision)}
                </div>
            }
        });
        view! {
            <li aria-label=format!(
                "Revision {}",
                revision.revision_number,
            )>{summary(workspace, &revision, page, details.is_some())} {details}</li>
        }
    };
    let entries = keyed_rows(revisions, |revision| revision.id, entry);
    let compare = compare_form(agent, &diff);
    view! {
        <Section title="History">
            {compare} {comparison} <ol class="rows">{entries}</ol> {pager}
        </Section>
    }
    .into_any()
}

fn summary(workspace: &Workspace, revision: &ConfigRevision, page: u16, unfolded: bool) -> AnyView {
    let author = Subject::either(
        revision.created_by_user_id.as_deref(),
        revision.created_by_agent_id,
    );
    let acts_for = revision
        .on_behalf_of_user_id
        .clone()
        .map(|id| format!("for {}", workspace.name_of(&Subject::User(id))));
    let fields: Vec<_> = revision
        .changed_keys
        .chunks(1)
        .map(field_name)
        .filter(|_| revision.revision_number > 1)
        .collect();
    let what = if fields.is_empty() {
        revision.source.label().into()
    } else {
        format!("{}: {}", revision.source.label(), fields.join(", "))
    };
    let run = revision.run_id.map(|id| {
        view! {
            <p class="px-3 pb-2 pl-13">
                <a class="badge hover:text-ink" href=format!("/runs/{id}")>
                    "Run that made it"
                </a>
            </p>
        }
    });
    view! {
        <a
            href=format!(
                "/agents/{}?page={page}&to={}",
                revision.agent_id,
                revision.revision_number,
            )
            data-noscroll=""
            aria-expanded=unfolded.to_string()
            class="row flex-wrap gap-y-0.5 py-2 aria-expanded:bg-shade"
        >
            <span class="min-w-7 font-semibold tabular-nums">
                {format!("#{}", revision.revision_number)}
            </span>
            <span class="font-medium">{author.map(|author| person(workspace, &author))}</span>
            <span class="hint empty:hidden">{acts_for}</span>
            <span class="hint min-w-24 flex-1 truncate">{what}</span>
            <span class="hint">{ago(revision.created_at)}</span>
            {revision
                .reason
                .clone()
                .map(|reason| view! { <q class="w-full pl-10 wrap-anywhere">{reason}</q> })}
        </a>
        {run}
    }
    .into_any()
}

fn compare_form(agent: &Agent, diff: &ConfigDiff) -> Option<AnyView> {
    let id = agent.id;
    let latest = agent.revision_number;
    let from = diff.from.max(1).to_string();
    let to = diff.to.to_string();
    let submit = move |fields: Fields| async move {
        let number = |label| {
            let number = fields
                .text(label)
                .trim()
                .trim_start_matches('#')
                .parse()
                .ok()
                .filter(|number| (1..=latest).contains(number));
            number.ok_or_else(|| {
                ApiError::invalid(label, format!("must be a number from 1 to {latest}"))
            })
        };
        Ok(Then::Go(format!(
            "/agents/{id}?from={}&to={}",
            number("From revision")?,
            number("To revision")?
        )))
    };
    (latest > 1).then(|| {
        view! {
            <Form verb="Compare" inline=true submit>
                <Input label="From revision" value=from />
                <Input label="To revision" value=to />
            </Form>
        }
        .into_any()
    })
}

fn rollback_form(
    workspace: &Workspace,
    agent: &Agent,
    revision: &ConfigRevision,
) -> Option<AnyView> {
    let screen = screen();
    let id = agent.id;
    let revision_id = revision.id;
    let number = revision.revision_number;
    if !workspace.may_write() || !agent.status.is_working() || number == agent.revision_number {
        return None;
    }
    let workspace = workspace.clone();
    let submit = move |fields: Fields| {
        let workspace = workspace.clone();
        async move {
            let reason = fields.option("Reason for rolling back")?;
            let preview = preview_rollback(RevisionPath {
                id: id.into(),
                company_id: None,
                revision_id,
            })
            .await?;
            if preview.changes.is_empty() {
                screen.say("The agent is configured like this already");
                return Ok(Then::Stay);
            }
            let text =
                "Exactly this will change, as a new revision. Permissions stay as they are.".into();
            let question = Question {
                title: format!("Roll back to revision {number}?"),
                text,
                verb: "Roll back",
            };
            let expected_revision = Some(RevisionNumber::clamped(preview.from));
            if !screen
                .confirm_showing(question, move || diff_view(&workspace, &preview.changes))
                .await
            {
                return Ok(Then::Stay);
            }
            let agent = roll_back_config(RollBack {
                id: id.into(),
                company_id: None,
                revision_id,
                reason,
                expected_revision,
            })
            .await?;
            Ok(Then::Go(format!(
                "/agents/{id}?to={}",
                agent.revision_number
            )))
        }
    };
    Some(
        view! {
            <Form verb="Roll back to this" inline=true submit>
                <Input label="Reason for rolling back" placeholder="Optional" optional=true />
            </Form>
        }
        .into_any(),
    )
}
