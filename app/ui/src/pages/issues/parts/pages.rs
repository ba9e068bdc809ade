//! Paging within one section, whose place is not worth an address.

use foldback_model::{Limit, Offset};
use leptos::prelude::*;

use crate::components::Button;

#[derive(Clone, Copy, PartialEq)]
pub struct Page {
    /// From 0.
    index: i32,
    size: i32,
}

impl Page {
    pub fn first(size: i32) -> Self {
        Self { index: 0, size }
    }

    pub fn is_first(self) -> bool {
        self.index == 0
    }

    /// One more than a page shows, to learn whether another follows.
    pub fn limit(self) -> Option<Limit> {
        Some(Limit::clamped(self.size + 1))
    }

    pub fn offset(self) -> Option<Offset> {
        Some(Offset::clamped(self.index * self.size))
    }

    /// Returns one page of the rows, and whether another follows.
    pub fn cut<T>(self, mut rows: Vec<T>) -> (Vec<T>, bool) {
        let has_more = rows.len() > self.size as usize;
        rows.truncate(self.size as usize);
        (rows, has_more)
    }
}

#[component]
pub fn PageButtons(
    page: RwSignal<Page>,
    has_more: Signal<bool>,
    back: &'static str,
    forward: &'static str,
) -> impl IntoView {
    view! {
        <Show when=move || !page.get().is_first()>
            <Button class="small" on:click=move |_| page.write().index -= 1>
                {back}
            </Button>
        </Show>
        <Show when=move || has_more.get()>
            <Button class="small" on:click=move |_| page.write().index += 1>
                {forward}
            </Button>
        </Show>
    }
}
