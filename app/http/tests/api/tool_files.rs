//! Reading and adding files through the MCP tools.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use foldback_testkit::*;

const PNG_START: &[u8] = b"\x89PNG\r\n\x1a\n";

/// Acme, with the task ACM-1.
async fn with_a_task(pool: PgPool) -> Company {
    let acme = Company::new(pool).await;
    acme.owner.task(json!({})).await;
    acme
}

/// Uploads it to ACM-1, and returns its id.
async fn attach(client: &Client, name: &str, content: &[u8]) -> Value {
    let head = format!(
        "--cut\r\nContent-Disposition: form-data; name=\"file\"; filename=\"{name}\"\r\n\r\n"
    );
    let body = [head.as_bytes(), content, b"\r\n--cut--\r\n"].concat();
    let client = client.with("content-type", "multipart/form-data; boundary=cut");
    let reply = client
        .send("POST", "C/issues/ACM-1/attachments", body)
        .await;
    reply.is(201)["id"].take()
}

/// What the result says of the file, and its second block.
async fn read(client: &Client, id: &Value, offset: Value) -> (Value, Value) {
    let arguments = json!({ "id": id, "offset": offset });
    let content = client.tool_content("read_file", arguments).await;
    let about = serde_json::from_str(content[0]["text"].text()).unwrap();
    (about, content[1].clone())
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn text_comes_in_parts_that_join_to_the_file(pool: PgPool) {
    let acme = with_a_task(pool).await;
    let one_long_line = format!("x{}", "é買🦀".repeat(9_000));
    let many_short_lines = "1\r\n".repeat(4_000);

    for text in [one_long_line, many_short_lines] {
        let id = attach(&acme.owner, "notes", text.as_bytes()).await;
        let mut parts = Vec::new();
        let mut offset = json!(0);
        while !offset.is_null() {
            let (about, block) = read(&acme.owner, &id, offset).await;
            let part = block["text"].text().to_owned();
            assert!(part.len() <= 32_003 && part.lines().count() <= 1_500);
            parts.push(part);
            offset = about["nextOffset"].clone();
        }
        assert_eq!(parts.len(), 3);
        assert!(parts.concat() == text);
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn any_offset_within_a_file_is_answered(pool: PgPool) {
    let acme = with_a_task(pool).await;
    let owner = &acme.owner;
    let id = attach(owner, "a.txt", "a🦀b".as_bytes()).await;

    for (offset, text) in [(1, "🦀b"), (4, "🦀b"), (5, "b")] {
        assert_eq!(read(owner, &id, json!(offset)).await.1["text"], text);
    }
    assert_eq!(read(owner, &id, json!(6)).await.1, Value::Null);
    for offset in [json!(7), json!(u64::MAX), json!(-1)] {
        let refusal = owner.tool_error("read_file", json!({ "id": id, "offset": offset }));
        assert_eq!(refusal.await["details"][0]["path"][0], "offset");
    }

    let empty = attach(owner, "empty.txt", b"").await;
    let (about, block) = read(owner, &empty, Value::Null).await;
    assert_eq!(about["byteSize"], 0);
    assert_eq!(about.get("download"), None);
    assert_eq!(block, Value::Null);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_small_image_is_shown_as_what_its_bytes_are(pool: PgPool) {
    let acme = with_a_task(pool).await;
    let encoded = BASE64_STANDARD.encode([PNG_START, &[0, 255, 7][..]].concat());
    let wrapped = format!("{}\n{}\n", &encoded[..8], &encoded[8..]);
    let file = json!({ "id": "ACM-1", "name": "chart.jpg", "base64": wrapped });
    let file = acme.owner.tool("add_file", file).await;

    let (_, block) = read(&acme.owner, &file["id"], Value::Null).await;

    assert_eq!(block["type"], "image");
    assert_eq!(block["mimeType"], "image/png");
    assert_eq!(block["data"], encoded);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn any_other_file_comes_with_a_command_that_is_safe_to_run(pool: PgPool) {
    let acme = with_a_task(pool).await;
    let mut large_image = PNG_START.to_vec();
    large_image.resize((2 << 20) + 1, 0);
    let contents: [&[u8]; 4] = [&large_image, b"%PDF-1.4 text", b"caf\xe9 au lait", b"a\0b"];

    for content in contents {
        let id = attach(&acme.owner, "a $(b);'c'.bin", content).await;
        let (about, block) = read(&acme.owner, &id, Value::Null).await;

        assert_eq!(block, Value::Null);
        let command = format!(
            r#"curl -fsS -H "Authorization: Bearer $PAPERCLIP_API_KEY" -o {}-a___b___c_.bin "$PAPERCLIP_API_URL{}""#,
            &id.text()[..8],
            about["contentPath"].text(),
        );
        assert_eq!(about["download"], command);
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_added_file_is_an_attachment_like_any_other(pool: PgPool) {
    let acme = with_a_task(pool).await;
    let scout = acme.agent("Scout", &acme.owner).await;
    let text = " a,b\r\n買,2\r\n";

    for (name, given, content_type) in [
        ("/workspace/out/rows.csv", None, "text/csv"),
        ("app.ts", None, "text/plain"),
        ("rows", Some(" Text/CSV; charset=utf-8"), "text/csv"),
    ] {
        let file = json!({ "id": "acm-1", "name": name, "text": text, "contentType": given });
        let file = scout.tool("add_file", file).await;
        assert_eq!(file["contentType"], content_type);
        assert_eq!(file["createdByAgentId"], scout.id);
        assert_eq!(acme.owner.get(file["contentPath"].text()).await.text, text);
    }
    let listed = scout
        .tool("list_attachments", json!({ "id": "ACM-1" }))
        .await;
    let names = listed["items"].each("originalFilename");
    assert_eq!(names, ["rows", "app.ts", "rows.csv"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_file_that_cannot_be_added_is_refused_with_its_cause(pool: PgPool) {
    let acme = with_a_task(pool).await;
    let at_limit = "x".repeat(1 << 20);

    for (mut file, cause) in [
        (json!({ "name": "a" }), "either this or base64"),
        (
            json!({ "name": "a", "text": "x", "base64": "eA==" }),
            "either this or base64",
        ),
        (
            json!({ "name": "a", "base64": "not base64!" }),
            "is not valid base64",
        ),
        (
            json!({ "name": "out/", "text": "x" }),
            "must end in a file's name",
        ),
        (
            json!({ "name": "a", "text": "x", "contentType": "csv" }),
            "must be a media type",
        ),
        (
            json!({ "name": "a", "text": format!("{at_limit}x") }),
            "1 MiB. Upload it instead: curl",
        ),
    ] {
        file["id"] = "ACM-1".into();
        let refusal = acme.owner.tool_error("add_file", file).await;
        assert!(refusal["error"].text().contains(cause), "{refusal}");
    }
    let viewer = acme.person("vic", Role::Viewer).await;
    let file = json!({ "id": "ACM-1", "name": "a", "text": "x" });
    assert_eq!(
        viewer.tool_error("add_file", file).await["code"],
        "read_only"
    );
    assert_eq!(acme.app.stored_files(), 0);

    let largest = json!({ "id": "ACM-1", "name": "a", "base64": BASE64_STANDARD.encode(at_limit) });
    assert_eq!(
        acme.owner.tool("add_file", largest).await["byteSize"],
        1 << 20
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn reading_a_private_file_makes_the_run_as_private(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let agent = acme.worker("Scout").await;
    let secret = ada.private_task().await;
    let id = attach(&ada, "terms.txt", b"The price is 7.").await;
    ada.wake(&agent, None).await;
    let run = acme.next_run().await.unwrap();

    let refusal = run
        .client
        .tool_error("read_file", json!({ "id": id }))
        .await;
    assert_eq!(refusal["code"], "not_found");
    assert!(acme.owner.reads_run(&run.id).await);

    ada.share(&secret, &run.client).await;
    let (_, block) = read(&run.client, &id, Value::Null).await;
    assert_eq!(block["text"], "The price is 7.");
    assert!(!acme.owner.reads_run(&run.id).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_contained_run_keeps_to_the_files_of_its_private_task(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let agent = json!({
        "name": "Scout", "adapterConfig": { "command": "true" }, "runtimeConfig": { "contained": true },
    });
    let agent = acme.hire(agent).await;
    let other = owner.private_task().await;
    let others_file = attach(owner, "other.txt", b"Other").await;
    let open = owner.task(json!({})).await;
    let own = json!({ "visibility": "private", "assigneeAgentId": agent });
    let own = owner.task(own).await;
    let scout = acme.next_run().await.unwrap().client;
    owner.share(&other, &scout).await;

    let refusal = scout.tool_error("read_file", json!({ "id": others_file }));
    assert_eq!(refusal.await["code"], "not_found");
    let file = json!({ "id": open, "name": "a.txt", "text": "Secret" });
    assert_eq!(
        scout.tool_error("add_file", file).await["code"],
        "would_disclose"
    );
    assert_eq!(acme.app.stored_files(), 1);

    let file = json!({ "id": own, "name": "a.txt", "text": "Secret" });
    let file = scout.tool("add_file", file).await;
    assert_eq!(
        read(&scout, &file["id"], Value::Null).await.1["text"],
        "Secret"
    );
}
