//! Short messages at the foot of the screen. One that reports a change may offer to undo it, or to open its result.

use std::sync::Arc;
use std::time::Duration;

use foldback_model::{ApiError, ApiResult};
use futures::FutureExt;
use futures::future::LocalBoxFuture;
use icondata_lu::{LuCircleAlert, LuCircleCheck, LuX};
use leptos::html::Div;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::Overlays;
use crate::components::{Icon, IconButton};
use crate::wording::describe;

const SHOWN_FOR: Duration = Duration::from_secs(8);

type Undo = Arc<dyn Fn() -> LocalBoxFuture<'static, ApiResult<()>> + Send + Sync>;

#[derive(Clone)]
struct Toast {
    number: u64,
    text: String,
    failed: bool,
    offer: Option<Offer>,
}

#[derive(Clone)]
enum Offer {
    Undo(Undo),
    /// The path of a page.
    Open(String),
}

#[derive(Clone, Copy)]
pub(super) struct Toasts {
    shown: RwSignal<Option<Toast>>,
    last_number: StoredValue<u64>,
    /// Whether the undo of the toast that is shown waits for the server.
    is_undoing: RwSignal<bool>,
    layer: NodeRef<Div>,
}

impl Toasts {
    pub fn new() -> Self {
        Self {
            shown: RwSignal::new(None),
            last_number: StoredValue::new(0),
            is_undoing: RwSignal::new(false),
            layer: NodeRef::new(),
        }
    }

    fn show(self, text: String, failed: bool, offer: Option<Offer>) {
        let number = self.last_number.get_value() + 1;
        self.last_number.set_value(number);
        // An undo that failed waits until it is tried again or dismissed.
        let stays = failed && offer.is_some();
        self.is_undoing.set(false);
        self.shown.set(Some(Toast {
            number,
            text,
            failed,
            offer,
        }));
        if !stays {
            self.hide_later(number);
        }
    }

    fn hide_later(self, number: u64) {
        let expire = move || {
            if self.last_number.get_value() == number && self.is_in_use() {
                self.hide_later(number);
            } else {
                self.hide(number);
            }
        };
        set_timeout(expire, SHOWN_FOR);
    }

    fn is_in_use(self) -> bool {
        let layer = self.layer.get_untracked();
        let is_held = layer.is_some_and(|layer| layer.matches(":hover, :focus-within") == Ok(true));
        is_held || self.is_undoing.get_untracked()
    }

    fn hide(self, number: u64) {
        if self.last_number.get_value() == number {
            self.is_undoing.set(false);
            self.shown.set(None);
        }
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
        self.toasts.show(text.into(), false, None);
    }

    /// Adds a link to `path`, unless that page is open.
    pub fn say_with_link(self, text: String, path: String) {
        let is_elsewhere = location().pathname().is_ok_and(|here| here != path);
        let offer = is_elsewhere.then_some(Offer::Open(path));
        self.toasts.show(text, false, offer);
    }

    /// Says what was done, beside an Undo button. The toast outlives its page, so `undo` reads none of the page's
    /// signals. It runs again if the person retries after a failure.
    pub fn offer_undo<F>(
        self,
        text: impl Into<String>,
        undo: impl Fn() -> F + Send + Sync + 'static,
    ) where
        F: Future<Output = ApiResult<()>> + 'static,
    {
        let offer = Offer::Undo(Arc::new(move || undo().boxed_local()));
        self.toasts.show(text.into(), false, Some(offer));
    }

    /// Runs the undo that is on offer. False if there is none.
    pub fn undo(self) -> bool {
        let toasts = self.toasts;
        let Some(Toast {
            number,
            offer: Some(Offer::Undo(undo)),
            ..
        }) = toasts.shown.get_untracked()
        else {
            return false;
        };
        if toasts.is_undoing.get_untracked() {
            return true;
        }
        toasts.is_undoing.set(true);
        spawn_local(async move {
            let Err(error) = undo().await else {
                return toasts.hide(number);
            };
            self.store.notice(&error);
            let may_pass = error.status() >= 500 || error.status() == 429;
            let retry = may_pass.then_some(Offer::Undo(undo));
            toasts.show(describe(&error), true, retry);
        });
        true
    }

    pub fn report(self, error: &ApiError) {
        self.toasts.show(describe(error), true, None);
    }
}

#[component]
pub(super) fn ToastList(overlays: Overlays) -> impl IntoView {
    let toasts = overlays.toasts;
    let layer = toasts.layer;
    // Opening the layer again puts it above any dialog.
    Effect::new(move || {
        toasts.shown.track();
        if let Some(layer) = layer.get() {
            let _ = layer.hide_popover();
            let _ = layer.show_popover();
        }
    });
    let buttons = move |offer, number, failed| {
        let hide = move |_| toasts.hide(number);
        let offered = match offer {
            Offer::Undo(_) => view! {
                <button
                    type="button"
                    class="button small"
                    title="Undo (Z)"
                    aria-keyshortcuts="Z"
                    aria-busy=move || toasts.is_undoing.get().to_string()
                    on:click=move |_| _ = overlays.undo()
                >
                    {if failed { "Try again" } else { "Undo" }}
                </button>
            }
            .into_any(),
            Offer::Open(path) => view! {
                <a class="button small" href=path on:click=hide>
                    "Open"
                </a>
            }
            .into_any(),
        };
        view! {
            {offered}
            <IconButton glyph=LuX label="Dismiss" on:click=hide />
        }
    };
    let toast = move |toast: Toast| {
        let (glyph, colour) = if toast.failed {
            (LuCircleAlert, "mt-0.5 text-bad")
        } else {
            (LuCircleCheck, "mt-0.5 text-good")
        };
        view! {
            <div class="floating toast">
                <p>
                    <Icon glyph class=colour />
                    {toast.text}
                </p>
                {toast.offer.map(|offer| buttons(offer, toast.number, toast.failed))}
            </div>
        }
    };
    view! {
        <div node_ref=layer popover="manual" role="status" class="toasts">
            {move || toasts.shown.get().map(toast)}
        </div>
    }
}
