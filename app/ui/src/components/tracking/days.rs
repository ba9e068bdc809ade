//! Days in words. A day has no time, so no time zone can move it.

use chrono::{Datelike, NaiveDate};
use foldback_model::issues::Issue;
use icondata_lu::{LuCalendar, LuCalendarClock, LuTriangleAlert};

pub const DAY_NAMES: [&str; 7] = [
    "Monday",
    "Tuesday",
    "Wednesday",
    "Thursday",
    "Friday",
    "Saturday",
    "Sunday",
];

pub(super) const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// "Today", "Tomorrow", "Yesterday", "Jan 8", or in another year "Jan 8, 2031".
pub fn day_name(day: NaiveDate, today: NaiveDate) -> String {
    match day.num_days_from_ce() - today.num_days_from_ce() {
        -1 => "Yesterday".into(),
        0 => "Today".into(),
        1 => "Tomorrow".into(),
        _ => date_name(day, today),
    }
}

/// "Jan 8", or in another year "Jan 8, 2031".
pub fn date_name(day: NaiveDate, today: NaiveDate) -> String {
    let month = &MONTHS[day.month0() as usize][..3];
    if day.year() == today.year() {
        format!("{month} {}", day.day())
    } else {
        format!("{month} {}, {}", day.day(), day.year())
    }
}

/// How much a task's due date presses.
#[derive(Clone, Copy, PartialEq)]
pub enum Urgency {
    Overdue,
    Today,
    /// It is due later or never, or it is closed.
    Calm,
}

impl Urgency {
    pub fn of(task: &Issue, today: NaiveDate) -> Self {
        match task.due_date {
            _ if task.status.is_closed() => Self::Calm,
            Some(day) if day < today => Self::Overdue,
            Some(day) if day == today => Self::Today,
            _ => Self::Calm,
        }
    }

    /// No two differ by colour alone.
    pub fn glyph(self) -> icondata_core::Icon {
        match self {
            Self::Overdue => LuTriangleAlert,
            Self::Today => LuCalendarClock,
            Self::Calm => LuCalendar,
        }
    }

    /// What the styles know it by, as `data-urgency`.
    pub fn key(self) -> Option<&'static str> {
        match self {
            Self::Overdue => Some("overdue"),
            Self::Today => Some("today"),
            Self::Calm => None,
        }
    }
}
