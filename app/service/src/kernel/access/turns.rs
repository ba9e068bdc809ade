//! One caller's requests take turns, so that nobody can fill the pool or the queue for it.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use foldback_model::{AgentId, ApiError, ApiResult, ErrorCode};
use serde_json::json;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::{Caller, Visitor};
use crate::kernel::{pool, tokens};

const HEAVY_AT_ONCE: usize = 2;
/// Counting those that run.
const MAX_HEAVY_IN_LINE: usize = 100;

/// The two wait in lines of their own, because a write may wait long for its company's lock.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum RequestKind {
    Read,
    Write,
}

/// Lasts until it is dropped.
pub struct Turn {
    _permit: OwnedSemaphorePermit,
}

#[derive(Default)]
pub(crate) struct Turns {
    by_token: Lines<(Vec<u8>, RequestKind)>,
    /// By the user, and the agent that acts for them.
    heavy: Lines<(String, Option<AgentId>, RequestKind)>,
}

/// A line lasts while a request is in it.
struct Lines<K>(Mutex<HashMap<K, Weak<Semaphore>>>);

impl<K> Default for Lines<K> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash> Lines<K> {
    fn join(&self, key: K, at_once: usize) -> Arc<Semaphore> {
        let mut lines = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(line) = lines.get(&key).and_then(Weak::upgrade) {
            return line;
        }
        lines.retain(|_, line| line.strong_count() > 0);
        let line = Arc::new(Semaphore::new(at_once));
        lines.insert(key, Arc::downgrade(&line));
        line
    }
}

async fn wait_in(line: Arc<Semaphore>) -> ApiResult<Turn> {
    let permit = line.acquire_owned().await.map_err(ApiError::internal)?;
    Ok(Turn { _permit: permit })
}

impl Visitor {
    /// Comes before the token is checked, because that takes a connection too.
    pub async fn turn(&self, token: &str, kind: RequestKind) -> ApiResult<Turn> {
        let at_once = pool::share(&self.service.pool) as usize;
        let key = (tokens::digest(token), kind);
        wait_in(self.service.turns.by_token.join(key, at_once)).await
    }
}

impl Caller {
    /// For a request whose cost grows with a company's work.
    pub async fn heavy_turn(&self, kind: RequestKind) -> ApiResult<Turn> {
        let key = (self.user.id.clone(), self.agent_id(), kind);
        let line = self.service().turns.heavy.join(key, HEAVY_AT_ONCE);
        // Each request in the line holds one reference to it.
        if Arc::strong_count(&line) > MAX_HEAVY_IN_LINE {
            let problem = format!(
                "You have {MAX_HEAVY_IN_LINE} searches, previews or other heavy requests unanswered; wait for them first"
            );
            let refusal = ErrorCode::RateLimited.because(problem);
            return Err(refusal.with_details(json!({ "retryAfterSeconds": 1 })));
        }
        wait_in(line).await
    }
}
