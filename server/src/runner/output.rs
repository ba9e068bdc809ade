//! Carries an adapter's bytes into the run's log.

use foldback_model::runs::{LogStream, RunEventKind};
use foldback_service::runs::queue::Claimed;
use serde_json::json;
use tokio::sync::mpsc::{self, Receiver, Sender};

use super::trimmer::Trimmer;

/// Of each stream. What lies between is read and dropped, so that the adapter never blocks.
const HEAD_MIB: usize = 4;
const TAIL_MIB: usize = 1;
const MAX_CHUNK_BYTES: usize = 16 << 10;
const CHUNKS_PER_LINE: usize = 4;
const MAX_WAITING_CHUNKS: usize = 16;

pub(super) struct Chunk {
    stream: LogStream,
    bytes: Vec<u8>,
}

/// Where an adapter writes.
#[derive(Clone)]
pub(super) struct Sink(Sender<Chunk>);

impl Sink {
    pub async fn write(&self, stream: LogStream, bytes: &[u8]) {
        for bytes in bytes.chunks(MAX_CHUNK_BYTES) {
            let chunk = Chunk {
                stream,
                bytes: bytes.to_vec(),
            };
            let _ = self.0.send(chunk).await;
        }
    }

    /// A step is logged whole and as it is, so the caller masks it and bounds it.
    pub async fn write_step(&self, line: String) {
        let chunk = Chunk {
            stream: LogStream::Timeline,
            bytes: line.into(),
        };
        let _ = self.0.send(chunk).await;
    }
}

pub(super) fn channel() -> (Sink, Receiver<Chunk>) {
    let (sender, receiver) = mpsc::channel(MAX_WAITING_CHUNKS);
    (Sink(sender), receiver)
}

/// What was logged of each stream.
pub(super) struct Output {
    pub stdout: String,
    pub stderr: String,
}

/// Logs the chunks as they come, until the sink is dropped.
pub(super) async fn record(run: &Claimed, mut chunks: Receiver<Chunk>) -> Output {
    let mut stdout = Recording::new(run, LogStream::Stdout);
    let mut stderr = Recording::new(run, LogStream::Stderr);
    // The two streams share one numbering of lines.
    let mut seq = 0;
    let mut batch = Vec::new();
    while chunks.recv_many(&mut batch, CHUNKS_PER_LINE).await > 0 {
        stdout.add(&batch, &mut seq).await;
        stderr.add(&batch, &mut seq).await;
        for chunk in batch.drain(..) {
            if chunk.stream == LogStream::Timeline {
                seq += 1;
                let step = String::from_utf8_lossy(&chunk.bytes).into();
                let _ = run.log(seq, LogStream::Timeline, step).await;
            }
        }
    }
    let stdout = stdout.finish(&mut seq).await;
    let stderr = stderr.finish(&mut seq).await;
    Output { stdout, stderr }
}

struct Recording<'a> {
    run: &'a Claimed,
    stream: LogStream,
    trimmer: Trimmer<'a>,
    logged: String,
}

impl<'a> Recording<'a> {
    fn new(run: &'a Claimed, stream: LogStream) -> Self {
        Self {
            run,
            stream,
            trimmer: Trimmer::new(&run.secrets, HEAD_MIB << 20, TAIL_MIB << 20),
            logged: String::new(),
        }
    }

    /// Takes the chunks of this stream from the batch.
    async fn add(&mut self, batch: &[Chunk], seq: &mut i64) {
        let was_live = self.trimmer.is_live();
        let mut text = String::new();
        for chunk in batch {
            if chunk.stream == self.stream {
                text += &self.trimmer.push(&chunk.bytes);
            }
        }
        self.log(&text, seq).await;
        if was_live && !self.trimmer.is_live() {
            let warning = format!(
                "The log keeps the first {HEAD_MIB} MiB of {}, and gets the last {TAIL_MIB} MiB when the run ends",
                self.stream
            );
            let _ = self
                .run
                .note(RunEventKind::Warning, &warning, json!({}))
                .await;
        }
    }

    /// Logs the stream's end, and returns all that was logged.
    async fn finish(mut self, seq: &mut i64) -> String {
        let end = self.trimmer.finish();
        self.log(&end, seq).await;
        self.logged
    }

    async fn log(&mut self, mut text: &str, seq: &mut i64) {
        self.logged += text;
        while !text.is_empty() {
            let length = text.floor_char_boundary(MAX_CHUNK_BYTES * CHUNKS_PER_LINE);
            let (line, rest) = text.split_at(length);
            *seq += 1;
            let _ = self.run.log(*seq, self.stream, line.into()).await;
            text = rest;
        }
    }
}
