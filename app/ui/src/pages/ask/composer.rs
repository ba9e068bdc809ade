//! The box that a message is typed into. Its text leaves the box when it is sent, and comes back if that fails.

use foldback_model::{ApiError, ApiResult, IdempotencyKey, Markdown};
use icondata_lu::LuArrowUp;
use leptos::ev::KeyboardEvent;
use leptos::html::Textarea;
use leptos::prelude::*;

use crate::components::{Form, FormError, Icon, SubmitButton, bind_text};
use crate::data::{Save, use_draft_save};
use crate::store::{AppStore, use_store};

/// All that the server does not have yet. It is kept as one draft, so a reload loses none of it.
#[derive(Clone, Copy)]
pub(super) struct Unsent {
    /// The message that is on its way.
    pub sending: RwSignal<Option<String>>,
    typed: RwSignal<String>,
    draft_key: StoredValue<String>,
    store: AppStore,
}

pub(super) fn use_unsent(draft_key: String) -> Unsent {
    let store = use_store();
    let unsent = Unsent {
        sending: RwSignal::new(None),
        typed: RwSignal::new(String::new()),
        draft_key: StoredValue::new(draft_key.clone()),
        store,
    };
    Effect::new(move |ran_before: Option<()>| {
        let sending = unsent.sending.get().unwrap_or_default();
        let text = joined(&sending, &unsent.typed.get());
        if !text.is_empty() {
            store.save_draft(&draft_key, &text);
        } else if ran_before.is_some() {
            store.discard_draft(&draft_key);
        } else if let Some(draft) = store.draft(&draft_key) {
            unsent.typed.set(draft);
        }
    });
    unsent
}

fn joined(first: &str, second: &str) -> String {
    if first.is_empty() || second.is_empty() {
        return format!("{first}{second}");
    }
    format!("{first}\n\n{second}")
}

#[derive(PartialEq)]
pub(super) enum Outcome {
    Sent,
    /// The person was asked something first, and said no.
    Withdrawn,
}

impl Unsent {
    pub fn add(self, text: &str) {
        self.typed.update(|typed| *typed = joined(typed, text));
    }

    /// `send` should end once the page shows what it has sent.
    pub fn use_send<F>(
        self,
        send: impl Fn(Markdown, Option<IdempotencyKey>) -> F + Send + Sync + 'static,
    ) -> Save
    where
        F: Future<Output = ApiResult<Outcome>> + 'static,
    {
        use_draft_save(&self.draft_key.get_value(), move |idempotency_key| {
            let text = self.typed.get_untracked();
            let draft_key = self.draft_key.get_value();
            let work = match text.parse::<Markdown>() {
                Ok(body) if body.content().is_none() => Ok(None),
                Ok(body) => Ok(Some(send(body, idempotency_key))),
                Err(problem) => Err(ApiError::invalid("Message", problem)),
            };
            async move {
                let Some(work) = work? else {
                    return Ok(());
                };
                self.leave_box(&text);
                let outcome = work.await;
                if outcome == Ok(Outcome::Sent) {
                    self.store.discard_draft(&draft_key);
                } else {
                    self.typed.try_update(|typed| *typed = joined(&text, typed));
                }
                self.sending.try_set(None);
                outcome.map(drop)
            }
        })
    }

    fn leave_box(self, text: &str) {
        self.sending.try_set(Some(text.to_owned()));
        self.typed.try_update(|typed| {
            *typed = typed.strip_prefix(text).unwrap_or(typed).to_owned();
        });
    }
}

/// Its children stand before the button that sends.
#[component]
pub(super) fn Composer(
    unsent: Unsent,
    save: Save,
    #[prop(into)] placeholder: Signal<String>,
    children: Children,
) -> impl IntoView {
    let area = NodeRef::<Textarea>::new();
    bind_text(move || area.get().map(Into::into), unsent.typed);
    Effect::new(move |_| area.get().map(|area| area.focus().is_ok()));
    let send_on_enter = move |key: KeyboardEvent| {
        // In an input method, Enter picks a word. Safari marks that only with the code 229.
        let is_composing = key.is_composing() || key.key_code() == 229;
        if key.key() == "Enter" && !key.shift_key() && !is_composing {
            key.prevent_default();
            save.run();
        }
    };
    view! {
        <Form save class="grid grid-cols-1 gap-2">
            <FormError save />
            <div class="rounded-xl border border-edge bg-raised shadow-xs has-[textarea:focus]:border-accent">
                <textarea
                    node_ref=area
                    aria-label="Message"
                    aria-description="Enter sends it, and Shift Enter starts a new line"
                    enterkeyhint="send"
                    class="block max-h-[35dvh] min-h-14 w-full resize-none px-3.5 pt-3 pb-1 leading-relaxed outline-none field-sizing-content placeholder:text-soft md:text-[0.875rem]"
                    placeholder=placeholder
                    on:input:target=move |event| unsent.typed.set(event.target().value())
                    on:keydown=send_on_enter
                />
                <div class="flex items-center gap-2 p-2 pl-3">
                    <div class="flex min-w-0 grow items-center gap-2">{children()}</div>
                    <SubmitButton save class="small">
                        <Icon glyph=LuArrowUp class="size-3.5" />
                        "Send"
                    </SubmitButton>
                </div>
            </div>
        </Form>
    }
}
