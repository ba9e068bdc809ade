//! Carries messages from the outbox to their receivers.

mod slack;
mod webhook;

use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use foldback_model::ReceiverKind;
use foldback_service::Service;
use foldback_service::outbox::{self, Attempt, Outcome};
use reqwest::header::RETRY_AFTER;
use reqwest::{Response, StatusCode};
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{MissedTickBehavior, interval, sleep, timeout};

use crate::outbound::{client_for, explain};

const TICK: Duration = Duration::from_secs(1);
const PRUNE_INTERVAL: Duration = Duration::from_secs(3600);
const TIMEOUT: Duration = Duration::from_secs(15);

/// Dropping it stops it. A message under way is then sent again once its lease has ended.
pub struct Courier(AbortHandle);

impl Courier {
    /// `site_url` is where the links in messages lead.
    pub fn start(service: Service, site_url: &str) -> Self {
        Self(tokio::spawn(dispatch(service, site_url.into())).abort_handle())
    }
}

impl Drop for Courier {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// The outbox leases a receiver to one attempt at a time, so a slow one holds up only its own messages.
async fn dispatch(service: Service, site_url: Arc<str>) {
    let mut sending = JoinSet::new();
    let mut tick = interval(TICK);
    let mut prune = interval(PRUNE_INTERVAL);
    tick.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            _ = tick.tick() => drop(service.step(outbox::queue_digests(&service)).await),
            _ = prune.tick() => drop(service.in_time(outbox::prune(&service)).await),
            Some(_) = sending.join_next() => {}
        }
        while let Ok(Some(attempt)) = service.step(outbox::claim(&service)).await {
            sending.spawn(carry(attempt, site_url.clone()));
        }
    }
}

async fn carry(attempt: Attempt, site_url: Arc<str>) {
    let outcome = match timeout(TIMEOUT, send(&attempt, &site_url)).await {
        Ok(Ok(())) => Outcome::Sent,
        Ok(Err(outcome)) => outcome,
        Err(_) => Outcome::Postponed(format!(
            "The receiver did not answer within {} s",
            TIMEOUT.as_secs()
        )),
    };
    let pause = match (&outcome, attempt.receiver_kind) {
        (Outcome::Withheld(_), _) | (Outcome::Sent, ReceiverKind::Webhook) => Duration::ZERO,
        // Slack takes a message a second, and a receiver in trouble gets no more than that.
        _ => TICK,
    };
    if attempt.settle(outcome, pause).await.is_ok() {
        // Ending wakes the dispatcher, just as the receiver is free again.
        sleep(pause).await;
    }
}

async fn send(attempt: &Attempt, site_url: &str) -> Result<(), Outcome> {
    let ((url, may_be_private), secret) = (
        attempt.target().map_err(Outcome::Failed)?,
        attempt.secret().map_err(Outcome::Failed)?,
    );
    let client = client_for(&url, may_be_private)
        .await
        .map_err(Outcome::Postponed)?;
    let message = attempt.compose().await?;
    let link = message
        .path
        .as_ref()
        .map(|path| format!("{site_url}{path}"));
    let request = match attempt.receiver_kind {
        ReceiverKind::Slack => slack::request(&client, &url, &secret, &message, link),
        ReceiverKind::Webhook => webhook::request(&client, &url, &secret, attempt, &message, link)?,
    };
    let response = request
        .send()
        .await
        .map_err(|error| Outcome::Postponed(explain(&url, error)))?;
    match (response.status(), retry_after(&response)) {
        (status, _) if status.is_success() && attempt.receiver_kind == ReceiverKind::Slack => {
            slack::verdict(response, message.is_direct).await
        }
        (status, _) if status.is_success() => Ok(()),
        (StatusCode::GONE, _) => Err(Outcome::Gone),
        (StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE, Some(pause)) => {
            Err(Outcome::Throttled(pause))
        }
        (status, _) if status.is_redirection() => Err(Outcome::Postponed(format!(
            "The receiver answered {status}, and redirects are not followed"
        ))),
        (status, _) => Err(Outcome::Postponed(format!(
            "The receiver answered {status}"
        ))),
    }
}

/// In seconds, or as a date.
fn retry_after(response: &Response) -> Option<Duration> {
    let text = response.headers().get(RETRY_AFTER)?.to_str().ok()?.trim();
    let until = || {
        DateTime::parse_from_rfc2822(text)
            .ok()
            .map(|time| (time.to_utc() - Utc::now()).to_std().unwrap_or_default())
    };
    text.parse().ok().map(Duration::from_secs).or_else(until)
}
