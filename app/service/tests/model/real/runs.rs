//! Contained runs in the real service. The test plays the agent, with the run's token.

use foldback_model::ApiResult;
use foldback_service::agents;
use foldback_service::runs::queue::{self, Claimed};
use foldback_service::runs::{self, Ending};
use serde_json::json;

use super::{Real, input, text};
use crate::steps::{Actor, OWNER};

impl Real {
    /// The owner's one edit, which also gives the agent's first setting this value.
    pub async fn contain(&self, agent: usize, value: usize) -> ApiResult<()> {
        let fields = json!({
            "id": self.agents[agent],
            "capabilities": text(value),
            "runtimeConfig": { "contained": true },
        });
        let owner = self.caller(Actor::User(OWNER)).await?;
        agents::update_agent(&owner, input(fields)).await?;
        Ok(())
    }

    /// Until [`Self::end_run`], the pair calls from this run.
    pub async fn start_run(&mut self, pair: Actor, task: Option<usize>) -> ApiResult<Claimed> {
        let person = self.caller(Actor::User(pair.user().unwrap())).await?;
        let fields = json!({
            "id": self.agents[pair.agent().unwrap()],
            "payload": { "issueId": task.map(|name| self.task(name)) },
        });
        runs::wake_agent(&person, input(fields)).await?;
        let run = queue::claim(&self.visitor.service).await?.unwrap();
        let caller = self.visitor.with_key(&run.token).await?;
        self.callers.insert(pair, caller);
        Ok(run)
    }

    pub async fn end_run(&mut self, run: Claimed) -> ApiResult<()> {
        run.finish(Ending::success(), "", "").await?;
        self.sign_everyone_in().await;
        Ok(())
    }
}
