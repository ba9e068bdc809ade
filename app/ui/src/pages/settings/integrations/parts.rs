//! What receivers, channels and plugins have in common.

use foldback_model::Choice;
use leptos::prelude::*;

use crate::components::{Checkbox, Dialog, Icon};

/// A sign, a name and a line of facts. All of it turns grey while the thing is disabled.
#[component]
pub fn Summary(
    glyph: icondata_core::Icon,
    name: String,
    #[prop(into)] is_active: Signal<bool>,
    children: Children,
) -> impl IntoView {
    let tile = move || {
        let look = if is_active.get() {
            "border-transparent bg-accent-wash text-accent"
        } else {
            "border-dashed border-edge text-soft"
        };
        format!("grid size-8 shrink-0 place-items-center rounded-lg border {look}")
    };
    view! {
        <span class=tile>
            <Icon glyph />
        </span>
        <div class="min-w-0 grow">
            <div class="flex items-center gap-2">
                <h3 class="truncate font-medium" class:text-soft=move || !is_active.get()>
                    {name}
                </h3>
                <span class="badge" class:good=is_active>
                    {move || if is_active.get() { "Active" } else { "Disabled" }}
                </span>
            </div>
            <p class="hint wrap-anywhere">{children()}</p>
        </div>
    }
}

/// Whether a dialog is open.
#[derive(Clone, Copy)]
pub struct Opener {
    is_open: RwSignal<bool>,
    pub close: Callback<()>,
}

impl Opener {
    pub fn new() -> Self {
        let is_open = RwSignal::new(false);
        Self {
            is_open,
            close: Callback::new(move |()| is_open.set(false)),
        }
    }

    pub fn open(self) {
        self.is_open.set(true);
    }
}

/// Its form is made anew each time, so it opens with the stored values.
#[component]
pub fn FormDialog(
    opener: Opener,
    #[prop(into)] title: String,
    children: ChildrenFn,
) -> impl IntoView {
    view! {
        <Dialog open=opener.is_open on_close=opener.close title>
            {children()}
        </Dialog>
    }
}

/// A checkbox for each of some values.
#[derive(Clone, Copy)]
pub struct Ticks<T: Choice>(StoredValue<Vec<(T, RwSignal<bool>)>>);

impl<T: Choice> Ticks<T> {
    /// Each box follows a change to its stored value, and the others stay as the person left them.
    pub fn following(values: &[T], stored: Signal<Vec<T>>) -> Self {
        let mut boxes = Vec::new();
        for &value in values {
            let is_stored = Memo::new(move |_| stored.read().contains(&value));
            let is_ticked = RwSignal::new(is_stored.get_untracked());
            Effect::watch(
                move || is_stored.get(),
                move |now, _, _| is_ticked.set(*now),
                false,
            );
            boxes.push((value, is_ticked));
        }
        Self(StoredValue::new(boxes))
    }

    pub fn ticked(self) -> Vec<T> {
        let boxes = self.0.get_value().into_iter();
        let ticked = boxes.filter(|(_, is_ticked)| is_ticked.get_untracked());
        ticked.map(|(value, _)| value).collect()
    }
}

#[component]
pub fn Checkboxes<T: Choice>(legend: &'static str, ticks: Ticks<T>) -> impl IntoView {
    let boxes = ticks.0.get_value().into_iter();
    view! {
        <fieldset class="grid grid-cols-1 gap-2">
            <legend class="mb-2 font-medium">{legend}</legend>
            {boxes
                .map(|(value, checked)| view! { <Checkbox label=value.label() checked /> })
                .collect_view()}
        </fieldset>
    }
}
