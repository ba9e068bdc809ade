//! Makes every `<select>` searchable. The element still holds the value, and a touch screen keeps its own list.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos::wasm_bindgen::JsCast;
use web_sys::{Event, HtmlOptionElement, HtmlSelectElement};

use super::{Item, Prompt};
use crate::dom;
use crate::screen::Screen;

pub(super) fn listen(screen: Screen) {
    dom::overhear("mousedown", move |event| {
        if !window()
            .match_media("(pointer: coarse)")
            .ok()
            .flatten()
            .is_some_and(|query| query.matches())
        {
            open(screen, &event, "");
        }
    });
    dom::overhear("click", move |event| {
        // A shortcut clicks without a pointer.
        if !event.is_trusted() {
            open(screen, &event, "");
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
            "Enter" | " " | "ArrowDown" | "ArrowUp" => open(screen, &event, ""),
            typed if typed.chars().count() == 1 => open(screen, &event, typed),
            _ => None,
        };
    });
}

fn open(screen: Screen, event: &Event, typed: &str) -> Option<()> {
    let select = dom::target(event)?
        .dyn_into::<HtmlSelectElement>()
        .ok()
        .filter(|select| !select.disabled())?;
    event.prevent_default();
    select.focus().ok()?;
    let items = options_in(&select)
        .map(|option| Item::of_option((option.value(), option.text())))
        .collect();
    let prompt = Prompt {
        current: select.value(),
        ..Prompt::among(select.get_attribute("aria-label")?, items)
    };
    let choice = screen
        .finder
        .ask(prompt, typed, Some(select.clone().into()));
    spawn_local(async move {
        let Some(item) = choice.await else {
            return;
        };
        // The options may have changed while the list was open.
        let Some(option) = options_in(&select).find(|option| option.value() == item.value) else {
            return screen.say(format!("{} is no longer available.", item.label));
        };
        if !option.selected() {
            select.set_value(&item.value);
            dom::announce(&select, &["input", "change"]);
        }
    });
    Some(())
}

fn options_in(select: &HtmlSelectElement) -> impl Iterator<Item = HtmlOptionElement> {
    (0..select.length()).filter_map(|index| select.item(index)?.dyn_into().ok())
}
