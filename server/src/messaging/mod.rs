//! Sends one message from the outbox to its receiver, which is Slack or a webhook.

mod slack;
mod webhook;

use std::sync::Arc;
use std::time::Duration;

use foldback_model::messaging::ReceiverKind;
use foldback_service::messaging::outbox::{Attempt, Outcome};
use reqwest::{Response, StatusCode};
use tokio::time::{sleep, timeout};

use crate::outbound::{client_for, explain};
use crate::retry_after::asked_wait;

const TIMEOUT: Duration = Duration::from_secs(15);
/// Slack takes a message a second, and a receiver in trouble gets no more than that.
const PAUSE: Duration = Duration::from_secs(1);

/// Sends the message, and records the outcome. `site_url` is where its link leads.
pub async fn deliver(attempt: Attempt, site_url: Arc<str>) {
    let outcome = match timeout(TIMEOUT, send(&attempt, &site_url)).await {
        Ok(Ok(())) => Outcome::Sent,
        Ok(Err(outcome)) => outcome,
        Err(_) => {
            let seconds = TIMEOUT.as_secs();
            Outcome::Postponed(format!("The receiver did not answer within {seconds} s"))
        }
    };
    let pause = match (&outcome, attempt.receiver_kind) {
        (Outcome::Withheld(_), _) | (Outcome::Sent, ReceiverKind::Webhook) => Duration::ZERO,
        _ => PAUSE,
    };
    if attempt.settle(outcome, pause).await.is_ok() {
        // The job looks for the next message when this returns, which is just as the receiver is free again.
        sleep(pause).await;
    }
}

async fn send(attempt: &Attempt, site_url: &str) -> Result<(), Outcome> {
    let (url, may_be_private) = attempt.target().map_err(Outcome::Failed)?;
    let secret = attempt.secret().map_err(Outcome::Failed)?;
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
    if !response.status().is_success() {
        return Err(outcome_of_refusal(&response));
    }
    match attempt.receiver_kind {
        ReceiverKind::Slack => slack::check_reply(response, message.is_direct).await,
        ReceiverKind::Webhook => Ok(()),
    }
}

fn outcome_of_refusal(response: &Response) -> Outcome {
    let status = response.status();
    match (status, asked_wait(response.headers())) {
        (StatusCode::GONE, _) => Outcome::Gone,
        (StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE, Some(pause)) => {
            Outcome::Throttled(pause)
        }
        _ if status.is_redirection() => Outcome::Postponed(format!(
            "The receiver answered {status}, and redirects are not followed"
        )),
        _ => Outcome::Postponed(format!("The receiver answered {status}")),
    }
}
