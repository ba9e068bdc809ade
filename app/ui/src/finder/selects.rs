//! Makes every `<select>` searchable. The element still holds the value, and a touch screen keeps its own list.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos::wasm_bindgen::JsCast;
use web_sys::{Event, HtmlOptionElement, HtmlSelectElement};

use super::{Finder, Item, Prompt};
use crate::dom;

pub(super) fn listen(finder: Finder) {
    dom::overhear("mousedown", move |event| {
        if !window()
            .match_media("(pointer: coarse)")
            .ok()
            .flatten()
            .is_some_and(|query| query.matches())
        {
            open(finder, &event, "");
        }
    });
    dom::overhear("click", move |event| {
        // A shortcut clicks without a pointer.
        if !event.is_trusted() {
            open(finder, &event, "");
        }
    });
    dom::overhear("keydown", move |event| {
        let Some(press) = event
            .dyn_ref::<KeyboardEvent>()
            .filter(|press| !press.ctrl_key() && !press.meta_key())
        else {
            return;
        };
        match press.key().as_str() {
            "Enter" | " " | "ArrowDown" | "ArrowUp" => open(finder, &event, ""),
            typed if typed.chars().count() == 1 => open(finder, &event, typed),
            _ => None,
        };
    });
}

fn open(finder: Finder, event: &Event, typed: &str) -> Option<()> {
    let select = dom::target(event)?
        .dyn_into::<HtmlSelectElement>()
        .ok()
        .filter(|select| !select.disabled())?;
    event.prevent_default();
    select.focus().ok()?;
    let options = (0..select.length())
        .filter_map(|index| select.item(index)?.dyn_into::<HtmlOptionElement>().ok());
    let items = options
        .map(|option| Item::of_option((option.value(), option.text())))
        .collect();
    let prompt = Prompt {
        current: select.value(),
        ..Prompt::among(select.get_attribute("aria-label")?, items)
    };
    let choice = finder.ask(prompt, typed, Some(select.clone().into()));
    spawn_local(async move {
        if let Some(item) = choice.await.filter(|item| item.value != select.value()) {
            select.set_value(&item.value);
            dom::announce(&select, &["input", "change"]);
        }
    });
    Some(())
}
