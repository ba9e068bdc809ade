use chrono::{NaiveDateTime, TimeZone, Timelike};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::*;

/// A time in UTC, to the minute.
fn at(time: &str) -> Time {
    format!("{time}:00Z").parse().unwrap()
}

fn in_berlin(expression: &str) -> Schedule {
    Schedule::parse(expression, Some("Europe/Berlin")).unwrap()
}

#[track_caller]
fn assert_times<const N: usize>(expression: &str, after: &str, expected: [&str; N]) {
    let schedule = in_berlin(expression);
    let times = Vec::from_iter(schedule.times_after(at(after)).take(N));
    assert_eq!(times, expected.map(at));
}

// Berlin's clocks go from 2:00 to 3:00 at 1:00 UTC on 28 March 2027, and from 3:00 to 2:00 at 1:00 UTC on 31 October.

#[test]
fn a_skipped_time_fires_once_after_the_gap() {
    let expected = ["2027-03-28T01:00", "2027-03-29T00:30"];
    assert_times("30 2 * * *", "2027-03-27T12:00", expected);
    let expected = ["2027-03-28T01:00", "2027-03-29T00:00"];
    assert_times("*/15 2 * * *", "2027-03-27T12:00", expected);
}

#[test]
fn a_weekdays_time_fires_even_if_its_gap_ends_on_the_next_day() {
    // Nuuk's clocks go from 23:00 on Saturday 27 March 2027 to midnight, at 1:00 UTC.
    let schedule = Schedule::parse("30 23 * * SAT", Some("America/Nuuk")).unwrap();
    let gap_end = at("2027-03-28T01:00");
    let times = Vec::from_iter(schedule.times_after(at("2027-03-26T12:00")).take(2));
    assert_eq!(times, [gap_end, at("2027-04-04T00:30")]);
    let mut past = schedule.times_up_to(at("2027-03-29T12:00"));
    assert_eq!(past.next(), Some(gap_end));
}

#[test]
fn the_latest_time_is_found_while_an_hour_is_being_repeated() {
    let nightly = in_berlin("30 2 * * *");
    let mut past = nightly.times_up_to(at("2027-10-31T01:10"));
    assert_eq!(past.next(), Some(at("2027-10-31T00:30")));
}

#[test]
fn a_repeated_time_fires_once() {
    let expected = ["2027-10-31T00:30", "2027-11-01T01:30"];
    assert_times("30 2 * * *", "2027-10-30T12:00", expected);
    let expected = ["2027-10-31T00:30", "2027-10-31T13:30"];
    assert_times("30 2,14 * * *", "2027-10-30T13:00", expected);
}

#[test]
fn an_hourly_schedule_keeps_its_rhythm() {
    let expected = ["2027-03-28T00:30", "2027-03-28T01:30", "2027-03-28T02:30"];
    assert_times("30 * * * *", "2027-03-28T00:00", expected);
    let expected = ["2027-10-31T00:30", "2027-10-31T01:30", "2027-10-31T02:30"];
    assert_times("30 * * * *", "2027-10-31T00:00", expected);
    assert_times("30 0-23 * * *", "2027-10-31T00:00", expected);
}

#[test]
fn skipping_fires_the_latest_time_unless_it_is_long_past() {
    let daily = in_berlin("0 9 * * *");
    let due = at("2027-01-01T08:00");
    let step = |now| daily.step(CatchUpPolicy::SkipMissed, due, at(now));
    let expected = |is_missed| Step {
        time: at("2027-01-04T08:00"),
        is_missed,
        next: Some(at("2027-01-05T08:00")),
    };
    assert_eq!(step("2027-01-04T08:00"), expected(false));
    assert_eq!(step("2027-01-04T08:59"), expected(false));
    assert_eq!(step("2027-01-04T09:01"), expected(true));
}

#[test]
fn catching_up_starts_no_further_back_than_its_cap() {
    let daily = in_berlin("0 9 * * *");
    let policy = CatchUpPolicy::EnqueueMissedWithCap;
    let first = |due| daily.step(policy, at(due), at("2027-01-31T12:00")).time;
    assert_eq!(first("2027-01-20T08:00"), at("2027-01-20T08:00"));
    assert_eq!(first("2020-01-01T08:00"), at("2027-01-07T08:00"));
}

/// A zone, and noon in UTC two days before its clocks change. They include a change by half an hour, and at midnight.
const CHANGES: [(&str, &str); 10] = [
    ("America/Nuuk", "2027-03-26T12:00"),
    ("America/Nuuk", "2027-10-29T12:00"),
    ("Europe/Berlin", "2027-03-26T12:00"),
    ("Europe/Berlin", "2027-10-29T12:00"),
    ("America/New_York", "2027-03-12T12:00"),
    ("America/New_York", "2027-11-05T12:00"),
    ("Australia/Lord_Howe", "2027-04-01T12:00"),
    ("Australia/Lord_Howe", "2027-09-30T12:00"),
    ("America/Santiago", "2027-04-02T12:00"),
    ("America/Santiago", "2027-09-03T12:00"),
];

/// The rule itself: it watches the zone's clock minute by minute, and fires when that first reaches or passes a time.
fn by_watching(zone: Tz, start: Time, end: Time, hours: &[u32], minute: u32) -> Vec<Time> {
    let clock = |time: Time| zone.from_utc_datetime(&time.naive_utc()).naive_local();
    let is_set = |shown: NaiveDateTime| hours.contains(&shown.hour()) && shown.minute() == minute;
    let mut times = Vec::new();
    let mut reached = clock(start);
    let mut time = start;
    while time < end {
        time += TimeDelta::minutes(1);
        let mut fires = false;
        while reached < clock(time) {
            reached += TimeDelta::minutes(1);
            fires |= is_set(reached);
        }
        if fires {
            times.push(time);
        }
    }
    times
}

proptest! {
    #![proptest_config(Config {
        cases: 64,
        rng_seed: RngSeed::Fixed(45),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn each_time_on_the_clock_fires_once_through_a_change(
        (zone, start) in select(CHANGES.to_vec()),
        hours in prop::collection::vec(select(vec![0_u32, 1, 2, 3, 23]), 1..4),
        minute in select(vec![0_u32, 15, 30, 59]),
    ) {
        let hour_list = Vec::from_iter(hours.iter().map(u32::to_string)).join(",");
        let schedule = Schedule::parse(&format!("{minute} {hour_list} * * *"), Some(zone)).unwrap();
        let start = at(start);
        let end = start + TimeDelta::days(4);
        let expected = by_watching(schedule.zone, start, end, &hours, minute);

        let forwards = Vec::from_iter(schedule.times_after(start).take_while(|time| *time <= end));
        prop_assert_eq!(&forwards, &expected);
        let mut backwards = Vec::from_iter(schedule.times_up_to(end).take_while(|time| *time > start));
        backwards.reverse();
        prop_assert_eq!(&backwards, &expected);
    }

    #[test]
    fn an_interval_stays_even_through_a_change(
        (zone, start) in select(CHANGES.to_vec()),
        minutes in select(vec![10_i64, 15, 30]),
    ) {
        let schedule = Schedule::parse(&format!("*/{minutes} * * * *"), Some(zone)).unwrap();
        let mut due = at(start) + TimeDelta::days(1);
        let end = due + TimeDelta::days(2);
        while due < end {
            let step = schedule.step(CatchUpPolicy::SkipMissed, due, due + TimeDelta::seconds(2));
            prop_assert_eq!(step.time, due);
            due += TimeDelta::minutes(minutes);
            prop_assert_eq!(step.next, Some(due));
        }
    }
}
