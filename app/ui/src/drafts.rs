//! Unsent comments, kept in memory while their author looks at other pages.

use std::cell::RefCell;
use std::collections::BTreeMap;

use leptos::prelude::*;
use leptos::wasm_bindgen::JsCast;
use web_sys::HtmlTextAreaElement;

use crate::dom;
use crate::screen::Screen;

const BOX: &str = "textarea[name=Comment]";

thread_local! {
    static DRAFTS: RefCell<BTreeMap<String, String>> = const { RefCell::new(BTreeMap::new()) };
}

/// The author and the page.
fn key(screen: Screen) -> Option<String> {
    Some(format!(
        "{} {}",
        screen.workspace.read_value().as_ref()?.user.id,
        location().pathname().ok()?
    ))
}

pub fn listen(screen: Screen) {
    let keep = move |text: Option<String>| {
        key(screen)
            .zip(text)
            .map(|(key, text)| DRAFTS.with_borrow_mut(|drafts| drafts.insert(key, text)))
    };
    dom::overhear("input", move |event| {
        let area = dom::target(&event).filter(|field| field.matches(BOX) == Ok(true));
        keep(area.map(|area| area.unchecked_into::<HtmlTextAreaElement>().value()));
    });
    dom::overhear("reset", move |event| {
        keep(
            dom::target(&event)
                .and_then(|form| form.query_selector(BOX).ok()?)
                .map(|_| String::new()),
        );
    });
}

pub fn restore(screen: Screen, area: &HtmlTextAreaElement) -> Option<()> {
    let key = key(screen).filter(|_| area.matches(BOX) == Ok(true) && area.value().is_empty())?;
    DRAFTS.with_borrow(|drafts| drafts.get(&key).map(|text| area.set_value(text)))
}
