//! Runs the tasks of one page one at a time.
//!
//! Leptos renders each `Suspense` in a task of its own. Reading a signal while another thread writes it panics, and the
//! page then never ends. The tasks still wait for the database side by side.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::{Arc, Mutex, PoisonError};

use any_spawner::{CustomExecutor, Executor, PinnedFuture, PinnedLocalFuture};

/// Held while one of a page's tasks is polled.
type Turn = Arc<Mutex<()>>;

tokio::task_local! {
    static TURN: Turn;
}

pub fn install() {
    // A second router in one process, as in tests, finds it done.
    let _ = Executor::init_custom_executor(PageExecutor);
}

/// Neither `page` nor any task that Leptos spawns from it runs at the same moment as another of them.
pub async fn one_at_a_time<F: Future>(page: F) -> F::Output {
    in_turn(Turn::default(), page).await
}

async fn in_turn<F: Future>(turn: Turn, task: F) -> F::Output {
    let mut task = pin!(TURN.scope(turn.clone(), task));
    poll_fn(|context| {
        let _held = turn.lock().unwrap_or_else(PoisonError::into_inner);
        task.as_mut().poll(context)
    })
    .await
}

struct PageExecutor;

impl CustomExecutor for PageExecutor {
    fn spawn(&self, task: PinnedFuture<()>) {
        let turn = TURN.try_with(Turn::clone).unwrap_or_default();
        tokio::spawn(in_turn(turn, task));
    }

    fn spawn_local(&self, task: PinnedLocalFuture<()>) {
        tokio::task::spawn_local(task);
    }

    fn poll_local(&self) {}
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering};
    use std::time::Duration;

    use futures::channel::oneshot;
    use futures::future::join_all;

    use super::*;

    /// Returns whether another task was running when this one began.
    fn spawn_task(is_busy: Arc<AtomicBool>) -> oneshot::Receiver<bool> {
        let (sender, receiver) = oneshot::channel();
        Executor::spawn(async move {
            let was_busy = is_busy.swap(true, Ordering::SeqCst);
            std::thread::sleep(Duration::from_millis(5));
            is_busy.store(false, Ordering::SeqCst);
            let _ = sender.send(was_busy);
        });
        receiver
    }

    #[tokio::test(flavor = "multi_thread", worker_threads = 4)]
    async fn the_tasks_of_a_page_never_overlap() {
        install();
        let is_busy = Arc::new(AtomicBool::new(false));
        let page = async { join_all((0..8).map(|_| spawn_task(is_busy.clone()))).await };
        assert_eq!(one_at_a_time(page).await, [Ok(false); 8]);
    }
}
