//! The operations behind the pages of approvals and runs.

use foldback_model::runs::LogStream;
use foldback_testkit::*;

async fn act(by: &Client, approval: &str, verb: &str, body: Value) {
    let path = format!("approvals/{approval}/{verb}");
    by.post(&path, body).await.is(200);
}

async fn send_back(by: &Client, approval: &str, note: &str) {
    let body = json!({ "decisionNote": note });
    act(by, approval, "request-revision", body).await;
}

async fn page(reader: &Client, approval: &str) -> Value {
    let path = format!("approvals/{approval}/page");
    reader.get(&path).await.is(200)
}

async fn search(reader: &Client, query: &str) -> Value {
    let path = format!("C/approvals/search?{query}");
    reader.get(&path).await.is(200)
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_page_renders_prose_and_keeps_html_as_text(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    let payload = json!({
        "title": "**Buy**", "plan": "- one\n- two", "vendor": "Globex", "summary": "For **ACM-1** <script>",
    });
    let id = owner.request(json!({ "payload": payload })).await;

    let texts = &page(&owner, &id).await["texts"];
    assert_eq!(texts.each("field"), ["summary", "plan"]);
    let summary = texts[0]["html"].text();
    assert!(summary.contains(r#"<strong><a href="/issues/ACM-1""#));
    assert!(summary.contains("&lt;script&gt;"));
    assert!(texts[1]["html"].text().contains("<li>two</li>"));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_page_compares_the_last_two_submissions(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    let id = owner
        .request(json!({ "payload": { "title": "Ten" } }))
        .await;
    send_back(&owner, &id, "Fewer").await;
    send_back(&owner, &id, "Five").await;
    assert_eq!(page(&owner, &id).await["resubmission"], Value::Null);

    let revised = json!({ "payload": { "title": "Five" } });
    act(&owner, &id, "resubmit", revised).await;
    let resubmission = page(&owner, &id).await["resubmission"].take();
    assert_eq!(resubmission["changes"].each("from"), ["Ten"]);
    assert_eq!(resubmission["changes"].each("to"), ["Five"]);
    assert!(resubmission["noteHtml"].text().contains("Five"));

    // Further answers are no submissions.
    send_back(&owner, &id, "Why?").await;
    send_back(&owner, &id, "Why five?").await;
    assert_eq!(page(&owner, &id).await["resubmission"], resubmission);

    act(&owner, &id, "resubmit", json!({})).await;
    act(&owner, &id, "approve", json!({})).await;
    assert_eq!(
        page(&owner, &id).await["resubmission"]["changes"],
        json!([])
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_hires_changed_secret_shows_as_changed_and_stays_masked(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let peer = acme.agent("Peer", owner).await;
    let with_token =
        |token: &str| json!({ "name": "Quill", "adapterConfig": { "env": { "TOKEN": token } } });
    let request = json!({ "type": "hire_agent", "payload": with_token("first-secret") });
    let approval = owner.post("C/approvals", request).await.is(201);
    let id = approval["id"].text();
    send_back(owner, id, "Use the other token").await;
    let revised = json!({ "payload": with_token("second-secret") });
    act(owner, id, "resubmit", revised).await;

    let shown = page(owner, id).await;
    let changes = &shown["resubmission"]["changes"];
    assert_eq!(changes[0]["path"], json!(["adapterConfig", "env", "TOKEN"]));
    assert_eq!(changes[0]["secret"], true);
    assert_eq!(changes[0]["from"], changes[0]["to"]);
    assert!(!shown.to_string().contains("-secret"));
    peer.get(&format!("approvals/{id}/page")).await.is(403);

    send_back(owner, id, "Sure?").await;
    act(owner, id, "resubmit", json!({})).await;
    assert_eq!(page(owner, id).await["resubmission"]["changes"], json!([]));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_page_says_what_its_reader_may_do(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let viewer = acme.person("victor", Role::Viewer).await;
    let id = ada.request(json!({})).await;
    for (reader, can_decide, can_rewrite) in [
        (&ada, true, true),
        (&acme.owner, true, false),
        (&viewer, false, false),
    ] {
        let shown = page(reader, &id).await;
        assert_eq!(shown["canDecide"], can_decide);
        assert_eq!(shown["canRewrite"], can_rewrite);
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_page_holds_the_latest_comments(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    let id = owner.request(json!({})).await;
    for number in 0..52 {
        let comment = json!({ "body": format!("Comment {number}") });
        let path = format!("approvals/{id}/comments");
        owner.post(&path, comment).await.is(201);
    }
    let latest = page(&owner, &id).await;
    assert_eq!(latest["commentsFrom"], 2);
    assert_eq!(latest["commentCount"], 52);
    assert_eq!(latest["comments"][49]["body"], "Comment 51");

    let path = format!("approvals/{id}/page?commentsFrom=0");
    let earliest = owner.get(&path).await.is(200);
    assert_eq!(earliest["comments"][0]["body"], "Comment 0");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_search_matches_words_of_the_title_in_any_case(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    for payload in [
        json!({ "title": "Rent the École (50%)" }),
        json!({ "title": "Rent a van" }),
        json!({ "title": 7 }),
    ] {
        owner.request(json!({ "payload": payload })).await;
    }
    for (query, titles) in [
        ("q=RENT", vec!["Rent a van", "Rent the École (50%)"]),
        ("q=%C3%A9cole+rent", vec!["Rent the École (50%)"]),
        ("q=(50%25", vec!["Rent the École (50%)"]),
        ("q=.", vec![]),
        ("q=board", vec!["Board approval"]),
        ("status=approved", vec![]),
        ("limit=1&offset=1", vec!["Rent a van"]),
    ] {
        assert_eq!(search(&owner, query).await.each("title"), titles, "{query}");
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_search_names_only_readable_tasks_and_can_leave_out_a_tasks_links(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let open = ada.task(json!({})).await;
    let secret = ada.private_task().await;
    let id = acme.owner.request(json!({ "issueId": open })).await;
    let link = json!({ "approvalId": id });
    let path = format!("issues/{secret}/approvals");
    ada.post(&path, link).await.is(201);

    let for_ada = search(&ada, "").await;
    assert_eq!(for_ada[0]["issueIdentifiers"], json!(["ACM-1", "ACM-2"]));
    let for_owner = search(&acme.owner, "").await;
    assert_eq!(for_owner[0]["issueIdentifiers"], json!(["ACM-1"]));
    assert_eq!(for_owner[0]["issueCount"], 1);

    assert_eq!(search(&ada, "notLinkedTo=ACM-2").await, json!([]));
    let hidden = "C/approvals/search?notLinkedTo=ACM-2";
    acme.owner.get(hidden).await.is(404);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_request_can_say_how_it_relates_to_its_tasks(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    let task = owner.task(json!({})).await;
    let request = json!({ "issueId": task, "relationship": "blocks" });
    let id = owner.request(request).await;
    let issues = &page(&owner, &id).await["issues"];
    assert_eq!(issues.each("relationship"), ["blocks"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_runs_output_is_read_from_where_the_last_read_ended(pool: PgPool) {
    let acme = Company::new(pool).await;
    let agent = acme.worker("Scout").await;
    acme.owner.wake(&agent, None).await;
    let running = acme.next_run().await.unwrap();
    let path = format!("heartbeat-runs/{}/output", running.id);
    let after = async |part: &Value| {
        let query = format!(
            "afterByte={}&afterEvent={}",
            part["lastByte"], part["lastEvent"]
        );
        acme.owner.get(&format!("{path}?{query}")).await.is(200)
    };
    let print = async |seq: i64, text: &str| {
        let logging = running.run.log(seq, LogStream::Stdout, text.into());
        logging.await.unwrap();
    };

    print(1, "one\n").await;
    let first = acme.owner.get(&path).await.is(200);
    assert!(first["entries"].to_string().contains("one"));
    let nothing = after(&first).await;
    assert_eq!(nothing["entries"], json!([]));

    print(2, "two\n").await;
    let second = after(&nothing).await;
    assert_eq!(second["entries"].each("text"), ["two\n"]);
    assert_eq!(second["truncated"], false);

    print(3, &"x".repeat(100_000)).await;
    print(4, &"y".repeat(150_000)).await;
    let flood = after(&second).await;
    assert_eq!(flood["truncated"], true);
    assert!(flood["entries"][0]["text"].text().starts_with('y'));
}
