//! Real child processes and HTTP agents, started by the real runner.
#![allow(
    clippy::unwrap_used,
    reason = "a test should stop where its set-up fails"
)]

mod acp;
mod code;
mod demo;
mod engine;
mod gateway;
mod http;
mod process;
mod retries;
mod ways_out;

use foldback::jobs::{KeepUpRuns, StartRuns};
use foldback::{Launcher, RunnerSettings, Sandbox};
use foldback_service::jobs::JobRunner;
use foldback_service::{LaunchPolicy, Settings};
use foldback_testkit::*;
use tempfile::TempDir;

struct Bench {
    acme: Company,
    runner: JobRunner,
    data_dir: TempDir,
}

impl Bench {
    async fn new(pool: PgPool, allow: impl FnOnce(&mut LaunchPolicy)) -> Self {
        Self::configured(pool, |settings| allow(&mut settings.launch)).await
    }

    async fn configured(pool: PgPool, configure: impl FnOnce(&mut Settings)) -> Self {
        let data_dir = tempfile::tempdir().unwrap();
        let sandbox = Sandbox::new(data_dir.path(), None, &[]).unwrap();
        let app = App::configured(pool, foldback::app, |settings| {
            settings.workspaces = data_dir.path().join("workspaces");
            settings.homes = data_dir.path().join("homes");
            settings.launch.engines = data_dir.path().join("engines");
            settings.stores = data_dir.path().join("branches");
            configure(settings);
        });

        let url = format!("http://{}", app.listen().await);
        let settings = RunnerSettings {
            public_url: url.clone(),
            local_url: url,
            max_runs: 4,
            launcher: Launcher {
                supervisor: env!("CARGO_BIN_EXE_foldback").into(),
                sandbox: Some(sandbox),
            },
        };
        let runner = JobRunner::new(app.service.clone());
        runner.start(KeepUpRuns);
        runner.start(StartRuns::new(settings));
        Self {
            acme: app.company("Acme").await,
            runner,
            data_dir,
        }
    }

    /// A server whose agents may name one command, `script`, which runs this shell script.
    async fn with_script(pool: PgPool, script: &str) -> Self {
        Self::new(pool, |policy| {
            let line = ["sh", "-c", script].map(String::from);
            policy.commands.insert("script".into(), line.into());
        })
        .await
    }

    /// Hires an agent with this configuration, wakes it, and returns the run's id.
    async fn start(&self, adapter: &str, config: Value) -> String {
        let fields = json!({ "name": "Agent", "adapterType": adapter, "adapterConfig": config });
        let agent = self.acme.hire(fields).await;
        let run = self.acme.owner.wake(&agent, None).await;
        run["id"].text().into()
    }

    /// Starts a run as `start` does, and returns it once it has ended.
    async fn outcome(&self, adapter: &str, config: Value) -> Value {
        let id = self.start(adapter, config).await;
        ended(&self.acme.owner, &id).await
    }
}

/// Waits for a run to end, and returns it.
async fn ended(reader: &Client, id: &str) -> Value {
    eventually("ended", async || {
        let run = reader.run(id).await;
        if run["finishedAt"].is_null() {
            None
        } else {
            Some(run)
        }
    })
    .await
}

/// All of one stream, read in pages.
async fn log(reader: &Client, id: &str, stream: &str) -> String {
    let mut text = String::new();
    let mut offset = json!(0);
    while !offset.is_null() {
        let path = format!("heartbeat-runs/{id}/log?offset={offset}&limitBytes=2000000");
        let mut page = reader.get(&path).await.is(200);
        for line in page["content"].text().lines() {
            let entry: Value = line.parse().unwrap();
            if entry["stream"] == stream {
                text.push_str(entry["chunk"].text());
            }
        }
        offset = page["nextOffset"].take();
    }
    text
}
