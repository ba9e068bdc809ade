//! Which endings of real agents are tried again, and when.

use axum::Router;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::routing::post;
use chrono::{DateTime, TimeDelta, Utc};
use foldback_testkit::*;
use tokio::net::TcpListener;

use crate::{Bench, ended};

/// An agent on loopback. It answers a first try with the status and the `Retry-After` in its path, and a retry with 200.
async fn mock_agent() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let answer = async |Path((status, wait)): Path<(u16, String)>, body: String| {
        let status = if body.contains("This is retry") {
            200
        } else {
            status
        };
        (
            StatusCode::from_u16(status).unwrap(),
            [("retry-after", wait)],
        )
    };
    let origin = format!("http://{}", listener.local_addr().unwrap());
    let router = Router::new().route("/{status}/{wait}", post(answer));
    tokio::spawn(axum::serve(listener, router).into_future());
    origin
}

fn time(value: &Value) -> DateTime<Utc> {
    value.text().parse().unwrap()
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_http_agent_is_called_again_once_its_retry_after_is_over(pool: PgPool) {
    let origin = mock_agent().await;
    let bench = Bench::new(pool, |policy| policy.origins.extend([origin.clone()])).await;
    let config = json!({ "url": format!("{origin}/429/2") });
    let first = bench.outcome("http", config).await;
    assert_eq!(first["errorCode"], "rate_limited");

    let retry = ended(&bench.acme.owner, first["nextRunId"].text()).await;
    assert_eq!(retry["status"], "succeeded");
    let waited = time(&retry["startedAt"]) - time(&first["finishedAt"]);
    assert!(waited >= TimeDelta::seconds(2), "{waited}");
    bench.runner.stop().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_http_agents_status_and_header_decide_whether_and_how_long_it_waits(pool: PgPool) {
    let origin = mock_agent().await;
    let bench = Bench::new(pool, |policy| policy.origins.extend([origin.clone()])).await;
    let outcome = async |path: &str| {
        let config = json!({ "url": format!("{origin}/{path}") });
        bench.outcome("http", config).await
    };
    let wait_after = async |run: &Value| {
        let retry = bench.acme.owner.run(run["nextRunId"].text()).await;
        time(&retry["notBefore"]) - time(&run["finishedAt"])
    };

    for (path, minutes) in [
        ("429/3600", 60),
        ("503/600", 10),
        ("429/99999999999999", 1440),
    ] {
        let run = outcome(path).await;
        assert_eq!(run["errorCode"], "rate_limited", "{path}");
        assert_eq!(wait_after(&run).await.num_minutes(), minutes, "{path}");
    }
    let later = (Utc::now() + TimeDelta::hours(3)).format("%a,%%20%d%%20%b%%20%Y%%20%T%%20GMT");
    let run = outcome(&format!("429/{later}")).await;
    assert_eq!(wait_after(&run).await.num_hours(), 2);

    for (path, code, is_retried) in [
        ("429/soon", "rate_limited", true),
        ("503/soon", "adapter_failed", true),
        ("500/60", "adapter_failed", true),
        ("404/60", "adapter_failed", false),
    ] {
        let run = outcome(path).await;
        assert_eq!(run["errorCode"], code, "{path}");
        assert_eq!(run["nextRunId"].is_string(), is_retried, "{path}");
    }
    bench.runner.stop().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_process_that_fails_is_retried_unless_it_cannot_start_or_ran_out_of_time(pool: PgPool) {
    let bench = Bench::new(pool, |policy| {
        for (name, line) in [
            ("fail", &["false"][..]),
            ("hang", &["sleep", "600"]),
            ("missing", &["no-such-program"]),
        ] {
            let line = Vec::from_iter(line.iter().map(ToString::to_string));
            policy.commands.insert(name.into(), line);
        }
    })
    .await;
    for (config, is_retried) in [
        (json!({ "command": "fail" }), true),
        (json!({ "command": "hang", "timeoutSec": 0.2 }), false),
        (json!({ "command": "missing" }), false),
        (json!({ "command": "unlisted" }), false),
    ] {
        let run = bench.outcome("process", config).await;
        assert_ne!(run["status"], "succeeded");
        assert_eq!(run["nextRunId"].is_string(), is_retried, "{run}");
    }
    bench.runner.stop().await;
}
