//! Unsent text. It is kept in the tab's session storage, under its author's id, until it is sent or they sign out.

use leptos::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use web_sys::Storage;

use super::{AppStore, use_store};

/// None if the browser allows no storage.
fn storage() -> Option<Storage> {
    window().session_storage().ok()?
}

/// These work in the browser only, so call them from effects and event handlers.
impl AppStore {
    pub fn draft<T: DeserializeOwned>(self, key: &str) -> Option<T> {
        let text = storage()?.get_item(&self.draft_key(key)).ok()??;
        foldback_api::rpc::decode(&text.parse().ok()?).ok()
    }

    pub fn save_draft(self, key: &str, draft: &impl Serialize) {
        if let (Some(storage), Ok(draft)) = (storage(), foldback_api::rpc::encode(draft)) {
            // When the storage is full, the text is still on the page.
            let _ = storage.set_item(&self.draft_key(key), &draft.to_string());
        }
    }

    pub fn discard_draft(self, key: &str) {
        if let Some(storage) = storage() {
            let _ = storage.remove_item(&self.draft_key(key));
        }
    }

    pub fn discard_all_drafts(self) {
        if let Some(storage) = storage() {
            let _ = storage.clear();
        }
    }

    fn draft_key(self, key: &str) -> String {
        format!("{} {key}", self.me().id())
    }
}

/// Fills `text` from its draft, unless something is typed already, and from then on saves each change.
pub fn keep_draft(key: String, text: RwSignal<String>) {
    let store = use_store();
    Effect::new(move |ran_before: Option<()>| {
        let typed = text.get();
        if !typed.is_empty() {
            store.save_draft(&key, &typed);
        } else if ran_before.is_some() {
            store.discard_draft(&key);
        } else if let Some(draft) = store.draft(&key) {
            text.set(draft);
        }
    });
}
