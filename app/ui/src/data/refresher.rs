//! Runs a fetch after changes: once for a whole burst, never twice at a time, and not while the tab is hidden.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::changes::{Changes, use_changes};
use crate::dom;

const SETTLING_TIME: Duration = Duration::from_millis(200);
const RETRY_TIME: Duration = Duration::from_secs(3);

type Work = Arc<dyn Fn() -> LocalBoxFuture<'static, ()> + Send + Sync>;

#[derive(Clone, Copy)]
pub struct Refresher {
    work: StoredValue<Work>,
    due: StoredValue<bool>,
    running: StoredValue<bool>,
    changes: Changes,
}

pub fn use_refresher<F>(work: impl Fn() -> F + Send + Sync + 'static) -> Refresher
where
    F: Future<Output = ()> + 'static,
{
    Refresher::new(Arc::new(move || work().boxed_local()))
}

impl Refresher {
    fn new(work: Work) -> Self {
        let refresher = Self {
            work: StoredValue::new(work),
            due: StoredValue::new(false),
            running: StoredValue::new(false),
            changes: use_changes(),
        };
        Effect::new(move || {
            if refresher.changes.tab_is_visible() && refresher.due.get_value() {
                refresher.soon();
            }
        });
        refresher
    }

    pub fn soon(self) {
        self.due.try_set_value(true);
        if self.running.try_get_value() == Some(false) {
            self.running.set_value(true);
            spawn_local(async move {
                self.run_while_due().await;
                self.running.try_set_value(false);
            });
        }
    }

    /// For work that failed because the server was out of reach.
    pub fn retry_later(self) {
        set_timeout(move || self.soon(), RETRY_TIME);
    }

    /// Ends early, with None, if its component has gone.
    async fn run_while_due(self) -> Option<()> {
        while self.due.try_get_value()? {
            dom::sleep(SETTLING_TIME).await;
            if !untrack(|| self.changes.tab_is_visible()) {
                break;
            }
            let work = self.work.try_get_value()?;
            self.due.set_value(false);
            work().await;
        }
        Some(())
    }
}
