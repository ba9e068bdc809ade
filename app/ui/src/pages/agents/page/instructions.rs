//! The tab with an agent's instructions, in a large editor.

use foldback_model::agents::{Agent, FieldChange, Reason};
use foldback_model::{AgentId, ApiError, ApiResult, JsonObject};
use icondata_lu::LuScrollText;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Page;
use super::save_bar::SaveBar;
use crate::components::{Empty, Field, Form, Section, TextInput};
use crate::data::{part, use_save};
use crate::overlays::{Overlays, use_overlays};
use crate::pages::agents::form::{INSTRUCTIONS_HINT, INSTRUCTIONS_PLACEHOLDER, InstructionsText};
use crate::pages::agents::saving::Edit;
use crate::store::{AppStore, use_store};

const LABEL: &str = "Instructions";

pub(super) fn instructions_of(agent: &Agent) -> String {
    let stored = agent.config.adapter_config["instructions"].as_str();
    stored.unwrap_or_default().into()
}

pub(super) fn is_of_instructions(change: &FieldChange) -> bool {
    change.path == ["adapterConfig", "instructions"]
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Typed {
    text: String,
    /// The revision that the typing began on.
    base_revision: i32,
}

impl Typed {
    fn fields(&self, reason: Field) -> ApiResult<JsonObject> {
        let text: InstructionsText = self
            .text
            .parse()
            .map_err(|problem| ApiError::invalid(LABEL, problem))?;
        let settings = json!({ "instructions": text.content() });
        Ok(JsonObject::from_iter([
            ("adapterConfig".to_owned(), settings),
            ("reason".to_owned(), json!(reason.optional::<Reason>()?)),
        ]))
    }
}

/// An unsaved edit, which outlasts a reload.
#[derive(Clone, Copy)]
pub(super) struct InstructionsDraft {
    store: AppStore,
    /// None while the editor follows the stored text.
    typed: RwSignal<Option<Typed>>,
    reason: Field,
}

fn draft_key(agent_id: AgentId) -> String {
    format!("instructions {agent_id}")
}

impl InstructionsDraft {
    pub fn kept(agent_id: AgentId) -> Self {
        let store = use_store();
        let key = draft_key(agent_id);
        let typed = RwSignal::new(None::<Typed>);
        Effect::new(move |ran_before: Option<()>| {
            if ran_before.is_none() {
                typed.set(store.draft(&key));
            }
            match typed.get() {
                Some(typed) => store.save_draft(&key, &typed),
                None => store.discard_draft(&key),
            }
        });
        Self {
            store,
            typed,
            reason: Field::new("Reason"),
        }
    }

    pub fn is_edited(self) -> bool {
        self.typed.read().is_some()
    }

    /// It reads the editor at once. The future gives false if the person thought better of it.
    pub fn save(self, page: Page, overlays: Overlays) -> impl Future<Output = ApiResult<bool>> {
        let typed = self.typed.get();
        let sent = typed.map(|typed| (typed.fields(self.reason), typed));
        async move {
            let Some((fields, sent)) = sent else {
                return Ok(true);
            };
            let edit = Edit {
                agent_id: page.id,
                base_revision: sent.base_revision,
                fields: fields?,
                is_affected_by: is_of_instructions,
            };
            let Some(saved) = edit.save(overlays).await? else {
                return Ok(false);
            };
            self.store.discard_draft(&draft_key(page.id));
            page.query.refresh().await;
            self.reason.clear();
            // What was typed during the save stays, as an edit of what was saved.
            self.typed.try_update(|now| match now {
                Some(typed) if typed.text != sent.text => {
                    typed.base_revision = saved.revision_number
                }
                _ => *now = None,
            });
            overlays.say(format!("Saved as revision {}", saved.revision_number));
            Ok(true)
        }
    }
}

#[component]
pub(super) fn Instructions(page: Page, draft: InstructionsDraft) -> impl IntoView {
    let store = use_store();
    let stored = part(page.agent, instructions_of);
    let as_text = move || {
        let none = || view! { <Empty glyph=LuScrollText>"It has no instructions yet."</Empty> };
        view! {
            <Show when=move || !stored.read().is_empty() fallback=none>
                <p class="card min-h-80 p-4 leading-relaxed whitespace-pre-wrap wrap-anywhere">
                    {stored}
                </p>
            </Show>
        }
    };
    view! {
        <div class="max-w-3xl">
            <Section title=LABEL hint=INSTRUCTIONS_HINT>
                <Show when=move || store.hydrated() && page.may_edit.get() fallback=as_text>
                    <Editor page draft stored />
                </Show>
            </Section>
        </div>
    }
}

/// It is made in the browser only.
#[component]
fn Editor(page: Page, draft: InstructionsDraft, stored: Signal<String>) -> impl IntoView {
    let overlays = use_overlays();
    let typed = draft.typed;
    let type_text = move |text: String| {
        let began_on = typed.get().map(|typed| typed.base_revision);
        let base_revision = began_on.unwrap_or(page.agent.read().revision_number);
        let is_edited = text != stored.get();
        typed.set(is_edited.then_some(Typed {
            text,
            base_revision,
        }));
    };
    let save = use_save(move |_| {
        let saving = draft.save(page, overlays);
        async move { saving.await.map(drop) }
    });
    let text = Memo::new(move |_| typed.get().map_or_else(|| stored.get(), |typed| typed.text));
    view! {
        <Form save class="grid grid-cols-1 gap-3">
            <textarea
                aria-label=LABEL
                class="control max-h-none min-h-[50vh] rounded-lg p-4"
                placeholder=INSTRUCTIONS_PLACEHOLDER
                prop:value=move || text.get()
                on:input:target=move |event| type_text(event.target().value())
            />
            <Show when=move || draft.is_edited()>
                <SaveBar
                    save
                    on_discard=Callback::new(move |()| typed.set(None))
                    class="bottom-0 bg-canvas pt-1 pb-3"
                >
                    <TextInput
                        field=draft.reason
                        optional=true
                        placeholder="Optional. Everyone in the company can read it."
                    />
                </SaveBar>
            </Show>
        </Form>
    }
}
