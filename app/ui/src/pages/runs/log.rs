//! A run's output. It grows by fetching only what is new.

use std::collections::VecDeque;
use std::sync::Arc;

use foldback_api::get_run_output;
use foldback_model::runs::{GetRunOutput, LogStream, TranscriptPart};
use foldback_model::{Offset, RunId};
use icondata_lu::LuDownload;
use leptos::prelude::*;

use super::following::{Progress, follow};
use crate::components::{Icon, Section};

/// The page drops the oldest output beyond either of these.
const MAX_BYTES: usize = 512 << 10;
const MAX_PIECES: usize = 2000;

#[derive(Clone)]
struct Piece {
    number: u64,
    stream: LogStream,
    text: Arc<str>,
}

#[derive(Default)]
struct Output {
    pieces: VecDeque<Piece>,
    bytes: usize,
    /// Whether output before the first piece is left out.
    is_cut: bool,
    last_number: u64,
    last_byte: i64,
    last_event: i32,
}

impl Output {
    fn append(&mut self, part: TranscriptPart) {
        // What is shown must have no hole in it.
        if part.truncated {
            self.pieces.clear();
            self.bytes = 0;
            self.is_cut = true;
        }
        self.last_byte = part.last_byte;
        self.last_event = part.last_event;
        let new_pieces = part.entries.len();
        for entry in part.entries {
            self.last_number += 1;
            self.bytes += entry.text.len();
            self.pieces.push_back(Piece {
                number: self.last_number,
                stream: entry.stream,
                text: entry.text.into(),
            });
        }
        while self.pieces.len() > new_pieces
            && (self.bytes > MAX_BYTES || self.pieces.len() > MAX_PIECES)
        {
            self.bytes -= self
                .pieces
                .pop_front()
                .map_or(0, |oldest| oldest.text.len());
            self.is_cut = true;
        }
    }

    fn request_for_more(&self, id: RunId) -> GetRunOutput {
        let after_byte = i32::try_from(self.last_byte).unwrap_or(i32::MAX);
        GetRunOutput {
            id,
            after_byte: Some(Offset::clamped(after_byte)),
            after_event: Some(Offset::clamped(self.last_event)),
        }
    }
}

#[component]
pub(super) fn RunLog(
    id: RunId,
    /// What the page loaded with the run.
    first: Option<TranscriptPart>,
    is_live: bool,
    /// Where the run's standard output can be downloaded.
    download: Signal<Option<String>>,
) -> impl IntoView {
    let may_lack_output = is_live || first.is_none();
    let mut loaded = Output::default();
    if let Some(part) = first {
        loaded.append(part);
    }
    let output = RwSignal::new(loaded);
    follow(id, may_lack_output, move || {
        let request = output.read_untracked().request_for_more(id);
        async move {
            let part = get_run_output(request).await?;
            output.try_update(|output| output.append(part));
            Ok(Progress::UpToDate)
        }
    });

    let actions = move || {
        move || {
            let href = format!("{}?download=1", download.get()?);
            Some(view! {
                <a class="button quiet small -mr-2" href=href rel="external">
                    <Icon glyph=LuDownload class="size-3.5" />
                    "Download output"
                </a>
            })
        }
    };
    let piece = |piece: Piece| {
        let class = match piece.stream {
            LogStream::Stdout | LogStream::Timeline => "",
            LogStream::Stderr => "text-bad",
            LogStream::System => "block text-accent",
        };
        view! { <span class=class>{piece.text}</span> }
    };
    let number = |piece: &Piece| piece.number;
    view! {
        <Section title="Log" actions>
            <Show when=move || output.read().is_cut>
                <p class="hint">"Earlier output is left out here."</p>
            </Show>
            // Reversed, so that the browser keeps the end in view as it grows.
            <div
                role="log"
                aria-label="Output"
                tabindex="0"
                class="card flex max-h-[72vh] min-h-40 flex-col-reverse overflow-y-auto bg-shade p-4"
            >
                <div class="mb-auto font-mono text-xs leading-relaxed whitespace-pre-wrap wrap-anywhere">
                    <For each=move || output.read().pieces.clone() key=number children=piece />
                </div>
            </div>
        </Section>
    }
}

#[cfg(test)]
mod tests {
    use foldback_model::Time;
    use foldback_model::runs::TranscriptEntry;
    use uuid::Uuid;

    use super::*;

    fn part(text: &str, truncated: bool) -> TranscriptPart {
        let entry = TranscriptEntry {
            at: Time::UNIX_EPOCH,
            stream: LogStream::Stdout,
            text: text.into(),
        };
        TranscriptPart {
            run_id: Uuid::nil().into(),
            entries: vec![entry],
            truncated,
            last_byte: 0,
            last_event: 0,
        }
    }

    fn texts(output: &Output) -> Vec<&str> {
        output.pieces.iter().map(|piece| &*piece.text).collect()
    }

    #[test]
    fn the_output_is_one_unbroken_stretch_of_bounded_size() {
        let mut output = Output::default();
        output.append(part("one", false));
        output.append(part("two", false));
        assert_eq!((texts(&output), output.is_cut), (vec!["one", "two"], false));

        output.append(part("after a gap", true));
        assert_eq!((texts(&output), output.is_cut), (vec!["after a gap"], true));

        output.append(part(&"x".repeat(MAX_BYTES), false));
        output.append(part("last", false));
        assert_eq!(texts(&output), ["last"]);
    }
}
