//! The files that are pasted into one text. Each is uploaded as a draft, which only its uploader can read until the
//! text is saved. The server then gives it to the text's task.

use foldback_model::{ApiError, ApiResult, ErrorCode};
use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::Shared;
use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::{File, HtmlTextAreaElement};

use super::area::{self, Cursor};
use super::files::upload;
use super::snippets;
use crate::store::{AppStore, use_store};

#[derive(Clone, Copy)]
pub struct Uploads {
    store: AppStore,
    state: StoredValue<State>,
}

/// Counted by reference, so that a text that was sent still goes out if its page closes during an upload.
#[derive(Clone)]
struct State {
    text: ArcRwSignal<String>,
    running: ArcRwSignal<Vec<Running>>,
    failure: ArcRwSignal<Option<ApiError>>,
}

#[derive(Clone)]
struct Running {
    placeholder: String,
    /// Gives whether the upload succeeded.
    ended: Shared<oneshot::Receiver<bool>>,
}

impl Uploads {
    pub fn new(text: RwSignal<String>) -> Self {
        let state = State {
            text: text.into(),
            running: ArcRwSignal::default(),
            failure: ArcRwSignal::default(),
        };
        Self {
            store: use_store(),
            state: StoredValue::new(state),
        }
    }

    /// Waits for the uploads that are under way, and returns the text with their links. Send that, and not the signal.
    pub fn finish(self) -> impl Future<Output = ApiResult<String>> + use<> {
        let state = self.state.get_value();
        async move {
            while let Some(running) = state.first_wanted() {
                if running.ended.await != Ok(true) {
                    return Err(ErrorCode::InvalidInput
                        .because("Nothing was sent, because a file is missing."));
                }
            }
            state.failure.set(None);
            Ok(state.text.get_untracked())
        }
    }

    pub(super) fn count(self) -> usize {
        self.state.get_value().running.read().len()
    }

    pub(super) fn failure(self) -> Option<ApiError> {
        self.state.get_value().failure.get()
    }

    /// Marks each file's place at the cursor at once, so that its author can type on.
    pub fn add(self, files: Vec<File>, area: &HtmlTextAreaElement) {
        let state = self.state.get_value();
        for file in files {
            let placeholder = snippets::placeholder(&file.name(), &area.value());
            area::replace(
                area,
                area::selection(area),
                &format!("{placeholder}\n"),
                Cursor::After,
            );
            state.text.set(area.value());
            state.failure.set(None);
            self.start(file, placeholder, area.clone());
        }
    }

    fn start(self, file: File, placeholder: String, area: HtmlTextAreaElement) {
        let state = self.state.get_value();
        let path = format!("/api/companies/{}/assets", self.store.company_id());
        let (end, ended) = oneshot::channel();
        let ended = ended.shared();
        state.running.write().push(Running {
            placeholder: placeholder.clone(),
            ended: ended.clone(),
        });
        spawn_local(async move {
            let uploaded = upload(&path, &file).await;
            let link = match &uploaded {
                Ok(draft) => snippets::file_link(
                    &draft.original_filename,
                    &draft.content_type,
                    &draft.content_path,
                ),
                Err(error) => {
                    self.store.notice(error);
                    state.failure.set(Some(error.clone()));
                    String::new()
                }
            };
            state.fill_in(&placeholder, &link, &area);
            state
                .running
                .write()
                .retain(|running| !running.ended.ptr_eq(&ended));
            let _ = end.send(uploaded.is_ok());
        });
    }
}

impl State {
    /// A file whose placeholder was deleted is not worth waiting for.
    fn first_wanted(&self) -> Option<Running> {
        let text = self.text.read_untracked();
        let running = self.running.read_untracked();
        running
            .iter()
            .find(|running| text.contains(&running.placeholder))
            .cloned()
    }

    fn fill_in(&self, placeholder: &str, link: &str, area: &HtmlTextAreaElement) {
        let mut text = self.text.get_untracked();
        let Some(start) = text.find(placeholder) else {
            return;
        };
        let place = start..start + placeholder.len();
        // Setting only the signal would send the cursor to the end.
        if area.value() == text {
            area::replace(area, place.clone(), link, Cursor::Stays);
        }
        text.replace_range(place, link);
        self.text.set(text);
    }
}
