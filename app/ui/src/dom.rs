//! The few things that are done to the document directly.

use leptos::prelude::*;
use leptos::wasm_bindgen::JsCast;
use leptos::wasm_bindgen::closure::Closure;
use web_sys::{Element, Event, EventInit, HtmlElement};

/// Hears an event anywhere in the document, before its target does, for as long as the app runs.
pub fn overhear(name: &str, handler: impl Fn(Event) + 'static) {
    let listener = Closure::<dyn Fn(Event)>::new(handler).into_js_value();
    let _ =
        document().add_event_listener_with_callback_and_bool(name, listener.unchecked_ref(), true);
}

pub fn target(event: &Event) -> Option<HtmlElement> {
    event.target()?.dyn_into().ok()
}

pub fn all(selector: &str) -> Vec<HtmlElement> {
    let found = document().query_selector_all(selector).ok();
    found
        .iter()
        .flat_map(|found| {
            (0..found.length()).filter_map(|index| found.item(index)?.dyn_into().ok())
        })
        .collect()
}

/// Tells a control's listeners of a value that we gave it.
pub fn announce(control: &Element, names: &[&str]) {
    let init = EventInit::new();
    init.set_bubbles(true);
    for event in names
        .iter()
        .filter_map(|name| Event::new_with_event_init_dict(name, &init).ok())
    {
        let _ = control.dispatch_event(&event);
    }
}

/// Puts a fixed `panel` under `anchor`, or over it where there is more room. Without one, the styles place it.
pub fn place(panel: &HtmlElement, anchor: Option<&HtmlElement>) -> Option<()> {
    const WIDTH: f64 = 320.0;
    let style = HtmlElement::style(panel);
    style.set_css_text("");
    let rect = anchor?.get_bounding_client_rect();
    let view = document().document_element()?;
    let width = f64::from(view.client_width());
    let height = f64::from(view.client_height());
    let left = rect.left().min(width - WIDTH - 8.0).max(8.0);
    let above = rect.top();
    let below = height - rect.bottom();
    let edges = match () {
        () if below >= 320.0 => format!("{}px auto auto", rect.bottom() + 4.0),
        () if above >= 320.0 => format!("auto auto {}px", height - rect.top() + 4.0),
        () => "auto auto 8px".into(),
    };
    style.set_css_text(&format!(
        "inset: {edges} {left}px; width: {WIDTH}px; margin: 0"
    ));
    Some(())
}

/// A row loses the focus when a change of order moves it.
pub fn keep_focus_on_task() {
    let focused = || {
        document()
            .active_element()?
            .closest("[data-row]")
            .ok()??
            .get_attribute("data-row")
    };
    let Some(id) = focused() else { return };
    request_animation_frame(move || {
        if focused().as_ref() != Some(&id) && all("dialog[open]").is_empty() {
            all("[data-row] :focus")
                .iter()
                .for_each(|control| drop(control.blur()));
            all(&format!("[data-row='{id}'] a"))
                .first()
                .inspect(|link| drop(link.focus()));
        }
    });
}
