//! Keeps work that grows with a text's length, or a tree's size, off the threads that serve requests.

use std::num::NonZero;
use std::sync::LazyLock;
use std::thread::available_parallelism;

use foldback_model::{ApiError, ApiResult};
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;

/// Up to this size, the work is too short to be worth handing to another thread.
const TINY_BYTES: usize = 1 << 10;
/// Longer texts wait in a queue of their own, so that an ordinary page is never behind them.
const ORDINARY_BYTES: usize = 64 << 10;

static ORDINARY_TURNS: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(cores()));
static LONG_TURNS: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(cores().div_ceil(2)));

fn cores() -> usize {
    available_parallelism().map_or(1, NonZero::get)
}

/// Runs `work`, which goes through this many `bytes` of text.
pub(crate) async fn run<T: Send + 'static>(
    bytes: usize,
    work: impl FnOnce() -> T + Send + 'static,
) -> ApiResult<T> {
    if bytes <= TINY_BYTES {
        return Ok(work());
    }
    let turns = if bytes <= ORDINARY_BYTES {
        &ORDINARY_TURNS
    } else {
        &LONG_TURNS
    };
    let turn = turns.acquire().await.map_err(ApiError::internal)?;
    // The work holds the turn, because it goes on when its request is dropped.
    let task = spawn_blocking(move || {
        let _turn = turn;
        work()
    });
    task.await.map_err(ApiError::internal)
}

/// Runs `work`, which goes through this many tasks.
pub(crate) async fn on_tasks<T: Send + 'static>(
    count: usize,
    work: impl FnOnce() -> T + Send + 'static,
) -> ApiResult<T> {
    run(count * size_of::<uuid::Uuid>(), work).await
}

/// Runs `work` on copies of these texts.
pub(crate) async fn on_texts<T: Send + 'static>(
    texts: &[&str],
    work: impl FnOnce(&[&str]) -> T + Send + 'static,
) -> ApiResult<T> {
    let bytes = texts.iter().map(|text| text.len()).sum();
    let copies: Vec<String> = texts.iter().map(|text| text.to_string()).collect();
    run(bytes, move || {
        let texts: Vec<&str> = copies.iter().map(String::as_str).collect();
        work(&texts)
    })
    .await
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    #[tokio::test]
    async fn only_tiny_work_stays_on_the_async_thread() {
        let here = thread::current().id();
        let ran_on = |bytes| run(bytes, || thread::current().id());
        assert_eq!(ran_on(TINY_BYTES).await.unwrap(), here);
        assert_ne!(ran_on(TINY_BYTES + 1).await.unwrap(), here);
    }

    #[tokio::test]
    async fn ordinary_work_does_not_wait_for_long_work() {
        let all_turns = cores().div_ceil(2) as u32;
        let _taken = LONG_TURNS.acquire_many(all_turns).await.unwrap();
        assert_eq!(run(ORDINARY_BYTES, || "done").await.unwrap(), "done");
    }
}
