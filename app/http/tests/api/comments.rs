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
