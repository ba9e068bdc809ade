//! What fires a routine: its schedules and webhooks.

use foldback_api::{delete_routine_trigger, rotate_routine_trigger_secret, update_routine_trigger};
use foldback_model::routines::{Trigger, TriggerKind, TriggerWithSecret, UpdateTrigger};
use foldback_model::{Choice, RecordPath, TriggerId};
use icondata_lu::{LuPencil, LuPlus, LuPower, LuRefreshCw, LuTrash2};
use leptos::prelude::*;

use super::Page;
use super::trigger_forms::{Editing, TriggerDialog};
use super::webhook::Webhook;
use crate::components::{Button, Icon, Menu, MenuItem, Rows, Section};
use crate::data::{part, use_command};
use crate::overlays::{Question, use_overlays};
use crate::pages::routines::schedule::zone_label;
use crate::pages::routines::words::{trigger_glyph, trigger_name};

#[derive(Clone, Copy)]
pub(super) struct TriggerState {
    pub editing: RwSignal<Option<Editing>>,
    /// The secrets that this visit to the page has made. The server never gives them again.
    secrets: RwSignal<Vec<(TriggerId, String)>>,
}

impl TriggerState {
    pub fn show_secret(self, reply: TriggerWithSecret) {
        if let Some(material) = reply.secret_material {
            let secret = (reply.trigger.id, material.webhook_secret);
            self.secrets.try_update(|secrets| secrets.insert(0, secret));
        }
    }

    fn secret_of(self, id: TriggerId) -> Option<String> {
        let secrets = self.secrets.read();
        let newest = secrets.iter().find(|(other, _)| *other == id);
        newest.map(|(_, secret)| secret.clone())
    }
}

#[component]
pub(super) fn Triggers(page: Page) -> impl IntoView {
    let triggers = part(page.data, |data| data.detail.triggers.clone());
    let state = TriggerState {
        editing: RwSignal::new(None),
        secrets: RwSignal::new(Vec::new()),
    };
    let add_button = move |kind: TriggerKind, label: &'static str| {
        view! {
            <Button class="small" on:click=move |_| state.editing.set(Some(Editing::New(kind)))>
                <Icon glyph=LuPlus class="size-3.5" />
                {label}
            </Button>
        }
    };
    let actions = move || {
        view! {
            <div class="flex gap-2">
                <Show when=move || {
                    page.can_edit.get()
                }>{add_button(TriggerKind::Schedule, "Add a schedule")}</Show>
                <Show when=move || {
                    page.can_rewire()
                }>{add_button(TriggerKind::Webhook, "Add a webhook")}</Show>
            </div>
        }
    };
    let row = move |trigger: Signal<Trigger>| view! { <TriggerRow page state trigger /> };
    view! {
        <Section title="Triggers" actions>
            <ul class="rows">
                <Rows each=triggers key=|trigger| trigger.id children=row />
            </ul>
            <Show when=move || triggers.read().is_empty()>
                <p class="notice plain">
                    "It has no schedule or webhook, so it fires only by hand."
                </p>
            </Show>
        </Section>
        <TriggerDialog page state />
    }
}

fn particulars(trigger: &Trigger) -> String {
    if let Some(mode) = trigger.signing_mode {
        return mode.label().into();
    }
    let Some(zone) = trigger.timezone.as_deref().map(zone_label) else {
        return "Called by a program that has a key".into();
    };
    match &trigger.label {
        Some(label) => format!("{label} · {zone}"),
        None => zone,
    }
}

#[component]
fn TriggerRow(page: Page, state: TriggerState, trigger: Signal<Trigger>) -> impl IntoView {
    let Trigger { id, kind, .. } = trigger.get_untracked();
    let is_webhook = kind == TriggerKind::Webhook;
    let can_change = move || page.can_edit.get() && (!is_webhook || page.can_rewire());
    let secret = Signal::derive(move || state.secret_of(id));
    view! {
        <li class="grid grid-cols-1 gap-2 px-3 py-2">
            <div class="flex items-center gap-3">
                <Icon glyph=trigger_glyph(kind) class="text-soft" />
                <div class="min-w-0 grow wrap-anywhere">
                    <p class="font-medium">{move || trigger_name(&trigger.read())}</p>
                    <p class="hint">{move || particulars(&trigger.read())}</p>
                </div>
                <Show when=move || !trigger.read().enabled>
                    <span class="badge">"Off"</span>
                </Show>
                <Show when=can_change>
                    <TriggerMenu page state trigger />
                </Show>
            </div>
            <Show when=move || is_webhook && can_change()>
                <Webhook trigger secret />
            </Show>
        </li>
    }
}

#[component]
fn TriggerMenu(page: Page, state: TriggerState, trigger: Signal<Trigger>) -> impl IntoView {
    let overlays = use_overlays();
    let Trigger { id, kind, .. } = trigger.get_untracked();
    let edit = move |_| {
        let editing = Editing::Existing(Box::new(trigger.get_untracked()));
        state.editing.set(Some(editing));
    };
    let switch = use_command(move |_| {
        let update = UpdateTrigger {
            enabled: Some(!trigger.read().enabled),
            ..UpdateTrigger::of(id)
        };
        async move {
            update_routine_trigger(update).await?;
            page.query.refresh().await;
            Ok(())
        }
    });
    let rotate = use_command(move |_| async move {
        let question = Question::new("Replace this webhook's secret?", "Replace")
            .text("The present secret stops working at once, so each sender needs the new one.");
        if overlays.confirm(question.dangerous()).await {
            state.show_secret(rotate_routine_trigger_secret(RecordPath { id }).await?);
            page.query.refresh().await;
        }
        Ok(())
    });
    let delete = use_command(move |_| {
        let question = Question::new("Delete this trigger?", "Delete");
        let question = question.text(trigger_name(&trigger.read())).dangerous();
        async move {
            if overlays.confirm(question).await {
                delete_routine_trigger(RecordPath { id }).await?;
                page.query.refresh().await;
            }
            Ok(())
        }
    });
    view! {
        <Menu label=format!("{} actions", kind.label())>
            <Show when=move || kind != TriggerKind::Api>
                <MenuItem glyph=LuPencil on:click=edit>
                    "Edit"
                </MenuItem>
            </Show>
            <Show when=move || kind == TriggerKind::Webhook>
                <MenuItem glyph=LuRefreshCw on:click=move |_| rotate.run()>
                    "Replace the secret"
                </MenuItem>
            </Show>
            <MenuItem glyph=LuPower on:click=move |_| switch.run()>
                {move || if trigger.read().enabled { "Switch off" } else { "Switch on" }}
            </MenuItem>
            <hr />
            <MenuItem glyph=LuTrash2 danger=true on:click=move |_| delete.run()>
                "Delete"
            </MenuItem>
        </Menu>
    }
}
