//! Tells a run what went wrong with its model calls, and fails it when trying again is no use.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use foldback_model::runs::{RunErrorCode, RunEventKind};
use foldback_service::runs::queue::Claimed;
use serde_json::json;

use super::refusal::Refusal;

const MAX_WARNINGS: usize = 20;
const MAX_MESSAGE_CHARS: usize = 600;
/// Some engines retry without end, so the gateway gives up after this many failures in a row.
const MAX_FAILURES: u32 = 10;
/// But no sooner than this, because calls that run side by side fail together.
const LEAST_PATIENCE: Duration = Duration::from_secs(60);
/// It gives up after this long, however few calls have failed.
const PATIENCE: Duration = Duration::from_secs(5 * 60);

#[derive(Default)]
struct Record {
    warnings: HashSet<String>,
    failures: u32,
    failing_since: Option<Instant>,
    /// Whether the provider answered the latest call with a rate limit.
    is_limited: bool,
}

impl Record {
    /// Returns whether trying again after `wait` is hopeless.
    fn add_failure(&mut self, now: Instant, wait: Duration) -> bool {
        self.failures += 1;
        let failing_for = now - *self.failing_since.get_or_insert(now);
        let keeps_failing = self.failures >= MAX_FAILURES && failing_for >= LEAST_PATIENCE;
        keeps_failing || failing_for.saturating_add(wait) > PATIENCE
    }

    fn add_success(&mut self) {
        self.failures = 0;
        self.failing_since = None;
    }
}

pub(super) struct Trouble {
    run: Arc<Claimed>,
    connection_name: String,
    record: Mutex<Record>,
}

impl Trouble {
    pub fn new(run: Arc<Claimed>, connection_name: &str) -> Self {
        Self {
            run,
            connection_name: connection_name.to_owned(),
            record: Mutex::default(),
        }
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes each warning once, and only the first few.
    pub async fn warn(&self, warning: &str) {
        let warning = one_line(warning);
        let is_new = {
            let warnings = &mut self.record().warnings;
            warnings.len() < MAX_WARNINGS && warnings.insert(warning.clone())
        };
        if is_new {
            // The call goes on without the note, and the error is in the server's log.
            let _ = self
                .run
                .note(RunEventKind::Warning, &warning, json!({}))
                .await;
        }
    }

    pub async fn call_succeeded(&self) {
        self.record().add_success();
        self.note_limit(None).await;
    }

    /// For an error that the engine has to deal with, such as a prompt that is too long.
    pub async fn call_rejected(&self, cause: &str) {
        self.note_limit(None).await;
        self.warn_of_failure(cause).await;
    }

    /// For a failure that may pass. An error means that the run has failed.
    pub async fn call_failed(&self, cause: &str) -> Result<(), Refusal> {
        let is_hopeless = self.record().add_failure(Instant::now(), Duration::ZERO);
        if is_hopeless {
            let problem = "keeps failing";
            return Err(self
                .fail(RunErrorCode::ModelUnreachable, problem, cause)
                .await);
        }
        self.call_rejected(cause).await;
        Ok(())
    }

    /// For a provider that has too much to do. The engine may sit out a short `wait`. After a long one, the work goes
    /// on in another run, and an error says that this one has ended.
    pub async fn call_limited(&self, cause: &str, wait: Option<Duration>) -> Result<(), Refusal> {
        let asked = wait.unwrap_or_default();
        self.note_limit(Some(asked)).await;
        let is_hopeless = self.record().add_failure(Instant::now(), asked);
        if !is_hopeless {
            self.warn_of_failure(cause).await;
            return Ok(());
        }
        let mut problem = String::from("is limiting its calls, or is overloaded");
        if let Some(wait) = wait {
            problem += &format!(", and asked for a wait of {} s", wait.as_secs());
        }
        Err(self.fail(RunErrorCode::RateLimited, &problem, cause).await)
    }

    async fn note_limit(&self, wait: Option<Duration>) {
        let was_limited = std::mem::replace(&mut self.record().is_limited, wait.is_some());
        if was_limited || wait.is_some() {
            // Without the note, the run is still tried again, as after any other failure.
            let _ = self.run.note_rate_limit(wait).await;
        }
    }

    async fn warn_of_failure(&self, cause: &str) {
        let name = &self.connection_name;
        self.warn(&format!("A call to the connection {name} failed. {cause}"))
            .await;
    }

    /// Ends the run. Returns what to tell its engine.
    pub async fn fail(&self, code: RunErrorCode, problem: &str, cause: &str) -> Refusal {
        let name = &self.connection_name;
        let why = one_line(&format!("The connection {name} {problem}. {cause}"));
        match self.run.fail(code, &why).await {
            Ok(()) => Refusal::forbidden(why),
            Err(error) => error.into(),
        }
    }
}

/// Also drops NUL, which PostgreSQL's text cannot hold.
fn one_line(text: &str) -> String {
    let letters = text.chars().take(MAX_MESSAGE_CHARS);
    letters
        .map(|letter| if letter.is_control() { ' ' } else { letter })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_takes_ten_failures_in_a_row_and_a_minute_to_give_up() {
        let start = Instant::now();
        let gives_up = |record: &mut Record, second: u64| {
            record.add_failure(start + Duration::from_secs(second), Duration::ZERO)
        };
        let mut record = Record::default();
        for second in 0..60 {
            assert!(!gives_up(&mut record, second));
        }
        assert!(gives_up(&mut record, 60));

        record.add_success();
        for second in [100, 101, 102, 103, 104, 105, 106, 107, 200] {
            assert!(!gives_up(&mut record, second));
        }
        assert!(gives_up(&mut record, 201));

        record.add_success();
        assert!(!gives_up(&mut record, 300));
        assert!(gives_up(&mut record, 601));
    }
}
