//! The keyboard, and the command palette.

use foldback_model::overview::Workspace;
use icondata_lu::{LuBot, LuKanban, LuKeyboard, LuPlus};
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use leptos::wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use crate::directory::Directory;
use crate::dom;
use crate::finder::{Item, Mark, Prompt, Remote};
use crate::screen::{Screen, Then};
use crate::sections::places;

/// A key, what it does, and the control that it works, for the selection, the focused task or else the page.
const CONTROLS: [(&str, &str, &str); 6] = [
    ("s", "Change the status", "[aria-label^=Status]"),
    ("p", "Change the priority", "[aria-label^=Priority]"),
    ("a", "Change the assignee", "[aria-label^=Assignee]"),
    ("x", "Select the task", ".task [type=checkbox]"),
    (
        "e",
        "Edit the title and description",
        "[data-editor] summary",
    ),
    ("m", "Write a comment", "[name=Comment]"),
];
const HELP: &str = "?";

pub fn listen(screen: Screen) {
    let after_g = StoredValue::new(false);
    dom::overhear("keydown", move |event| {
        let Some(press) = event.dyn_ref::<KeyboardEvent>() else {
            return;
        };
        if act_on(screen, press, std::mem::take(&mut *after_g.write_value())).is_some() {
            event.prevent_default();
            after_g.set_value(press.key() == "g");
        }
    });
}

/// None if the key is not ours.
fn act_on(screen: Screen, press: &KeyboardEvent, after_g: bool) -> Option<()> {
    let workspace = screen
        .workspace
        .get_value()
        .filter(|_| dom::all("dialog[open]").is_empty())?;
    let key = press.key();
    let focus = dom::target(press)?;
    if press.ctrl_key() || press.meta_key() || press.alt_key() {
        return (key.eq_ignore_ascii_case("k") && !press.alt_key()).then(|| open_palette(screen));
    }
    if focus
        .matches("textarea, select, input:not([type=checkbox], [type=radio])")
        .ok()?
    {
        return (key == "Escape" && dom::all("#found").is_empty()).then(|| drop(focus.blur()));
    }
    let go = |section| screen.follow(Then::Go(workspace.path(section)));
    match key.as_str() {
        _ if after_g => go(places(&workspace)
            .iter()
            .find(|place| place.key == key)?
            .section),
        "g" => {}
        "/" => open_palette(screen),
        HELP => open_help(screen, &workspace),
        "c" if workspace.may_write() => go("issues/new"),
        "Escape" => dom::all("[aria-label='Clear selection']").first()?.click(),
        "j" | "k" => step(&focus, key == "j")?,
        _ => {
            let (.., selector) = CONTROLS.iter().find(|(control, ..)| *control == key)?;
            let of_selection = document()
                .query_selector(&format!("[role=toolbar] {selector}"))
                .ok()?;
            if let Some(control) = of_selection {
                control.unchecked_into::<HtmlElement>().click();
                return Some(());
            }
            let scope = focus
                .closest(".task")
                .ok()?
                .or_else(|| document().query_selector("[data-task-page]").ok()?)?;
            let inside = scope
                .query_selector(&format!("aside {selector}"))
                .ok()?
                .or_else(|| scope.query_selector(selector).ok()?);
            let control: HtmlElement = inside?.unchecked_into();
            control.focus().ok()?;
            control.click();
        }
    }
    Some(())
}

/// Moves the focus to the next or the previous row.
fn step(focus: &HtmlElement, forward: bool) -> Option<()> {
    let rows = dom::all("main li:not([hidden]) > a:first-of-type");
    let here = rows.iter().position(|row| {
        row.parent_element()
            .is_some_and(|item| item.contains(Some(focus)))
    });
    let next = here.map_or(Some(0), |here| {
        if forward {
            Some(here + 1)
        } else {
            here.checked_sub(1)
        }
    })?;
    rows.get(next)?.focus().ok()
}

fn commands(workspace: &Workspace) -> Vec<Item> {
    let command = |section, label: String, glyph, hint| Item {
        hint,
        ..Item::new(workspace.path(section), label, Mark::Icon(glyph))
    };
    let writes = [
        ("issues/new", "New task", LuPlus, "C"),
        ("agents/new", "Hire an agent", LuBot, ""),
    ];
    let writes = writes
        .map(|(section, label, glyph, key)| command(section, label.into(), glyph, key.into()));
    let goes = places(workspace).into_iter().map(|place| {
        let keys = if place.key.is_empty() {
            String::new()
        } else {
            format!("G then {}", place.key.to_uppercase())
        };
        command(
            place.section,
            format!("Go to {}", place.label),
            place.glyph,
            keys,
        )
    });
    let board = command(
        "issues?view=board",
        "Go to the board".into(),
        LuKanban,
        String::new(),
    );
    writes
        .into_iter()
        .filter(|_| workspace.may_write())
        .chain(goes)
        .chain([board])
        .collect()
}

pub fn open_palette(screen: Screen) {
    let Some(workspace) = screen.workspace.get_value() else {
        return;
    };
    let help = Item {
        hint: HELP.into(),
        ..Item::new(HELP, "Keyboard shortcuts", Mark::Icon(LuKeyboard))
    };
    let items = commands(&workspace).into_iter().chain([help]).collect();
    let choice = screen.finder.ask(
        Prompt {
            remote: Some(Remote::Everything),
            ..Prompt::among("Search or run a command", items)
        },
        "",
        None,
    );
    screen.act(async move {
        match choice.await {
            Some(item) if item.value == HELP => open_help(screen, &workspace),
            Some(item) => return Ok(Then::Go(item.value)),
            None => {}
        }
        Ok(Then::Stay)
    });
}

fn open_help(screen: Screen, workspace: &Workspace) {
    let keys = [
        ("Ctrl K, or /", "Search or run a command"),
        ("J, K", "Next or previous row"),
        ("Ctrl Enter", "Send what you typed"),
    ];
    let keys = keys
        .into_iter()
        .chain(CONTROLS.map(|(key, label, _)| (key, label)));
    let keys = keys.map(|(key, label)| Item {
        hint: if key.len() == 1 {
            key.to_uppercase()
        } else {
            key.into()
        },
        ..Item::new("", label, Mark::Icon(LuKeyboard))
    });
    let items = keys
        .chain(
            commands(workspace)
                .into_iter()
                .filter(|item| !item.hint.is_empty()),
        )
        .collect();
    let choice = screen
        .finder
        .ask(Prompt::among("Keyboard shortcuts", items), "", None);
    screen.act(async {
        Ok(choice
            .await
            .filter(|item| !item.value.is_empty())
            .map_or(Then::Stay, |item| Then::Go(item.value)))
    });
}
