//! Status cards, and the form that saves one.

use foldback_api::{
    create_status_card, delete_status_card, dry_run_status_card, update_status_card,
};
use foldback_model::issues::{IssueStatus, Priority};
use foldback_model::overview::Workspace;
use foldback_model::status_cards::{CardQuery, CreateStatusCard, StatusCard, UpdateStatusCard};
use foldback_model::{ApiResult, CompanyId, Name, RecordPath, Subject};
use leptos::prelude::*;

use crate::components::{
    Button, Disclosure, Fields, Form, Input, Section, Select, edge_rows, keyed_rows,
};
use crate::directory::{Directory, options_of, or_none, parse_subject};
use crate::screen::{Question, Then, screen};

const SHARING: &str = "A shared card's name and words are shown to everyone who can read the tasks and projects that it names. \
                       If it names none, that is the whole company.";

pub fn view(workspace: &Workspace, cards: Vec<StatusCard>) -> AnyView {
    let list = (!cards.is_empty()).then(|| {
        view! {
            <ul class="grid grid-cols-1 items-start gap-3 lg:grid-cols-2">
                {keyed_rows(cards, |saved| saved.id, |saved| card(workspace, saved))}
            </ul>
        }
    });
    let form = workspace.may_write().then(|| form(workspace));
    view! {
        <Section title="Status cards" hint="Saved queries. Each shows the tasks that you can read.">
            {list}
            {form}
        </Section>
    }
    .into_any()
}

fn card(workspace: &Workspace, card: StatusCard) -> AnyView {
    let screen = screen();
    let id = card.id;
    let more = RwSignal::new(None);
    let is_own = card.responsible_user_id == workspace.user.id;
    let may_change = workspace.is_admin() || (workspace.may_write() && is_own);
    let delete = may_change.then(|| delete_button(&card));
    let share = (may_change && is_own).then(|| share_button(&card));
    let audience = match (card.shared, is_own) {
        (false, _) => "Only you see this card.".into(),
        (true, true) => "You share this card.".into(),
        (true, false) => format!(
            "{} shares this card.",
            workspace.name_of(&Subject::User(card.responsible_user_id.clone()))
        ),
    };
    let dry_run = move || async move {
        let outcomes = dry_run_status_card(RecordPath { id }).await?.queries;
        let tasks = Vec::from_iter(outcomes.into_iter().flat_map(|outcome| outcome.issues));
        // Losing one of these changes the card's count, and the card is then drawn again without them.
        screen.also_watched.update(|watched| {
            watched.extend(tasks.iter().map(|task| task.id.uuid()));
            watched.sort_unstable();
            watched.dedup();
        });
        more.try_set(Some(tasks));
        Ok(Then::Stay)
    };
    let expand = (card.watched_issue_count > card.issues.len() as i64).then(|| {
        view! {
            <Button class="quiet" action=dry_run>
                "Show more"
            </Button>
        }
    });
    view! {
        <li aria-label=card.title.clone() class="card grid grid-cols-1 gap-3 p-4">
            <div class="flex items-center gap-2">
                <h3 class="truncate font-semibold">{card.title.clone()}</h3>
                <span class="badge mr-auto tabular-nums">{card.watched_issue_count}</span>
                {expand}
            </div>
            {move || edge_rows(&more.get().unwrap_or(card.issues.clone()))}
            <div class="flex items-center gap-1">
                <p class="hint grow">{audience}</p>
                {share}
                {delete}
            </div>
        </li>
    }
    .into_any()
}

fn share_button(card: &StatusCard) -> AnyView {
    let id = card.id;
    let shared = Some(!card.shared);
    let action = move || async move {
        let update = UpdateStatusCard {
            id,
            title: None,
            interest_prompt: None,
            queries: None,
            shared,
        };
        update_status_card(update).await.map(|_| Then::Refresh)
    };
    if card.shared {
        let label = format!("Stop sharing {}", card.title);
        return view! {
            <Button class="quiet" label action>
                "Stop sharing"
            </Button>
        }
        .into_any();
    }
    let label = format!("Share {}", card.title);
    let question = Question {
        title: format!("{label}?"),
        text: SHARING.into(),
        verb: "Share",
    };
    view! {
        <Button class="quiet" label question action>
            "Share"
        </Button>
    }
    .into_any()
}

fn delete_button(card: &StatusCard) -> AnyView {
    let id = card.id;
    let label = format!("Delete {}", card.title);
    let text = if card.shared {
        "It goes for everyone. Its tasks stay."
    } else {
        "Its tasks stay."
    };
    let question = Question {
        title: format!("{label}?"),
        text: text.into(),
        verb: "Delete",
    };
    let action = move || async move {
        delete_status_card(RecordPath { id })
            .await
            .map(|_| Then::Refresh)
    };
    view! {
        <Button class="quiet" label question action>
            "Delete"
        </Button>
    }
    .into_any()
}

fn form(workspace: &Workspace) -> AnyView {
    let company_id = workspace.company.id;
    let mut assignees = workspace.subject_options(None, |_| true);
    assignees.insert(0, ("user:me".into(), "Whoever is looking".into()));
    let audiences = vec![
        ("false".into(), "Only you".into()),
        ("true".into(), "Shared".into()),
    ];
    let projects = or_none("Any", workspace.project_options(None));
    view! {
        <Disclosure label="New card">
            <Form verb="Save card" submit=move |fields| save(fields, company_id)>
                <div class="grid gap-4 sm:grid-cols-2 lg:grid-cols-3">
                    <Input label="Name" />
                    <Input label="Words" placeholder="Any" optional=true />
                    <Select label="Status" options=or_none("Any", options_of::<IssueStatus>()) />
                    <Select label="Priority" options=or_none("Any", options_of::<Priority>()) />
                    <Select label="Assignee" options=or_none("Any", assignees) />
                    <Select label="Project" options=projects />
                    <Select label="Who sees it" options=audiences />
                </div>
                <p class="hint">{SHARING}</p>
            </Form>
        </Disclosure>
    }
    .into_any()
}

async fn save(fields: Fields, company_id: CompanyId) -> ApiResult<Then> {
    let assignee = parse_subject(&fields.text("Assignee"));
    let query = CardQuery {
        q: fields.option("Words")?,
        status: Vec::from_iter(fields.option("Status")?),
        priority: Vec::from_iter(fields.option("Priority")?),
        project_id: Vec::from_iter(fields.option("Project")?),
        assignee_user_id: Vec::from_iter(
            assignee
                .as_ref()
                .and_then(|subject| subject.user_id()?.parse().ok()),
        ),
        assignee_agent_id: Vec::from_iter(assignee.as_ref().and_then(Subject::agent_id)),
        ..CardQuery::default()
    };
    let title = Some(fields.get::<Name>("Name")?);
    let interest_prompt = fields.get("Name")?;
    let card = CreateStatusCard {
        company_id,
        interest_prompt,
        title,
        queries: Some(vec![query]),
        agent_id: None,
        shared: fields.option("Who sees it")?,
        idempotency_key: None,
    };
    create_status_card(card).await.map(|_| Then::Refresh)
}
