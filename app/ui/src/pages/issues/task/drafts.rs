//! Text that is being edited in place. It outlasts the page, and the task too.

use foldback_model::{ApiError, ErrorCode};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::components::{Button, Section, SubmitButton};
use crate::data::Save;
use crate::store::{AppStore, use_store};

#[derive(Clone, Copy)]
pub enum Draft {
    Title,
    Description,
    Comment,
}

impl Draft {
    const ALL: [Self; 3] = [Self::Title, Self::Description, Self::Comment];

    /// By identifier, which is all that the page of a deleted task knows.
    pub fn key(self, identifier: &str) -> String {
        let part = match self {
            Self::Title => "title",
            Self::Description => "description",
            Self::Comment => "comment",
        };
        format!("{identifier} {part}")
    }

    fn text(self, store: AppStore, identifier: &str) -> Option<String> {
        let key = self.key(identifier);
        match self {
            Self::Comment => store.draft(&key),
            Self::Title | Self::Description => {
                store.draft::<Stored>(&key).map(|stored| stored.text)
            }
        }
    }

    pub fn discard_all(store: AppStore, identifier: &str) {
        for draft in Self::ALL {
            store.discard_draft(&draft.key(identifier));
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    base: String,
    text: String,
}

/// The state of one editor. It opens by itself if its key has a draft.
#[derive(Clone, Copy)]
pub struct TextEdit {
    pub text: RwSignal<String>,
    /// The saved text that the edit began from. None while the editor is closed.
    base: RwSignal<Option<String>>,
    met_conflict: RwSignal<bool>,
    key: StoredValue<String>,
    store: AppStore,
}

impl TextEdit {
    pub fn new(key: String) -> Self {
        let edit = Self {
            text: RwSignal::new(String::new()),
            base: RwSignal::new(None),
            met_conflict: RwSignal::new(false),
            key: StoredValue::new(key),
            store: use_store(),
        };
        Effect::new(move |ran_before: Option<()>| {
            let key = edit.key();
            let text = edit.text.get();
            match edit.base.get() {
                Some(base) if base != text => edit.store.save_draft(&key, &Stored { base, text }),
                Some(_) => edit.store.discard_draft(&key),
                None if ran_before.is_none() => edit.restore(),
                None => {}
            }
        });
        edit
    }

    fn restore(self) {
        if let Some(Stored { base, text }) = self.store.draft(&self.key()) {
            self.reopen(base, text);
        }
    }

    pub fn key(self) -> String {
        self.key.get_value()
    }

    pub fn is_open(self) -> bool {
        self.base.read().is_some()
    }

    pub fn base(self) -> Option<String> {
        self.base.try_get_untracked().flatten()
    }

    /// The editor stands in place of the saved text, unless someone has saved another since the edit began.
    pub fn shows_saved(self, saved: &str) -> bool {
        self.met_conflict.get() || self.base.read().as_deref() != Some(saved)
    }

    pub fn open(self, saved: String) {
        if self.base().is_none() {
            self.reopen(saved.clone(), saved);
        }
    }

    pub fn reopen(self, base: String, text: String) {
        self.text.try_set(text);
        self.base.try_set(Some(base));
    }

    /// The person is told of this text, and their next save replaces it.
    pub fn note_conflict(self, saved: String) {
        self.met_conflict.try_set(true);
        self.base.try_set(Some(saved));
    }

    /// Keeps the draft, which a save discards once it has succeeded.
    pub fn close(self) {
        self.met_conflict.try_set(false);
        self.base.try_set(None);
    }

    pub fn cancel(self) {
        self.store.discard_draft(&self.key());
        self.close();
    }

    /// After `sent` was saved. What was typed meanwhile stays in the editor.
    pub fn finish(self, sent: String) {
        let was_typed_on = self
            .text
            .try_get_untracked()
            .is_some_and(|text| text != sent);
        if was_typed_on && self.base().is_some() {
            self.base.try_set(Some(sent));
        } else {
            self.close();
        }
    }
}

#[component]
pub fn EditButtons(edit: TextEdit, save: Save) -> impl IntoView {
    view! {
        <Button class="quiet small" on:click=move |_| edit.cancel()>
            "Cancel"
        </Button>
        <SubmitButton save class="small">
            "Save"
        </SubmitButton>
    }
}

pub fn conflict() -> ApiError {
    ErrorCode::StaleRevision.because(
        "Someone changed this while you typed. Their version is above. Save again to replace it.",
    )
}

/// What was typed into a task that has since been deleted or hidden.
#[component]
pub fn UnsentText(identifier: String) -> impl IntoView {
    let store = use_store();
    let identifier = StoredValue::new(identifier);
    let texts = RwSignal::new(Vec::new());
    Effect::new(move || {
        let found = Draft::ALL.map(|draft| draft.text(store, &identifier.get_value()));
        texts.set(Vec::from_iter(found.into_iter().flatten()));
    });
    let discard = move |_| {
        Draft::discard_all(store, &identifier.get_value());
        texts.set(Vec::new());
    };
    let quote =
        |text: String| view! { <p class="card p-3 whitespace-pre-wrap wrap-anywhere">{text}</p> };
    view! {
        <Show when=move || !texts.read().is_empty()>
            <div class="page-body narrow">
                <Section
                    title="Your unsent text"
                    hint="Copy what you need. It stays in this tab until you discard it."
                    actions=move || view! { <Button on:click=discard>"Discard"</Button> }
                >
                    {move || texts.get().into_iter().map(quote).collect_view()}
                </Section>
            </div>
        </Show>
    }
}
