//! Time zones, as the browser knows them. The WASM carries no table of its own.

use foldback_model::Time;
use leptos::prelude::*;
use leptos::wasm_bindgen::{JsCast, JsValue};
use serde_json::json;
use web_sys::js_sys::{self, Array, Date, Function, Intl, JSON, Object, Reflect};

use crate::overlays::Item;
use crate::store::use_store;

pub const UTC: &str = "UTC";

/// Browsers still list these cities under names that people no longer look for.
const NEWER_NAMES: [(&str, &str); 6] = [
    ("America/Godthab", "Nuuk"),
    ("Asia/Calcutta", "Kolkata"),
    ("Asia/Katmandu", "Kathmandu"),
    ("Asia/Rangoon", "Yangon"),
    ("Asia/Saigon", "Ho Chi Minh City"),
    ("Europe/Kiev", "Kyiv"),
];

/// None if the method is missing or throws, as it does for a zone that this browser does not know.
fn call(object: &JsValue, method: &str, arguments: &[JsValue]) -> Option<JsValue> {
    let method = Reflect::get(object, &method.into()).ok()?;
    let method = method.dyn_into::<Function>().ok()?;
    Reflect::apply(&method, object, &Array::from_iter(arguments)).ok()
}

pub fn own_zone() -> String {
    let options = Intl::DateTimeFormat::new(&Array::new(), &Object::new()).resolved_options();
    let zone = Reflect::get(&options, &"timeZone".into()).ok();
    zone.and_then(|zone| zone.as_string())
        .unwrap_or_else(|| UTC.into())
}

fn known_zones() -> Option<Vec<String>> {
    let intl = Reflect::get(&js_sys::global(), &"Intl".into()).ok()?;
    let zones = call(&intl, "supportedValuesOf", &["timeZone".into()])?;
    let zones = zones.dyn_into::<Array>().ok()?;
    Some(zones.iter().filter_map(|zone| zone.as_string()).collect())
}

/// The chosen zone, the person's own and UTC, and then all the others.
pub fn zone_items(chosen: String) -> Vec<Item<String>> {
    let own = own_zone();
    let mut zones = Vec::new();
    let likely = [chosen, own.clone(), UTC.into()];
    for zone in likely.into_iter().chain(known_zones().unwrap_or_default()) {
        if !zones.contains(&zone) {
            zones.push(zone);
        }
    }
    let item = |zone: String| {
        let newer_name = NEWER_NAMES.iter().find(|(old, _)| *old == zone);
        let hint = match newer_name {
            Some((_, name)) => *name,
            None if zone == own => "Yours",
            None => "",
        };
        let label = zone_label(&zone);
        Item::new(zone, label).hint(hint)
    };
    zones.into_iter().map(item).collect()
}

pub fn zone_label(zone: &str) -> String {
    zone.replace('_', " ")
}

/// "Mon 4 Jan 2027, 09:00", on the clocks of `zone`.
fn on_clocks_of(zone: &str, time: Time) -> Option<String> {
    let options = json!({
        "timeZone": zone,
        "weekday": "short",
        "day": "numeric",
        "month": "short",
        "year": "numeric",
        "hour": "2-digit",
        "minute": "2-digit",
    });
    let options = JSON::parse(&options.to_string()).ok()?;
    let date = Date::new(&(time.timestamp_millis() as f64).into());
    call(&date, "toLocaleString", &["en-GB".into(), options])?.as_string()
}

/// A date and time in a schedule's zone. It is in UTC until the WASM has taken over.
#[component]
pub fn ZonedTime(time: Time, zone: String) -> impl IntoView {
    let store = use_store();
    let words = move || {
        let zoned = store.hydrated().then(|| on_clocks_of(&zone, time));
        let in_utc = || time.format("%a, %-d %b %Y, %H:%M UTC").to_string();
        zoned.flatten().unwrap_or_else(in_utc)
    };
    view! {
        <time datetime=time.to_rfc3339() class="tabular-nums">
            {words}
        </time>
    }
}
