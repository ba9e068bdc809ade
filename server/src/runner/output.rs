//! Turns an adapter's bytes into the run's log: bounded, as text, and without secrets.

use encoding_rs::{Decoder, UTF_8};
use foldback_model::{LogStream, SECRET_MASK};
use foldback_service::runs::queue::Claimed;
use serde_json::json;
use tokio::sync::mpsc::{Receiver, Sender};

/// Of each stream. The rest is read and dropped, so that the adapter never blocks.
const MAX_LOGGED_BYTES: usize = 4 << 20;
const MAX_CHUNK_BYTES: usize = 16 << 10;

/// None says that the stream has reached its limit.
pub(super) type Sink = Sender<(LogStream, Option<Vec<u8>>)>;

pub(super) struct Pipe<'a> {
    stream: LogStream,
    sink: &'a Sink,
    room: Option<usize>,
}

impl<'a> Pipe<'a> {
    pub fn new(stream: LogStream, sink: &'a Sink) -> Self {
        Self {
            stream,
            sink,
            room: Some(MAX_LOGGED_BYTES),
        }
    }

    pub async fn write(&mut self, bytes: &[u8]) {
        let Some(room) = self.room else { return };
        self.room = room.checked_sub(bytes.len());
        let kept = bytes[..bytes.len().min(room)]
            .chunks(MAX_CHUNK_BYTES)
            .map(|chunk| Some(chunk.to_vec()));
        for chunk in Vec::from_iter(kept.chain(self.room.is_none().then_some(None))) {
            let _ = self.sink.send((self.stream, chunk)).await;
        }
    }
}

/// Holds back what may be the start of a character or of a secret, until the next bytes settle it.
struct Cleaner<'a> {
    decoder: Decoder,
    pending: String,
    secrets: &'a [String],
}

impl<'a> Cleaner<'a> {
    fn new(secrets: &'a [String]) -> Self {
        Self {
            decoder: UTF_8.new_decoder_without_bom_handling(),
            pending: String::new(),
            secrets,
        }
    }

    fn clean(&mut self, bytes: &[u8], last: bool) -> String {
        self.pending.reserve(
            self.decoder
                .max_utf8_buffer_length(bytes.len())
                .unwrap_or_default(),
        );
        let _ = self
            .decoder
            .decode_to_string(bytes, &mut self.pending, last);
        let (mut clean, mut rest) = (String::new(), self.pending.as_str());
        while let Some(next) = rest.chars().next() {
            if !last
                && self
                    .secrets
                    .iter()
                    .any(|secret| secret.len() > rest.len() && secret.starts_with(rest))
            {
                break;
            }
            let secret = self.secrets.iter().find(|secret| rest.starts_with(*secret));
            let (taken, after) = rest.split_at(secret.map_or(next.len_utf8(), String::len));
            clean += if secret.is_some() { SECRET_MASK } else { taken };
            rest = after;
        }
        self.pending = rest.into();
        clean
    }
}

/// Returns what was logged of standard output and of standard error.
pub(super) async fn record(
    run: &Claimed,
    mut chunks: Receiver<(LogStream, Option<Vec<u8>>)>,
) -> [String; 2] {
    let (mut cleaners, mut logged, mut seq) = (
        [(); 2].map(|()| Cleaner::new(&run.secrets)),
        [String::new(), String::new()],
        0,
    );
    let mut open = true;
    while open {
        let mut batch = Vec::new();
        open = chunks.recv_many(&mut batch, 4).await > 0;
        for (place, stream) in [LogStream::Stdout, LogStream::Stderr]
            .into_iter()
            .enumerate()
        {
            let parts = || {
                batch
                    .iter()
                    .filter(|(from, _)| *from == stream)
                    .map(|(_, bytes)| bytes)
            };
            let text =
                cleaners[place].clean(&Vec::from_iter(parts().flatten().flatten().copied()), !open);
            if !text.is_empty() {
                logged[place] += &text;
                seq += 1;
                let _ = run.log(seq, stream, text).await;
            }
            if parts().any(Option::is_none) {
                // What is held back may be half of a secret.
                cleaners[place] = Cleaner::new(&run.secrets);
                let warning = format!(
                    "The log keeps the first {} MiB of {stream}; the rest is dropped",
                    MAX_LOGGED_BYTES >> 20
                );
                let _ = run.note("warning", &warning, json!({})).await;
            }
        }
    }
    logged
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wherever_the_bytes_are_cut_the_text_is_the_same() {
        let secrets = ["sécret-long".to_owned(), "sécret".to_owned()];
        let bytes = ["a sécret-long, ssécret 한 ".as_bytes(), b"\xFF s\xC3"].concat();
        for size in 1..bytes.len() {
            let mut cleaner = Cleaner::new(&secrets);
            let text = bytes
                .chunks(size)
                .map(|chunk| cleaner.clean(chunk, false))
                .collect::<String>()
                + &cleaner.clean(b"", true);
            assert_eq!(
                text,
                format!("a {SECRET_MASK}, s{SECRET_MASK} 한 \u{FFFD} s\u{FFFD}")
            );
        }
    }
}
