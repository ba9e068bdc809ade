//! What opens over a page, one of each for the whole app: messages, questions and pickers.

mod picker;
mod picker_prompt;
mod picker_view;
mod question;
mod sources;
mod toasts;

use foldback_model::ApiResult;
use leptos::html::Div;
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos_router::hooks::use_location;

pub use picker::{Item, Mark, Picker, narrowed};
pub use picker_prompt::Prompt;
pub use question::Question;
pub use sources::{find_tasks, person_item};

use crate::store::{AppStore, use_store};

#[derive(Clone, Copy)]
pub struct Overlays {
    store: AppStore,
    toasts: toasts::Toasts,
    questions: question::Questions,
    picker: picker_view::OpenPicker,
}

pub fn provide_overlays() {
    provide_context(Overlays {
        store: use_store(),
        toasts: toasts::Toasts::new(),
        questions: question::Questions::new(),
        picker: picker_view::OpenPicker::new(),
    });
}

pub fn use_overlays() -> Overlays {
    expect_context()
}

impl Overlays {
    /// Runs work that has no button of its own to wait on, such as a picker's, and reports its failure.
    pub fn spawn(self, work: impl Future<Output = ApiResult<()>> + 'static) {
        spawn_local(async move {
            if let Err(error) = work.await {
                self.store.notice(&error);
                self.report(&error);
            }
        });
    }

    /// For work that goes on after its page has closed, and so has no context to ask.
    pub fn store(self) -> AppStore {
        self.store
    }

    /// Closes the picker, and answers the question with no.
    pub fn dismiss(self) {
        self.questions.answer(false);
        self.picker.close();
    }
}

#[component]
pub fn OverlayHost() -> impl IntoView {
    let store = use_store();
    let overlays = use_overlays();
    let path = use_location().pathname;
    Effect::watch(move || path.get(), move |_, _, _| overlays.dismiss(), false);

    // This comes after the routes, whose hydration may wait for their code.
    let host = NodeRef::<Div>::new();
    Effect::new(move || {
        if host.get().is_some() {
            store.set_hydrated();
        }
    });
    view! {
        <div node_ref=host data-hydrated=move || store.hydrated()>
            <question::QuestionDialog questions=overlays.questions />
            <picker_view::PickerDialog picker=overlays.picker />
            <toasts::ToastList overlays />
        </div>
    }
}
