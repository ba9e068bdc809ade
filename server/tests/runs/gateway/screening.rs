//! What the gateway does not send.

use super::*;

const GEMINI: &str = "/v1beta/models/m:generateContent";
const LINK: &str = "https://example.test/a.png";

#[sqlx::test(migrator = "MIGRATIONS")]
async fn only_this_runs_model_calls_are_served(pool: PgPool) {
    let world = World::new(pool, "gemini").await;
    let engine = world.run("Scout", "open").await;
    let other = world.run("Other", "open").await;
    for token in ["", KEY, other.run.token.as_str()] {
        let call = engine.send("POST", GEMINI, &[("x-goog-api-key", token)], "{}");
        call.reply().await.is(401);
    }
    for path in [
        "/v1beta/files",
        "/v1beta/cachedContents",
        "/v1beta/models/m:batchGenerateContent",
        "/v1beta/models/../files/m:generateContent",
        "/v1beta/models/%2e%2e%2fm:generateContent",
        "/v1beta/models/m:generateContent/",
        "/upload/models/m:generateContent",
        "/v1/messages",
        "/v1/responses",
    ] {
        engine.call(path, "{}").reply().await.is(404);
    }

    let token = ("x-goog-api-key", engine.run.token.as_str());
    engine
        .send("GET", GEMINI, &[token], "{}")
        .reply()
        .await
        .is(404);
    let compressed = [token, ("content-encoding", "gzip")];
    engine
        .send("POST", GEMINI, &compressed, "{}")
        .reply()
        .await
        .is(415);
    engine
        .call(GEMINI, " ".repeat((32 << 20) + 1))
        .reply()
        .await
        .is(413);
    let crowded = format!(r#"{{"contents": [{}0]}}"#, "0,".repeat(1_000_000));
    for body in ["", "[]", "{", &"[".repeat(10_000), &crowded] {
        engine.call(GEMINI, body).reply().await.is(400);
    }
    assert!(world.was_not_asked().await);
}

/// Each is some fields of a request, and a part of the reason for which it is refused.
async fn assert_refused(world: &World, engine: &Engine, path: &str, cases: &[(Value, &str)]) {
    for (fields, reason) in cases {
        let mut request = fields.clone();
        if request["model"].is_null() {
            request["model"] = "m".into();
        }
        let refusal = engine.call(path, &request).reply().await.is(400);
        assert!(
            refusal["error"]["message"].text().contains(reason),
            "{request}: {refusal}"
        );
    }
    assert!(world.was_not_asked().await);
}

/// Returns what the provider got.
async fn sent(world: &World, engine: &Engine, path: &str, request: impl ToString) -> Value {
    let call = engine.call(path, request);
    let asked = world.asked().await;
    let body = asked.body.clone();
    assert_eq!(asked.text, body.to_string());
    asked.answer(200, "{}");
    call.reply().await.is(200);
    body
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn anthropic_fetches_nothing_for_private_work(pool: PgPool) {
    let world = World::new(pool, "anthropic").await;
    let private = world.run("Scout", "private").await;
    let open = world.run("Other", "open").await;
    let path = "/v1/messages";
    let saying = |block: Value| json!({ "model": "m", "messages": [{ "role": "user", "content": [block] }] });
    let image = json!({ "type": "image", "source": { "type": "url", "url": LINK } });
    let search = json!({ "type": "web_search_20250305", "name": "web_search" });
    let cases = [
        (
            saying(json!({ "type": "tool_result", "content": [image] })),
            "inline",
        ),
        (
            saying(json!({ "type": "document", "source": { "file_id": "file_1" } })),
            "stores",
        ),
        (
            saying(json!({ "type": "tool_addition", "tool": { "definition": search } })),
            "web_search",
        ),
        (json!({ "container": "container_1" }), "stores"),
        (json!({ "tools": [search] }), "web_search"),
        (
            json!({ "tools": [{ "type": "custom", "Type": "web_search_20250305" }] }),
            "two types",
        ),
        (json!({ "model": "m:ONLINE" }), "search the web"),
    ];
    assert_refused(&world, &private, path, &cases).await;

    // A client tool's schema and arguments may name any address.
    let own = json!({ "name": "fetch", "input_schema": { "default": { "url": LINK } } });
    let mut request =
        saying(json!({ "type": "tool_use", "input": { "url": LINK, "file_id": "a" } }));
    request["tools"] = json!([own, search, { "type": "code_execution_20250825" }]);
    request["mcp_servers"] = json!([{ "url": LINK }]);
    let body = sent(&world, &private, path, &request).await;
    assert_eq!(
        body,
        json!({ "model": "m", "messages": request["messages"], "tools": [own] })
    );
    let warning = "The gateway left out the field mcp_servers".to_owned();
    assert!(private.warnings().await.contains(&warning));
    assert_eq!(
        sent(&world, &open, path, &request).await["tools"],
        json!([own, search])
    );

    let adding =
        |tools: Value| saying(json!({ "definition": { "type": "namespace", "tools": tools } }));
    let nested = adding(json!([own, search]));
    assert_eq!(
        sent(&world, &private, path, nested).await,
        adding(json!([own]))
    );

    let twice = format!(r#"{{"model": "m", "tools": [{search}], "tools": []}}"#);
    assert_eq!(
        sent(&world, &private, path, twice).await["tools"],
        json!([])
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn openai_fetches_nothing_for_private_work(pool: PgPool) {
    let world = World::new(pool, "openai").await;
    let engine = world.run("Scout", "private").await;
    let input = |part: Value| json!({ "input": [{ "role": "user", "content": [part] }] });
    let cases = [
        (json!({ "previous_response_id": "resp_1" }), "stores"),
        (json!({ "conversation": "conv_1" }), "stores"),
        (json!({ "prompt": { "id": "pmpt_1" } }), "stores"),
        (
            json!({ "input": [{ "type": "item_reference", "id": "msg_1" }] }),
            "stores",
        ),
        (json!({ "input": [{ "id": "msg_1" }] }), "stores"),
        (
            input(json!({ "type": "input_file", "file_id": "file_1" })),
            "stores",
        ),
        (
            input(json!({ "type": "input_file", "file_url": LINK })),
            "inline",
        ),
        (
            input(json!({ "type": "input_image", "image_url": LINK })),
            "inline",
        ),
        (
            json!({ "tools": [{ "type": "shell", "environment": { "type": "container_auto" } }] }),
            "shell",
        ),
    ];
    assert_refused(&world, &engine, "/v1/responses", &cases).await;

    let own = json!({ "type": "function", "name": "run" });
    let offered = json!([{ "type": "namespace", "tools": [own, { "type": "mcp" }] }, { "type": "web_search" }]);
    let items = json!([{ "type": "additional_tools", "tools": offered }, { "type": "reasoning", "id": "rs_1" }]);
    let request =
        json!({ "model": "m", "input": items, "background": true, "previous_response_id": null });
    let kept = json!([{ "type": "namespace", "tools": [own] }]);
    let items = json!([{ "type": "additional_tools", "tools": kept }, { "type": "reasoning" }]);
    let expected = json!({ "model": "m", "input": items, "store": false });
    assert_eq!(
        sent(&world, &engine, "/v1/responses", request).await,
        expected
    );

    let chat = "/v1/chat/completions";
    let saying =
        |part: Value| json!({ "model": "m", "messages": [{ "content": [part] }], "stream": false });
    let cases = [
        (saying(json!({ "image_url": { "URL": LINK } })), "inline"),
        (saying(json!({ "file": { "file_data": LINK } })), "inline"),
        (
            json!({ "model": "gpt-4o-search-preview" }),
            "search the web",
        ),
    ];
    assert_refused(&world, &engine, chat, &cases).await;
    let inline = saying(json!({ "image_url": { "url": "data:image/png;base64,AAAA" } }));
    let mut request = inline.clone();
    for name in [
        "plugins",
        "web_search_options",
        "models",
        "Model",
        "store",
        "service_tier",
    ] {
        request[name] = true.into();
    }
    assert_eq!(sent(&world, &engine, chat, request).await, inline);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn gemini_fetches_nothing_for_private_work_in_either_spelling(pool: PgPool) {
    let world = World::new(pool, "gemini").await;
    let engine = world.run("Scout", "private").await;
    let saying = |part: Value| json!({ "contents": [{ "parts": [part] }] });
    let cases = [
        (json!({ "cachedContent": "cachedContents/1" }), "stores"),
        (json!({ "cached_content": "cachedContents/1" }), "stores"),
        (
            json!({ "generateContentRequest": { "cachedContent": "cachedContents/1" } }),
            "stores",
        ),
        (saying(json!({ "fileData": { "fileUri": LINK } })), "stores"),
        (
            saying(json!({ "file_data": { "file_uri": LINK } })),
            "stores",
        ),
        (json!({ "tools": [{ "url_context": {} }] }), "url_context"),
        (
            json!({ "tools": [{ "functionDeclarations": [], "googleSearch": {} }] }),
            "googleSearch",
        ),
        (json!({ "tools": { "googleSearch": {} } }), "must be a list"),
    ];
    assert_refused(&world, &engine, GEMINI, &cases).await;

    let mut expected = saying(json!({ "functionCall": { "args": { "url": LINK } } }));
    expected["tools"] = json!([{ "functionDeclarations": [] }]);
    let mut request = expected.clone();
    request["tools"] = json!([{ "functionDeclarations": [] }, { "codeExecution": {} }]);
    assert_eq!(sent(&world, &engine, GEMINI, request).await, expected);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn half_of_an_emoji_is_replaced_in_a_request_of_any_size(pool: PgPool) {
    let world = World::new(pool, "anthropic").await;
    let engine = world.run("Scout", "open").await;
    let text = r"\ud83d\ud83d\ude00 \\ud83d \uDE00 \ud83d";
    for padding in [0, 200_000] {
        let request = format!(r#"{{"model": "m", "system": "{text}"}}"#) + &" ".repeat(padding);
        let body = sent(&world, &engine, "/v1/messages", request).await;
        assert_eq!(
            body["system"],
            "\u{fffd}\u{1f600} \\ud83d \u{fffd} \u{fffd}"
        );
    }
}
