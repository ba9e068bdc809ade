//! What may happen in a history.

use std::time::Duration;

use foldback_model::runs::{RunErrorCode, RunStatus};
use foldback_service::runs::Ending;
use foldback_testkit::*;

use super::scene::Scene;
use crate::standing::failure;

/// Declares the steps, each with the number of times that a history has it.
macro_rules! deck {
    ($($step:ident: $copies:literal,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Step {
            $($step,)+
        }

        impl Step {
            pub const DECK: &[(Self, usize)] = &[$((Self::$step, $copies),)+];
        }
    };
}

deck! {
    Assign: 5, AssignPrivately: 2, AddSubtask: 3, Block: 2, Reassign: 2, SetStatus: 3, Comment: 3, TryAgain: 2,
    Ask: 1, Answer: 1, Request: 1, Decide: 2, Hold: 1, ReleaseHold: 1, Share: 1, Revoke: 1,
    PauseAgent: 1, ResumeAgent: 1, TerminateAgent: 1, SteerAgent: 1, ReachBudget: 1, RaiseBudget: 1, RemoveMember: 1,
    TimePasses: 3, RunStarts: 2, RunIsSilent: 4, RunAnswers: 4, RunSetsStatus: 2, RunDelegates: 2, RunRequests: 2,
    RunFails: 3, RunIsRateLimited: 1, RunIsLost: 1, RunIsCancelled: 1,
}

impl Scene {
    /// None if the step was refused, or had nothing to act on.
    pub async fn take(&mut self, step: Step) -> Option<Value> {
        use Step::*;
        match step {
            Assign | AssignPrivately | AddSubtask => Box::pin(self.add_task(step)).await,
            Block | Reassign | SetStatus | Comment | TryAgain | Hold | ReleaseHold => {
                Box::pin(self.change_task(step)).await
            }
            Ask | Answer | Request | Decide | Share | Revoke => Box::pin(self.consult(step)).await,
            PauseAgent | ResumeAgent | TerminateAgent | SteerAgent | ReachBudget | RaiseBudget
            | RemoveMember => Box::pin(self.govern(step)).await,
            TimePasses => {
                self.note("time passes".into());
                self.acme.app.skip_waits().await;
                Some(Value::Null)
            }
            RunStarts => self.start_run().await.map(|()| Value::Null),
            RunIsSilent | RunAnswers | RunSetsStatus | RunDelegates | RunRequests | RunFails
            | RunIsRateLimited | RunIsLost | RunIsCancelled => Box::pin(self.end_run(step)).await,
        }
    }

    async fn add_task(&mut self, step: Step) -> Option<Value> {
        let person = self.dice.pick(&self.people)?;
        let mut fields =
            json!({ "status": "todo", "assigneeAgentId": self.dice.pick(&self.agents) });
        if step == Step::AssignPrivately {
            fields["visibility"] = "private".into();
        } else if step == Step::AddSubtask {
            fields["parentId"] = self.dice.pick(&self.tasks)?.into();
            match self.dice.below(5) {
                0 => fields["assigneeAgentId"] = Value::Null,
                1 => fields["status"] = "backlog".into(),
                2 => fields["visibility"] = "private".into(),
                _ => {}
            }
        }
        self.create(&person, fields).await
    }

    async fn change_task(&mut self, step: Step) -> Option<Value> {
        let person = self.dice.pick(&self.people)?;
        let task = self.dice.pick(&self.tasks)?;
        let (route, body) = match step {
            Step::Comment => (
                "comments",
                json!({ "body": "And?", "reopen": self.dice.below(2) == 0 }),
            ),
            Step::TryAgain => ("try-again", json!({})),
            Step::Hold => (
                "tree-holds",
                json!({ "mode": self.dice.pick(&["pause", "pause", "cancel"]) }),
            ),
            Step::ReleaseHold => return self.release_holds().await,
            _ => {
                let statuses = [
                    "backlog",
                    "todo",
                    "in_review",
                    "blocked",
                    "done",
                    "cancelled",
                ];
                let fields = match step {
                    Step::Block => json!({ "blockedByIssueIds": [self.dice.pick(&self.tasks)] }),
                    Step::Reassign => json!({ "assigneeAgentId": self.dice.pick(&self.agents) }),
                    _ => json!({ "status": self.dice.pick(&statuses) }),
                };
                return self.update(&person, &task, fields).await;
            }
        };
        self.post(&person, &format!("issues/{task}/{route}"), body)
            .await
    }

    async fn release_holds(&mut self) -> Option<Value> {
        let owner = self.acme.owner.clone();
        for task in self.tasks.clone() {
            let control = owner.issue(&task).await["treeControl"].take();
            let mode = if control["activePauseHold"].is_object() {
                "resume"
            } else if control["restorable"] == true {
                "restore"
            } else {
                continue;
            };
            let path = format!("issues/{task}/tree-holds");
            return self.post(&owner, &path, json!({ "mode": mode })).await;
        }
        None
    }

    async fn consult(&mut self, step: Step) -> Option<Value> {
        let owner = self.acme.owner.clone();
        let person = self.dice.pick(&self.people)?;
        let task = self.dice.pick(&self.tasks)?;
        match step {
            Step::Ask => {
                let policy = self.dice.pick(&["none", "wake_assignee"]);
                let question = json!({ "kind": "request_confirmation", "payload": { "prompt": "Go?" }, "continuationPolicy": policy });
                let path = format!("issues/{task}/interactions");
                let asked = self.post(&person, &path, question).await?;
                self.questions
                    .push(format!("{path}/{}", asked["id"].text()));
                Some(asked)
            }
            Step::Answer => {
                let path = self.questions.pop()?;
                let verb = self.dice.pick(&["accept", "reject", "cancel"])?;
                self.post(&owner, &format!("{path}/{verb}"), json!({}))
                    .await
            }
            Step::Request => {
                let agent = self.dice.pick(&self.agents)?;
                let key = self
                    .post(&person, &format!("agents/{agent}/keys"), json!({}))
                    .await?;
                let as_agent = person.with_key(key["token"].text());
                let requester = self.dice.pick(&[person, as_agent])?;
                self.request_approval(&requester, &task).await
            }
            Step::Decide => {
                let id = self.approvals.pop()?;
                let verb = self.dice.pick(&["approve", "reject", "request-revision"])?;
                self.post(&owner, &format!("approvals/{id}/{verb}"), json!({}))
                    .await
            }
            Step::Share => {
                let private = owner.get("C/issues?visibility=private").await.is(200);
                let task = self.dice.pick(&private.each("id"))?;
                let grantee = self.dice.pick(&self.people[1..])?;
                let path = format!("issues/{task}/access-grants");
                let grant = self.post(&owner, &path, grantee.subject()).await?;
                self.grants.push(format!("{path}/{}", grant["id"].text()));
                Some(grant)
            }
            _ => {
                let path = self.grants.pop()?;
                self.post(&owner, &format!("{path}/revoke"), json!({}))
                    .await
            }
        }
    }

    async fn request_approval(&mut self, requester: &Client, task: &str) -> Option<Value> {
        let request = json!({ "type": "request_board_approval", "payload": { "title": "May I?" }, "issueIds": [task] });
        let approval = self.post(requester, "C/approvals", request).await?;
        self.approvals.push(approval["id"].text().into());
        Some(approval)
    }

    async fn govern(&mut self, step: Step) -> Option<Value> {
        let owner = self.acme.owner.clone();
        let agent = self.dice.pick(&self.agents)?;
        let path = format!("agents/{agent}");
        match step {
            Step::PauseAgent => self.post(&owner, &format!("{path}/pause"), json!({})).await,
            Step::TerminateAgent => {
                self.post(&owner, &format!("{path}/terminate"), json!({}))
                    .await
            }
            Step::SteerAgent => {
                let steering = json!({ "capabilities": "Something else" });
                self.send(&owner, "PATCH", &path, steering).await
            }
            Step::ReachBudget => {
                let cost =
                    json!({ "agentId": agent, "provider": "p", "model": "m", "costCents": 500 });
                self.post(&owner, "C/cost-events", cost).await?;
                let path = self.dice.pick(&[path.as_str(), path.as_str(), "C"])?;
                self.set_budget(path, 100).await
            }
            Step::RaiseBudget => {
                for agent in self.agents.clone() {
                    self.set_budget(&format!("agents/{agent}"), 0).await;
                }
                self.set_budget("C", 0).await
            }
            Step::ResumeAgent => {
                let agents = owner.get("C/agents").await.is(200);
                let mut agents = agents.items().iter();
                let paused = agents.rfind(|agent| agent["status"] == "paused")?;
                let path = format!("agents/{}/resume", paused["id"].text());
                self.post(&owner, &path, json!({})).await
            }
            _ => {
                let index = 1 + self.dice.below(self.people.len() - 1);
                let path = format!("C/members/{}", self.people.remove(index).id);
                self.send(&owner, "DELETE", &path, json!({})).await
            }
        }
    }

    async fn set_budget(&mut self, of: &str, cents: i32) -> Option<Value> {
        let owner = self.acme.owner.clone();
        let budget = json!({ "budgetMonthlyCents": cents });
        self.send(&owner, "PATCH", &format!("{of}/budgets"), budget)
            .await
    }

    async fn end_run(&mut self, step: Step) -> Option<Value> {
        let running = self.take_run().await?;
        self.note(format!("  {step:?}"));
        let ending = match step {
            Step::RunFails => failure(),
            Step::RunIsRateLimited => {
                let mut ending =
                    Ending::because(RunStatus::Failed, RunErrorCode::RateLimited, "Slow down");
                ending.retry_after = Some(Duration::from_secs(3600));
                ending
            }
            Step::RunIsLost => {
                let lapse = format!(
                    "UPDATE runs SET lease_ends_at = now() WHERE id = '{}'",
                    running.id
                );
                self.acme.app.sql(&lapse).await;
                return Some(Value::Null);
            }
            Step::RunIsCancelled => {
                let owner = self.acme.owner.clone();
                let path = format!("heartbeat-runs/{}/cancel", running.id);
                return self.post(&owner, &path, json!({})).await;
            }
            _ => {
                self.work(step, &running).await;
                Ending::success()
            }
        };
        running.end(ending).await;
        Some(Value::Null)
    }

    /// A run may be refused what it tries, and ends all the same.
    async fn work(&mut self, step: Step, running: &Running) -> Option<Value> {
        let agent = &running.client;
        let task = running.run.briefing.variables.get("PAPERCLIP_TASK_ID")?;
        match step {
            Step::RunAnswers => {
                let path = format!("issues/{task}/comments");
                self.post(agent, &path, json!({ "body": "Here you are" }))
                    .await
            }
            Step::RunSetsStatus => {
                let status = self.dice.pick(&["done", "done", "in_review", "blocked"]);
                self.update(agent, task, json!({ "status": status })).await
            }
            Step::RunRequests => self.request_approval(agent, task).await,
            Step::RunDelegates => {
                let delegate = self.dice.pick(&self.agents);
                let subtask =
                    json!({ "parentId": task, "status": "todo", "assigneeAgentId": delegate });
                self.create(agent, subtask).await
            }
            _ => None,
        }
    }
}
