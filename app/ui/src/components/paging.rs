//! Lists that are shown fifty rows at a time, by `?page=`.

use foldback_model::{Limit, Offset};
use leptos::prelude::*;
use leptos_router::hooks::use_query_map;

use crate::address::{link_with, use_parameter};

const PAGE_SIZE: u16 = 50;

/// From 1.
#[derive(Clone, Copy, PartialEq)]
pub struct PageNumber(u16);

pub fn use_page_number() -> Memo<PageNumber> {
    let text = use_parameter("page");
    Memo::new(move |_| PageNumber(text.read().trim().parse().unwrap_or(1).max(1)))
}

impl PageNumber {
    pub const SIZE: usize = PAGE_SIZE as usize;

    pub fn is_first(self) -> bool {
        self.0 == 1
    }

    /// One more than a page shows, to learn whether another follows.
    pub fn limit(self) -> Option<Limit> {
        Some(Limit::clamped(i32::from(PAGE_SIZE) + 1))
    }

    pub fn offset(self) -> Option<Offset> {
        Some(Offset::clamped(
            i32::from(self.0 - 1) * i32::from(PAGE_SIZE),
        ))
    }

    /// Returns one page of the rows, and whether another follows.
    pub fn cut<T>(mut rows: Vec<T>) -> (Vec<T>, bool) {
        let has_more = rows.len() > PAGE_SIZE.into();
        rows.truncate(PAGE_SIZE.into());
        (rows, has_more)
    }
}

#[component]
pub fn Pager(
    #[prop(into)] has_more: Signal<bool>,
    #[prop(default = "Newer")] back: &'static str,
    #[prop(default = "Older")] forward: &'static str,
) -> impl IntoView {
    let query = use_query_map();
    let page = use_page_number();
    let link = move |label: &'static str, number: u16| {
        let href = link_with(&query.get(), "page", &number.to_string());
        view! {
            <a class="button" href=href>
                {label}
            </a>
        }
    };
    move || {
        let PageNumber(number) = page.get();
        let back = (number > 1).then(|| link(back, number - 1));
        let forward = has_more
            .get()
            .then(|| link(forward, number.saturating_add(1)));
        let has_links = back.is_some() || forward.is_some();
        has_links.then(|| {
            view! {
                <nav aria-label="Pages" class="flex justify-center gap-2 py-3">
                    {back}
                    {forward}
                </nav>
            }
        })
    }
}
