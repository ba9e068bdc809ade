//! Each protocol passes through, and is counted however its call ends.

use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use foldback_service::metering::record_abandoned_calls;
use futures::StreamExt;

use super::*;

#[sqlx::test(migrator = "MIGRATIONS")]
async fn anthropics_stream_passes_an_event_at_a_time_with_the_real_key(pool: PgPool) {
    let world = World::new(pool, "anthropic").await;
    let engine = world.run("Scout", "open").await;
    let headers = [
        ("x-api-key", engine.run.token.as_str()),
        ("anthropic-version", "2023-06-01"),
        ("cookie", "a=b"),
    ];
    let call = engine.send("POST", "/v1/messages?beta=true&other=1", &headers, hello());

    let asked = world.asked().await;
    assert_eq!(asked.uri, "/v1/messages?beta=true");
    assert_eq!(asked.body, hello());
    assert_eq!(asked.headers["x-api-key"], KEY);
    assert_eq!(asked.headers["anthropic-version"], "2023-06-01");
    assert_eq!(
        asked.headers["content-length"],
        asked.text.len().to_string()
    );
    assert!(!asked.headers.contains_key("cookie"));
    assert!(!format!("{:?}", asked.headers).contains(&engine.run.token));

    let stream = asked.stream();
    let mut chunks = call.response().await.into_body().into_data_stream();
    let usage = json!({ "input_tokens": 10, "cache_read_input_tokens": 201, "cache_creation_input_tokens": 4, "output_tokens": 1 });
    for data in [
        json!({ "type": "message_start", "message": { "usage": usage } }),
        json!({ "type": "message_delta", "usage": { "output_tokens": 5 } }),
    ] {
        stream.send(data.clone());
        assert_eq!(chunks.next().await.unwrap().unwrap(), event(data));
    }
    drop(stream);
    assert!(chunks.next().await.is_none());
    assert_eq!(engine.used().await, [165.5, 14.0, 201.0, 5.0]);

    let counting = engine.call("/v1/messages/count_tokens", hello());
    world
        .asked()
        .await
        .answer(200, json!({ "input_tokens": 9 }));
    assert_eq!(counting.reply().await.is(200)["input_tokens"], 9);
    assert_eq!(engine.used().await[0], 165.5);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn openai_stores_nothing_and_reports_usage_whatever_the_engine_asks(pool: PgPool) {
    let world = World::new(pool, "openai").await;
    let engine = world.run("Scout", "open").await;
    let bearer = format!("Bearer {}", engine.run.token);
    let request = json!({ "model": "m", "input": "Hello", "store": true });
    let call = engine.send(
        "POST",
        "/v1/responses",
        &[("authorization", &bearer)],
        request,
    );
    let asked = world.asked().await;
    assert_eq!(asked.headers["authorization"], format!("Bearer {KEY}"));
    assert_eq!(asked.body["store"], false);
    let usage = json!({ "input_tokens": 30, "input_tokens_details": { "cached_tokens": 20 }, "output_tokens": 1 });
    asked
        .stream()
        .send(json!({ "type": "response.incomplete", "response": { "usage": usage } }));
    assert_eq!(call.reply().await.status, 200);
    assert_eq!(engine.used().await, [30.0, 10.0, 20.0, 1.0]);

    let compacting = engine.call(
        "/v1/responses/compact",
        json!({ "model": "m", "input": "Hello" }),
    );
    world.asked().await.answer(200, json!({ "usage": usage }));
    compacting.reply().await.is(200);
    assert_eq!(engine.used().await[0], 60.0);

    let mut request = hello();
    request["stream"] = true.into();
    request["stream_options"] = json!({ "include_usage": false });
    let call = engine.call("/v1/chat/completions", request);
    let asked = world.asked().await;
    assert_eq!(asked.body["stream_options"]["include_usage"], true);
    let usage = json!({ "prompt_tokens": 7, "completion_tokens": 2 });
    let answer = event(json!({ "choices": [], "usage": usage })) + "data: [DONE]\n\n";
    asked.answer(200, &answer);
    assert_eq!(call.reply().await.text, answer);
    assert_eq!(engine.used().await[0], 87.0);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn geminis_array_is_counted_once_and_the_token_stays_behind(pool: PgPool) {
    let world = World::new(pool, "gemini").await;
    let engine = world.run("Scout", "open").await;
    let path = format!(
        "/v1beta/models/m:streamGenerateContent?key={}",
        engine.run.token
    );
    let call = engine.send("POST", &path, &[], json!({ "contents": [] }));
    let asked = world.asked().await;
    assert_eq!(asked.uri, "/v1beta/models/m:streamGenerateContent");
    assert_eq!(asked.headers["x-goog-api-key"], KEY);

    let part = |output: u32| {
        let usage = json!({ "promptTokenCount": 30, "cachedContentTokenCount": 20, "candidatesTokenCount": output, "thoughtsTokenCount": 1 });
        json!({ "usageMetadata": usage })
    };
    let answer = format!("{:#}", json!([part(1), part(2)]));
    asked.answer(200, &answer);
    assert_eq!(call.reply().await.text, answer);
    assert_eq!(engine.used().await, [50.0, 10.0, 20.0, 3.0]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_subscription_is_a_bearer_token_and_is_counted_in_tokens_only(pool: PgPool) {
    let mut world = World::new(pool, "openai").await;
    let claims = json!({ "https://api.openai.com/auth": { "chatgpt_account_id": "account-1" } });
    let token = format!(
        "head.{}.signature",
        BASE64_URL_SAFE_NO_PAD.encode(claims.to_string())
    );
    world.connection.subscription = true;
    world.connection.key = Some(token.clone());
    let budget = json!({ "budgetMonthlyCents": 1 });
    world.acme.owner.patch("C/budgets", budget).await.is(200);

    let engine = world.run("Scout", "open").await;
    let call = engine.call("/v1/responses", json!({ "model": "m", "input": "Hello" }));
    let asked = world.asked().await;
    assert_eq!(asked.headers["authorization"], format!("Bearer {token}"));
    assert_eq!(asked.headers["chatgpt-account-id"], "account-1");
    asked.answer(200, answer());
    call.reply().await.is(200);
    assert_eq!(engine.used().await, [0.0, 10.0, 0.0, 10.0]);
    assert_eq!(engine.state().await["usageJson"]["hasUnmetered"], true);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_engine_that_hangs_up_pays_for_the_whole_answer(pool: PgPool) {
    let world = World::new(pool, "openai").await;
    let engine = world.run("Scout", "open").await;
    let call = engine.call("/v1/responses", json!({ "model": "m", "input": "Hello" }));
    let stream = world.asked().await.stream();
    drop(call.response().await);

    stream.send(json!({ "delta": "Hi" }));
    stream.send(json!({ "response": { "usage": { "input_tokens": 5, "output_tokens": 900 } } }));
    drop(stream);
    wait_until("counted", async || engine.used().await[0] > 0.0).await;
    assert_eq!(engine.used().await, [9005.0, 5.0, 0.0, 900.0]);
}

/// Begins a call, and returns once the engine has seen a prompt of 10 tokens and an answer of about 3.
async fn half_a_call(world: &World, engine: &Engine) -> (Streaming, Body) {
    let call = engine.call("/v1/messages", hello());
    let stream = world.asked().await.stream();
    let start =
        event(json!({ "message": { "usage": { "input_tokens": 10, "output_tokens": 1 } } }));
    let words = event(json!({ "delta": { "text": "12345678" } }));
    stream.0.send(Ok(start + &words)).unwrap();
    let mut chunks = call.response().await.into_body().into_data_stream();
    let mut seen = Vec::new();
    while !seen.ends_with(words.as_bytes()) {
        seen.extend(chunks.next().await.unwrap().unwrap());
    }
    (stream, Body::from_stream(chunks))
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_call_that_is_cut_short_is_counted_from_what_was_seen(pool: PgPool) {
    let world = World::new(pool, "anthropic").await;
    let engine = world.run("Scout", "open").await;

    let (stream, rest) = half_a_call(&world, &engine).await;
    stream.0.send(Err(io::Error::other("dropped"))).unwrap();
    assert!(to_bytes(rest, usize::MAX).await.is_err());
    assert_eq!(engine.used().await, [40.0, 10.0, 0.0, 3.0]);

    let (stream, rest) = half_a_call(&world, &engine).await;
    engine.cancel().await;
    assert!(to_bytes(rest, usize::MAX).await.is_err());
    assert_eq!(engine.used().await, [80.0, 20.0, 0.0, 6.0]);
    timeout(PATIENCE, stream.0.closed()).await.unwrap();

    for path in ["/v1/messages", "/v1/messages/count_tokens"] {
        assert_eq!(engine.call(path, hello()).reply().await.status, 403);
    }
    assert!(world.was_not_asked().await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_call_whose_server_stopped_is_counted_once_from_its_last_renewal(pool: PgPool) {
    let world = World::new(pool, "anthropic").await;
    let app = &world.acme.app;
    let engine = world.run("Scout", "open").await;
    let (_stream, rest) = half_a_call(&world, &engine).await;
    record_abandoned_calls(&app.service).await.unwrap();
    assert_eq!(engine.used().await[0], 0.0);

    wait_until("swept", async || {
        app.sql(
            "UPDATE model_calls SET renewed_at = now() - interval '1 hour' WHERE output_tokens = 3",
        )
        .await;
        record_abandoned_calls(&app.service).await.unwrap();
        engine.used().await[0] > 0.0
    })
    .await;
    assert!(to_bytes(rest, usize::MAX).await.is_err());
    assert_eq!(engine.used().await, [40.0, 10.0, 0.0, 3.0]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_prompt_that_was_never_counted_is_as_cached_as_the_last_one_that_was(pool: PgPool) {
    let world = World::new(pool, "anthropic").await;
    let engine = world.run("Scout", "open").await;
    let call = engine.call("/v1/messages", hello());
    let usage = json!({ "cache_read_input_tokens": 8, "cache_creation_input_tokens": 4 });
    world.asked().await.answer(200, json!({ "usage": usage }));
    call.reply().await.is(200);
    assert_eq!(engine.used().await, [9.0, 4.0, 8.0, 0.0]);

    // Its 77 bytes are taken for 20 tokens, of which 12 are cached.
    let call = engine.call("/v1/messages", hello());
    let unanswered = world.asked().await;
    assert_eq!(unanswered.text.len(), 77);
    engine.cancel().await;
    call.reply().await.is(403);
    assert_eq!(engine.used().await, [23.0, 12.0, 20.0, 0.0]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_runs_calls_share_one_connection_to_the_provider(pool: PgPool) {
    let world = World::new(pool, "anthropic").await;
    let engine = world.run("Scout", "open").await;
    let mut peers = Vec::new();
    for _ in 0..3 {
        let call = engine.call("/v1/messages", hello());
        let asked = world.asked().await;
        peers.push(asked.peer);
        asked.answer(200, answer());
        call.reply().await.is(200);
    }
    assert_eq!(peers, [peers[0]; 3]);
}
