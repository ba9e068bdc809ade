//! One LISTEN per server, fanned out to everything in it that waits for a change.

use std::sync::Arc;
use std::time::Duration;

use foldback_model::{ApiResult, Time};
use sqlx::PgPool;
use sqlx::postgres::PgListener;
use tokio::sync::OnceCell;
use tokio::sync::broadcast::{Receiver, Sender};
use uuid::Uuid;

/// A subscriber that falls this far behind is dropped.
const BACKLOG: usize = 4096;
const RETRY: Duration = Duration::from_secs(1);

/// The payload of a NOTIFY on the channel `foldback`.
#[derive(Clone, Copy, Debug, serde::Deserialize)]
pub(crate) enum Notice {
    /// A company, and the time that the audit rows of one of its transactions share.
    Commit(Uuid, Time),
    /// A company, a run, and the number of its new event.
    RunEvent(Uuid, Uuid, i64),
    /// A company, a run, and where its new log line ends.
    RunLog(Uuid, Uuid, i64),
    /// A company whose spending has risen, which all of its members may know.
    Spent(Uuid),
    /// The connection was lost, and some notices with it.
    Gap,
}

#[derive(Clone, Default)]
pub(crate) struct Notices(Arc<OnceCell<Sender<Notice>>>);

impl Notices {
    /// Gets every notice that is committed after it returns.
    pub async fn subscribe(&self, pool: &PgPool) -> ApiResult<Receiver<Notice>> {
        let start = || async {
            let sender = Sender::new(BACKLOG);
            tokio::spawn(relay(listen(pool).await?, pool.clone(), sender.clone()));
            ApiResult::Ok(sender)
        };
        Ok(self.0.get_or_try_init(start).await?.subscribe())
    }
}

async fn listen(pool: &PgPool) -> sqlx::Result<PgListener> {
    let mut listener = PgListener::connect_with(pool).await?;
    listener.eager_reconnect(false);
    listener.listen("foldback").await?;
    Ok(listener)
}

async fn relay(first: PgListener, pool: PgPool, sender: Sender<Notice>) {
    let mut connected = Some(first);
    loop {
        if let Some(mut listener) = connected {
            while let Ok(Some(notification)) = listener.try_recv().await {
                let _ =
                    serde_json::from_str(notification.payload()).map(|notice| sender.send(notice));
            }
        }
        if pool.is_closed() {
            return drop(sender.send(Notice::Gap));
        }
        tokio::time::sleep(RETRY).await;
        connected = listen(&pool).await.ok();
        // After listening again, so that it also reaches whoever subscribed meanwhile.
        let _ = sender.send(Notice::Gap);
    }
}
