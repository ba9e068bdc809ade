//! The few things that are done to the browser directly. Call them from effects and event handlers only.

use std::time::Duration;

use foldback_model::fold_decomposed;
use futures::channel::oneshot;
use leptos::prelude::*;
use leptos::wasm_bindgen::JsCast;
use uuid::Uuid;
use web_sys::js_sys::JsString;
use web_sys::{Element, Event, HtmlElement, ScrollIntoViewOptions, ScrollLogicalPosition};

pub async fn sleep(time: Duration) {
    let (sender, receiver) = oneshot::channel::<()>();
    set_timeout(move || drop(sender), time);
    let _ = receiver.await;
}

pub fn select_text(element: &Element) -> Option<()> {
    let selection = window().get_selection().ok()??;
    selection.select_all_children(element).ok()
}

pub fn reload() {
    let _ = location().reload();
}

pub fn random_id() -> Uuid {
    let mut bytes = [0; 16];
    if let Ok(crypto) = window().crypto() {
        let _ = crypto.get_random_values_with_u8_array(&mut bytes);
    }
    Uuid::from_bytes(bytes)
}

/// The element whose handler is running, for a picker to open beside.
pub fn pressed(event: &Event) -> Option<HtmlElement> {
    event.current_target()?.dyn_into().ok()
}

pub fn find_all(within: &Element, selector: &str) -> Vec<HtmlElement> {
    let Ok(found) = within.query_selector_all(selector) else {
        return Vec::new();
    };
    let nodes = (0..found.length()).filter_map(|index| found.item(index));
    nodes.filter_map(|node| node.dyn_into().ok()).collect()
}

/// Scrolls no further than it must.
pub fn reveal(element: &Element) {
    let options = ScrollIntoViewOptions::new();
    options.set_block(ScrollLogicalPosition::Nearest);
    element.scroll_into_view_with_scroll_into_view_options(&options);
}

/// Puts an open, fixed `panel` under `anchor`, or over it where there is more room. Without one, the styles place it.
pub fn place(panel: &HtmlElement, anchor: Option<&HtmlElement>) -> Option<()> {
    const EDGE: f64 = 8.0;
    const GAP: f64 = 4.0;
    const ROOM_NEEDED: f64 = 320.0;

    let style = HtmlElement::style(panel);
    style.set_css_text("");
    let anchor = anchor?.get_bounding_client_rect();
    let screen = document().document_element()?;
    let screen_width = f64::from(screen.client_width());
    let screen_height = f64::from(screen.client_height());
    let width = f64::from(panel.offset_width());

    let fits_to_the_right = anchor.left() + width + EDGE <= screen_width;
    let left = if fits_to_the_right {
        anchor.left()
    } else {
        anchor.right().min(screen_width - EDGE) - width
    };
    let left = left.max(EDGE);

    let room_above = anchor.top() - GAP - EDGE;
    let room_below = screen_height - anchor.bottom() - GAP - EDGE;
    let position = if room_below >= ROOM_NEEDED || room_below >= room_above {
        let top = anchor.bottom() + GAP;
        format!("inset: {top}px auto auto {left}px; max-height: {room_below}px")
    } else {
        let bottom = screen_height - anchor.top() + GAP;
        format!("inset: auto auto {bottom}px {left}px; max-height: {room_above}px")
    };
    style.set_css_text(&format!("{position}; margin: 0"));
    Some(())
}

/// Text without its case and accents, as search folds it.
pub fn folded(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let decomposed = String::from(JsString::from(text).normalize("NFKD"));
    fold_decomposed(decomposed.chars())
}
