//! A schedule as people say it, and the cron expression that stands for it.

use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::str::FromStr;

use chrono::Weekday;

use crate::components::tracking::DAY_NAMES;

/// Days of the week, counted from Monday as 1.
pub type Days = BTreeSet<u32>;

pub const EVERY_DAY: [u32; 7] = [1, 2, 3, 4, 5, 6, 7];
pub const WEEKDAYS: [u32; 5] = [1, 2, 3, 4, 5];
/// A later day would miss February.
pub const LATEST_DAY_OF_MONTH: u32 = 28;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clock {
    pub hour: u32,
    pub minute: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MonthDay {
    Number(u32),
    Last,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Plan {
    Hourly {
        minute: u32,
    },
    OnDays {
        days: Days,
        at: Clock,
    },
    Monthly {
        day: MonthDay,
        at: Clock,
    },
    /// An expression that none of the others can say.
    Cron(String),
}

impl Plan {
    pub fn of_cron(expression: &str) -> Self {
        Self::recognise(expression).unwrap_or_else(|| Self::Cron(expression.trim().into()))
    }

    fn recognise(expression: &str) -> Option<Self> {
        let fields = Vec::from_iter(expression.split_whitespace());
        let [minute, hour, day_of_month, "*", days] = fields[..] else {
            return None;
        };
        let minute = number_up_to(minute, 59)?;
        if (hour, day_of_month, days) == ("*", "*", "*") {
            return Some(Self::Hourly { minute });
        }
        let hour = number_up_to(hour, 23)?;
        let at = Clock { hour, minute };
        match (day_of_month, days) {
            ("*", _) => parse_days(days).map(|days| Self::OnDays { days, at }),
            (_, "*") => parse_month_day(day_of_month).map(|day| Self::Monthly { day, at }),
            _ => None,
        }
    }

    pub fn cron(&self) -> String {
        match self {
            Self::Hourly { minute } => format!("{minute} * * * *"),
            Self::OnDays { days, at } => {
                format!("{} {} * * {}", at.minute, at.hour, cron_days(days))
            }
            Self::Monthly { day, at } => match day {
                MonthDay::Number(day) => format!("{} {} {day} * *", at.minute, at.hour),
                MonthDay::Last => format!("{} {} L * *", at.minute, at.hour),
            },
            Self::Cron(expression) => expression.clone(),
        }
    }
}

/// "Every Monday at 9:00".
impl Display for Plan {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hourly { minute: 0 } => write!(formatter, "Every hour, on the hour"),
            Self::Hourly { minute } => write!(formatter, "Every hour at :{minute:02}"),
            Self::OnDays { days, at } => write!(formatter, "Every {} at {at}", in_words(days)),
            Self::Monthly { day, at } => write!(formatter, "Every month on the {day} at {at}"),
            Self::Cron(expression) => write!(formatter, "On the schedule {expression}"),
        }
    }
}

impl Display for Clock {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{:02}", self.hour, self.minute)
    }
}

impl FromStr for Clock {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = || {
            let (hour, minute) = text.trim().split_once(':')?;
            let hour = number_up_to(hour, 23)?;
            let minute = number_up_to(minute, 59)?;
            Some(Self { hour, minute })
        };
        read().ok_or("must be a time of day, such as 09:00")
    }
}

impl Display for MonthDay {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Last => write!(formatter, "last day"),
            Self::Number(day @ (1 | 21)) => write!(formatter, "{day}st"),
            Self::Number(day @ (2 | 22)) => write!(formatter, "{day}nd"),
            Self::Number(day @ (3 | 23)) => write!(formatter, "{day}rd"),
            Self::Number(day) => write!(formatter, "{day}th"),
        }
    }
}

pub fn day_name(day: u32) -> &'static str {
    DAY_NAMES[(day as usize + 6) % 7]
}

pub fn number_up_to(text: &str, most: u32) -> Option<u32> {
    text.parse().ok().filter(|number| *number <= most)
}

fn parse_month_day(text: &str) -> Option<MonthDay> {
    if text.eq_ignore_ascii_case("L") {
        return Some(MonthDay::Last);
    }
    let day = number_up_to(text, LATEST_DAY_OF_MONTH)?;
    (day > 0).then_some(MonthDay::Number(day))
}

/// Reads lists and ranges, of numbers or of names. In cron, both 0 and 7 are Sunday.
fn parse_days(field: &str) -> Option<Days> {
    if field == "*" {
        return Some(EVERY_DAY.into());
    }
    let number = |text: &str| match text.parse::<Weekday>() {
        Ok(day) => Some(day.num_days_from_sunday()),
        Err(_) => number_up_to(text, 7),
    };
    let mut days = Days::new();
    for range in field.split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let range = number(first)?..=number(last)?;
        if range.is_empty() {
            return None;
        }
        days.extend(range.map(|day| if day == 0 { 7 } else { day }));
    }
    Some(days)
}

fn cron_days(days: &Days) -> String {
    if days.iter().eq(&EVERY_DAY) {
        return "*".into();
    }
    if days.iter().eq(&WEEKDAYS) {
        return "1-5".into();
    }
    Vec::from_iter(days.iter().map(|day| (day % 7).to_string())).join(",")
}

fn in_words(days: &Days) -> String {
    if days.iter().eq(&EVERY_DAY) {
        return "day".into();
    }
    if days.iter().eq(&WEEKDAYS) {
        return "weekday".into();
    }
    let mut names = Vec::from_iter(days.iter().copied().map(day_name));
    let last = names.pop().unwrap_or_default();
    if names.is_empty() {
        return last.into();
    }
    format!("{} and {last}", names.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_expression_reads_as_people_say_it() {
        let cases = [
            ("0 9 * * 1", "Every Monday at 9:00"),
            (" 00  09 * * mon ", "Every Monday at 9:00"),
            ("30 17 * * MON-FRI", "Every weekday at 17:30"),
            ("5 0 * * 0-6", "Every day at 0:05"),
            (
                "0 9 * * 7,3,1",
                "Every Monday, Wednesday and Sunday at 9:00",
            ),
            ("0 * * * *", "Every hour, on the hour"),
            ("5 * * * *", "Every hour at :05"),
            ("0 8 22 * *", "Every month on the 22nd at 8:00"),
            ("0 8 l * *", "Every month on the last day at 8:00"),
        ];
        for (expression, words) in cases {
            let plan = Plan::of_cron(expression);
            assert_eq!(plan.to_string(), words);
            assert_eq!(Plan::of_cron(&plan.cron()), plan);
        }
    }

    #[test]
    fn an_expression_that_no_preset_says_exactly_is_kept() {
        let others = [
            "*/15 * * * *",
            "0 * * * 1",
            "0 9 1 * 1",
            "0 9 31 * *",
            "0 9 * 6 1",
            "0 9 * * 5-1",
            "0 9 * * 1#2",
            "0 24 * * *",
            "0 0 9 * * 1",
            "@daily",
        ];
        for expression in others {
            assert_eq!(Plan::of_cron(expression), Plan::Cron(expression.into()));
        }
    }

    #[test]
    fn every_choice_of_days_survives_its_expression() {
        for bits in 1..128 {
            let days = Days::from_iter((1..=7).filter(|day| (bits >> (day - 1)) & 1 == 1));
            let at = Clock { hour: 9, minute: 0 };
            let plan = Plan::OnDays { days, at };
            assert_eq!(Plan::of_cron(&plan.cron()), plan);
        }
    }
}
