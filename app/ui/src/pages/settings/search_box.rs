//! A text filter that lives in the page's address.

use icondata_lu::LuSearch;
use leptos::html::Input;
use leptos::prelude::*;
use leptos_use_fn_debounce_throttle::use_debounce_fn;

use crate::address::{use_navigator, use_parameter};
use crate::components::{Icon, bind_text};

const PAUSE_MILLISECONDS: f64 = 200.0;

#[component]
pub fn SearchBox(
    parameter: &'static str,
    label: &'static str,
    placeholder: &'static str,
) -> impl IntoView {
    let navigator = use_navigator();
    let in_address = use_parameter(parameter);
    let text = RwSignal::new(in_address.get_untracked());
    let input = NodeRef::<Input>::new();
    bind_text(move || input.get().map(Into::into), text);

    // A link or Back changes the text. The echo of what was typed must not, because typing may have gone on.
    let sent = StoredValue::new(in_address.get_untracked());
    let follow = move |now: &String, _: Option<&String>, _| {
        if *now != sent.get_value() {
            sent.set_value(now.clone());
            text.set(now.clone());
        }
    };
    Effect::watch(move || in_address.get(), follow, false);
    let send = move || {
        let Some(typed) = text.try_get_untracked() else {
            return;
        };
        let typed = typed.trim();
        if typed != sent.get_value() {
            sent.set_value(typed.into());
            navigator.replace_parameters(&[(parameter, typed)]);
        }
    };
    let send_after_pause = use_debounce_fn(send, PAUSE_MILLISECONDS);
    Effect::watch(
        move || text.track(),
        move |(), _, _| drop(send_after_pause()),
        false,
    );
    view! {
        <div class="relative min-w-0 grow basis-64 md:max-w-72">
            <Icon
                glyph=LuSearch
                class="pointer-events-none absolute top-1/2 left-2.5 size-3.5 -translate-y-1/2 text-soft"
            />
            <input
                node_ref=input
                type="search"
                class="control pl-8"
                aria-label=label
                placeholder=placeholder
                maxlength="200"
                value=text.get_untracked()
                on:input:target=move |event| text.set(event.target().value())
            />
        </div>
    }
}
