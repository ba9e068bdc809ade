//! Controls that open a picker.

use icondata_lu::LuChevronDown;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::{Icon, ItemLabel};
use crate::dom;
use crate::overlays::{Item, Picker, use_overlays};
use crate::store::use_store;

/// Shows a value. Give it an `on:click` that opens a picker beside `dom::pressed(&click)`.
#[component]
pub fn PickerButton(
    #[prop(into)] label: String,
    /// `control` in a form, `chip` in a row of properties, `property` in a task's side panel.
    #[prop(default = "control")]
    class: &'static str,
    #[prop(optional, into)] disabled: Signal<bool>,
    children: Children,
) -> impl IntoView {
    let store = use_store();
    let arrow = (class == "control")
        .then(|| view! { <Icon glyph=LuChevronDown class="ml-auto text-soft" /> });
    view! {
        <button
            type="button"
            role="combobox"
            aria-haspopup="dialog"
            aria-expanded="false"
            aria-label=label
            class=class
            disabled=move || disabled.get() || !store.hydrated()
        >
            {children()}
            {arrow}
        </button>
    }
}

/// A form's dropdown. It holds a value, and not a position, so it never slips to another option when they change.
#[component]
pub fn Select<T: Clone + PartialEq + Send + Sync + 'static>(
    label: &'static str,
    value: RwSignal<T>,
    #[prop(into)] options: Signal<Vec<Item<T>>>,
    /// Leaves out the label above it.
    #[prop(optional)]
    bare: bool,
) -> impl IntoView {
    let overlays = use_overlays();
    let open = move |click: leptos::ev::MouseEvent| {
        let picker = Picker::new(label, options.get_untracked()).current(value.get_untracked());
        let choice = picker.pick(overlays, dom::pressed(&click));
        spawn_local(async move {
            if let Some(choice) = choice.await {
                value.try_set(choice);
            }
        });
    };
    let chosen = move || {
        let value = value.get();
        let item = options.get().into_iter().find(|item| item.value == value);
        let gone = || Item::new((), "No longer available. Choose again.");
        let item = item.map_or_else(gone, |item| item.hint("").map(drop));
        view! { <ItemLabel item /> }
    };
    view! {
        <div class="field">
            {(!bare).then_some(label)} <PickerButton label on:click=open>
                {chosen}
            </PickerButton>
        </div>
    }
}
