//! Work goes on by itself: after a failure, after a silent run, when subtasks finish, and when a stop is lifted.

mod failures;
mod follow_ups;
mod lifting;
mod subtasks;

use foldback_model::runs::{RunErrorCode, RunStatus};
use foldback_service::runs::{Ending, keep_up};
use foldback_testkit::*;

/// Ada has assigned a task to the agent Scout, whose run is queued.
struct Scene {
    acme: Company,
    ada: Client,
    bob: Client,
    scout: String,
    task: String,
}

impl Scene {
    async fn new(pool: PgPool) -> Self {
        Self::with_visibility(pool, "open").await
    }

    async fn with_visibility(pool: PgPool, visibility: &str) -> Self {
        let acme = Company::new(pool).await;
        let ada = acme.member("ada").await;
        let bob = acme.member("bob").await;
        let scout = acme.worker("Scout").await;
        let fields = json!({ "assigneeAgentId": scout, "visibility": visibility });
        let task = ada.task(fields).await;
        Self {
            acme,
            ada,
            bob,
            scout,
            task,
        }
    }

    async fn start(&self) -> Running {
        self.acme.next_run().await.unwrap()
    }

    /// The next run, once every back-off is over.
    async fn start_later(&self) -> Option<Running> {
        self.acme.app.skip_waits().await;
        self.acme.next_run().await
    }

    async fn assert_nothing_starts(&self) {
        if let Some(run) = self.start_later().await {
            panic!("a run started: {}", run.run.briefing.prompt);
        }
    }

    async fn comment(&self, by: &Client, body: &str) {
        let path = format!("issues/{}/comments", self.task);
        by.post(&path, json!({ "body": body })).await.is(201);
    }

    /// Ends the run as one that has answered, and so is not followed up.
    async fn answer(&self, run: &Running) {
        self.comment(&run.client, "On it").await;
        run.succeed().await;
    }

    /// Plays the assignment's run, and starts the one for a comment of Bob's.
    async fn start_for_bobs_comment(&self) -> Running {
        self.answer(&self.start().await).await;
        self.comment(&self.bob, "Use the blue one").await;
        self.start().await
    }

    /// Plays the assignment's run, and starts one with a payload.
    async fn start_for_order(&self, by: &Client) -> Running {
        self.answer(&self.start().await).await;
        let wake = json!({ "payload": { "issueId": self.task, "order": "Ship it" } });
        by.post("agents/scout/wakeup", wake).await.is(202);
        self.start().await
    }

    async fn set(&self, fields: Value) {
        self.ada.update(&self.task, fields).await.is(200);
    }

    async fn configure(&self, fields: Value) {
        self.ada.patch("agents/scout", fields).await.is(200);
    }

    async fn post(&self, path: &str, body: Value) {
        self.acme.owner.post(path, body).await.is(200);
    }

    async fn hold(&self, task: &str, mode: &str) {
        let path = format!("issues/{task}/tree-holds");
        self.post(&path, json!({ "mode": mode })).await;
    }

    async fn keep_up(&self) {
        keep_up(&self.acme.app.service).await.unwrap();
    }

    /// The run that has taken this one's place.
    async fn successor(&self, run: &Running) -> Value {
        let ended = self.ada.run(&run.id).await;
        self.ada.run(ended["nextRunId"].text()).await
    }
}

fn failure(code: RunErrorCode) -> Ending {
    Ending::because(RunStatus::Failed, code, "It went wrong")
}

#[track_caller]
fn assert_told(run: &Running, text: &str) {
    let prompt = &run.run.briefing.prompt;
    assert!(prompt.contains(text), "no {text:?} in:\n{prompt}");
}

#[track_caller]
fn assert_woken(run: &Running, reason: &str, user: &Client) {
    assert_eq!(run.variable("WAKE_REASON"), reason);
    assert_eq!(run.run.user_id, user.id);
}
