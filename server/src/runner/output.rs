//! Carries an adapter's bytes into the run's log.

use foldback_model::LogStream;
use foldback_service::runs::queue::Claimed;
use serde_json::json;
use tokio::sync::mpsc::{Receiver, Sender};

use super::trimmer::Trimmer;

/// Of each stream. What lies between is read and dropped, so that the adapter never blocks.
const HEAD_MIB: usize = 4;
const TAIL_MIB: usize = 1;
const MAX_CHUNK_BYTES: usize = 16 << 10;
const CHUNKS_PER_LINE: usize = 4;

pub(super) type Sink = Sender<(LogStream, Vec<u8>)>;

pub(super) struct Pipe<'a> {
    stream: LogStream,
    sink: &'a Sink,
}

impl<'a> Pipe<'a> {
    pub fn new(stream: LogStream, sink: &'a Sink) -> Self {
        Self { stream, sink }
    }

    pub async fn write(&self, bytes: &[u8]) {
        for chunk in bytes.chunks(MAX_CHUNK_BYTES) {
            let _ = self.sink.send((self.stream, chunk.to_vec())).await;
        }
    }
}

struct Recording<'a> {
    stream: LogStream,
    trimmer: Trimmer<'a>,
    logged: String,
}

/// Returns what was logged of standard output and of standard error.
pub(super) async fn record(
    run: &Claimed,
    mut chunks: Receiver<(LogStream, Vec<u8>)>,
) -> [String; 2] {
    let mut recordings = [LogStream::Stdout, LogStream::Stderr].map(|stream| Recording {
        stream,
        trimmer: Trimmer::new(&run.secrets, HEAD_MIB << 20, TAIL_MIB << 20),
        logged: String::new(),
    });
    let mut seq = 0;
    let mut batch = Vec::new();
    while chunks.recv_many(&mut batch, CHUNKS_PER_LINE).await > 0 {
        for recording in &mut recordings {
            let was_live = recording.trimmer.is_live();
            let mut text = String::new();
            for (stream, bytes) in &batch {
                if *stream == recording.stream {
                    text += &recording.trimmer.push(bytes);
                }
            }
            recording.log(run, &mut seq, &text).await;
            if was_live && !recording.trimmer.is_live() {
                let warning = format!(
                    "The log keeps the first {HEAD_MIB} MiB of {}, and gets the last {TAIL_MIB} MiB when the run ends",
                    recording.stream
                );
                let _ = run.note("warning", &warning, json!({})).await;
            }
        }
        batch.clear();
    }
    for recording in &mut recordings {
        let end = recording.trimmer.finish();
        recording.log(run, &mut seq, &end).await;
    }
    recordings.map(|recording| recording.logged)
}

impl Recording<'_> {
    async fn log(&mut self, run: &Claimed, seq: &mut i64, mut text: &str) {
        self.logged += text;
        while !text.is_empty() {
            let length = text.floor_char_boundary(MAX_CHUNK_BYTES * CHUNKS_PER_LINE);
            let (line, rest) = text.split_at(length);
            *seq += 1;
            let _ = run.log(*seq, self.stream, line.into()).await;
            text = rest;
        }
    }
}
