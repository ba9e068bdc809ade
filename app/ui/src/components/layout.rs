//! Headings, sections, empty states and paging.

use foldback_model::{ApiResult, Limit, Offset};
use icondata_lu::LuCircleDashed;
use leptos::prelude::*;

use leptos_meta::Title;

use super::checkboxes::restore_ticks;
use super::icon;
use crate::page::Address;

const PAGE_SIZE: u16 = 50;

/// The page's title, with its actions beside it.
#[component]
pub fn Heading(
    #[prop(into)] title: String,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    view! {
        <Title text=format!("{title} · Foldback") />
        <div class="flex min-h-8 flex-wrap items-center justify-between gap-3">
            <h1>{title}</h1>
            <div class="flex flex-wrap items-center gap-2">
                {children.map(|children| children())}
            </div>
        </div>
    }
}

#[component]
pub fn Section(
    title: &'static str,
    #[prop(optional)] hint: Option<&'static str>,
    children: Children,
) -> impl IntoView {
    view! {
        <section aria-label=title class="grid grid-cols-1 content-start gap-3">
            <div>
                <h2>{title}</h2>
                {hint.map(|hint| view! { <p class="mt-0.5 text-soft">{hint}</p> })}
            </div>
            {children()}
        </section>
    }
}

/// A button that unfolds a form.
#[component]
pub fn Disclosure(label: &'static str, children: Children) -> impl IntoView {
    let toggled = |event: leptos::ev::Event| {
        let details = event_target::<web_sys::Element>(&event);
        if !details.has_attribute("open") {
            restore_ticks(&details);
        }
    };
    view! {
        <details on:toggle=toggled>
            <summary class="button">{label}</summary>
            <div class="card mt-2 bg-shade p-4">{children()}</div>
        </details>
    }
}

/// A button that changes the query of the page that is open, and stays where it is on that page.
pub fn query_link(label: &'static str, href: String) -> AnyView {
    view! {
        <a class="button justify-self-start" data-noscroll="" href=href>
            {label}
        </a>
    }
    .into_any()
}

pub fn empty(text: &'static str) -> AnyView {
    view! {
        <p class="grid justify-items-center gap-2 rounded-lg bg-shade px-4 py-10 text-center text-soft *:text-xl">
            {icon(LuCircleDashed)} {text}
        </p>
    }.into_any()
}

/// One more than a page shows, to learn whether another follows.
pub fn paging_limit() -> Option<Limit> {
    Some(Limit::clamped(i32::from(PAGE_SIZE) + 1))
}

fn page_number(address: &Address) -> ApiResult<u16> {
    Ok(address.option("page")?.unwrap_or(1).max(1))
}

pub fn page_offset(address: &Address) -> ApiResult<Option<Offset>> {
    Ok(Some(Offset::clamped(
        i32::from(page_number(address)? - 1) * i32::from(PAGE_SIZE),
    )))
}

/// Cuts `items` to one page, and links to the pages before and after it.
pub fn pager<T>(
    items: &mut Vec<T>,
    address: &Address,
    [back, forward]: [&'static str; 2],
) -> Option<AnyView> {
    let number = page_number(address).unwrap_or(1);
    let more = items.len() > PAGE_SIZE.into();
    items.truncate(PAGE_SIZE.into());
    let link = |label, to: u16| {
        view! {
            <a class="button" href=address.with("page", &to.to_string())>
                {label}
            </a>
        }
    };
    let back = (number > 1).then(|| link(back, number - 1));
    let forward = more.then(|| link(forward, number.saturating_add(1)));
    (number > 1 || more).then(|| {
        view! {
            <nav aria-label="Pages" class="flex justify-center gap-2">
                {back}
                {forward}
            </nav>
        }
        .into_any()
    })
}
