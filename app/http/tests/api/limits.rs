use foldback_http::{Gate, operations};
use foldback_testkit::*;

fn text(length: usize) -> String {
    "x".repeat(length)
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn every_text_is_refused_one_character_past_its_published_length(pool: PgPool) {
    let acme = Company::new(pool).await;
    let plugin = acme.plugin(&["issues.read", "issues.write"]).await;
    let document = acme.owner.get("openapi.json").await.is(200);
    let mut tried = 0;
    for operation in operations() {
        // These two pass their fields on to `update_issue`.
        if ["preview_access", "host_update_issue"].contains(&operation.route.name) {
            continue;
        }
        let method = operation.route.method.as_str().to_lowercase();
        let described = &document["paths"][operation.route.path][method];
        let in_body =
            described["requestBody"]["content"]["application/json"]["schema"]["properties"]
                .as_object();
        let names = in_body
            .into_iter()
            .flat_map(|fields| fields.keys().map(String::as_str));
        for name in names.chain(described["parameters"].each("name")) {
            let Some(schema) = operation.field(name) else {
                continue;
            };
            let Some(limit) = schema["maxLength"]
                .as_u64()
                .or(schema["anyOf"][0]["maxLength"].as_u64())
            else {
                continue;
            };
            let caller = if operation.route.gate == Gate::Plugin {
                &plugin
            } else {
                &acme.owner
            };
            caller
                .post(
                    &operation.rpc_path(),
                    json!({ name: text(limit as usize + 1) }),
                )
                .await
                .fails(400, &format!("{name}: must"));
            tried += 1;
        }
    }
    assert!(tried > 100, "{tried}");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_list_or_an_object_past_its_limit_is_refused_and_writes_nothing(pool: PgPool) {
    let acme = Company::new(pool).await;
    acme.owner.task(json!({})).await;
    acme.hire(json!({ "name": "Scout" })).await;
    let before = acme.app.dump().await;
    let tasks = |count| Vec::from_iter((1..=count).map(|number| format!("ACM-{number}")));
    let ids = |count| {
        Vec::from_iter(
            (0..count).map(|number: u32| format!("00000000-0000-4000-8000-{number:012}")),
        )
    };

    let ask = |questions: usize, options: usize| {
        let options =
            Vec::from_iter((0..options).map(|id| json!({ "id": id.to_string(), "label": "A" })));
        let question = |id: usize| {
            json!({
                "id": id.to_string(),
                "prompt": "?",
                "selectionMode": "single",
                "options": options,
            })
        };
        let questions = Vec::from_iter((0..questions).map(question));
        json!({ "kind": "ask_user_questions", "payload": { "version": 1, "questions": questions } })
    };
    let card = |queries: Value| json!({ "interestPrompt": "x", "queries": queries });
    let large = json!({ "a": text(64 << 10) });

    for (path, body, cause) in [
        (
            "C/issues",
            json!({ "title": "x", "blockedByIssueIds": tasks(201) }),
            "at most 200 tasks",
        ),
        (
            "C/approvals",
            json!({ "type": "request_board_approval", "payload": {}, "issueIds": tasks(201) }),
            "at most 200 tasks",
        ),
        (
            "C/agent-hires",
            json!({ "name": "x", "adapterConfig": { "a": text(512 << 10) } }),
            "larger than 512 KiB",
        ),
        (
            "C/status-cards",
            card(json!(vec![json!({}); 6])),
            "1 to 5 queries",
        ),
        (
            "C/status-cards",
            card(json!([{ "projectId": ids(500) }])),
            "16 KiB",
        ),
        (
            "C/access-review/revoke",
            json!({ "grantIds": ids(1001) }),
            "1 to 1000 grants",
        ),
        (
            "C/orphaned-work/appoint",
            json!({ "ids": ids(1001), "userId": "x" }),
            "1 to 1000 tasks",
        ),
        ("issues/ACM-1/interactions", ask(51, 1), "1 to 50 questions"),
        (
            "issues/ACM-1/interactions",
            ask(1, 101),
            "at most 100 options",
        ),
        (
            "issues/ACM-1/work-products",
            json!({ "type": "branch", "provider": "git", "title": "x", "metadata": large }),
            "64 KiB",
        ),
        (
            "issues/ACM-1/publications",
            json!({ "receiverId": UNUSED, "recipientUserIds": ids(101) }),
            "100",
        ),
        ("agents/scout/wakeup", json!({ "payload": large }), "64 KiB"),
    ] {
        acme.owner.post(path, body).await.fails(400, cause);
    }
    acme.owner
        .get("C/issues?limit=1001")
        .await
        .fails(400, "limit:");
    assert_eq!(acme.app.dump().await, before);

    let image = acme
        .owner
        .upload(
            "C/assets/images",
            ("a.png", "image/png"),
            &text((25 << 20) + 1),
        )
        .await;
    image.fails(413, "larger than 25 MiB");
    let mut socket = acme.owner.socket("").await.unwrap();
    socket
        .watch(&Vec::from_iter(ids(2001).iter().map(String::as_str)))
        .await;
    assert_eq!(socket.frame().await, None);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_socket_takes_a_message_of_128_kib_and_closes_on_a_longer_one(pool: PgPool) {
    let acme = Company::new(pool).await;
    let message = |bytes: usize| format!(r#"{{"watch":[]}}{}"#, " ".repeat(bytes - 12));
    let mut socket = acme.owner.socket("").await.unwrap();
    // The server may hang up before all of it is sent.
    drop(socket.send(message((128 << 10) + 1)).await);
    assert_eq!(socket.frame().await, None);

    let mut socket = acme.owner.socket("").await.unwrap();
    socket.send(message(128 << 10)).await.unwrap();
    acme.owner.task(json!({})).await;
    assert!(socket.frame().await.is_some());
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_body_or_an_upload_that_stalls_is_refused_and_writes_nothing(pool: PgPool) {
    let acme = Company::new(pool).await;
    let task = acme.owner.task(json!({})).await;
    let attachments = format!("C/issues/{task}/attachments");
    let uploader = acme
        .owner
        .with("content-type", "multipart/form-data; boundary=cut");
    let (body, upload) = tokio::join!(acme.owner.stall("C/issues"), uploader.stall(&attachments));
    body.fails(400, "did not arrive within a minute");
    upload.fails(400, "stalled for a minute");
    assert_eq!(acme.owner.titles("").await.len(), 1);
    assert_eq!(
        acme.owner.get("issues/ACM-1/attachments").await.is(200),
        json!([])
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_plugin_gets_no_file_over_16_mib_whatever_it_asks_for(pool: PgPool) {
    let acme = Company::new(pool).await;
    let task = acme.owner.task(json!({})).await;
    let attachments = format!("C/issues/{task}/attachments");
    let file = acme
        .owner
        .upload(&attachments, ("a.txt", "text/plain"), &text((16 << 20) + 1))
        .await
        .is(201);
    let plugin = acme.plugin(&["issues.read"]).await;

    for limit in [Value::Null, json!(32 << 20)] {
        let input = json!({ "attachmentId": file["id"], "maxBytes": limit });
        plugin
            .host("issues.getAttachmentContent", input)
            .await
            .fails(413, "larger than 16777216 bytes");
    }
}

/// Adds `limit` items and checks that one more is refused. Returns the last accepted reply.
async fn fill(limit: usize, add: impl AsyncFn(usize) -> Reply) -> Value {
    let mut last = Value::Null;
    for number in 0..limit {
        let reply = add(number).await;
        assert!(reply.status < 300, "{}", reply.text);
        last = reply.is(reply.status);
    }
    add(limit).await.fails(422, &format!("at most {limit}"));
    last
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_collection_takes_as_many_as_its_limit_and_no_more(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let plugin = acme.plugin(&["issues.read"]).await;
    owner.task(json!({})).await;

    let product = json!({ "type": "branch", "provider": "git", "title": "x" });
    fill(200, async |_| {
        owner
            .post("issues/ACM-1/work-products", product.clone())
            .await
    })
    .await;
    fill(200, async |key| {
        owner
            .put(
                &format!("issues/ACM-1/documents/d{key}"),
                json!({ "format": "markdown", "body": "x" }),
            )
            .await
    })
    .await;
    fill(50, async |_| {
        owner
            .post("C/status-cards", json!({ "interestPrompt": "x" }))
            .await
    })
    .await;
    fill(10, async |_| {
        plugin
            .host(
                "webhooks.subscribe",
                json!({ "url": "https://example.com", "events": ["issue.created"] }),
            )
            .await
    })
    .await;

    let owner = acme.app.company("Globex").await.owner;
    fill(100, async |name| {
        owner
            .post(
                "C/plugins",
                json!({ "name": name.to_string(), "capabilities": ["issues.read"] }),
            )
            .await
    })
    .await;
    let receiver = fill(100, async |name| {
        let webhook = json!({
            "kind": "webhook",
            "name": name.to_string(),
            "url": "https://example.com",
        });
        owner.post("C/receivers", webhook).await
    })
    .await;
    let channels = format!("receivers/{}/channels", receiver["id"].text());
    fill(100, async |address| {
        owner
            .put(&channels, json!({ "address": address.to_string() }))
            .await
    })
    .await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_org_chart_and_a_plugins_subtree_are_bounded(pool: PgPool) {
    let acme = Company::new(pool).await;
    let mut above = Value::Null;
    for level in 0..32 {
        above = acme
            .hire(json!({ "name": format!("Level {level}"), "reportsTo": above }))
            .await
            .into();
    }

    acme.owner
        .post(
            "C/agent-hires",
            json!({ "name": "Too deep", "reportsTo": above }),
        )
        .await
        .fails(422, "at most 32 levels");

    let root = acme.owner.task(json!({})).await;
    acme.app
        .sql(
            "INSERT INTO issues (id, company_id, issue_number, identifier, title, status, priority, parent_id, scopes)
             SELECT gen_random_uuid(), company_id, n, 'ACM-' || n, 'x', 'todo', 'low', id, '{}' FROM issues, generate_series(2, 10001) n",
        )
        .await;
    let plugin = acme.plugin(&["issues.read"]).await;
    plugin
        .host("issues.getSubtree", json!({ "issueId": root }))
        .await
        .fails(422, "more than 10000 tasks");
}
