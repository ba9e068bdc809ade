//! Sends one request, and passes its answer to the engine as it arrives.

use std::io;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{sleep, timeout};

use super::call::Call;
use super::frames::{self, Frames, MAX_FRAME_BYTES};
use super::refusal::Refusal;
use super::upstream::{CONNECT_RETRIES, SendError};
use super::usage::Usage;

/// A model may think for minutes before it sends anything.
const LONGEST_SILENCE: Duration = Duration::from_secs(10 * 60);
/// An engine that takes nothing for this long has hung up.
const ENGINE_PATIENCE: Duration = Duration::from_secs(30);
const MAX_ERROR_BYTES: usize = 64 << 10;

pub(super) type Reply = oneshot::Sender<Result<Response, Refusal>>;

pub(super) enum Outcome {
    /// The answer came to its end, which may be an error.
    Answered,
    /// The status was not a success, and nothing has been passed on. The body is masked.
    Rejected(StatusCode, HeaderMap, String),
    NotSent(String),
    Dropped(String),
    RunEnded,
}

/// The engine's end of a call. The engine may hang up at any time, which changes nothing for the call.
pub(super) struct Engine {
    reply: Option<Reply>,
    body: Option<mpsc::Sender<Bytes>>,
    /// Unless it is told that the answer is whole, the body ends with an error.
    is_whole: Option<oneshot::Sender<()>>,
}

impl Engine {
    pub fn new(reply: Reply) -> Self {
        Self {
            reply: Some(reply),
            body: None,
            is_whole: None,
        }
    }

    pub fn has_begun(&self) -> bool {
        self.reply.is_none()
    }

    fn begin(&mut self, status: StatusCode, headers: HeaderMap) {
        let (body, chunks) = mpsc::channel(1);
        let (is_whole, ending) = oneshot::channel();
        let stream =
            futures::stream::try_unfold((chunks, ending), |(mut chunks, ending)| async move {
                match chunks.recv().await {
                    Some(chunk) => Ok(Some((chunk, (chunks, ending)))),
                    None => ending.await.map(|()| None).map_err(io::Error::other),
                }
            });
        self.body = Some(body);
        self.is_whole = Some(is_whole);
        if let Some(reply) = self.reply.take() {
            let _ = reply.send(Ok(response(status, headers, Body::from_stream(stream))));
        }
    }

    async fn send(&mut self, chunk: Vec<u8>) {
        if !chunk.is_empty()
            && let Some(body) = &self.body
            && body
                .send_timeout(chunk.into(), ENGINE_PATIENCE)
                .await
                .is_err()
        {
            self.body = None;
            self.is_whole = None;
        }
    }

    /// Ends an answer that has begun.
    pub fn complete(self) {
        if let Some(is_whole) = self.is_whole {
            let _ = is_whole.send(());
        }
    }

    /// Gives this in place of an answer. One that has begun is broken off.
    pub fn reply(self, instead: Result<Response, Refusal>) {
        if let Some(reply) = self.reply {
            let _ = reply.send(instead);
        }
    }
}

pub(super) fn response(status: StatusCode, headers: HeaderMap, body: Body) -> Response {
    let mut response = Response::new(body);
    *response.status_mut() = status;
    *response.headers_mut() = headers;
    response
}

impl Call {
    /// It reads the answer to its end even if the engine hangs up, because most providers report usage last.
    pub async fn exchange(&self, engine: &mut Engine, usage: &watch::Sender<Usage>) -> Outcome {
        let answer = match timeout(LONGEST_SILENCE, self.send()).await {
            Ok(Ok(answer)) => answer,
            Ok(Err(SendError::NotSent(cause))) => return Outcome::NotSent(cause),
            Ok(Err(SendError::Dropped(cause))) => return Outcome::Dropped(cause),
            Err(_) => return Outcome::Dropped(silence()),
        };
        let status = answer.status();
        let headers = self.gateway.upstream.passed_back(answer.headers());
        if !status.is_success() {
            return Outcome::Rejected(status, headers, self.error_body(answer).await);
        }
        engine.begin(status, headers);
        match self.relay(answer, engine, usage).await {
            Ok(()) => Outcome::Answered,
            Err(cause) => Outcome::Dropped(cause),
        }
    }

    /// Tries again only where the provider cannot have got the request, so that nothing is paid for twice.
    async fn send(&self) -> Result<reqwest::Response, SendError> {
        let mut pauses = CONNECT_RETRIES.into_iter();
        loop {
            let was_sent = self.was_sent.clone();
            let sent = self
                .gateway
                .upstream
                .send(&self.request, &self.headers, was_sent)
                .await;
            match pauses.next() {
                Some(pause) if matches!(sent, Err(SendError::NotSent(_))) => sleep(pause).await,
                _ => return sent,
            }
        }
    }

    async fn relay(
        &self,
        mut answer: reqwest::Response,
        engine: &mut Engine,
        usage: &watch::Sender<Usage>,
    ) -> Result<(), String> {
        let mut frames = Frames::default();
        while let Some(chunk) = self.next_chunk(&mut answer).await? {
            let Some(complete) = frames.push(&chunk) else {
                return Err(format!(
                    "A part of its answer is over {} MiB",
                    MAX_FRAME_BYTES >> 20
                ));
            };
            engine.send(self.read(complete, usage)).await;
        }
        engine.send(self.read(vec![frames.rest()], usage)).await;
        Ok(())
    }

    /// Notes the usage in these frames, and returns them masked and joined.
    fn read(&self, complete: Vec<Vec<u8>>, usage: &watch::Sender<Usage>) -> Vec<u8> {
        let mut joined = Vec::new();
        for frame in complete {
            for event in frames::values_in(&frame) {
                usage.send_modify(|usage| usage.read(&event));
            }
            joined.extend(self.gateway.upstream.mask.answer(frame));
        }
        joined
    }

    /// Empty if it is too long or breaks off, because a key that was cut in two could not be masked.
    async fn error_body(&self, mut answer: reqwest::Response) -> String {
        let mut body = Vec::new();
        while body.len() <= MAX_ERROR_BYTES {
            match self.next_chunk(&mut answer).await {
                Ok(Some(chunk)) => body.extend_from_slice(&chunk),
                Ok(None) => {
                    return self
                        .gateway
                        .upstream
                        .mask
                        .error(&String::from_utf8_lossy(&body));
                }
                Err(_) => break,
            }
        }
        String::new()
    }

    async fn next_chunk(&self, answer: &mut reqwest::Response) -> Result<Option<Bytes>, String> {
        let chunk = timeout(LONGEST_SILENCE, answer.chunk()).await;
        let chunk = chunk.map_err(|_| silence())?;
        chunk.map_err(|error| self.gateway.upstream.explain(error))
    }
}

fn silence() -> String {
    format!(
        "It sent nothing for {} minutes",
        LONGEST_SILENCE.as_secs() / 60
    )
}
