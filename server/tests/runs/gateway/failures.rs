//! What a provider's errors do to a run.

use foldback_model::runs::{RunErrorCode, RunStatus};
use foldback_service::runs::Ending;

use super::*;

fn error(message: &str) -> Value {
    json!({ "error": { "message": message } })
}

async fn assert_failed(engine: &Engine, code: &str, cause: &str) {
    let run = engine.state().await;
    assert_eq!(run["status"], "failed");
    assert_eq!(run["errorCode"], code);
    let why = run["error"].text();
    assert!(why.contains("Mock") && why.contains(cause), "{why}");
    assert_eq!(engine.used().await, [0.0; 4]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_refused_key_fails_the_run_and_is_not_quoted(pool: PgPool) {
    let world = World::new(pool, "gemini").await;
    for (status, refused) in [(400, "its key"), (401, "its key"), (403, "the call")] {
        let engine = world.run(&format!("Agent {status}"), "open").await;
        let call = engine.call("/v1beta/models/m:generateContent", "{}");
        let mut body = error(&format!("Wrong key {KEY} or sk-ma***wxyz"));
        body["error"]["details"] = json!([{ "reason": "API_KEY_INVALID" }]);
        world.asked().await.answer(status, body);
        assert!(!call.reply().await.is(403).to_string().contains("wxyz"));
        let cause = format!("refused {refused}. It answered {status}: Wrong key");
        assert_failed(&engine, "model_key_refused", &cause).await;
        assert!(!engine.state().await.to_string().contains("wxyz"));
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn other_errors_pass_through_without_the_key_and_are_noted_once(pool: PgPool) {
    let world = World::new(pool, "anthropic").await;
    let engine = world.run("Scout", "open").await;
    let quoting = error(&format!("Too long for {KEY}")).to_string();
    for (status, body) in [
        (400, quoting.clone()),
        (400, quoting.replace('/', "\\/")),
        (200, quoting),
    ] {
        let call = engine.call("/v1/messages", hello());
        let headers = [("request-id", KEY), ("set-cookie", "a=b")];
        let code = StatusCode::from_u16(status).unwrap();
        world.asked().await.respond((code, headers, body));
        let reply = call.reply().await;
        assert_eq!(reply.is(status), error("Too long for ***REDACTED***"));
        assert_eq!(reply.header("request-id"), Some("***REDACTED***"));
        assert_eq!(reply.header("set-cookie"), None);
    }
    let expected = [
        "A call to the connection Mock failed. It answered 400: Too long for ***REDACTED***",
        "A call to the connection Mock failed. Too long for ***REDACTED***",
    ];
    assert_eq!(engine.warnings().await, expected);
    assert_eq!(engine.state().await["status"], "running");
    assert_eq!(engine.used().await, [0.0; 4]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_burst_of_failures_does_not_fail_the_run(pool: PgPool) {
    let world = World::new(pool, "anthropic").await;
    let engine = world.run("Scout", "open").await;
    for status in [[429; 8].as_slice(), &[529; 8], &[200]].concat() {
        let call = engine.call("/v1/messages", hello());
        let body = if status == 200 {
            answer()
        } else {
            error("Busy")
        };
        world.asked().await.answer(status, body);
        call.reply().await.is(status);
    }
    assert_eq!(engine.state().await["status"], "running");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_engine_that_exits_after_a_rate_limit_is_tried_again_when_that_is_over(pool: PgPool) {
    let world = World::new(pool, "anthropic").await;
    let exited = || {
        let why = "It exited with code 1";
        Ending::because(RunStatus::Failed, RunErrorCode::AdapterFailed, why)
    };
    let limit = async |engine: &Engine, status: u16| {
        let call = engine.call("/v1/messages", hello());
        let code = StatusCode::from_u16(status).unwrap();
        let headers = [("retry-after", "240")];
        let body = error("Busy").to_string();
        world.asked().await.respond((code, headers, body));
        call.reply().await.is(status);
    };

    for status in [429, 529] {
        let engine = world.run(&format!("Agent {status}"), "open").await;
        limit(&engine, status).await;
        engine.run.finish(exited(), "", "").await.unwrap();
        let run = engine.state().await;
        assert_eq!(run["errorCode"], "rate_limited");
        assert!(
            run["error"]
                .text()
                .starts_with("The model's provider is limiting")
        );
        let retry = engine.owner.run(run["nextRunId"].text()).await;
        assert_eq!(retry["waitingFor"], "rate_limit");
    }

    let engine = world.run("Recovered", "open").await;
    limit(&engine, 429).await;
    let call = engine.call("/v1/messages", hello());
    world.asked().await.answer(200, answer());
    call.reply().await.is(200);
    engine.run.finish(exited(), "", "").await.unwrap();
    assert_eq!(engine.state().await["errorCode"], "adapter_failed");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_long_wait_a_redirect_or_a_closed_port_fails_the_run_at_once(pool: PgPool) {
    let mut world = World::new(pool, "anthropic").await;
    for (code, header, error_code, cause) in [
        (
            StatusCode::TOO_MANY_REQUESTS,
            ("retry-after", "7200"),
            "rate_limited",
            "asked for a wait of 7200 s. It answered 429",
        ),
        (
            StatusCode::TEMPORARY_REDIRECT,
            ("location", "/elsewhere"),
            "model_unreachable",
            "redirects",
        ),
    ] {
        let engine = world.run(header.0, "open").await;
        let call = engine.call("/v1/messages", hello());
        world.asked().await.respond((code, [header], ""));
        call.reply().await.is(403);
        assert_failed(&engine, error_code, cause).await;
    }

    // It is bound, so that nothing else takes the port, but it does not listen.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let port = socket.local_addr().unwrap().port();
    world.connection.base_url.set_port(Some(port)).unwrap();
    let engine = world.run("Scout", "open").await;
    engine.call("/v1/messages", hello()).reply().await.is(403);
    assert_failed(&engine, "model_unreachable", "refused").await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_call_that_is_stopped_before_it_was_sent_costs_nothing(pool: PgPool) {
    let mut world = World::new(pool, "anthropic").await;
    // It never answers the TLS handshake.
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    world.connection.base_url = format!("https://{address}/v1").parse().unwrap();
    let engine = world.run("Scout", "open").await;
    let call = engine.call("/v1/messages", hello());
    let _connected = timeout(PATIENCE, listener.accept()).await.unwrap().unwrap();
    engine.cancel().await;
    assert_eq!(
        call.reply().await.is(403)["error"]["message"],
        "This run has ended"
    );
    assert_eq!(engine.used().await, [0.0; 4]);
}
