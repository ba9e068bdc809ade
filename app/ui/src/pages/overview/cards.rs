//! Status cards, and the form that saves one.

use foldback_api::{create_status_card, delete_status_card, dry_run_status_card};
use foldback_model::{
    ApiResult, CardQuery, CreateStatusCard, IssueStatus, Name, Priority, RecordPath, StatusCard,
    Subject, Workspace,
};
use leptos::prelude::*;
use uuid::Uuid;

use crate::components::{Button, Disclosure, Fields, Form, Input, Section, Select, edge_rows};
use crate::directory::{Directory, options_of, or_none, parse_subject};
use crate::screen::{Question, Then};

pub fn view(workspace: &Workspace, cards: Vec<StatusCard>) -> AnyView {
    let list = (!cards.is_empty()).then(|| {
        view! {
            <ul class="grid grid-cols-1 items-start gap-3 lg:grid-cols-2">
                {cards.into_iter().map(|saved| card(workspace, saved)).collect_view()}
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
    let (id, more) = (card.id, RwSignal::new(None));
    let delete = (workspace.is_admin()
        || (workspace.may_write() && card.responsible_user_id == workspace.user.id))
        .then(|| {
            let question = Question {
                title: format!("Delete {}?", card.title),
                text: "It goes for everyone. Its tasks stay.".into(),
                verb: "Delete",
            };
            let action = move || async move {
                delete_status_card(RecordPath { id })
                    .await
                    .map(|_| Then::Refresh)
            };
            view! {
                <Button class="quiet" label=format!("Delete {}", card.title) question action>
                    "Delete"
                </Button>
            }
        });
    let dry_run = move || async move {
        let outcomes = dry_run_status_card(RecordPath { id }).await?.queries;
        more.try_set(Some(
            outcomes
                .into_iter()
                .flat_map(|outcome| outcome.issues)
                .collect::<Vec<_>>(),
        ));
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
                {delete}
            </div>
            {move || edge_rows(&more.get().unwrap_or(card.issues.clone()))}
        </li>
    }
    .into_any()
}

fn form(workspace: &Workspace) -> AnyView {
    let company_id = workspace.company.id;
    let mut assignees = workspace.subject_options(None, |_| true);
    assignees.insert(0, ("user:me".into(), "Whoever is looking".into()));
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
                </div>
                <p class="hint">
                    "Everyone in the company sees the name and the words, so keep secrets out of them."
                </p>
            </Form>
        </Disclosure>
    }
    .into_any()
}

async fn save(fields: Fields, company_id: Uuid) -> ApiResult<Then> {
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
    let (title, interest_prompt) = (Some(fields.get::<Name>("Name")?), fields.get("Name")?);
    let card = CreateStatusCard {
        company_id,
        interest_prompt,
        title,
        queries: Some(vec![query]),
        agent_id: None,
                shared: None,
        idempotency_key: None,
    };
    create_status_card(card).await.map(|_| Then::Refresh)
}
