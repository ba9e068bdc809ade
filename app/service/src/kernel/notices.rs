//! One LISTEN per server, fanned out to everything in it that waits for a change.

use std::sync::Arc;
use std::time::Duration;

use foldback_model::{ApiResult, CompanyId, RunId, Time};
use serde::{Deserialize, Deserializer};
use sqlx::postgres::{PgListener, PgPoolOptions};
use sqlx::{Executor, PgPool};
use tokio::sync::OnceCell;
use tokio::sync::broadcast::{Receiver, Sender};
use tokio::time::{sleep, timeout};

use super::pool::within;

/// A subscriber that falls this far behind is dropped.
const BACKLOG: usize = 4096;
const RETRY: Duration = Duration::from_secs(1);
const SILENCE: Duration = Duration::from_secs(5);

/// The payload of a NOTIFY on the channel `foldback`.
///
/// SQL writes a variant's fields as an array, in this order: `{"RunLog": [company_id, run_id, end_offset]}`.
#[derive(Clone, Debug, Deserialize)]
pub(crate) enum Notice {
    /// A transaction has written audit rows, which all have this time.
    Commit { company_id: CompanyId, at: Time },
    /// A run has a new event.
    RunEvent {
        company_id: CompanyId,
        run_id: RunId,
        seq: i64,
    },
    /// A run has a new log line.
    RunLog {
        company_id: CompanyId,
        run_id: RunId,
        end_offset: i64,
    },
    /// A company's spending has risen, which all of its members may know.
    Spent(CompanyId),
    /// These people have a new item, or have marked one.
    Inbox {
        company_id: CompanyId,
        #[serde(deserialize_with = "shared_list")]
        user_ids: Arc<[String]>,
    },
    /// A task that this person may restore was deleted or purged.
    Bin {
        company_id: CompanyId,
        user_id: String,
    },
    /// Someone in a company may have lost access to work, or got it back.
    AccessChanged(CompanyId),
    /// The connection was lost, and some notices with it.
    Gap,
}

/// Every socket gets its own copy of a notice, so a list in it is shared.
fn shared_list<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<[String]>, D::Error> {
    Vec::deserialize(deserializer).map(Arc::from)
}

#[derive(Clone, Default)]
pub(crate) struct Notices(Arc<OnceCell<Sender<Notice>>>);

impl Notices {
    /// Gets every notice that is committed after it returns.
    pub async fn subscribe(&self, pool: &PgPool) -> ApiResult<Receiver<Notice>> {
        let start = || async {
            let listener = listen(pool).await?;
            let sender = Sender::new(BACKLOG);
            tokio::spawn(relay(listener, pool.clone(), sender.clone()));
            ApiResult::Ok(sender)
        };
        let sender = self.0.get_or_try_init(start).await?;
        Ok(sender.subscribe())
    }
}

/// Uses a connection outside the pool, because a connection whose server has vanished is never given back.
async fn listen(pool: &PgPool) -> sqlx::Result<PgListener> {
    let own_pool = PgPoolOptions::new()
        .max_connections(1)
        .acquire_timeout(SILENCE)
        .connect_lazy_with((*pool.connect_options()).clone());
    let mut listener = PgListener::connect_with(&own_pool).await?;
    listener.eager_reconnect(false);
    within(SILENCE, listener.listen("foldback")).await?;
    Ok(listener)
}

/// Passes notices on, and reconnects after each loss, until the pool is closed.
async fn relay(first: PgListener, pool: PgPool, sender: Sender<Notice>) {
    let relaying = async {
        let mut connected = Some(first);
        loop {
            if let Some(listener) = connected {
                pass_on(listener, &sender).await;
                tracing::warn!("lost the connection that listens for changes");
            }
            sleep(RETRY).await;
            connected = listen(&pool).await.ok();
            // Sent after listening again, so that it also reaches whoever subscribed meanwhile.
            let _ = sender.send(Notice::Gap);
        }
    };
    let _ = pool.close_event().do_until(relaying).await;
    let _ = sender.send(Notice::Gap);
}

/// Returns when the connection is lost. A failover may send no reset, so silence is checked with a query.
async fn pass_on(mut listener: PgListener, sender: &Sender<Notice>) {
    loop {
        match timeout(SILENCE, listener.try_recv()).await {
            Ok(Ok(Some(notification))) => {
                if let Ok(notice) = serde_json::from_str(notification.payload()) {
                    let _ = sender.send(notice);
                }
            }
            Ok(_) => return,
            Err(_) => {
                let answer = within(SILENCE, listener.execute("SELECT")).await;
                if answer.is_err() {
                    return;
                }
            }
        }
    }
}

#[test]
fn a_notice_is_read_from_an_array() {
    let id = uuid::Uuid::from_u128(1);
    let payload = format!(r#"{{"RunLog" : ["{id}", "{id}", 7]}}"#);
    let notice = serde_json::from_str(&payload);
    assert!(matches!(notice, Ok(Notice::RunLog { end_offset: 7, .. })));
}
