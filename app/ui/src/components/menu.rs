//! A button that opens a short list of actions.

use icondata_lu::LuEllipsis;
use leptos::ev::{KeyboardEvent, MouseEvent};
use leptos::html;
use leptos::prelude::*;

use super::Icon;
use crate::dom;
use crate::store::use_store;

/// Its items stay mounted while it is closed, so what they start goes on.
#[component]
pub fn Menu(
    #[prop(into)] label: String,
    /// The content of its button, in place of three dots.
    #[prop(optional, into)]
    face: Option<ViewFn>,
    #[prop(default = "icon-button")] class: &'static str,
    children: Children,
) -> impl IntoView {
    let store = use_store();
    let list = NodeRef::<html::Div>::new();
    let is_open = RwSignal::new(false);
    // The browser closes the list on any press outside it, which comes before the button's own click.
    let was_open_when_pressed = StoredValue::new(false);

    let open = move |click: &MouseEvent| {
        let list = list.get_untracked()?;
        list.show_popover().ok()?;
        dom::place(&list, dom::pressed(click).as_ref());
        dom::find_all(&list, "[role=menuitem]")
            .first()?
            .focus()
            .ok()
    };
    let toggle = move |click: MouseEvent| {
        let was_open = std::mem::take(&mut *was_open_when_pressed.write_value());
        if !was_open {
            open(&click);
        }
    };
    let close = move || list.get_untracked().map(|list| list.hide_popover().is_ok());
    let note_state = move |_| {
        let list = list.try_get_untracked().flatten();
        is_open.try_set(list.is_some_and(|list| list.matches(":popover-open") == Ok(true)));
    };
    let face = face.map_or_else(
        || view! { <Icon glyph=LuEllipsis /> }.into_any(),
        |face| face.run(),
    );
    let name = label.clone();
    view! {
        <button
            type="button"
            class=class
            aria-label=label
            aria-haspopup="menu"
            aria-expanded=move || is_open.get().to_string()
            disabled=move || !store.hydrated()
            on:pointerdown=move |_| was_open_when_pressed.set_value(is_open.get_untracked())
            on:click=toggle
        >
            {face}
        </button>
        <div
            node_ref=list
            popover=""
            role="menu"
            aria-label=name
            class="menu"
            on:toggle=note_state
            on:click:capture=move |_| _ = close()
            on:keydown=move |key| _ = move_focus(&key)
        >
            {children()}
        </div>
    }
}

fn move_focus(key: &KeyboardEvent) -> Option<()> {
    let list = dom::pressed(key)?;
    let items = dom::find_all(&list, "[role=menuitem]");
    let here = items
        .iter()
        .position(|item| item.matches(":focus") == Ok(true))?;
    let next = match key.key().as_str() {
        "ArrowDown" => (here + 1) % items.len(),
        "ArrowUp" => (here + items.len() - 1) % items.len(),
        "Tab" => return list.hide_popover().ok(),
        _ => return None,
    };
    key.prevent_default();
    items[next].focus().ok()
}

/// Give it `on:click`. Put an `<hr />` between groups.
#[component]
pub fn MenuItem(
    glyph: icondata_core::Icon,
    #[prop(optional)] danger: bool,
    children: Children,
) -> impl IntoView {
    view! {
        <button type="button" role="menuitem" class="option" class:text-bad=danger>
            <Icon glyph class=if danger { "" } else { "text-soft" } />
            {children()}
        </button>
    }
}

#[component]
pub fn MenuLink(
    glyph: icondata_core::Icon,
    #[prop(into)] href: String,
    /// Loads the page from the server, as a download or another company needs.
    #[prop(optional)]
    external: bool,
    children: Children,
) -> impl IntoView {
    view! {
        <a role="menuitem" class="option" href=href rel=external.then_some("external")>
            <Icon glyph class="text-soft" />
            {children()}
        </a>
    }
}
