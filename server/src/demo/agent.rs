//! The sample company's scripted agent. It has no model: it makes the calls that a real agent would, in a fixed order.

use std::env;

use anyhow::{Context, ensure};
use reqwest::Method;
use serde_json::{Value, json};

use crate::outbound::direct_client;

const DISCLAIMER: &str = "_I am a script, not a model._";

pub async fn run() -> anyhow::Result<()> {
    let company_id = variable("COMPANY_ID")?;
    let wake_reason = variable("WAKE_REASON")?;
    let Ok(task_id) = variable("TASK_ID") else {
        println!("I was woken without a task. Assign me one.");
        return Ok(());
    };
    let task = Task::read(task_id).await?;
    let own_requests = task.own_requests().await?;
    let is_answered = variable("APPROVAL_ID").is_ok_and(|id| own_requests.contains(&id));

    let update = if is_answered {
        task.follow_decision()?
    } else if task.is_checked_out && own_requests.is_empty() {
        task.hand_off_and_ask(&company_id).await?
    } else {
        task.acknowledge(&wake_reason)
    };
    call(Method::PATCH, &format!("issues/{}", task.id), update).await?;
    println!("Done with {}.", task.identifier);
    Ok(())
}

struct Task {
    id: String,
    identifier: String,
    description: String,
    /// By this run.
    is_checked_out: bool,
}

impl Task {
    async fn read(id: String) -> anyhow::Result<Self> {
        let path = format!("issues/{id}/heartbeat-context");
        let context = call(Method::GET, &path, json!({})).await?;
        let task = &context["issue"];
        Ok(Self {
            id,
            identifier: text(task, "identifier"),
            description: text(task, "description"),
            is_checked_out: text(task, "checkoutRunId") == variable("RUN_ID")?,
        })
    }

    fn request_title(&self) -> String {
        format!("Close {}", self.identifier)
    }

    /// The ids of this agent's requests to close the task. Other approvals may be linked to the task too, and a
    /// decision on any of them wakes its agent.
    async fn own_requests(&self) -> anyhow::Result<Vec<String>> {
        let path = format!("issues/{}/approvals", self.id);
        let approvals = call(Method::GET, &path, json!({})).await?;
        let agent_id = variable("AGENT_ID")?;
        let mut ids = Vec::new();
        for approval in approvals.as_array().into_iter().flatten() {
            let is_own = approval["requestedByAgentId"] == agent_id;
            if is_own && approval["payload"]["title"] == self.request_title() {
                ids.push(text(approval, "id"));
            }
        }
        Ok(ids)
    }

    /// Like the two methods below, it returns the update to make to the task.
    async fn hand_off_and_ask(&self, company_id: &str) -> anyhow::Result<Value> {
        let identifier = &self.identifier;
        let company = format!("companies/{company_id}");
        let subtask = json!({
            "title": format!("Check the result of {identifier}"),
            "parentId": self.id,
            "idempotencyKey": self.id,
        });
        let subtask = call(Method::POST, &format!("{company}/issues"), subtask).await?;
        let request = json!({
            "type": "request_board_approval",
            "payload": {
                "title": self.request_title(),
                "summary": "The scripted agent asks whether it may close this task.",
            },
            "issueId": self.id,
        });
        let approval = call(Method::POST, &format!("{company}/approvals"), request).await?;

        let words = self.description.split_whitespace().count();
        let summary = format!("I have read {identifier}, whose description has {words} words.");
        let approval_id = text(&approval, "id");
        let actions = [
            format!("Handed off {}.", text(&subtask, "identifier")),
            format!("Asked for an [approval](/approvals/{approval_id})."),
        ];
        let comment = report(&summary, &actions, "The board decides, and that wakes me.");
        Ok(json!({ "status": "in_review", "comment": comment }))
    }

    fn follow_decision(&self) -> anyhow::Result<Value> {
        let decision = variable("APPROVAL_STATUS")?;
        let (status, next) = if decision == "approved" {
            ("done", "Nothing.")
        } else {
            ("blocked", "A person decides how to go on.")
        };
        let summary = format!("My request came back as {}.", decision.replace('_', " "));
        let actions = [format!("Marked {} as {status}.", self.identifier)];
        Ok(json!({ "status": status, "comment": report(&summary, &actions, next) }))
    }

    fn acknowledge(&self, wake_reason: &str) -> Value {
        let summary = format!("I was woken by `{wake_reason}`.");
        let actions = [format!("Read {} again.", self.identifier)];
        let next = "Assign me a new task to see the whole routine.";
        json!({ "comment": report(&summary, &actions, next) })
    }
}

fn report(summary: &str, actions: &[String], next: &str) -> String {
    let actions = actions.join("\n- ");
    format!("## Summary\n{summary} {DISCLAIMER}\n\n## Actions\n- {actions}\n\n## Next\n- {next}")
}

fn text(record: &Value, field: &str) -> String {
    record[field].as_str().unwrap_or_default().to_owned()
}

fn variable(name: &str) -> anyhow::Result<String> {
    env::var(format!("PAPERCLIP_{name}")).with_context(|| {
        format!("PAPERCLIP_{name} is not set; Foldback starts this command itself")
    })
}

async fn call(method: Method, path: &str, body: Value) -> anyhow::Result<Value> {
    println!("{method} /api/{path}");
    let client = direct_client().build()?;
    let url = format!("{}/api/{path}", variable("API_URL")?);
    let key = variable("API_KEY")?;
    let request = client.request(method, url).bearer_auth(key).json(&body);
    let response = request.send().await?;
    let status = response.status();
    let reply = response.json::<Value>().await?;
    ensure!(status.is_success(), "{status}: {}", reply["error"]);
    Ok(reply)
}
