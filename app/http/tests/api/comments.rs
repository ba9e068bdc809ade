use foldback_testkit::*;

const THREAD: &str = "issues/ACM-1/comments";

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_thread_pages_in_either_order(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    owner.task(json!({})).await;
    let mut ids = Vec::new();
    for body in ["one", "two", "three"] {
        let comment = owner.post(THREAD, json!({ "body": body })).await.is(201);
        ids.push(comment["id"].clone());
    }

    let first = owner.get(&format!("{THREAD}?limit=2")).await;
    assert_eq!(first.is(200).each("body"), ["three", "two"]);
    assert_eq!(
        owner.get(&first.next().unwrap()).await.is(200).each("body"),
        ["one"]
    );

    let after_first = format!("{THREAD}?order=asc&after={}", ids[0].text());
    assert_eq!(
        owner.get(&after_first).await.is(200).each("body"),
        ["two", "three"]
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn only_its_author_deletes_a_comment_and_nothing_of_it_remains(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let agent = acme.agent("Scout", &acme.owner).await;
    owner.task(json!({ "title": "Task" })).await;

    let comment = agent.post(THREAD, json!({ "body": "zebra" })).await.is(201);
    assert_eq!(comment["authorType"], "agent");
    assert_eq!(comment["onBehalfOfUserId"], owner.id);
    assert_eq!(owner.titles("q=zebra").await, ["Task"]);

    let path = format!("{THREAD}/{}", comment["id"].text());
    owner.delete(&path).await.fails(403, "author");
    assert!(agent.delete(&path).await.is(200)["deletedAt"].is_string());
    assert!(!acme.app.dump().await.contains("zebra"));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_comment_can_reopen_and_is_rendered_on_request(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    let task = owner.task(json!({ "status": "done" })).await;
    owner
        .post(THREAD, json!({ "body": " \r\n" }))
        .await
        .fails(400, "body: must not be blank");
    owner
        .post(
            THREAD,
            json!({ "body": "**Not** <b>yet</b>", "reopen": true }),
        )
        .await
        .is(201);
    assert_eq!(owner.issue(&task).await["status"], "todo");

    let thread = owner.get(&format!("{THREAD}?html=true")).await.is(200);
    assert_eq!(
        thread[0]["bodyHtml"],
        "<p><strong>Not</strong> &lt;b&gt;yet&lt;/b&gt;</p>\n"
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn only_its_author_edits_a_comment_and_search_and_mentions_follow(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ben = acme.member("Ben").await;
    for title in ["Task", "Second", "Third"] {
        ben.task(json!({ "title": title })).await;
    }
    let comment = ben
        .post(THREAD, json!({ "body": "zebra ACM-2" }))
        .await
        .is(201);
    assert_eq!(comment["editedAt"], Value::Null);
    let path = format!("{THREAD}/{}", comment["id"].text());
    let edit = json!({ "body": "okapi ACM-3", "expectedRevision": 1 });

    acme.owner
        .patch(&path, edit.clone())
        .await
        .fails(403, "author");
    let edited = ben.patch(&path, edit).await.is(200);

    assert_eq!(edited["revision"], 2);
    assert!(edited["editedAt"].is_string());
    assert_eq!(ben.titles("q=okapi").await, ["Task"]);
    assert_eq!(
        ben.issue("ACM-1").await["referencedIssueIdentifiers"],
        json!(["ACM-3"])
    );
    assert!(!acme.app.dump().await.contains("zebra"));

    let found = ben.get("C/search?q=okapi").await.is(200);
    let link = format!("/issues/ACM-1?comment={}", comment["id"].text());
    assert_eq!(found["results"].each("href"), [link.as_str()]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_edit_of_a_stale_or_deleted_comment_is_refused_but_a_retry_is_not(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    owner.task(json!({})).await;
    let comment = owner.post(THREAD, json!({ "body": "one" })).await.is(201);
    let path = format!("{THREAD}/{}", comment["id"].text());
    let edit = |body: &str, revision: i32| {
        owner.patch(&path, json!({ "body": body, "expectedRevision": revision }))
    };

    edit("two", 1).await.is(200);
    assert_eq!(edit("two", 1).await.is(200)["revision"], 2);
    edit("three", 1).await.fails(409, "stale_revision");
    edit(" ", 2).await.fails(400, "must not be blank");
    owner.delete(&path).await.is(200);
    edit("three", 2).await.fails(409, "deleted");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_edit_wakes_only_the_agents_that_it_newly_mentions(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let scout = acme.worker("Scout").await;
    owner.task(json!({})).await;
    let comment = owner.post(THREAD, json!({ "body": "Look" })).await.is(201);
    let path = format!("{THREAD}/{}", comment["id"].text());

    let body = format!("Look, [@Scout](agent://{scout})");
    let edit = json!({ "body": body, "expectedRevision": 1 });
    owner.patch(&path, edit).await.is(200);
    let running = acme.next_run().await.unwrap();
    assert_eq!(running.variable("WAKE_REASON"), "issue_comment_mentioned");
    running.succeed().await;

    let edit = json!({ "body": body + "!", "expectedRevision": 2 });
    owner.patch(&path, edit).await.is(200);
    assert!(acme.next_run().await.is_none());
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_tick_hits_its_box_or_is_refused(pool: PgPool) {
    const TICK: &str = "issues/ACM-1/checklist";
    const LIST: &str = "- [ ] one\n- [ ] two";
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let ben = acme.member("Ben").await;
    owner.task(json!({ "description": LIST })).await;
    let revision = owner.issue("ACM-1").await["descriptionRevision"].clone();

    let tick = json!({ "index": 1, "ticked": true, "expectedRevision": revision });
    let ticked = ben.post(TICK, tick.clone()).await.is(200);
    let task = owner.issue("ACM-1").await;
    assert_eq!(task["description"], "- [ ] one\n- [x] two");
    assert_eq!(task["descriptionRevision"], ticked["revision"]);
    ben.post(TICK, tick).await.fails(409, "stale_revision");
    let beyond = json!({ "index": 2, "ticked": true, "expectedRevision": ticked["revision"] });
    ben.post(TICK, beyond).await.fails(400, "must name a box");

    let comment = owner.post(THREAD, json!({ "body": LIST })).await.is(201);
    let tick =
        json!({ "commentId": comment["id"], "index": 0, "ticked": true, "expectedRevision": 1 });
    ben.post(TICK, tick.clone()).await.fails(403, "author");
    owner.post(TICK, tick.clone()).await.is(200);
    owner.post(TICK, tick).await.fails(409, "stale_revision");
    let comments = owner.get(THREAD).await.is(200);
    assert_eq!(comments.each("body"), ["- [x] one\n- [ ] two"]);
}
