//! What a provider's errors do to a run.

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
    for status in [400, 401, 403] {
        let engine = world.run(&format!("Agent {status}"), "open").await;
        let call = engine.call("/v1beta/models/m:generateContent", "{}");
        let mut body = error(&format!("Wrong key {KEY} or sk-ma***wxyz"));
        body["error"]["details"] = json!([{ "reason": "API_KEY_INVALID" }]);
        world.asked().await.answer(status, body);
        assert!(!call.reply().await.is(403).to_string().contains("wxyz"));
        assert_failed(&engine, "model_key_refused", "Wrong key").await;
        assert!(!engine.state().await.to_string().contains("wxyz"));
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn other_errors_pass_through_without_the_key_and_are_noted_once(pool: PgPool) {
    let world = World::new(pool, "anthropic").await;
    let engine = world.run("Scout", "open").await;
    let quoting = error(&format!("Too long for {KEY}")).to_string();
    for (status, body) in [(400, quoting.clone()), (400, quoting.replace('/', "\\/")), (200, quoting)] {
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
async fn ten_failures_in_a_row_fail_the_run(pool: PgPool) {
    let world = World::new(pool, "anthropic").await;
    let engine = world.run("Scout", "open").await;
    for status in [[429; 9].as_slice(), &[200], &[529; 9]].concat() {
        let call = engine.call("/v1/messages", hello());
        let body = if status == 200 { answer() } else { error("Busy") };
        world.asked().await.answer(status, body);
        call.reply().await.is(status);
    }
    let call = engine.call("/v1/messages", hello());
    world.asked().await.answer(529, error("Busy"));
    call.reply().await.is(403);
    let run = engine.state().await;
    assert_eq!(run["errorCode"], "model_unreachable");
    assert_eq!(run["error"], "The connection Mock keeps failing. It answered 529: Busy");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_long_wait_a_redirect_or_a_closed_port_fails_the_run_at_once(pool: PgPool) {
    let mut world = World::new(pool, "anthropic").await;
    for (code, header, cause) in [
        (StatusCode::TOO_MANY_REQUESTS, ("retry-after", "7200"), "429"),
        (StatusCode::TEMPORARY_REDIRECT, ("location", "/elsewhere"), "redirects"),
    ] {
        let engine = world.run(cause, "open").await;
        let call = engine.call("/v1/messages", hello());
        world.asked().await.respond((code, [header], ""));
        call.reply().await.is(403);
        assert_failed(&engine, "model_unreachable", cause).await;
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
