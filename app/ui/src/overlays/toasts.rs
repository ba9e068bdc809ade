//! Short messages at the foot of the screen.

use std::time::Duration;

use foldback_model::ApiError;
use icondata_lu::{LuCircleAlert, LuCircleCheck};
use leptos::html::Div;
use leptos::prelude::*;

use super::Overlays;
use crate::components::Icon;
use crate::wording::describe;

const SHOWN_FOR: Duration = Duration::from_secs(8);

#[derive(Clone)]
struct Toast {
    number: u64,
    text: String,
    failed: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Toasts {
    shown: RwSignal<Option<Toast>>,
    last_number: StoredValue<u64>,
}

impl Toasts {
    pub fn new() -> Self {
        Self {
            shown: RwSignal::new(None),
            last_number: StoredValue::new(0),
        }
    }

    fn show(self, text: String, failed: bool) {
        let number = self.last_number.get_value() + 1;
        self.last_number.set_value(number);
        self.shown.set(Some(Toast {
            number,
            text,
            failed,
        }));
        let hide = move || drop(self.shown.write().take_if(|toast| toast.number == number));
        set_timeout(hide, SHOWN_FOR);
    }
}

impl Overlays {
    /// The clipboard exists only over HTTPS and on localhost. Elsewhere, `select` marks the text on the page.
    pub fn copy(self, text: &str, select: impl FnOnce() -> Option<()>) {
        if window().is_secure_context() {
            let _ = window().navigator().clipboard().write_text(text);
            self.say("Copied");
        } else if select().is_some() {
            self.say("The text is selected. Copy it with your keyboard.");
        }
    }

    pub fn say(self, text: impl Into<String>) {
        self.toasts.show(text.into(), false);
    }

    pub fn report(self, error: &ApiError) {
        self.toasts.show(describe(error), true);
    }
}

#[component]
pub(super) fn ToastList(toasts: Toasts) -> impl IntoView {
    let layer = NodeRef::<Div>::new();
    // Opening the layer again puts it above any dialog.
    Effect::new(move || {
        toasts.shown.track();
        if let Some(layer) = layer.get() {
            let _ = layer.hide_popover();
            let _ = layer.show_popover();
        }
    });
    let toast = |Toast { text, failed, .. }| {
        let glyph = if failed { LuCircleAlert } else { LuCircleCheck };
        let colour = if failed {
            "mt-0.5 text-bad"
        } else {
            "mt-0.5 text-good"
        };
        view! {
            <p class="floating flex max-w-md items-start gap-2 px-3.5 py-2.5 wrap-anywhere">
                <Icon glyph class=colour />
                {text}
            </p>
        }
    };
    view! {
        <div node_ref=layer popover="manual" role="status" class="toasts">
            {move || toasts.shown.get().map(toast)}
        </div>
    }
}
