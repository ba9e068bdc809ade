use std::fs::{self, File};

use foldback_testkit::{MIGRATIONS, PgPool, Value};

use crate::server::{Server, foldback, request};
use crate::{enrol, url_of};

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_log_and_the_metrics_follow_a_request_without_its_text(pool: PgPool) {
    let folder = tempfile::tempdir().unwrap();
    let database = url_of(&pool);
    let [key, _, tasks] = enrol(folder.path(), &database, "ada", "owner");
    let log = folder.path().join("log");
    let mut command = foldback(folder.path());
    command
        .args([
            "serve",
            "--log-format",
            "json",
            "--metrics-listen",
            "127.0.0.1:0",
        ])
        .env("DATABASE_URL", &database);
    let server = Server::start(
        command
            .env("FOLDBACK_LOG", "debug")
            .stderr(File::create(&log).unwrap()),
    );
    let create = |title: &str| {
        let url = format!("http://{}{tasks}", server.address);
        let body = format!(r#"{{"title": "{title}", "visibility": "private"}}"#);
        request(
            "POST",
            &url,
            &[("authorization", &format!("Bearer {key}"))],
            &body,
        )
        .unwrap()
    };

    assert_eq!(create("Globex").status(), 201);
    for path in [
        &format!("{tasks}?q=Globex"),
        "/ACM/search?q=Globex",
        "/api/issues/Globex",
        "/api/Globex",
        "/invite/Globex",
    ] {
        server.call("GET", path, &key, "");
    }

    // PostgreSQL quotes the row that breaks a constraint.
    sqlx::query("ALTER TABLE issues ADD CONSTRAINT short CHECK (length(title) < 10)")
        .execute(&pool)
        .await
        .unwrap();
    let failed = create("Globex, in secret");
    assert_eq!(failed.status(), 500);

    let metrics_url = server.greeting.split_whitespace().last().unwrap();
    let metrics = request("GET", metrics_url, &[], "").unwrap().into_body();
    let metrics = String::from_utf8(metrics).unwrap();
    let counted = concat!(
        "foldback_request_seconds_count",
        r#"{method="POST",route="/api/companies/{companyId}/issues",status="201"} 1"#,
    );
    assert!(metrics.contains(counted), "{metrics}");
    assert!(
        metrics.contains("foldback_database_connections"),
        "{metrics}"
    );

    drop(server);
    let log = fs::read_to_string(log).unwrap();
    for secret in ["globex", &key] {
        assert!(!log.to_lowercase().contains(secret), "{log}");
        assert!(!metrics.to_lowercase().contains(secret), "{metrics}");
    }

    let lines = log
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let id = failed.headers()["x-request-id"].to_str().unwrap();
    let ours = Vec::from_iter(
        lines.filter(|line| line["span"]["id"] == id && line["target"] != "sqlx::query"),
    );
    assert!(
        ours.iter().any(|line| line["cause"]
            .as_str()
            .is_some_and(|cause| cause.contains("short"))),
        "{ours:?}"
    );
    assert!(ours.iter().any(|line| line["status"] == 500), "{ours:?}");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_operator_sets_a_rate_limit(pool: PgPool) {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::start(
        foldback(folder.path())
            .args(["serve", "--waiting-sign-ins", "2"])
            .env("DATABASE_URL", url_of(&pool)),
    );
    let start_sign_in = || {
        let body = r#"{"command": "x"}"#;
        let (status, _) = server.call("POST", "/api/cli-auth/challenges", "", body);
        status
    };

    assert_eq!(start_sign_in(), 201);
    assert_eq!(start_sign_in(), 201);
    assert_eq!(start_sign_in(), 429);
}
