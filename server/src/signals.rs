//! SIGTERM and Ctrl-C.

use tokio::signal::unix::{SignalKind, signal};

/// Catches them from now on, so that one during start-up still stops PostgreSQL.
pub fn stop_request() -> std::io::Result<impl Future<Output = ()>> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

/// Drops `work` at `stop`, and so ends its child processes and removes its drafts.
pub async fn unless<T>(
    stop: impl Future,
    work: impl Future<Output = anyhow::Result<T>>,
) -> anyhow::Result<T> {
    tokio::select! {
        outcome = work => outcome,
        _ = stop => Err(anyhow::anyhow!("interrupted")),
    }
}
