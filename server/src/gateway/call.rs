//! The life of one call: admission, the exchange with the provider, the record, and what the outcome means for the run.

use std::future::pending;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use foldback_model::runs::RunErrorCode;
use foldback_service::metering::{Admission, OpenCall, Tokens};
use foldback_service::runs::queue::LEASE;
use serde_json::Value;
use tokio::sync::watch;
use tokio::time::sleep;

use super::Gateway;
use super::exchange::{Engine, Outcome, Reply, response};
use super::frames;
use super::refusal::Refusal;
use super::route::Action;
use super::screening::Screened;
use super::usage::Usage;
use crate::retry_after::asked_wait;

const FIRST_WAIT: Duration = Duration::from_millis(10);
const LONGEST_WAIT: Duration = Duration::from_millis(500);
/// A longer wait for a budget shows on the run.
const QUIET_WAIT: Duration = Duration::from_secs(5);
const RENEWAL_INTERVAL: Duration = Duration::from_secs(1);

pub(super) struct Call {
    pub gateway: Arc<Gateway>,
    pub request: Screened,
    /// The engine's, of which only some are passed on.
    pub headers: HeaderMap,
    /// Whether the provider can have got the request.
    pub was_sent: Arc<AtomicBool>,
}

impl Call {
    pub async fn carry_out(self, reply: Reply) {
        let open = match self.admit(&reply).await {
            Ok(open) => open,
            Err(refusal) => return Engine::new(reply).reply(Err(refusal)),
        };
        let mut engine = Engine::new(reply);
        let cached = self.gateway.cached.load(Ordering::Relaxed);
        let usage = Usage::new(
            self.request.route.protocol,
            self.request.demand.likely_input,
            cached,
        );
        let usage = watch::Sender::new(usage);
        let outcome = tokio::select! {
            outcome = self.exchange(&mut engine, &usage) => outcome,
            () = self.keep_open(open.as_ref(), &usage) => Outcome::RunEnded,
        };

        // The answer ends only after this, so an engine that waits for its end finds the call recorded.
        if let Some(open) = &open {
            if let Some(cached) = usage.borrow().cached() {
                self.gateway.cached.store(cached, Ordering::Relaxed);
            }
            let used = match outcome {
                Outcome::Rejected(..) | Outcome::NotSent(_) => Tokens::default(),
                _ => self.used(&usage.borrow()),
            };
            self.close(open, used, engine.has_begun()).await;
        }
        let error = usage.borrow().error.clone();
        self.conclude(outcome, error, engine).await;
    }

    fn used(&self, usage: &Usage) -> Tokens {
        if self.was_sent.load(Ordering::Relaxed) {
            usage.tokens()
        } else {
            Tokens::default()
        }
    }

    /// Returns None for a call that is free.
    async fn admit(&self, reply: &Reply) -> Result<Option<OpenCall>, Refusal> {
        let meter = &self.gateway.meter;
        if self.request.route.action == Action::Count {
            let is_live = meter.is_run_live().await?;
            return if is_live {
                Ok(None)
            } else {
                Err(Refusal::run_ended())
            };
        }
        let began = Instant::now();
        let mut wait = FIRST_WAIT;
        while !reply.is_closed() {
            match meter.admit(&self.request.demand).await? {
                Admission::Admitted(open) => return Ok(Some(open)),
                Admission::Refused(why) => return Err(Refusal::forbidden(why)),
                Admission::MustWait => sleep(wait).await,
            }
            if began.elapsed() >= QUIET_WAIT {
                let warning =
                    "A model call had to wait, because the calls under way may use up a budget";
                self.gateway.trouble.warn(warning).await;
            }
            wait = LONGEST_WAIT.min(wait * 2);
        }
        Err(Refusal::forbidden("The engine hung up"))
    }

    /// Stores what the call has used, once a second. Returns when its run has ended, or the database is lost.
    async fn keep_open(&self, open: Option<&OpenCall>, usage: &watch::Sender<Usage>) {
        let Some(open) = open else {
            return pending().await;
        };
        let mut renewed_at = Instant::now();
        while renewed_at.elapsed() < LEASE {
            sleep(RENEWAL_INTERVAL).await;
            let used = self.used(&usage.borrow());
            match open.renew(used).await {
                Ok(true) => renewed_at = Instant::now(),
                Ok(false) => return,
                Err(_) => {}
            }
        }
    }

