//! Small charts, drawn as SVG so that the server can render them.

use chrono::{Datelike, NaiveDate, Utc};
use foldback_model::Money;
use foldback_model::costs::CostSummary;
use foldback_model::issues::IssueStatus;
use foldback_model::overview::Progress;
use leptos::prelude::*;

use crate::wording::{money, spending};

/// Charts draw whole numbers, so they count money in millionths of a cent.
const STEPS_PER_CENT: f64 = 1e6;

#[derive(Clone, PartialEq)]
pub struct Bar {
    pub label: String,
    /// What hovering shows.
    pub text: String,
    /// Stacked from the bottom, each with the class of its fill.
    pub parts: Vec<(i64, &'static str)>,
}

impl Bar {
    fn total(&self) -> i64 {
        self.parts.iter().map(|(value, _)| value).sum()
    }
}

fn steps(amount: Money) -> i64 {
    (amount.cents() * STEPS_PER_CENT).ceil() as i64
}

fn percent(part: i64, whole: i64) -> f32 {
    part as f32 * 100.0 / whole.max(1) as f32
}

#[component]
pub fn BarChart(
    name: &'static str,
    #[prop(into)] bars: Signal<Vec<Bar>>,
    /// Writes the value that the top of the chart stands for.
    scale: fn(i64) -> String,
    /// What stands in its place while every bar is empty.
    #[prop(default = "None yet")]
    empty: &'static str,
) -> impl IntoView {
    move || {
        let bars = bars.get();
        let top = bars.iter().map(Bar::total).max().unwrap_or_default();
        let first = bars.first().map(|bar| bar.label.clone());
        let last = bars.last().map(|bar| bar.label.clone());
        let range = if top > 0 {
            format!("Up to {} a day", scale(top))
        } else {
            empty.into()
        };
        let columns = bars.into_iter().map(|bar| column(bar, top)).collect_view();
        view! {
            <figure aria-label=name class="card grid grid-cols-1 gap-1.5 p-4">
                <p class="flex items-baseline justify-between gap-2 pb-2 font-medium">
                    {name} <span class="hint">{range}</span>
                </p>
                <ol class="flex border-y [border-top-style:dashed]">{columns}</ol>
                <figcaption class="hint flex justify-between">
                    <span>{first}</span>
                    <span>{last}</span>
                </figcaption>
            </figure>
        }
    }
}

fn column(bar: Bar, top: i64) -> impl IntoView {
    let mut y = 100.0;
    let mut parts = Vec::new();
    for (value, fill) in bar.parts {
        let height = percent(value, top);
        y -= height;
        parts.push(view! { <rect x="2" width="6" y=y height=height class=fill /> });
    }
    let caption = format!("{}: {}", bar.label, bar.text);
    let title = caption.clone();
    view! {
        <li class="min-w-0 flex-1 hover:bg-hover" aria-label=caption title=title>
            <svg
                aria-hidden="true"
                viewBox="0 0 10 100"
                preserveAspectRatio="none"
                class="h-28 w-full"
            >
                {parts}
            </svg>
        </li>
    }
}

/// Every day of this month.
#[component]
pub fn SpendingChart(#[prop(into)] summary: Signal<CostSummary>) -> impl IntoView {
    let bars = Signal::derive(move || {
        let today = Utc::now().date_naive();
        let spent = summary.get().days;
        let bar = |date: NaiveDate| {
            let day = spent.iter().find(|day| day.date == date);
            let cents = day.map_or(Money::ZERO, |day| day.cost_cents);
            Bar {
                label: day_label(date),
                text: spending(cents, day.is_some_and(|day| day.has_unmetered)),
                parts: vec![(steps(cents), "fill-accent/75")],
            }
        };
        let dates = (1..=31).filter_map(|day| today.with_day(day));
        dates.map(bar).collect::<Vec<_>>()
    });
    let scale = |top: i64| money(Money::from(top as f64 / STEPS_PER_CENT));
    view! { <BarChart name="Spending by day" bars scale empty="Nothing metered yet" /> }
}

pub fn day_label(date: NaiveDate) -> String {
    date.format("%b %-d").to_string()
}

/// How much of `whole` is used.
#[component]
pub fn Gauge(
    #[prop(into)] part: Signal<Money>,
    #[prop(into)] whole: Signal<Money>,
    #[prop(into)] fill: Signal<&'static str>,
) -> impl IntoView {
    move || {
        let whole = steps(whole.get());
        let part = steps(part.get()).min(whole);
        stripe(vec![(part, fill.get())], whole)
    }
}

/// Fills with the tasks that are done, and then, more faintly, with those that have been started.
#[component]
pub fn ProgressBar(#[prop(into)] progress: Signal<Progress>) -> impl IntoView {
    const FILLS: [(IssueStatus, &str); 4] = [
        (IssueStatus::Done, "fill-good"),
        (IssueStatus::InReview, "fill-review/45"),
        (IssueStatus::InProgress, "fill-accent/35"),
        (IssueStatus::Blocked, "fill-bad/35"),
    ];
    move || {
        let progress = progress.get();
        let parts = FILLS.map(|(status, fill)| (progress.count(status), fill));
        stripe(parts.into(), progress.planned())
    }
}

fn stripe(parts: Vec<(i64, &'static str)>, whole: i64) -> impl IntoView {
    let mut x = 0.0;
    let mut pieces = Vec::new();
    for (value, fill) in parts {
        let width = percent(value, whole);
        pieces.push(view! { <rect x=x width=width height="1" class=fill /> });
        x += width;
    }
    view! {
        <svg
            aria-hidden="true"
            viewBox="0 0 100 1"
            preserveAspectRatio="none"
            class="h-1.5 w-full rounded-full bg-line"
        >
            {pieces}
        </svg>
    }
}
