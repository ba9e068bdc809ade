//! Runs in a checkout, with real git.

mod collecting;
mod diffs;
mod isolation;
mod starting;

use std::path::PathBuf;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use foldback_service::branches;
use foldback_testkit::git::GitRemote;

use super::*;

/// Prints its prompt as an error, and runs the script in its wake's payload.
const AGENT: &str = r#"cat >&2
    set -e
    save() { git add --all; git commit --quiet --message "${1:-Work}"; }
    eval "$(echo "$PAPERCLIP_WAKE_PAYLOAD_JSON" | sed -n 's/.*"script":"\([^"]*\)".*/\1/p' | base64 -d)""#;
const SECRET: &str = "hunter2-secret";
const KEY: &str =
    "-----BEGIN KEY-----\nfirst-line-of-the-key\nsecond-line-of-the-key\n-----END KEY-----";

struct Workshop {
    bench: Bench,
    owner: Client,
    remote: GitRemote,
    project: String,
    agent: String,
}

/// A run that has ended.
struct Outcome {
    run: Value,
    prompt: String,
    output: String,
}

impl Workshop {
    async fn new(pool: PgPool) -> Self {
        Self::on(pool, GitRemote::new().await).await
    }

    async fn on(pool: PgPool, remote: GitRemote) -> Self {
        let bench = Bench::configured(pool, |settings| {
            remote.allow(settings);
            let line = ["sh", "-c", AGENT].map(String::from);
            settings
                .launch
                .commands
                .insert("script".into(), line.into());
            settings.launch.variables.insert("TOKEN".into(), None);
            settings.launch.variables.insert("KEY".into(), None);
        })
        .await;
        let owner = bench.acme.owner.clone();
        let config = json!({ "command": "script", "env": { "TOKEN": SECRET, "KEY": KEY } });
        let agent = bench
            .acme
            .hire(json!({ "name": "Coder", "adapterConfig": config }))
            .await;
        let project = owner.project("App", "open").await;
        let shop = Self {
            bench,
            owner,
            remote,
            project,
            agent,
        };
        shop.set_repository(&shop.project, shop.remote.by_http())
            .await;
        shop
    }

    async fn set_repository(&self, project: &str, fields: Value) {
        self.owner
            .put(&format!("projects/{project}/repository"), fields)
            .await
            .is(200);
    }

    /// A task of the agent's that does not wake it. It is in the project, unless it names another.
    async fn task(&self, mut fields: Value) -> String {
        if fields.get("projectId").is_none() {
            fields["projectId"] = json!(self.project);
        }
        fields["status"] = json!("backlog");
        if fields.get("assigneeAgentId").is_none() {
            fields["assigneeAgentId"] = json!(self.agent);
        }
        self.owner.task(fields).await
    }

    async fn start(&self, task: &str, script: &str) -> String {
        let payload = json!({ "issueId": task, "script": BASE64_STANDARD.encode(script) });
        let path = format!("agents/{}/wakeup", self.agent);
        let run = self
            .owner
            .post(&path, json!({ "payload": payload }))
            .await
            .is(202);
        run["id"].text().into()
    }

    async fn outcome(&self, id: &str) -> Outcome {
        Outcome {
            run: ended(&self.owner, id).await,
            prompt: log(&self.owner, id, "stderr").await,
            output: log(&self.owner, id, "stdout").await,
        }
    }

    /// The run must succeed.
    async fn run(&self, task: &str, script: &str) -> Outcome {
        let outcome = self.outcome(&self.start(task, script).await).await;
        assert_eq!(
            outcome.run["status"], "succeeded",
            "{:#}\n{}",
            outcome.run, outcome.prompt
        );
        outcome
    }

    async fn await_output(&self, run: &str, text: &str) {
        wait_until(text, async || {
            log(&self.owner, run, "stdout").await.contains(text)
        })
        .await;
    }

    /// The task's one branch.
    async fn branch(&self, task: &str) -> Value {
        let mut branches = branches_of(&self.owner, task).await;
        assert_eq!(branches.len(), 1, "{branches:#?}");
        branches.remove(0)
    }

    async fn diff(&self, task: &str) -> Value {
        let path = diff_path(&self.branch(task).await);
        self.owner.get(&path).await.is(200)
    }

    async fn changed_files(&self, task: &str) -> Vec<String> {
        let diff = self.diff(task).await;
        diff["files"]
            .each("path")
            .into_iter()
            .map(Into::into)
            .collect()
    }

    async fn notes(&self, task: &str) -> String {
        self.branch(task).await["notes"].to_string()
    }

    fn folder(&self, branch: &Value) -> PathBuf {
        self.bench
            .data_dir
            .path()
            .join("workspaces")
            .join(branch["id"].text())
    }

    async fn push_all(&self) {
        while let Some(push) = branches::claim_push(&self.bench.acme.app.service)
            .await
            .unwrap()
        {
            branches::send_push(push).await;
        }
    }

    async fn close(self) {
        self.bench.runner.stop().await;
    }
}

async fn branches_of(reader: &Client, task: &str) -> Vec<Value> {
    let branches = reader.get(&format!("issues/{task}/branches")).await.is(200);
    branches.items().to_vec()
}

fn diff_path(branch: &Value) -> String {
    format!("execution-workspaces/{}/branch/diff", branch["id"].text())
}

#[track_caller]
fn assert_says(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in: {text}");
}
