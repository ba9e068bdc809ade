//! The page that makes a routine.

use foldback_api::create_routine;
use foldback_model::companies::Role;
use foldback_model::routines::CreateRoutine;
use foldback_model::{AgentId, ApiResult, IdempotencyKey};
use leptos::prelude::*;

use super::schedule::{ScheduleFields, ScheduleForm};
use super::template::{PolicyFields, Template, TemplateFields, TemplateForm};
use crate::address::{parse_parameter, use_navigator, use_parameter};
use crate::components::{
    Checkbox, Crumb, Form, FormError, PageBody, PageHeader, Section, SubmitButton,
};
use crate::data::{Loaded, use_query, use_save};
use crate::shell::require_role;
use crate::store::use_store;

#[component]
pub fn NewRoutinePage() -> impl IntoView {
    let agent = use_parameter("agent").get_untracked();
    let agent_id = parse_parameter::<AgentId>("Agent", agent.trim()).unwrap_or_default();
    let query = use_query(
        || (),
        |shell, ()| async move { require_role(&shell, Role::Member) },
    );
    let content = move |_: Signal<()>| view! { <NewRoutine agent_id /> };
    view! { <Loaded query children=content /> }
}

#[component]
fn NewRoutine(agent_id: Option<AgentId>) -> impl IntoView {
    let store = use_store();
    let navigator = use_navigator();
    let form = TemplateForm::of(Template {
        agent_id,
        ..Template::blank()
    });
    let schedule = ScheduleForm::suggested();
    let is_scheduled = RwSignal::new(true);

    let request = move |idempotency_key: Option<IdempotencyKey>| -> ApiResult<CreateRoutine> {
        let mut request = form.creation(store.company_id())?;
        if is_scheduled.get() {
            request.schedule = Some(schedule.schedule()?);
        }
        request.idempotency_key = idempotency_key;
        Ok(request)
    };
    let draft_key = format!("new routine in {}", store.company_id());
    form.keep_in_storage(draft_key.clone());
    let save = use_save(move |idempotency_key| {
        let request = request(idempotency_key);
        let draft_key = draft_key.clone();
        async move {
            let routine = create_routine(request?).await?;
            store.discard_draft(&draft_key);
            if !is_scheduled.is_disposed() {
                navigator.go(&format!("/routines/{}", routine.id));
            }
            Ok(())
        }
    });
    view! {
        <PageHeader
            title="New routine"
            before=move || view! { <Crumb href=store.path("routines")>"Routines"</Crumb> }
        />
        <PageBody class="narrow">
            <Form save class="grid grid-cols-1 gap-8">
                <Section
                    title="The task"
                    hint="Each time that the routine fires, it makes this task."
                >
                    <TemplateFields form />
                </Section>
                <Section title="When">
                    <div class="grid grid-cols-1 gap-4">
                        <Checkbox
                            label="On a schedule"
                            checked=is_scheduled
                            hint="You can also run it by hand, and add a webhook once it exists."
                        />
                        <Show when=move || is_scheduled.get()>
                            <ScheduleFields form=schedule />
                        </Show>
                    </div>
                </Section>
                <PolicyFields form />
                <div class="grid grid-cols-1 gap-4 border-t pt-6">
                    <FormError save />
                    <div class="flex flex-wrap items-center gap-3">
                        <SubmitButton save>"Create routine"</SubmitButton>
                        <span class="hint">"It acts for you until someone else changes it."</span>
                    </div>
                </div>
            </Form>
        </PageBody>
    }
}
