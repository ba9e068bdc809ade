//! The sample company's scripted agent. It has no model: it makes the calls that a real agent would, in a fixed order.

use std::env;

use anyhow::{Context, ensure};
use reqwest::Method;
use serde_json::{Value, json};

use crate::outbound::direct_client;

const DISCLAIMER: &str = "_I am a script, not a model._";

fn variable(name: &str) -> anyhow::Result<String> {
    env::var(format!("PAPERCLIP_{name}")).with_context(|| {
        format!("PAPERCLIP_{name} is not set; Foldback starts this command itself")
    })
}

async fn call(method: Method, path: &str, body: Value) -> anyhow::Result<Value> {
    println!("{method} /api/{path}");
    let request = direct_client()
        .build()?
        .request(method, format!("{}/api/{path}", variable("API_URL")?));
    let response = request
        .bearer_auth(variable("API_KEY")?)
        .json(&body)
        .send()
        .await?;
    let status = response.status();
    let reply = response.json::<Value>().await?;
    ensure!(status.is_success(), "{status}: {}", reply["error"]);
    Ok(reply)
}

fn report(summary: &str, actions: &[String], next: &str) -> String {
    format!(
        "## Summary\n{summary} {DISCLAIMER}\n\n## Actions\n- {}\n\n## Next\n- {next}",
        actions.join("\n- ")
    )
}

pub async fn run() -> anyhow::Result<()> {
    let company = format!("companies/{}", variable("COMPANY_ID")?);
    let reason = variable("WAKE_REASON")?;
    let Ok(id) = variable("TASK_ID") else {
        println!("I was woken without a task. Assign me one.");
        return Ok(());
    };
    let (path, text) = (format!("issues/{id}"), |record: &Value, field: &str| {
        record[field].as_str().unwrap_or_default().to_owned()
    });
    let task =
        call(Method::GET, &format!("{path}/heartbeat-context"), json!({})).await?["issue"].take();
    let identifier = text(&task, "identifier");
    let in_hand = text(&task, "checkoutRunId") == variable("RUN_ID")?;
    let approvals = call(Method::GET, &format!("{path}/approvals"), json!({})).await?;
    let agent_id = variable("AGENT_ID")?;
    let request_title = format!("Close {identifier}");
    // Other approvals may be linked to the task, and a decision on any of them wakes its agent.
    let own_requests = approvals
        .as_array()
        .into_iter()
        .flatten()
        .filter(|approval| {
            approval["requestedByAgentId"] == agent_id
                && approval["payload"]["title"] == request_title
        });
    let own_requests = Vec::from_iter(own_requests.map(|approval| text(approval, "id")));
    let asked_before = !own_requests.is_empty();
    let is_answered = variable("APPROVAL_ID").is_ok_and(|id| own_requests.contains(&id));

    let update = if is_answered {
        let outcome = variable("APPROVAL_STATUS")?;
        let (status, next) = if outcome == "approved" {
            ("done", "Nothing.")
        } else {
            ("blocked", "A person decides how to go on.")
        };
        let summary = format!("My request came back as {}.", outcome.replace('_', " "));
        json!({ "status": status, "comment": report(&summary, &[format!("Marked {identifier} as {status}.")], next) })
    } else if in_hand && !asked_before {
        let subtask = json!({ "title": format!("Check the result of {identifier}"), "parentId": id, "idempotencyKey": id });
        let subtask = call(Method::POST, &format!("{company}/issues"), subtask).await?;
        let payload = json!({ "title": request_title, "summary": "The scripted agent asks whether it may close this task." });
        let request =
            json!({ "type": "request_board_approval", "payload": payload, "issueId": id });
        let approval = call(Method::POST, &format!("{company}/approvals"), request).await?;
        let actions = [
            format!("Handed off {}.", text(&subtask, "identifier")),
            format!(
                "Asked for an [approval](/approvals/{}).",
                text(&approval, "id")
            ),
        ];
        let summary = format!(
            "I have read {identifier}, whose description has {} words.",
            text(&task, "description").split_whitespace().count()
        );
        json!({ "status": "in_review", "comment": report(&summary, &actions, "The board decides, and that wakes me.") })
    } else {
        let actions = [format!("Read {identifier} again.")];
        json!({ "comment": report(&format!("I was woken by `{reason}`."), &actions, "Assign me a new task to see the whole routine.") })
    };
    call(Method::PATCH, &path, update).await?;
    println!("Done with {identifier}.");
    Ok(())
}
