//! What a run says and does, as it happens.

use foldback_api::get_run_output;
use foldback_model::runs::{EntryContent, GetRunOutput, LogStream};
use foldback_model::{Offset, RunId};
use leptos::prelude::*;

use crate::pages::runs::feed::{Row, use_feed};
use crate::pages::runs::following::{Progress, follow};
use crate::pages::runs::steps::entry;

/// Only the end of a longer output is held.
const MAX_OUTPUT_BYTES: usize = 256 << 10;

/// `posted` is what the run has written as comments. Those are shown below, so they are left out here.
#[component]
pub(super) fn EngineProgress(
    id: RunId,
    is_live: Signal<bool>,
    posted: Signal<Vec<String>>,
) -> impl IntoView {
    let feed = use_feed(id, None, true);
    let row = move |row: Row| {
        move || {
            let content = row.entry.get().content;
            let is_posted =
                matches!(&content, EntryContent::Message { html } if posted.read().contains(html));
            (!is_posted).then(|| view! { <li>{entry(content, is_live)}</li> })
        }
    };
    let last_words = move || {
        let html = feed.answer_html.get()?;
        let is_posted = posted.read().contains(&html);
        (!is_posted).then(|| view! { <div class="prose" inner_html=html /> })
    };
    let key = |row: &Row| row.key.clone();
    view! {
        <Show when=move || feed.earlier.read().is_some()>
            <p class="hint">"Earlier steps are on the run's page."</p>
        </Show>
        <ol class="steps">
            <For each=move || feed.shown_rows() key children=row />
        </ol>
        {last_words}
    }
}

/// What a `process` agent prints, or the reply of an `http` one. Beside an answer, it is only a log.
#[component]
pub(super) fn OutputProgress(id: RunId, posted: Signal<Vec<String>>) -> impl IntoView {
    let text = RwSignal::new(String::new());
    let last_byte = StoredValue::new(0);
    follow(id, true, move || {
        let request = GetRunOutput {
            id,
            after_byte: Some(Offset::clamped(last_byte.get_value())),
            after_event: None,
        };
        async move {
            let part = get_run_output(request).await?;
            last_byte.try_set_value(i32::try_from(part.last_byte).unwrap_or(i32::MAX));
            text.try_update(|text| {
                if part.truncated {
                    "…".clone_into(text);
                }
                let printed = part
                    .entries
                    .iter()
                    .filter(|piece| piece.stream == LogStream::Stdout);
                text.extend(printed.map(|piece| piece.text.as_str()));
                let excess = text.len().saturating_sub(MAX_OUTPUT_BYTES);
                text.replace_range(..text.ceil_char_boundary(excess), "");
            });
            Ok(Progress::UpToDate)
        }
    });
    move || {
        let text = text.read().trim().to_owned();
        if text.is_empty() {
            return None;
        }
        if posted.read().is_empty() {
            return Some(view! { <div class="prose whitespace-pre-wrap">{text}</div> }.into_any());
        }
        Some(
            view! {
                <div tabindex="0" class="step-text">
                    {text}
                </div>
            }
            .into_any(),
        )
    }
}
