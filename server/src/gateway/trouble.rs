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
/// Some engines retry without end. The gateway gives up after this many failures in a row, or after this long.
const MAX_FAILURES: u32 = 10;
const PATIENCE: Duration = Duration::from_secs(5 * 60);

#[derive(Default)]
struct Record {
    warnings: HashSet<String>,
    failures: u32,
    failing_since: Option<Instant>,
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
            let _ = self.run.note(RunEventKind::Warning, &warning, json!({})).await;
        }
    }

    pub fn call_succeeded(&self) {
        let mut record = self.record();
        record.failures = 0;
        record.failing_since = None;
    }

    /// For an error that the engine has to deal with, such as a prompt that is too long.
    pub async fn call_rejected(&self, cause: &str) {
        let name = &self.connection_name;
        self.warn(&format!("A call to the connection {name} failed. {cause}")).await;
    }

    /// For a failure that may pass. `wait` is how long the provider asks for. An error means that the run has failed.
    pub async fn call_failed(&self, cause: &str, wait: Duration) -> Result<(), Refusal> {
        let is_hopeless = {
            let mut record = self.record();
            record.failures += 1;
            let since = *record.failing_since.get_or_insert_with(Instant::now);
            record.failures >= MAX_FAILURES || since.elapsed().saturating_add(wait) > PATIENCE
        };
        if is_hopeless {
            let problem = "keeps failing";
            return Err(self.fail(RunErrorCode::ModelUnreachable, problem, cause).await);
        }
        self.call_rejected(cause).await;
        Ok(())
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
    letters.map(|letter| if letter.is_control() { ' ' } else { letter }).collect()
}
