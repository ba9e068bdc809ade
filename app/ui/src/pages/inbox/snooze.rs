//! Asks when a snoozed item should return. The browser does the arithmetic, because it knows the person's zone.

use chrono::{DateTime, TimeDelta, Utc};
use foldback_model::{ApiError, ApiResult, Time};
use icondata_lu::{LuBellRing, LuCalendarClock, LuCalendarDays, LuClock, LuSunrise, LuSunset};
use leptos::prelude::*;
use leptos::wasm_bindgen::JsValue;
use web_sys::js_sys::{Date, JSON};

use crate::components::{Dialog, Field, Form, TextInput};
use crate::data::use_save;
use crate::lazy::on_demand;
use crate::overlays::{Item, Mark, Picker};

const MORNING_HOUR: i32 = 9;
const LATER_TODAY: TimeDelta = TimeDelta::hours(3);
const TIME_FORMAT: &str =
    r#"{"weekday":"short","month":"short","day":"numeric","hour":"numeric","minute":"2-digit"}"#;

#[derive(Clone, Copy, PartialEq)]
pub enum Return {
    Now,
    At(Time),
    /// The person wants to type a time.
    Other,
}

pub fn snooze_picker(is_snoozed: bool) -> Picker<Return> {
    let now = Utc::now();
    let today = local(now);
    let option = |label: &str, glyph, time: Time| {
        Item::new(Return::At(time), label)
            .mark(Mark::Icon(glyph))
            .hint(local_words(time))
    };

    let mut options = Vec::new();
    if is_snoozed {
        options.push(Item::new(Return::Now, "Return it now").mark(Mark::Icon(LuBellRing)));
    }
    options.push(option("In an hour", LuClock, now + TimeDelta::hours(1)));
    if local(now + LATER_TODAY).get_date() == today.get_date() {
        options.push(option("Later today", LuSunset, now + LATER_TODAY));
    }
    // Sunday is day 0.
    let days_to_monday = 7 - (today.get_day() + 6) % 7;
    let tomorrow = morning_after(&today, 1);
    let monday = morning_after(&today, days_to_monday);
    options.extend(tomorrow.map(|time| option("Tomorrow", LuSunrise, time)));
    options.extend(monday.map(|time| option("Next week", LuCalendarDays, time)));
    options.push(Item::new(Return::Other, "Choose a time…").mark(Mark::Icon(LuCalendarClock)));
    Picker::new("Snooze until", options)
}

/// Such as "Mon, Jan 4, 9:00 AM".
pub fn local_words(time: Time) -> String {
    let format = JSON::parse(TIME_FORMAT).unwrap_or(JsValue::UNDEFINED);
    local(time).to_locale_string("default", &format).into()
}

fn local(time: Time) -> Date {
    Date::new(&(time.timestamp_millis() as f64).into())
}

fn instant(date: &Date) -> Option<Time> {
    let milliseconds = date.get_time();
    if milliseconds.is_nan() {
        return None;
    }
    DateTime::from_timestamp_millis(milliseconds as i64)
}

/// Counts days of the calendar, so the hour holds when the clocks change.
fn morning_after(today: &Date, days: u32) -> Option<Time> {
    let morning = Date::new_with_year_month_day_hr(
        today.get_full_year(),
        today.get_month() as i32,
        (today.get_date() + days) as i32,
        MORNING_HOUR,
    );
    instant(&morning)
}

#[component]
pub fn SnoozeDialog(
    open: Signal<bool>,
    on_choose: Callback<Time>,
    on_close: Callback<()>,
) -> impl IntoView {
    view! {
        <Dialog open on_close title="Snooze">
            {time_form(on_choose, on_close)}
        </Dialog>
    }
}

on_demand!(
    fn time_form(on_choose: Callback<Time>, cancel: Callback<()>) {
        view! { <TimeForm on_choose cancel /> }
    }
);

#[component]
fn TimeForm(on_choose: Callback<Time>, cancel: Callback<()>) -> impl IntoView {
    let field = Field::new("Until");
    let save = use_save(move |_| {
        let chosen = time_in(field).map(|time| on_choose.run(time));
        std::future::ready(chosen)
    });
    view! {
        <Form save verb="Snooze" cancel>
            <TextInput field kind="datetime-local" hint="In your own time zone." autofocus=true />
        </Form>
    }
}

fn time_in(field: Field) -> ApiResult<Time> {
    let typed = Date::new(&field.text.get_untracked().into());
    match instant(&typed) {
        Some(time) if time > Utc::now() => Ok(time),
        Some(_) => Err(ApiError::invalid(field.label, "must be in the future")),
        None => Err(ApiError::invalid(field.label, "must be a day and a time")),
    }
}
