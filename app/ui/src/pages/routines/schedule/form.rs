//! What has been chosen for a schedule. Each kind of repeat keeps its values, so trying another loses nothing.

use foldback_model::routines::{CronExpression, NewSchedule, ZoneName};
use foldback_model::{ApiError, ApiResult};
use leptos::prelude::*;

use super::plan::{Clock, Days, EVERY_DAY, MonthDay, Plan, WEEKDAYS, number_up_to};
use super::zones::{UTC, own_zone};
use crate::components::Field;

#[derive(Clone, Copy, PartialEq)]
pub enum Repeat {
    Hourly,
    Daily,
    Weekdays,
    ChosenDays,
    Monthly,
    Cron,
}

#[derive(Clone, Copy)]
pub struct ScheduleForm {
    pub(super) repeat: RwSignal<Repeat>,
    pub(super) time: Field,
    pub(super) minute: Field,
    pub(super) days: RwSignal<Days>,
    pub(super) day_of_month: RwSignal<MonthDay>,
    pub(super) cron: Field,
    pub(super) zone: RwSignal<String>,
}

impl ScheduleForm {
    /// Every Monday at 9:00, in the browser's zone.
    pub fn suggested() -> Self {
        let form = Self::in_zone(UTC);
        // The server does not know that zone.
        Effect::new(move || form.zone.set(own_zone()));
        form
    }

    pub fn of(expression: &str, zone: &str) -> Self {
        let form = Self::in_zone(zone);
        form.cron.text.set(expression.into());
        form.repeat.set(form.take_up(Plan::of_cron(expression)));
        form
    }

    fn in_zone(zone: &str) -> Self {
        Self {
            repeat: RwSignal::new(Repeat::ChosenDays),
            time: Field::holding("Time", "09:00"),
            minute: Field::holding("Minutes past the hour", "0"),
            days: RwSignal::new(Days::from([1])),
            day_of_month: RwSignal::new(MonthDay::Number(1)),
            cron: Field::holding("Cron expression", "0 9 * * 1"),
            zone: RwSignal::new(zone.into()),
        }
    }

    /// Fills the fields that say this plan, and returns the kind of repeat that shows them.
    fn take_up(self, plan: Plan) -> Repeat {
        let set_time = |at: Clock| {
            let text = format!("{:02}:{:02}", at.hour, at.minute);
            self.time.text.set(text);
        };
        match plan {
            Plan::Hourly { minute } => {
                self.minute.text.set(minute.to_string());
                Repeat::Hourly
            }
            Plan::OnDays { days, at } => {
                let repeat = if days.iter().eq(&EVERY_DAY) {
                    Repeat::Daily
                } else if days.iter().eq(&WEEKDAYS) {
                    Repeat::Weekdays
                } else {
                    Repeat::ChosenDays
                };
                set_time(at);
                self.days.set(days);
                repeat
            }
            Plan::Monthly { day, at } => {
                set_time(at);
                self.day_of_month.set(day);
                Repeat::Monthly
            }
            Plan::Cron(_) => Repeat::Cron,
        }
    }

    pub fn schedule(self) -> ApiResult<NewSchedule> {
        let expression = self
            .plan_for(self.repeat.get())?
            .cron()
            .parse::<CronExpression>();
        let zone = self.zone.read().parse::<ZoneName>();
        Ok(NewSchedule {
            cron_expression: expression
                .map_err(|problem| ApiError::invalid(self.cron.label, problem))?,
            timezone: Some(zone.map_err(|problem| ApiError::invalid("Time zone", problem))?),
        })
    }

    pub(super) fn plan_for(self, repeat: Repeat) -> ApiResult<Plan> {
        let at = || {
            self.time.text.track();
            self.time.parse::<Clock>()
        };
        let on_days = |days: Days| {
            if days.is_empty() {
                return Err(ApiError::invalid("Days", "choose at least one"));
            }
            Ok(Plan::OnDays { days, at: at()? })
        };
        match repeat {
            Repeat::Hourly => match number_up_to(self.minute.text.read().trim(), 59) {
                Some(minute) => Ok(Plan::Hourly { minute }),
                None => Err(ApiError::invalid(self.minute.label, "must be from 0 to 59")),
            },
            Repeat::Daily => on_days(EVERY_DAY.into()),
            Repeat::Weekdays => on_days(WEEKDAYS.into()),
            Repeat::ChosenDays => on_days(self.days.get()),
            Repeat::Monthly => Ok(Plan::Monthly {
                day: self.day_of_month.get(),
                at: at()?,
            }),
            Repeat::Cron => Ok(Plan::Cron(self.cron.text.get())),
        }
    }
}
