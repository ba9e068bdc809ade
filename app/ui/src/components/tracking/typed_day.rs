//! Reads a day as people type it. Where that is unclear, as with 3/4, it gives each reading for them to choose from.

use chrono::{Datelike, Days, Months, NaiveDate, Weekday};

use super::days::{DAY_NAMES, MONTHS};

/// Words that say nothing about which day is meant.
const FILLERS: [&str; 13] = [
    "in", "on", "of", "the", "next", "this", "st", "nd", "rd", "th", "年", "月", "日",
];

/// The first such day after today.
pub(super) fn next_weekday(today: NaiveDate, weekday: Weekday) -> NaiveDate {
    let tomorrow = today + Days::new(1);
    tomorrow + Days::new(weekday.days_since(tomorrow.weekday()).into())
}

/// The days that a text in lower case may mean, the likeliest first.
pub(super) fn readings(text: &str, today: NaiveDate) -> Vec<NaiveDate> {
    let digits = text.split(|letter: char| !letter.is_ascii_digit());
    let numbers = digits.filter(|digits| !digits.is_empty()).map(str::parse);
    let Ok(numbers) = numbers.collect::<Result<Vec<u32>, _>>() else {
        return Vec::new();
    };
    let mut words = Vec::from_iter(text.split(|letter: char| !letter.is_alphabetic()));
    words.retain(|word| !word.is_empty() && !FILLERS.contains(word));
    if words.len() > 1 {
        // In "Friday, Jan 8", the date says it all.
        words.retain(|word| place_of(word, &DAY_NAMES).is_none());
    }

    let candidates = match (words.as_slice(), numbers.as_slice()) {
        ([], numbers) => from_numbers(numbers, text.contains('.'), today),
        ([word], []) => vec![from_word(word, today)],
        ([word], numbers) => from_word_and_numbers(word, numbers, today),
        _ => Vec::new(),
    };
    let mut days = Vec::new();
    for day in candidates.into_iter().flatten() {
        if (1900..=9999).contains(&day.year()) && !days.contains(&day) {
            days.push(day);
        }
    }
    days
}

/// Which of the names starts with the word, which needs three letters.
fn place_of(word: &str, names: &[&str]) -> Option<u8> {
    let is_meant = |name: &&str| word.len() >= 3 && name.to_ascii_lowercase().starts_with(word);
    names.iter().position(is_meant)?.try_into().ok()
}

fn from_word(word: &str, today: NaiveDate) -> Option<NaiveDate> {
    if place_of(word, &["yesterday"]).is_some() {
        return today.pred_opt();
    }
    let weekday = place_of(word, &DAY_NAMES)?.try_into().ok()?;
    Some(next_weekday(today, weekday))
}

fn from_word_and_numbers(word: &str, numbers: &[u32], today: NaiveDate) -> Vec<Option<NaiveDate>> {
    let month = place_of(word, &MONTHS).map(|place| u32::from(place) + 1);
    match (month, numbers) {
        (Some(month), &[day]) => without_year(month, day, today),
        (Some(month), &[year, day]) if year > 31 => vec![date(year, month, day)],
        (Some(month), &[day, year]) => vec![date(year, month, day)],
        (None, &[count]) => vec![after(count, word, today)],
        _ => Vec::new(),
    }
}

fn after(count: u32, unit: &str, today: NaiveDate) -> Option<NaiveDate> {
    if "days".starts_with(unit) {
        today.checked_add_days(Days::new(count.into()))
    } else if "weeks".starts_with(unit) {
        today.checked_add_days(Days::new(u64::from(count) * 7))
    } else if "months".starts_with(unit) {
        today.checked_add_months(Months::new(count))
    } else {
        None
    }
}

/// Those who write dots put the day first.
fn from_numbers(numbers: &[u32], has_dots: bool, today: NaiveDate) -> Vec<Option<NaiveDate>> {
    let mut days = match *numbers {
        [day] => vec![next_day_of_month(day, today)],
        [first, second] => vec![coming(first, second, today), coming(second, first, today)],
        [year, month, day] if year > 31 => vec![date(year, month, day)],
        [first, second, year] => vec![date(year, first, second), date(year, second, first)],
        _ => Vec::new(),
    };
    if has_dots {
        days.reverse();
    }
    days
}

fn next_day_of_month(day: u32, today: NaiveDate) -> Option<NaiveDate> {
    // No day of the month is further away than that.
    let mut days = today.iter_days().take(62);
    days.find(|date| date.day() == day)
}

/// The next such day, and then this year's, which may have passed.
fn without_year(month: u32, day: u32, today: NaiveDate) -> Vec<Option<NaiveDate>> {
    let this_year = NaiveDate::from_ymd_opt(today.year(), month, day);
    vec![coming(month, day, today), this_year]
}

fn coming(month: u32, day: u32, today: NaiveDate) -> Option<NaiveDate> {
    let this_year = NaiveDate::from_ymd_opt(today.year(), month, day);
    let next_year = NaiveDate::from_ymd_opt(today.year() + 1, month, day);
    this_year.filter(|date| *date >= today).or(next_year)
}

fn date(year: u32, month: u32, day: u32) -> Option<NaiveDate> {
    let year = if year < 100 { year + 2000 } else { year };
    NaiveDate::from_ymd_opt(year.try_into().ok()?, month, day)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As read on Wednesday, 15 May 2030.
    fn read(text: &str) -> String {
        let today = NaiveDate::from_ymd_opt(2030, 5, 15).unwrap();
        let days = readings(text, today);
        Vec::from_iter(days.iter().map(NaiveDate::to_string)).join(" ")
    }

    #[test]
    fn spellings_of_one_day_agree() {
        for text in [
            "2030-05-17",
            " 2030/5/17 ",
            "2030年5月17日",
            "17.5.2030",
            "5/17/30",
            "17.5.",
            "may 17",
            "17th of may",
            "friday, may 17, 2030",
            "the 17th",
            "fri",
            "in 2 days",
            "2d",
        ] {
            assert_eq!(read(text), "2030-05-17", "{text}");
        }
    }

    #[test]
    fn an_unclear_day_has_each_reading() {
        assert_eq!(read("6/7"), "2030-06-07 2030-07-06");
        assert_eq!(read("6.7.2031"), "2031-07-06 2031-06-07");
        assert_eq!(read("3 feb"), "2031-02-03 2030-02-03");
    }

    #[test]
    fn counting_starts_today() {
        assert_eq!(read("wed"), "2030-05-22");
        assert_eq!(read("in 2 weeks"), "2030-05-29");
        assert_eq!(read("1 month"), "2030-06-15");
        assert_eq!(read("yesterday"), "2030-05-14");
    }

    #[test]
    fn what_is_no_day_has_no_reading() {
        for text in [
            "",
            "soon",
            "30 feb",
            "2030-13-01",
            "203-05-17",
            "99999999999",
            "4000000000 weeks",
        ] {
            assert_eq!(read(text), "", "{text}");
        }
    }
}
