//! Set-up for runs of the `acp` adapter, with `stand-in.mjs` as their engine.

use super::*;

pub const STAND_IN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/runs/stand-in.mjs");

impl Bench {
    /// A server whose agents may name the commands `stand-in` and `stand-in-stdio`.
    pub async fn with_stand_in(pool: PgPool, allow: impl FnOnce(&mut LaunchPolicy)) -> Self {
        Self::new(pool, |policy| {
            let line = Vec::from(["node", STAND_IN].map(String::from));
            let over_stdio = [line.clone(), vec!["--stdio-mcp".into()]].concat();
            policy.commands.insert("stand-in".into(), line);
            policy.commands.insert("stand-in-stdio".into(), over_stdio);
            allow(policy);
        })
        .await
    }

    /// Hires the stand-in, with these further settings.
    pub async fn engine(&self, mut config: Value) -> String {
        if config["command"].is_null() {
            config["command"] = json!("stand-in");
        }
        let fields = json!({ "name": "Engine", "adapterType": "acp", "adapterConfig": config });
        self.acme.hire(fields).await
    }

    /// A task of the owner's that is assigned to the agent, which wakes it. Returns the task's id.
    pub async fn assign(&self, agent: &str, visibility: &str, script: &[&str]) -> String {
        let fields = json!({
            "title": "Review the offer",
            "description": lines(script),
            "visibility": visibility,
            "status": "todo",
            "assigneeAgentId": agent,
        });
        self.acme.owner.task(fields).await
    }
}

/// The stand-in's script, as a task's text holds it.
pub fn lines(script: &[&str]) -> String {
    script.iter().map(|step| format!("do: {step}\n")).collect()
}

/// The id of the task's latest run, other than a retry or a follow-up.
pub async fn latest_run(reader: &Client, task: &str) -> String {
    let runs = reader.get(&format!("issues/{task}/runs")).await.is(200);
    let mut runs = runs.items().iter();
    let first_try = runs.find(|run| run["attempt"] == 0 && run["wakeReason"] != "issue_follow_up");
    first_try.unwrap()["id"].text().into()
}

pub async fn latest_outcome(reader: &Client, task: &str) -> Value {
    ended(reader, &latest_run(reader, task).await).await
}

/// Comments, which wakes the task's agent for that person, and returns the run once it has ended.
pub async fn follow_up(person: &Client, task: &str, script: &[&str]) -> Value {
    let path = format!("issues/{task}/comments");
    person
        .post(&path, json!({ "body": lines(script) }))
        .await
        .is(201);
    latest_outcome(person, task).await
}

/// What the stand-in said for its `report` step.
pub fn report(run: &Value) -> Value {
    assert_eq!(run["status"], "succeeded", "{run:#}");
    run["resultJson"]["summary"].text().parse().unwrap()
}

pub async fn comments(reader: &Client, task: &str) -> Vec<String> {
    let path = format!("issues/{task}/comments?order=asc");
    let comments = reader.get(&path).await.is(200);
    let comments = comments.as_array().unwrap().iter();
    comments
        .map(|comment| comment["body"].text().into())
        .collect()
}
