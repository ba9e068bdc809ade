//! The page that hires an agent.

use foldback_api::{get_issue, submit_hire};
use foldback_model::agents::{Hire, HireAgent};
use foldback_model::companies::Role;
use foldback_model::issues::{GetIssue, Issue};
use foldback_model::overview::Shell;
use foldback_model::{ApiResult, CompanyId, ErrorCode};
use leptos::ev::MouseEvent;
use leptos::prelude::*;
use serde_json::{Value, json};

use super::form::{
    AgentForm, BudgetField, Choices, ConnectionDialog, InstructionsField, ProfileFields,
    ReasonField, RunningFields, Way,
};
use super::trial::test_on_arrival;
use crate::address::{parse_parameter, use_navigator, use_parameter};
use crate::components::{
    Button, Crumb, Form, FormError, PageBody, PageHeader, Section, StatusIcon, SubmitButton,
};
use crate::data::{Change, Entity, Loaded, part, use_query, use_save};
use crate::store::{keep_draft, use_store};

/// What may be offered, and the task that the hire is for.
type Hiring = (Choices, Option<Issue>);

/// A hire for a private task may quote it, so each task's has drafts of its own.
fn draft_keys(company_id: CompanyId, source: Option<&Issue>) -> [String; 4] {
    let place = source.map_or(company_id.uuid(), |task| task.id.uuid());
    ["name", "title", "description", "instructions"].map(|field| format!("hire {field} {place}"))
}

#[component]
pub fn NewAgentPage() -> impl IntoView {
    let task = use_parameter("task");
    let query = use_query(
        move || task.get(),
        |shell, task| async move { load(&shell, &task).await },
    )
    .refresh_on(|change: &Change, _| {
        matches!(
            change.entity(),
            Some(Entity::Member | Entity::Company | Entity::Connection)
        )
    });
    let reload = Callback::new(move |()| query.refresh_soon());
    let children = move |hiring: Signal<Hiring>| view! { <HireForm hiring reload /> };
    view! { <Loaded query children /> }
}

async fn load(shell: &Shell, task: &str) -> ApiResult<Hiring> {
    if shell.role < Role::Member {
        return Err(ErrorCode::Forbidden.because("This page needs the role member or a higher one"));
    }
    let source = match parse_parameter("Task", task)? {
        Some(id) => Some(get_issue(GetIssue::of(id)).await?.issue),
        None => None,
    };
    Ok((Choices::load(shell.company.id).await?, source))
}

#[component]
fn HireForm(hiring: Signal<Hiring>, reload: Callback<()>) -> impl IntoView {
    let store = use_store();
    let navigator = use_navigator();
    let choices = part(hiring, |(choices, _)| choices.clone());
    let source = part(hiring, |(_, source)| source.clone());
    let form = AgentForm::new(None);
    form.choose_way(Way::Engine, &choices.get_untracked());
    let texts = [form.name, form.title, form.description, form.instructions];
    let drafts = draft_keys(store.company_id(), source.get_untracked().as_ref());
    for (key, field) in drafts.iter().zip(texts) {
        keep_draft(key.clone(), field.text);
    }
    let waits = part(choices, |choices| choices.options.hire_waits);
    let can_test = Memo::new(move |_| form.way() == Way::Engine && !waits.get());
    let skips_test = StoredValue::new(false);
    let save = use_save(move |idempotency_key| {
        let changes = form.changes();
        let wants_test = can_test.get() && !skips_test.get_value();
        skips_test.set_value(false);
        let source_issue_id = source.get().map(|task| task.id.into());
        let drafts = drafts.clone();
        async move {
            let mut fields = Value::Object(changes?);
            fields["companyId"] = json!(store.company_id());
            let request = HireAgent {
                source_issue_id,
                idempotency_key,
                ..foldback_api::rpc::decode(&fields)?
            };
            let hire = submit_hire(request).await?;
            drafts.iter().for_each(|key| store.discard_draft(key));
            if !form.name.text.is_disposed() {
                if wants_test && hire.agent.status.is_working() {
                    test_on_arrival(store, hire.agent.id);
                }
                navigator.go(&page_of(&hire));
            }
            Ok(())
        }
    });
    let hire_only = move |click: MouseEvent| {
        // A quick server can answer between the two clicks of a double click.
        if click.detail() <= 1 {
            skips_test.set_value(true);
            save.run();
        }
    };
    let verb = move || match (waits.get(), can_test.get()) {
        (true, _) => "Ask the board",
        (false, true) => "Hire and test",
        (false, false) => "Hire",
    };
    view! {
        <PageHeader
            title="Hire an agent"
            before=move || view! { <Crumb href=store.path("agents")>"Agents"</Crumb> }
        />
        <PageBody class="narrow">
            {move || source.get().map(source_task)} <Form save class="grid grid-cols-1 gap-8">
                <div class="grid grid-cols-1 gap-4">
                    <ProfileFields form />
                </div>
                <Section title="How it runs">
                    <div class="grid grid-cols-1 gap-4">
                        <RunningFields form choices reload />
                    </div>
                </Section>
                <InstructionsField form />
                <div class="grid grid-cols-1 gap-4 border-t pt-6">
                    <BudgetField form />
                    <ReasonField form />
                    <FormError save />
                    <div class="flex flex-wrap items-center gap-3">
                        <SubmitButton save>{verb}</SubmitButton>
                        <Show when=move || can_test.get()>
                            <Button on:click=hire_only>"Hire"</Button>
                        </Show>
                        <Show when=move || waits.get()>
                            <span class="hint">
                                "It cannot work until a board member approves it."
                            </span>
                        </Show>
                    </div>
                </div>
            </Form>
        </PageBody>
        <ConnectionDialog form />
    }
}

/// Where the next step is.
fn page_of(hire: &Hire) -> String {
    match &hire.approval {
        Some(approval) if approval.status.is_undecided() => format!("/approvals/{}", approval.id),
        _ => format!("/agents/{}", hire.agent.id),
    }
}

fn source_task(task: Issue) -> AnyView {
    let caution = task.visibility.is_private().then(|| {
        view! {
            <p role="note" class="notice">
                "That task is private, but once the agent is hired, the whole company will see it and its configuration."
            </p>
        }
    });
    view! {
        <div class="grid grid-cols-1 gap-2">
            <a class="row card" href=format!("/issues/{}", task.identifier)>
                <span class="text-soft">"For"</span>
                <StatusIcon status=task.status />
                <span class="shrink-0 text-soft">{task.identifier.clone()}</span>
                <span class="min-w-0 font-medium wrap-anywhere">{task.title}</span>
            </a>
            {caution}
        </div>
    }
    .into_any()
}
