//! The keyboard. The shell has the keys that work everywhere, and a page adds its own with `use_shortcut`.

use std::sync::Arc;

use leptos::ev::{self, KeyboardEvent};
use leptos::prelude::*;
use leptos::wasm_bindgen::JsCast;
use leptos_use_event_listener::use_event_listener;
use web_sys::Element;

use super::palette::use_palette;
use super::places::places;
use crate::address::use_navigator;
use crate::dom;
use crate::new_task::{Preset, use_new_task};
use crate::overlays::use_overlays;
use crate::store::use_store;

type Handler = Arc<dyn Fn() -> bool + Send + Sync>;

#[derive(Clone, Copy)]
struct Shortcuts(StoredValue<Vec<(&'static str, Handler)>>);

pub(super) fn provide_shortcuts() {
    provide_context(Shortcuts(StoredValue::new(Vec::new())));
}

/// Handles a key, while nothing is being typed, for as long as the calling component lives. The latest handler is
/// asked first, and passes the key on by returning false.
pub fn use_shortcut(key: &'static str, handler: impl Fn() -> bool + Send + Sync + 'static) {
    let Shortcuts(shortcuts) = expect_context();
    let handler: Handler = Arc::new(handler);
    shortcuts.write_value().push((key, handler.clone()));
    on_cleanup(move || {
        shortcuts.try_update_value(|all| all.retain(|(_, other)| !Arc::ptr_eq(other, &handler)));
    });
}

/// A key that starts a change. For a viewer it is passed on.
pub fn use_write_shortcut(key: &'static str, start: impl Fn() + Send + Sync + 'static) {
    let store = use_store();
    use_shortcut(key, move || {
        let may_write = store.may_write();
        if may_write {
            start();
        }
        may_write
    });
}

#[component]
pub(super) fn Keyboard() -> impl IntoView {
    let store = use_store();
    let palette = use_palette();
    let navigator = use_navigator();
    let new_task = use_new_task();
    let overlays = use_overlays();
    let Shortcuts(shortcuts) = expect_context();
    let is_after_g = StoredValue::new(false);

    let go_to = move |key: &str| {
        let mut places = places(store.shell().role).into_iter();
        let place = places.find(|place| place.key == Some(key));
        let Some(place) = place else {
            return false;
        };
        navigator.go(&store.path(place.section));
        // The search page focuses its field as it opens, but it may be open already.
        if place.section == "search" {
            crate::pages::overview::focus_search_field();
        }
        true
    };
    let ask_the_page = move |key: &str| {
        let mut handlers = shortcuts.get_value().into_iter().rev();
        handlers.any(|(wanted, handler)| wanted == key && handler())
    };
    // Returns whether the key was ours.
    let handle = move |key: &str| {
        if std::mem::take(&mut *is_after_g.write_value()) {
            return go_to(key);
        }
        match key {
            _ if ask_the_page(key) => {}
            "g" => is_after_g.set_value(true),
            "/" => palette.open(),
            "?" => palette.list_shortcuts(),
            "c" if store.may_write() => new_task.open(Preset::default()),
            "j" | "k" => return focus_row(key == "j").is_some(),
            "z" => return overlays.undo(),
            _ => return false,
        }
        true
    };

    let _ = use_event_listener(window(), ev::keydown, move |press: KeyboardEvent| {
        if press.default_prevented() || is_covered() || press.alt_key() {
            return;
        }
        let key = press.key();
        let was_ours = if press.ctrl_key() || press.meta_key() {
            match key.as_str() {
                "k" | "K" => {
                    palette.open();
                    true
                }
                // A field has an undo of its own.
                "z" => typing_in(&press).is_none() && overlays.undo(),
                _ => false,
            }
        } else if let Some(field) = typing_in(&press) {
            key == "Escape" && field.blur().is_ok()
        } else {
            untrack(|| handle(&key))
        };
        if was_ours {
            press.prevent_default();
        }
    });
}

fn is_covered() -> bool {
    let cover = document().query_selector("dialog[open], [role=menu]:popover-open");
    matches!(cover, Ok(Some(_)))
}

fn typing_in(press: &KeyboardEvent) -> Option<web_sys::HtmlElement> {
    let focus: web_sys::HtmlElement = press.target()?.dyn_into().ok()?;
    let takes_text = focus
        .matches("textarea, input:not([type=checkbox], [type=radio])")
        .ok()?;
    takes_text.then_some(focus)
}

/// Moves the focus to the first link of the next or the previous row.
fn focus_row(forward: bool) -> Option<()> {
    let main = document().get_element_by_id("content")?;
    let links = dom::find_all(&main, "li:not([hidden]) > a:first-of-type");
    let focus = document().active_element();
    let holds_focus = |row: Element| row.contains(focus.as_deref());
    let here = links
        .iter()
        .rposition(|link| link.parent_element().is_some_and(holds_focus));
    let next = match here {
        None => 0,
        Some(here) if forward => here + 1,
        Some(here) => here.checked_sub(1)?,
    };
    links.get(next)?.focus().ok()
}
