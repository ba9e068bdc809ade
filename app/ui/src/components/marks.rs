//! Small signs: icons, statuses, priorities and the lock.

use foldback_model::Choice;
use foldback_model::issues::{IssueStatus, Priority};
use icondata_lu::LuLock;
use leptos::prelude::*;

use super::Avatar;
use super::tracking::LabelDot;
use crate::overlays::{Item, Mark};

/// Decoration, which screen readers pass over.
#[component]
pub fn Icon(glyph: icondata_core::Icon, #[prop(optional)] class: &'static str) -> impl IntoView {
    view! {
        <svg
            aria-hidden="true"
            viewBox="0 0 24 24"
            class=format!("icon {class}")
            inner_html=glyph.data
        />
    }
}

/// A ring that fills as the work goes on. No two statuses differ by colour alone.
#[component]
pub fn StatusIcon(#[prop(into)] status: Signal<IssueStatus>) -> impl IntoView {
    const RING: &str = r#"<circle cx="8" cy="8" r="6.25" fill="none" stroke-width="1.5"/>"#;
    const DISC: &str = r#"<circle cx="8" cy="8" r="7" stroke="none"/>"#;
    let drawing = move || {
        let (outside, inside) = match status.get() {
            IssueStatus::Backlog => (
                r#"<circle cx="8" cy="8" r="6.25" fill="none" stroke-width="1.5" stroke-dasharray="1.6 1.67"/>"#,
                "",
            ),
            IssueStatus::Todo => (RING, ""),
            IssueStatus::InProgress => (RING, r#"<path d="M8 4a4 4 0 0 1 0 8z" stroke="none"/>"#),
            IssueStatus::InReview => (RING, r#"<path d="M8 4a4 4 0 1 1-4 4h4z" stroke="none"/>"#),
            IssueStatus::Blocked => (DISC, r#"<path d="M5 8h6" class="cut-out"/>"#),
            IssueStatus::Done => (DISC, r#"<path d="m5 8.2 2 2 4-4.2" class="cut-out"/>"#),
            IssueStatus::Cancelled => (
                DISC,
                r#"<path d="m5.7 5.7 4.6 4.6m0-4.6-4.6 4.6" class="cut-out"/>"#,
            ),
        };
        format!("{outside}{inside}")
    };
    view! {
        <svg
            role="img"
            aria-label=move || status.get().label().to_owned()
            viewBox="0 0 16 16"
            class="status"
            data-status=move || status.get().to_string()
            inner_html=drawing
        />
    }
}

#[component]
pub fn PriorityIcon(#[prop(into)] priority: Signal<Priority>) -> impl IntoView {
    const URGENT: &str = r#"<rect x="1" y="1" width="14" height="14" rx="3.5" class="fill-bad"/>
        <path d="M8 4.6v4M8 11.3v.1" class="cut-out"/>"#;
    const BARS: [&str; 3] = [
        r#"x="1.5" y="9" height="5""#,
        r#"x="6.5" y="6" height="8""#,
        r#"x="11.5" y="2.5" height="11.5""#,
    ];
    let drawing = move || {
        let filled = match priority.get() {
            Priority::Critical => return URGENT.to_owned(),
            Priority::High => 3,
            Priority::Medium => 2,
            Priority::Low => 1,
        };
        let bars = BARS.iter().enumerate().map(|(place, bar)| {
            let opacity = if place < filled { "1" } else { "0.3" };
            format!(r#"<rect {bar} width="3" rx="1" opacity="{opacity}"/>"#)
        });
        bars.collect()
    };
    view! {
        <svg
            role="img"
            aria-label=move || priority.get().label().to_owned()
            viewBox="0 0 16 16"
            class="size-4 shrink-0 fill-soft"
            inner_html=drawing
        />
    }
}

#[component]
pub fn PrivateBadge(
    /// Shows the lock alone.
    #[prop(optional)]
    compact: bool,
) -> impl IntoView {
    let class = if compact {
        "relative shrink-0 text-private"
    } else {
        "badge private"
    };
    view! {
        <span class=class title=compact.then_some("Private")>
            <Icon glyph=LuLock class="size-3.5" />
            <span class:sr-only=compact>"Private"</span>
        </span>
    }
}

/// What a picker, or a list of suggestions, shows of an item.
#[component]
pub fn ItemLabel(item: Item<()>) -> impl IntoView {
    let mark = match item.mark {
        Mark::None => None,
        Mark::Icon(glyph) => Some(view! { <Icon glyph class="text-soft" /> }.into_any()),
        Mark::Status(status) => Some(view! { <StatusIcon status /> }.into_any()),
        Mark::Priority(priority) => Some(view! { <PriorityIcon priority /> }.into_any()),
        Mark::Avatar(subject) => Some(view! { <Avatar subject /> }.into_any()),
        Mark::Color(color) => Some(view! { <LabelDot color /> }.into_any()),
    };
    let mark = mark.map(|mark| {
        view! {
            <span aria-hidden="true" class="grid w-5 shrink-0 place-items-center">
                {mark}
            </span>
        }
    });
    view! {
        {mark}
        <span class="truncate" data-label="">
            {item.label}
        </span>
        {item.private.then(|| view! { <PrivateBadge compact=true /> })}
        {(!item.hint.is_empty())
            .then(|| {
                view! { <span class="hint min-w-0 flex-1 basis-0 truncate">{item.hint}</span> }
            })}
    }
}
