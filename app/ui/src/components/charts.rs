//! Small charts, drawn as SVG on the server too.

use chrono::{Datelike, NaiveDate, Utc};
use foldback_model::costs::CostSummary;
use leptos::prelude::*;

use super::money;

pub struct Bar {
    pub label: String,
    /// What hovering shows.
    pub text: String,
    /// Stacked from the bottom, each with its fill.
    pub parts: Vec<(i64, &'static str)>,
}

/// `scale` writes the value that the top of the chart stands for.
pub fn bar_chart(name: &'static str, bars: Vec<Bar>, scale: fn(i64) -> String) -> AnyView {
    let top = bars
        .iter()
        .map(|bar| bar.parts.iter().map(|(value, _)| value).sum::<i64>())
        .max()
        .unwrap_or_default();
    let [first, last] = [bars.first(), bars.last()].map(|bar| bar.map(|bar| bar.label.clone()));
    let column = |Bar { label, text, parts }| {
        let mut y = 100.0;
        let part = |(value, fill): (i64, &'static str)| {
            let height = value as f32 * 100.0 / top.max(1) as f32;
            y -= height;
            view! { <rect x="1" width="8" y=y height=height class=fill /> }
        };
        let parts = parts.into_iter().map(part).collect_view();
        let caption = format!("{label}: {text}");
        view! {
            <li class="min-w-0 flex-1 hover:bg-shade" aria-label=caption.clone() title=caption>
                <svg
                    aria-hidden="true"
                    viewBox="0 0 10 100"
                    preserveAspectRatio="none"
                    class="h-24 w-full"
                >
                    {parts}
                </svg>
            </li>
        }
    };
    view! {
        <figure aria-label=name class="card grid grid-cols-1 gap-1 p-4">
            <p class="flex items-baseline justify-between gap-2 font-medium">
                {name}
                <span class="hint">
                    {if top > 0 { format!("Up to {}", scale(top)) } else { "None yet".into() }}
                </span>
            </p>
            <ol class="flex border-b pt-2">{bars.into_iter().map(column).collect_view()}</ol>
            <figcaption class="hint flex justify-between">
                <span>{first}</span>
                <span>{last}</span>
            </figcaption>
        </figure>
    }
    .into_any()
}

/// How much of `whole` is used.
pub fn gauge(part: i64, whole: i64, fill: &'static str) -> AnyView {
    let width = (part as f32 * 100.0 / whole.max(1) as f32).min(100.0);
    view! {
        <svg
            aria-hidden="true"
            viewBox="0 0 100 1"
            preserveAspectRatio="none"
            class="h-2 w-full rounded-full bg-hover"
        >
            <rect width=width height="1" class=fill />
        </svg>
    }
    .into_any()
}

/// Every day of this month.
pub fn spending_chart(summary: &CostSummary) -> AnyView {
    let days = (1..=31)
        .filter_map(|day| Utc::now().date_naive().with_day(day))
        .map(|date| {
            let cents = summary
                .days
                .iter()
                .find(|day| day.date == date)
                .map_or(0, |day| day.cost_cents);
            Bar {
                label: day_label(date),
                text: money(cents),
                parts: vec![(cents, "fill-accent")],
            }
        });
    bar_chart("Spending by day", days.collect(), money)
}

pub fn day_label(date: NaiveDate) -> String {
    date.format("%b %-d").to_string()
}
