//! The inbox's keys, and where the focus goes.

use leptos::prelude::*;
use web_sys::{FocusOptions, HtmlElement};

use super::state::Inbox;
use super::words::page_of;
use crate::dom;
use crate::shell::use_shortcut;

/// None passes the key on.
type Command = fn(Inbox) -> Option<()>;

const KEYS: [(&str, Command); 10] = [
    ("j", |inbox| step(inbox, true)),
    ("k", |inbox| step(inbox, false)),
    ("ArrowDown", |inbox| step_by_arrow(inbox, true)),
    ("ArrowUp", |inbox| step_by_arrow(inbox, false)),
    ("Enter", open_page),
    ("Escape", close),
    ("e", Inbox::toggle_archived),
    ("u", Inbox::toggle_read),
    ("h", |inbox| inbox.ask_to_snooze(None)),
    ("R", read_all),
];

pub fn use_keys(inbox: Inbox) {
    for (key, command) in KEYS {
        use_shortcut(key, move || command(inbox).is_some());
    }
}

/// The key is ours at either end of the list too.
fn step(inbox: Inbox, forward: bool) -> Option<()> {
    inbox.step(forward);
    Some(())
}

/// Inside the chosen item, the arrows scroll it.
fn step_by_arrow(inbox: Inbox, forward: bool) -> Option<()> {
    if focus_is_on(".inbox-item *, .inbox-task, .inbox-task *") || !inbox.shows_list() {
        return None;
    }
    step(inbox, forward)
}

/// Any other link or button keeps its own Enter.
fn open_page(inbox: Inbox) -> Option<()> {
    if !focus_is_on("body, main, .inbox-item, .inbox-row[aria-current]") {
        return None;
    }
    let page = page_of(&inbox.chosen.get_untracked()?)?;
    inbox.navigator.go(&page);
    Some(())
}

fn close(inbox: Inbox) -> Option<()> {
    if inbox.address.item.read_untracked().is_empty() {
        return None;
    }
    inbox.choose("");
    Some(())
}

fn read_all(inbox: Inbox) -> Option<()> {
    inbox.read_all();
    Some(())
}

fn focus_is_on(selector: &str) -> bool {
    let focus = document().active_element();
    focus.is_none_or(|focus| focus.matches(selector) == Ok(true))
}

/// The focus follows the choice. When an item is closed, it returns to that item's row.
pub fn keep_focus(inbox: Inbox) {
    let follow_choice = move |key: &String, before: Option<&String>, _| {
        let key = match before {
            Some(before) if key.is_empty() => before.clone(),
            _ => key.clone(),
        };
        request_animation_frame(move || _ = focus_item(inbox, &key));
    };
    Effect::watch(move || inbox.address.item.get(), follow_choice, false);

    // A row that is moved hands the focus to the body.
    let mend = move || {
        let key = inbox.address.item.try_get_untracked()?;
        if !focus_is_on("body") {
            return None;
        }
        let options = FocusOptions::new();
        options.set_prevent_scroll(true);
        row_of(inbox, &key)?.focus_with_options(&options).ok()
    };
    Effect::watch(
        move || inbox.rows.with(|_| ()),
        move |(), _, _| request_animation_frame(move || _ = mend()),
        false,
    );
}

fn focus_item(inbox: Inbox, key: &str) -> Option<()> {
    // Quick fingers may have reached a field or a picker by now.
    if focus_is_on("textarea, dialog *") {
        return None;
    }
    if !inbox.shows_list() {
        return inbox.item_pane.try_get_untracked()??.focus().ok();
    }
    let row = row_of(inbox, key)?;
    dom::reveal(&row);
    row.focus().ok()
}

fn row_of(inbox: Inbox, key: &str) -> Option<HtmlElement> {
    let list = inbox.list_pane.try_get_untracked()??;
    let mut rows = dom::find_all(&list, ".inbox-row").into_iter();
    rows.find(|row| row.get_attribute("data-key").as_deref() == Some(key))
}
