//! The picker of a due date: the usual days, whatever day is typed, and the browser's calendar.

use chrono::{Datelike, Days, NaiveDate, Weekday};
use foldback_model::Day;
use icondata_lu::{LuCalendar, LuCircleDashed};
use leptos::ev::SubmitEvent;
use leptos::html::Input;
use leptos::prelude::*;

use super::DAY_NAMES;
use super::typed_day::{next_weekday, readings};
use super::{Target, date_name};
use crate::components::task_edits::{Edit, Property};
use crate::dom;
use crate::overlays::{Item, Mark, Picker, Prompt, narrowed};

pub(super) fn due_prompt(target: Target) -> Prompt {
    let store = target.store;
    let has = target.has.clone();
    let apply = target.apply.clone();
    Picker::new(Property::Due.label(), Vec::new())
        .offering(move |typed| offers(typed, store.today()))
        .ticked(move |edit| has(edit))
        .for_one(move |edit| apply(edit))
        .footer(move || view! { <Calendar target=target.clone() /> })
}

fn offers(typed: &str, today: NaiveDate) -> Vec<Item<Edit>> {
    let item = |day: NaiveDate, label: String| {
        Item::new(Edit::Due(Some(day)), label).mark(Mark::Icon(LuCalendar))
    };
    let usual_days = [
        ("Today", today),
        ("Tomorrow", today + Days::new(1)),
        ("Next week", next_weekday(today, Weekday::Mon)),
    ];
    let mut usual = Vec::new();
    for (name, day) in usual_days {
        usual.push(item(day, name.into()).hint(with_weekday(day, today)));
    }
    usual.push(Item::new(Edit::Due(None), "No due date").mark(Mark::Icon(LuCircleDashed)));

    let days = readings(&dom::folded(typed), today);
    if days.is_empty() {
        return narrowed(usual, typed);
    }
    let items = days
        .into_iter()
        .map(|day| item(day, with_weekday(day, today)));
    items.collect()
}

/// "Friday, Jan 8".
fn with_weekday(day: NaiveDate, today: NaiveDate) -> String {
    let weekday = DAY_NAMES[day.weekday().num_days_from_monday() as usize];
    format!("{weekday}, {}", date_name(day, today))
}

#[component]
fn Calendar(target: Target) -> impl IntoView {
    let input = NodeRef::<Input>::new();
    let set = move |event: SubmitEvent| {
        event.prevent_default();
        let text = input.get_untracked().map(|input| input.value());
        // The field's own limits let nothing else through.
        if let Some(Ok(Day(day))) = text.map(|text| text.parse()) {
            target.overlays.dismiss();
            (target.apply)(Edit::Due(Some(day)));
        }
    };
    view! {
        <form class="flex gap-2" on:submit=set>
            <input
                node_ref=input
                type="date"
                aria-label="Another day"
                class="control"
                min="1900-01-01"
                max="9999-12-31"
                required
            />
            <button class="button shrink-0">"Set"</button>
        </form>
        <p class="hint mt-2">"Or type a day above: fri, 3 feb, in 2 weeks."</p>
    }
}
