//! Real child processes and HTTP agents, started by the real runner.
#![allow(
    clippy::unwrap_used,
    reason = "a test should stop where its set-up fails"
)]

mod demo;
mod http;
mod process;

use foldback::{Launcher, Runner, RunnerSettings, Sandbox};
use foldback_service::runs::LaunchPolicy;
use foldback_testkit::*;
use tempfile::TempDir;

struct Bench {
    acme: Company,
    runner: Runner,
    data_dir: TempDir,
}

impl Bench {
    async fn new(pool: PgPool, allow: impl FnOnce(&mut LaunchPolicy)) -> Self {
        let data_dir = tempfile::tempdir().unwrap();
        let sandbox = Sandbox::new(data_dir.path(), None, &[]).unwrap();
        let app = App::configured(pool, foldback::app, |settings| {
            settings.workspaces = data_dir.path().join("workspaces");
            allow(&mut settings.launch);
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
        let runner = Runner::start(app.service.clone(), settings);
        Self {
            acme: app.company("Acme").await,
            runner,
            data_dir,
        }
    }

    /// With one command, `script`.
    async fn with_script(pool: PgPool, script: &str) -> Self {
        Self::new(pool, |policy| {
            drop(
                policy
                    .commands
                    .insert("script".into(), ["sh", "-c", script].map(Into::into).into()),
            )
        })
        .await
    }

    /// Hires an agent with this configuration, wakes it, and returns the run's id.
    async fn start(&self, adapter: &str, config: Value) -> String {
        let agent = self
            .acme
            .hire(json!({ "name": "Agent", "adapterType": adapter, "adapterConfig": config }))
            .await;
        self.acme.owner.wake(&agent, None).await["id"].text().into()
    }

    async fn outcome(&self, adapter: &str, config: Value) -> Value {
        ended(&self.acme.owner, &self.start(adapter, config).await).await
    }
}

async fn ended(reader: &Client, id: &str) -> Value {
    eventually("ended", async || {
        Some(reader.run(id).await).filter(|run| !run["finishedAt"].is_null())
    })
    .await
}

/// All of one stream, read in pages.
async fn log(reader: &Client, id: &str, stream: &str) -> String {
    let mut text = String::new();
    let mut offset = json!(0);
    while !offset.is_null() {
        let mut page = reader
            .get(&format!(
                "heartbeat-runs/{id}/log?offset={offset}&limitBytes=2000000"
            ))
            .await
            .is(200);
        let lines = page["content"]
            .text()
            .lines()
            .map(|line| line.parse::<Value>().unwrap());
        text.extend(
            lines
                .filter(|line| line["stream"] == stream)
                .map(|line| line["chunk"].text().to_owned()),
        );
        offset = page["nextOffset"].take();
    }
    text
}
