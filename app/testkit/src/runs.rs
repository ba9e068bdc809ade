use foldback_model::runs::{RunErrorCode, RunStatus};
use foldback_service::runs::Ending;
use foldback_service::runs::queue::{self, Claimed};
use serde_json::{Value, json};

use crate::{App, Client, Company};

/// A run in which the test plays the agent.
pub struct Running {
    pub id: String,
    pub run: Claimed,
    /// Calls the API with the run's token.
    pub client: Client,
    app: App,
}

impl App {
    /// Moves on to the time when every back-off and rate limit is over.
    pub async fn skip_waits(&self) {
        self.sql("UPDATE runs SET not_before = NULL, rate_limited_until = NULL")
            .await;
    }
}

impl Company {
    /// Hires an agent that has a command, and so is woken. Returns its id.
    pub async fn worker(&self, name: &str) -> String {
        self.hire(json!({ "name": name, "adapterConfig": { "command": "true" } }))
            .await
    }

    /// Starts the next run, as a server would.
    pub async fn next_run(&self) -> Option<Running> {
        let run = queue::claim(&self.app.service).await.unwrap()?;
        // Nothing here renews the lease, and a test on a slow machine may outlast it.
        self.app
            .sql(&format!(
                "UPDATE runs SET lease_ends_at = 'infinity' WHERE id = '{}'",
                run.id
            ))
            .await;
        let mut client = self.owner.with_key(&run.token);
        client.id = run.agent_id.to_string();
        client.subject_type = "agent";
        Some(Running {
            id: run.id.to_string(),
            run,
            client,
            app: self.app.clone(),
        })
    }
}

impl Running {
    pub fn variable(&self, name: &str) -> &str {
        &self.run.briefing.variables[&*format!("PAPERCLIP_{name}")]
    }

    pub async fn succeed(&self) {
        self.end(Ending::success()).await;
    }

    /// As a process that exits with an error, which is tried again.
    pub async fn crash(&self) {
        let why = "The process exited with code 1";
        let ending = Ending::because(RunStatus::Failed, RunErrorCode::AdapterFailed, why);
        self.end(ending).await;
    }

    /// A retry or a follow-up that has to wait does so until [`App::skip_waits`], however slow the test is.
    pub async fn end(&self, ending: Ending) {
        self.run.finish(ending, "", "").await.unwrap();
        let put_off = format!(
            "UPDATE runs SET not_before = not_before + interval '1 hour'
             WHERE retry_of_run_id = '{}' AND not_before IS NOT NULL",
            self.id
        );
        self.app.sql(&put_off).await;
    }
}

impl Client {
    pub async fn wake(&self, agent: &str, task: Option<&str>) -> Value {
        let body = json!({ "payload": { "issueId": task } });
        self.post(&format!("agents/{agent}/wakeup"), body)
            .await
            .is(202)
    }

    pub async fn run(&self, id: &str) -> Value {
        self.get(&format!("heartbeat-runs/{id}")).await.is(200)
    }

    pub async fn reads_run(&self, id: &str) -> bool {
        self.get(&format!("heartbeat-runs/{id}/log")).await.status == 200
    }
}