    /// If this fails for as long as a lease lasts, the call is recorded later, as abandoned.
    async fn close(&self, open: &OpenCall, used: Tokens, was_accepted: bool) {
        let is_known = was_accepted && self.gateway.upstream.checks_model_names();
        let known_model = is_known.then_some(self.request.demand.model.as_str());
        for _ in 0..LEASE.as_secs() {
            let closed = if used == Tokens::default() {
                open.release().await
            } else {
                open.record(used, known_model).await
            };
            if closed.is_ok() {
                return;
            }
            sleep(RENEWAL_INTERVAL).await;
        }
    }

    /// `error` is one that the provider sent within its answer.
    async fn conclude(&self, outcome: Outcome, error: Option<String>, engine: Engine) {
        let trouble = &self.gateway.trouble;
        for what in &self.request.left_out {
            trouble.warn(&format!("The gateway left out {what}")).await;
        }
        match outcome {
            Outcome::Answered => {
                if let Some(error) = error {
                    let cause = self.gateway.upstream.mask.error(&error);
                    // The engine has the error already, whether or not the run goes on.
                    let _ = if is_about_load(&cause) {
                        trouble.call_limited(&cause, None).await
                    } else {
                        trouble.call_failed(&cause).await
                    };
                } else if self.request.route.action != Action::Count {
                    trouble.call_succeeded().await;
                }
                engine.complete();
            }
            Outcome::Rejected(status, headers, body) => {
                engine.reply(self.rejection(status, headers, body).await);
            }
            Outcome::NotSent(cause) => {
                let failing =
                    trouble.fail(RunErrorCode::ModelUnreachable, "cannot be reached", &cause);
                engine.reply(Err(failing.await));
            }
            Outcome::Dropped(cause) => {
                let fatal = trouble.call_failed(&cause).await.err();
                let refusal = fatal.unwrap_or_else(|| Refusal::new(StatusCode::BAD_GATEWAY, cause));
                engine.reply(Err(refusal));
            }
            Outcome::RunEnded => engine.reply(Err(Refusal::run_ended())),
        }
    }

    /// Passes the provider's error on, unless it ends the run.
    async fn rejection(
        &self,
        status: StatusCode,
        headers: HeaderMap,
        body: String,
    ) -> Result<Response, Refusal> {
        let trouble = &self.gateway.trouble;
        let cause = format!("It answered {}: {}", status.as_u16(), message_in(&body));
        let is_key_refused = match status.as_u16() {
            401 | 403 => true,
            400 => body.contains(r#""API_KEY_INVALID""#),
            _ => false,
        };
        // Many compatible servers cannot count tokens, and engines do without.
        let is_optional = self.request.route.action == Action::Count;
        if is_key_refused {
            let cause = self.gateway.upstream.mask.refusal(&cause);
            if is_optional {
                return Err(Refusal::new(status, cause));
            }
            // OpenRouter also answers 403 to a prompt that its moderation has flagged.
            let problem = match status {
                StatusCode::FORBIDDEN => "refused the call",
                _ => "refused its key",
            };
            return Err(trouble
                .fail(RunErrorCode::ModelKeyRefused, problem, &cause)
                .await);
        }
        let wait = asked_wait(&headers);
        match status.as_u16() {
            _ if is_optional => {}
            300..400 => {
                let problem = "redirects its calls, so its URL must be corrected";
                return Err(trouble
                    .fail(RunErrorCode::ModelUnreachable, problem, &cause)
                    .await);
            }
            429 | 529 => trouble.call_limited(&cause, wait).await?,
            408 | 500.. if wait.is_some() || is_about_load(&cause) => {
                trouble.call_limited(&cause, wait).await?;
            }
            408 | 500.. => trouble.call_failed(&cause).await?,
            _ => trouble.call_rejected(&cause).await,
        }
        Ok(response(status, headers, body.into()))
    }
}

/// An error within a stream has no status, so only its words can tell.
fn is_about_load(error: &str) -> bool {
    let error = error.to_lowercase();
    ["overloaded", "rate limit", "rate_limit"]
        .iter()
        .any(|words| error.contains(words))
}

/// All three providers put it in the same place.
fn message_in(body: &str) -> String {
    let error = frames::values_in(body.as_bytes())
        .pop()
        .unwrap_or(Value::Null);
    error["error"]["message"]
        .as_str()
        .unwrap_or(body)
        .to_owned()
}
