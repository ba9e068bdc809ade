//! Times and days as callers write them.

use std::fmt::{self, Display};
use std::str::FromStr;

use chrono::{DateTime, NaiveDate, NaiveTime, SecondsFormat, TimeDelta, Utc};

pub type Time = DateTime<Utc>;

/// A moment with its offset, or a bare day, which means its start in UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment(pub Time);

travels_as_string!([] Moment, { "type": "string", "format": "date-time" });

impl FromStr for Moment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        if let Ok(Day(day)) = text.parse() {
            return Ok(Self(day.and_time(NaiveTime::MIN).and_utc()));
        }
        // In a query string, the `+` of an offset arrives as a space.
        let with_plus = || {
            let (time, offset) = text.rsplit_once(' ')?;
            instant(&format!("{time}+{offset}"))
        };
        instant(text).or_else(with_plus).map(Self).ok_or_else(|| {
            "must be a time with its offset, such as 2030-01-31T09:00:00Z, or a day, 2030-01-31"
                .into()
        })
    }
}

/// RFC 3339, and the near misses that `date`, Git and Python write: `+0900`, `+09`, or no seconds.
fn instant(text: &str) -> Option<Time> {
    const FORMATS: [&str; 4] = ["%FT%T%.f %#z", "%F %T%.f %#z", "%FT%R %#z", "%F %R %#z"];
    if !starts_with_a_year(text) {
        return None;
    }
    let text = text.to_uppercase();
    FORMATS
        .iter()
        .find_map(|format| DateTime::parse_from_str(&text, format).ok())
        .map(|time| time.to_utc())
}

/// A year of any other length is either a day written first or beyond what PostgreSQL stores.
fn starts_with_a_year(text: &str) -> bool {
    text.find('-') == Some(4)
}

impl Display for Moment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.to_rfc3339_opts(SecondsFormat::AutoSi, true))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Day(pub NaiveDate);

travels_as_string!([] Day, { "type": "string", "format": "date" });

impl FromStr for Day {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.contains(':') {
            return Err("must be a day with no time or time zone, such as 2030-01-31".into());
        }
        Some(text.trim())
            .filter(|text| starts_with_a_year(text))
            .and_then(|text| text.parse().ok())
            .map(Self)
            .ok_or_else(|| "must be a day written as year-month-day, such as 2030-01-31".into())
    }
}

impl Display for Day {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// One end of a period. A day stands for all of that day in UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DayOrMoment {
    Day(Day),
    Moment(Moment),
}

travels_as_string!([] DayOrMoment, { "type": "string", "anyOf": [{ "format": "date" }, { "format": "date-time" }] });

impl DayOrMoment {
    pub fn start(self) -> Time {
        match self {
            Self::Day(Day(day)) => day.and_time(NaiveTime::MIN).and_utc(),
            Self::Moment(Moment(time)) => time,
        }
    }

    /// The first instant after it that the database can tell from it.
    pub fn end(self) -> Time {
        match self {
            Self::Day(_) => self.start() + TimeDelta::days(1),
            Self::Moment(_) => self.start() + TimeDelta::microseconds(1),
        }
    }
}

impl FromStr for DayOrMoment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.parse() {
            Ok(day) => Ok(Self::Day(day)),
            Err(_) => text.parse().map(Self::Moment),
        }
    }
}

impl Display for DayOrMoment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Day(day) => day.fmt(formatter),
            Self::Moment(moment) => moment.fmt(formatter),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_moment_agree() {
        for text in [
            "2030-01-31",
            " 2030-1-31 ",
            "2030-01-31 00:00:00z",
            "2030-01-31T09:00:00+09:00",
            "2030-01-31T09:00:00 09:00",
            "2030-01-31T09:00:00.000+0900",
            "2030-01-31T09:00+09",
            "2030-01-31T05:30 0530",
            "2030-01-31 09:00:00 +0900",
            "2030-01-31 09:00:00  0900",
            "2030-01-30t19:00:00-05:00",
        ] {
            assert_eq!(
                text.parse::<Moment>().unwrap().to_string(),
                "2030-01-31T00:00:00Z",
                "{text}"
            );
        }
    }

    #[test]
    fn ambiguous_times_are_refused() {
        for text in [
            "01/02/2030",
            "01-02-03",
            "2030-01-31T09:00:00",
            "2030-01-31 09:00",
            "2030-01-31 09:00:00",
            "-9999-01-01",
            "-9999-01-01T00:00:00Z",
        ] {
            assert!(text.parse::<Moment>().is_err(), "{text}");
        }
    }
}
