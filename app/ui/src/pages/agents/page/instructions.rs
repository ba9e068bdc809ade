//! The tab with an agent's instructions, in a large editor.

use foldback_model::agents::Reason;
use foldback_model::{ApiError, ApiResult, JsonObject, Note};
use icondata_lu::LuScrollText;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Page;
use super::save_bar::SaveBar;
use crate::components::{Empty, Field, Form, Section, TextInput};
use crate::data::{part, use_save};
use crate::overlays::use_overlays;
use crate::pages::agents::saving::Edit;
use crate::store::use_store;

const LABEL: &str = "Instructions";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Draft {
    text: String,
    /// The revision that the typing began on.
    base_revision: i32,
}

impl Draft {
    fn fields(&self, reason: Field) -> ApiResult<JsonObject> {
        let text: Note = self
            .text
            .parse()
            .map_err(|problem| ApiError::invalid(LABEL, problem))?;
        Ok(JsonObject::from_iter([
            ("capabilities".to_owned(), json!(text)),
            ("reason".to_owned(), json!(reason.optional::<Reason>()?)),
        ]))
    }
}

#[component]
pub(super) fn Instructions(page: Page) -> impl IntoView {
    let store = use_store();
    let stored = part(page.agent, |agent| {
        agent.config.capabilities.clone().unwrap_or_default()
    });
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
            <Section
                title=LABEL
                hint="Every run is given these, together with its task. Everyone in the company can read them."
            >
                <Show when=move || store.hydrated() && page.may_edit.get() fallback=as_text>
                    <Editor page stored />
                </Show>
            </Section>
        </div>
    }
}

/// None while the editor follows the stored text.
fn use_draft(key: String) -> RwSignal<Option<Draft>> {
    let store = use_store();
    let draft = RwSignal::new(store.draft(&key));
    Effect::new(move || match draft.get() {
        Some(draft) => store.save_draft(&key, &draft),
        None => store.discard_draft(&key),
    });
    draft
}

/// It is made in the browser only.
#[component]
fn Editor(page: Page, stored: Signal<String>) -> impl IntoView {
    let store = use_store();
    let overlays = use_overlays();
    let key = move || format!("instructions {}", page.id);
    let draft = use_draft(key());
    let reason = Field::new("Reason");
    let type_text = move |text: String| {
        let began_on = draft.get().map(|draft| draft.base_revision);
        let base_revision = began_on.unwrap_or(page.agent.read().revision_number);
        let is_edited = text != stored.get();
        draft.set(is_edited.then_some(Draft {
            text,
            base_revision,
        }));
    };
    let save = use_save(move |_| {
        let sent = draft.get().map(|draft| (draft.fields(reason), draft));
        async move {
            let Some((fields, sent)) = sent else {
                return Ok(());
            };
            let edit = Edit {
                agent_id: page.id,
                base_revision: sent.base_revision,
                fields: fields?,
                is_affected_by: |change| change.path == ["capabilities"],
            };
            let Some(saved) = edit.save(overlays).await? else {
                return Ok(());
            };
            store.discard_draft(&key());
            page.query.refresh().await;
            reason.clear();
            // What was typed during the save stays, as an edit of what was saved.
            draft.try_update(|draft| match draft {
                Some(typed) if typed.text != sent.text => {
                    typed.base_revision = saved.revision_number
                }
                _ => *draft = None,
            });
            overlays.say(format!("Saved as revision {}", saved.revision_number));
            Ok(())
        }
    });
    let text = Memo::new(move |_| draft.get().map_or_else(|| stored.get(), |draft| draft.text));
    view! {
        <Form save class="grid grid-cols-1 gap-3">
            <textarea
                aria-label=LABEL
                class="control max-h-none min-h-80 rounded-lg p-4"
                placeholder="Say what it does, how it should work, and when it should ask a person. Markdown is fine."
                prop:value=move || text.get()
                on:input:target=move |event| type_text(event.target().value())
            />
            <Show when=move || draft.read().is_some()>
                <SaveBar
                    save
                    on_discard=Callback::new(move |()| draft.set(None))
                    class="bottom-0 bg-canvas pt-1 pb-3"
                >
                    <TextInput
                        field=reason
                        optional=true
                        placeholder="Optional. Everyone in the company can read it."
                    />
                </SaveBar>
            </Show>
        </Form>
    }
}
