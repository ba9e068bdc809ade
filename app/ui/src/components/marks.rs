//! Small signs: icons, avatars, statuses and times.

use chrono::Utc;
use foldback_model::issues::{IssueStatus, Priority, Visibility};
use foldback_model::overview::Workspace;
use foldback_model::{Choice, Subject, Time, initials};
use icondata_core::Icon;
use icondata_lu::*;
use leptos::prelude::*;
use leptos::wasm_bindgen::JsValue;
use web_sys::js_sys;

use crate::directory::Directory;

pub fn icon(glyph: Icon) -> AnyView {
    view! {
        <svg
            aria-hidden="true"
            viewBox="0 0 24 24"
            class="size-[1.15em] shrink-0 fill-none stroke-current stroke-2 [stroke-linecap:round] [stroke-linejoin:round]"
            inner_html=glyph.data
        />
    }
    .into_any()
}

fn labelled(glyph: Icon, colour: &'static str, label: &'static str) -> AnyView {
    view! {
        <span role="img" aria-label=label title=label class=colour>
            {icon(glyph)}
        </span>
    }
    .into_any()
}

pub fn status_mark(status: IssueStatus) -> AnyView {
    let (glyph, colour) = match status {
        IssueStatus::Backlog => (LuCircleDashed, "text-soft"),
        IssueStatus::Todo => (LuCircle, "text-soft"),
        IssueStatus::InProgress => (LuCircleDot, "text-accent"),
        IssueStatus::InReview => (LuCircleEllipsis, "text-accent"),
        IssueStatus::Blocked => (LuCircleMinus, "text-bad"),
        IssueStatus::Done => (LuCircleCheck, "text-good"),
        IssueStatus::Cancelled => (LuCircleX, "text-soft"),
    };
    labelled(glyph, colour, status.label())
}

pub fn priority_mark(priority: Priority) -> AnyView {
    let (glyph, colour) = match priority {
        Priority::Critical => (LuFlame, "text-bad"),
        Priority::High => (LuChevronsUp, "text-ink"),
        Priority::Medium => (LuEqual, "text-soft"),
        Priority::Low => (LuChevronDown, "text-soft"),
    };
    labelled(glyph, colour, priority.label())
}

pub fn private_badge(visibility: Visibility) -> Option<AnyView> {
    let badge = || {
        view! {
            <span class="badge relative bg-private-wash text-private">
                {icon(LuLock)} <span class="@max-md:sr-only">"Private"</span>
            </span>
        }
        .into_any()
    };
    visibility.is_private().then(badge)
}

#[component]
pub fn Avatar(name: String, #[prop(optional)] agent: bool) -> impl IntoView {
    let initials = initials(&name);
    // Never the colour of private work.
    let tints = [
        "bg-sky-700",
        "bg-teal-700",
        "bg-fuchsia-700",
        "bg-rose-700",
        "bg-violet-700",
        "bg-slate-600",
        "bg-green-700",
    ];
    let tint = tints[name.bytes().map(usize::from).sum::<usize>() % tints.len()];
    let look = if agent {
        "rounded-md bg-accent-wash text-xs text-accent".into()
    } else {
        format!("rounded-full text-[0.625rem] text-white {tint}")
    };
    view! {
        <span
            aria-hidden="true"
            title=name
            class=format!("grid size-6 shrink-0 place-items-center font-semibold {look}")
        >
            {if agent { icon(LuBot) } else { initials.into_any() }}
        </span>
    }
}

/// An avatar and a name.
pub fn person(workspace: &Workspace, subject: &Subject) -> AnyView {
    let name = workspace.name_of(subject);
    let agent = subject.agent_id().is_some();
    view! {
        <span class="flex min-w-0 items-center gap-2">
            <Avatar name=name.clone() agent />
            <span class="truncate">{name}</span>
        </span>
    }
    .into_any()
}

/// How long before or after now, with the local time on hover.
pub fn ago(time: Time) -> AnyView {
    let elapsed = Utc::now() - time;
    let span = match elapsed.abs().num_minutes() {
        minutes @ 0..60 => format!("{minutes} min"),
        minutes @ 60..2880 => format!("{} h", (minutes + 30) / 60),
        minutes => format!("{} days", (minutes + 720) / 1440),
    };
    let text = match elapsed.num_minutes() {
        0 => "just now".into(),
        1.. => format!("{span} ago"),
        _ => format!("in {span}"),
    };
    let exact = time.format("%Y-%m-%d %H:%M UTC").to_string();
    // The server does not know the reader's zone.
    let localize = move |event: leptos::ev::MouseEvent| {
        let local = js_sys::Date::new(&(time.timestamp_millis() as f64).into())
            .to_locale_string("default", &JsValue::UNDEFINED);
        event_target::<web_sys::HtmlElement>(&event).set_title(&String::from(local));
    };
    view! {
        <time
            datetime=time.to_rfc3339()
            title=exact
            class="whitespace-nowrap"
            on:mouseenter=localize
        >
            {text}
        </time>
    }
    .into_any()
}
