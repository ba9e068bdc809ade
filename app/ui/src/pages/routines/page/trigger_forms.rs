//! The dialog that adds or changes a schedule or a webhook.

use foldback_api::{create_routine_trigger, update_routine_trigger};
use foldback_model::Choice;
use foldback_model::routines::{
    CreateTrigger, SigningMode, Trigger, TriggerKind, TriggerLabel, UpdateTrigger,
};
use leptos::prelude::*;

use super::Page;
use super::triggers::TriggerState;
use super::webhook::explain;
use crate::components::keys::explain_lost_secret;
use crate::components::{Dialog, Field, Form, Select, TextInput};
use crate::data::use_save;
use crate::overlays::Item;
use crate::pages::routines::schedule::{ScheduleFields, ScheduleForm};
use crate::pages::routines::words::WILL_ACT_FOR_YOU;

#[derive(Clone)]
pub(super) enum Editing {
    New(TriggerKind),
    Existing(Box<Trigger>),
}

#[component]
pub(super) fn TriggerDialog(page: Page, state: TriggerState) -> impl IntoView {
    let editing = state.editing;
    let open = Signal::derive(move || editing.read().is_some());
    let close = Callback::new(move |()| _ = editing.try_set(None));
    let title = Signal::derive(move || match editing.get() {
        Some(Editing::New(kind)) => format!("Add a {}", kind.as_str()),
        Some(Editing::Existing(trigger)) => format!("Edit {}", trigger.kind.as_str()),
        None => String::new(),
    });
    let form = move || {
        let (kind, stored) = match editing.get_untracked()? {
            Editing::New(kind) => (kind, None),
            Editing::Existing(trigger) => (trigger.kind, Some(*trigger)),
        };
        Some(match kind {
            TriggerKind::Webhook => view! { <WebhookForm page state stored close /> }.into_any(),
            _ => view! { <ScheduleEditor page stored close /> }.into_any(),
        })
    };
    view! {
        <Dialog open on_close=close title>
            {form()}
        </Dialog>
    }
}

#[component]
fn ScheduleEditor(page: Page, stored: Option<Trigger>, close: Callback<()>) -> impl IntoView {
    let stored_id = stored.as_ref().map(|trigger| trigger.id);
    let schedule = stored.and_then(|trigger| trigger.cron_expression.zip(trigger.timezone));
    let form = match schedule {
        Some((expression, zone)) => ScheduleForm::of(&expression, &zone),
        None => ScheduleForm::suggested(),
    };
    let save = use_save(move |idempotency_key| {
        let schedule = form.schedule();
        async move {
            let schedule = schedule?;
            let cron_expression = Some(schedule.cron_expression);
            let timezone = schedule.timezone;
            if let Some(id) = stored_id {
                let update = UpdateTrigger {
                    cron_expression,
                    timezone,
                    ..UpdateTrigger::of(id)
                };
                update_routine_trigger(update).await?;
            } else {
                let request = CreateTrigger {
                    cron_expression,
                    timezone,
                    idempotency_key,
                    ..CreateTrigger::of(page.id, TriggerKind::Schedule)
                };
                create_routine_trigger(request).await?;
            }
            page.query.refresh().await;
            close.try_run(());
            Ok(())
        }
    });
    view! {
        <Form save verb="Save" cancel=close>
            <ScheduleFields form />
            <p class="hint">{WILL_ACT_FOR_YOU}</p>
        </Form>
    }
}

#[component]
fn WebhookForm(
    page: Page,
    state: TriggerState,
    stored: Option<Trigger>,
    close: Callback<()>,
) -> impl IntoView {
    let stored_id = stored.as_ref().map(|trigger| trigger.id);
    let stored_mode = stored.as_ref().and_then(|trigger| trigger.signing_mode);
    let mode = RwSignal::new(stored_mode.unwrap_or(SigningMode::Bearer));
    let stored_name = stored.and_then(|trigger| trigger.label);
    let name = Field::holding("Name", stored_name.unwrap_or_default());
    let save = use_save(move |idempotency_key| {
        let label = name.optional::<TriggerLabel>();
        let signing_mode = Some(mode.get());
        async move {
            if let Some(id) = stored_id {
                let update = UpdateTrigger {
                    label: label?.into(),
                    signing_mode,
                    ..UpdateTrigger::of(id)
                };
                update_routine_trigger(update).await?;
            } else {
                let request = CreateTrigger {
                    label: label?,
                    signing_mode,
                    idempotency_key,
                    ..CreateTrigger::of(page.id, TriggerKind::Webhook)
                };
                let created = create_routine_trigger(request).await;
                state.show_secret(created.map_err(explain_lost_secret)?);
            }
            page.query.refresh().await;
            close.try_run(());
            Ok(())
        }
    });
    let modes = Item::<SigningMode>::all();
    view! {
        <Form save verb="Save" cancel=close>
            <TextInput
                field=name
                placeholder="Who calls it, such as GitHub"
                optional=true
                autofocus=true
            />
            <div class="grid grid-cols-1 gap-1.5">
                <Select label="Proof of the sender" value=mode options=modes />
                <p class="hint">{move || explain(mode.get())}</p>
            </div>
            <p class="hint">
                "Whoever has its secret can fire the routine, and what they send is quoted in the task. "
                {WILL_ACT_FOR_YOU}
            </p>
        </Form>
    }
}
