//! The fields of a schedule, with the times that they lead to.

use leptos::ev::MouseEvent;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::form::{Repeat, ScheduleForm};
use super::plan::{Days, EVERY_DAY, LATEST_DAY_OF_MONTH, MonthDay, day_name};
use super::upcoming::Upcoming;
use super::zones::{zone_items, zone_label};
use crate::components::{PickerButton, Select, TextInput};
use crate::dom;
use crate::overlays::{Item, Picker, use_overlays};
use crate::store::use_store;
use crate::wording::capitalised;

const CRON_HINT: &str = "Minute, hour, day of the month, month and day of the week.";

#[component]
pub fn ScheduleFields(form: ScheduleForm) -> impl IntoView {
    let repeats = vec![
        Item::new(Repeat::Hourly, "Every hour"),
        Item::new(Repeat::Daily, "Every day"),
        Item::new(Repeat::Weekdays, "Every weekday").hint("Monday to Friday"),
        Item::new(Repeat::ChosenDays, "Every week").hint("On days that you choose"),
        Item::new(Repeat::Monthly, "Every month"),
        Item::new(Repeat::Cron, "Custom").hint("A cron expression"),
    ];
    // An expression starts from what was chosen before.
    let carry_over = move |now: &Repeat, before: Option<&Repeat>, _| {
        if *now == Repeat::Cron
            && let Some(Ok(plan)) = before.map(|before| untrack(|| form.plan_for(*before)))
        {
            form.cron.text.set(plan.cron());
        }
    };
    Effect::watch(move || form.repeat.get(), carry_over, false);

    let is = move |repeat: Repeat| form.repeat.get() == repeat;
    // Each field has a `Show` of its own. In one shared place, an input would be reused with another field's text.
    view! {
        <div class="grid grid-cols-1 gap-4 sm:grid-cols-2">
            <Select label="Repeat" value=form.repeat options=repeats />
            <Show when=move || is(Repeat::ChosenDays)>
                <DayButtons days=form.days />
            </Show>
            <Show when=move || is(Repeat::Monthly)>
                <Select label="Day" value=form.day_of_month options=month_days() />
            </Show>
            <div class="sm:col-start-1">
                <Show when=move || is(Repeat::Hourly)>
                    <TextInput field=form.minute kind="number" />
                </Show>
                <Show when=move || is(Repeat::Cron)>
                    <TextInput field=form.cron hint=CRON_HINT />
                </Show>
                <Show when=move || !is(Repeat::Hourly) && !is(Repeat::Cron)>
                    <TextInput field=form.time kind="time" />
                </Show>
            </div>
            <ZoneField zone=form.zone />
        </div>
        <Upcoming form />
    }
}

fn month_days() -> Vec<Item<MonthDay>> {
    let numbered = (1..=LATEST_DAY_OF_MONTH).map(MonthDay::Number);
    let days = numbered.chain([MonthDay::Last]);
    days.map(|day| Item::new(day, capitalised(&day.to_string())))
        .collect()
}

#[component]
fn DayButtons(days: RwSignal<Days>) -> impl IntoView {
    let store = use_store();
    let button = move |day: u32| {
        let toggle = move |_| {
            let mut days = days.write();
            if !days.remove(&day) {
                days.insert(day);
            }
        };
        view! {
            <button
                type="button"
                class="button h-8 min-w-0 px-0 text-xs aria-pressed:border-transparent aria-pressed:bg-brand aria-pressed:text-white max-md:h-10"
                aria-label=day_name(day)
                aria-pressed=move || days.read().contains(&day).to_string()
                disabled=move || !store.hydrated()
                on:click=toggle
            >
                {&day_name(day)[..2]}
            </button>
        }
    };
    view! {
        <div role="group" aria-label="Days" class="field">
            "Days"
            <div class="grid grid-cols-7 gap-1">
                {EVERY_DAY.into_iter().map(button).collect_view()}
            </div>
        </div>
    }
}

/// Unlike a `Select`, it asks the browser for the zones only when it is pressed.
#[component]
fn ZoneField(zone: RwSignal<String>) -> impl IntoView {
    let overlays = use_overlays();
    let open = move |click: MouseEvent| {
        let chosen = zone.get_untracked();
        let picker = Picker::new("Time zone", zone_items(chosen.clone())).current(chosen);
        let choice = picker.pick(overlays, dom::pressed(&click));
        spawn_local(async move {
            if let Some(choice) = choice.await {
                zone.try_set(choice);
            }
        });
    };
    view! {
        <div class="field">
            "Time zone" <PickerButton label="Time zone" on:click=open>
                <span class="truncate">{move || zone_label(&zone.read())}</span>
            </PickerButton>
        </div>
    }
}
