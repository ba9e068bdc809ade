//! Mentioning people.

use foldback_testkit::*;

fn mention(person: &Client) -> String {
    format!("[@Name](user://{})", person.id)
}

/// Newest first.
async fn mentions_of(person: &Client) -> Vec<Value> {
    let items = person.get("C/notifications").await.is(200);
    let mut items = items.as_array().unwrap().clone();
    items.retain(|item| item["kind"] == "mentioned");
    items
}

async fn comment(author: &Client, task: &str, body: &str) -> String {
    let path = format!("issues/{task}/comments");
    let comment = author.post(&path, json!({ "body": body })).await.is(201);
    comment["id"].text().into()
}

async fn unreached(asker: &Client, task: &str, text: &str) -> Reply {
    let path = format!("issues/{task}/unreached-mentions");
    asker.post(&path, json!({ "text": text })).await
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_comment_tells_whom_it_mentions_and_an_edit_only_those_it_adds(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("Ada").await;
    let ben = acme.member("Ben").await;
    let task = acme.owner.task(json!({})).await;
    let first = format!("{0}, please look. Thanks, {0}", mention(&ada));
    let id = comment(&acme.owner, &task, &first).await;

    let told = mentions_of(&ada).await;
    assert_eq!(told.len(), 1);
    assert_eq!(told[0]["commentId"], id);
    assert_eq!(told[0]["actorId"], acme.owner.id);
    assert_eq!(told[0]["snippet"], "@Name, please look. Thanks, @Name");

    let path = format!("issues/{task}/comments/{id}");
    let edit = json!({ "body": format!("{first} and {}", mention(&ben)), "expectedRevision": 1 });
    acme.owner.patch(&path, edit).await.is(200);
    assert_eq!(mentions_of(&ada).await.len(), 1);
    assert_eq!(mentions_of(&ben).await.len(), 1);

    let thread = ada
        .get(&format!("issues/{task}/comments?html=true"))
        .await
        .is(200);
    assert!(
        thread[0]["bodyHtml"]
            .text()
            .contains(r#"<span class="mention">@Name</span>"#)
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_description_mentions_when_it_is_created_and_when_it_is_edited(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("Ada").await;
    let ben = acme.member("Ben").await;
    let fields = json!({ "title": mention(&ben), "description": mention(&ada) });
    let task = acme.owner.task(fields).await;
    assert_eq!(mentions_of(&ada).await[0]["issueId"], task);
    assert_eq!(mentions_of(&ben).await.len(), 0, "a title is plain text");

    let both = format!("{} {}", mention(&ada), mention(&ben));
    acme.owner
        .update(&task, json!({ "title": "Plan" }))
        .await
        .is(200);
    acme.owner
        .update(&task, json!({ "description": both }))
        .await
        .is(200);
    assert_eq!(mentions_of(&ada).await.len(), 1);
    assert_eq!(mentions_of(&ben).await.len(), 1);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_document_mentions_and_restoring_a_revision_does_not(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("Ada").await;
    let task = acme.owner.task(json!({})).await;
    let path = format!("issues/{task}/documents/plan");
    let first = acme
        .owner
        .put(&path, json!({ "body": mention(&ada) }))
        .await
        .is(201);
    assert_eq!(mentions_of(&ada).await[0]["documentKey"], "plan");

    let first_id = first["latestRevisionId"].text();
    let emptied = json!({ "body": "Nobody", "baseRevisionId": first_id });
    acme.owner.put(&path, emptied).await.is(200);
    let restore = format!("{path}/revisions/{first_id}/restore");
    acme.owner.post(&restore, json!({})).await.is(200);
    assert_eq!(mentions_of(&ada).await.len(), 1);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn agents_and_plugins_mention_people(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("Ada").await;
    let scout = acme.agent("Scout", &ada).await;
    let plugin = acme.plugin(&["issues.read", "issues.write"]).await;
    let task = acme.owner.task(json!({})).await;

    // An agent finds the id by name, and may tell the very person whom it acts for.
    let found = scout.tool("find_members", json!({ "q": "ada" })).await;
    assert!(found.to_string().contains(&ada.id), "{found}");
    comment(&scout, &task, &mention(&ada)).await;
    assert_eq!(mentions_of(&ada).await[0]["actorId"], scout.id);

    let fields = json!({ "issueId": task, "body": mention(&ada) });
    let reply = plugin.host("issues.createComment", fields).await;
    assert!(reply.status < 300, "{}", reply.text);
    assert_eq!(mentions_of(&ada).await.len(), 2);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn code_strangers_and_yourself_are_not_told(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("Ada").await;
    let stranger = acme.app.company("Globex").await.owner;
    let task = acme.owner.task(json!({})).await;
    let quoted = format!("`{0}`\n\n```\n{0}\n```\n", mention(&ada));
    let others = format!(
        "{} {} [@X](user://nobody) [@Y](user://&#0;) [@Z](user://)",
        mention(&stranger),
        mention(&acme.owner),
    );
    comment(&acme.owner, &task, &(quoted + &others)).await;
    for person in [&ada, &stranger, &acme.owner] {
        assert_eq!(person.get("C/notifications").await.is(200), json!([]));
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn someone_who_cannot_read_the_task_learns_nothing_until_it_is_shared(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("Ada").await;
    let task = acme.owner.private_task().await;
    comment(&acme.owner, &task, &mention(&ada)).await;
    assert!(!ada.reads(&task).await);
    assert_eq!(ada.get("C/notifications").await.is(200), json!([]));

    acme.owner.share(&task, &ada).await;
    let items = ada.get("C/notifications").await.is(200);
    assert_eq!(items.each("kind"), ["shared"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn only_a_manager_is_told_whom_a_mention_does_not_reach(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("Ada").await;
    let ben = acme.member("Ben").await;
    let stranger = acme.app.company("Globex").await.owner;
    let scout = acme.agent("Scout", &acme.owner).await;
    let parent = acme.owner.private_task().await;
    let task = acme.owner.task(json!({ "parentId": parent })).await;
    acme.owner.share(&parent, &ada).await;
    acme.owner.share(&parent, &scout).await;
    let text = [&ada, &ben, &stranger].map(mention).join(" ");

    let found = unreached(&acme.owner, &task, &text).await.is(200);
    assert_eq!(found["userIds"], json!([ben.id]));
    let quoted = unreached(&acme.owner, &task, &format!("`{text}`"))
        .await
        .is(200);
    assert_eq!(quoted["userIds"], json!([]));
    for reader in [&ada, &scout] {
        let found = unreached(reader, &task, &text).await.is(200);
        assert_eq!(found["userIds"], json!([]));
    }
    unreached(&ben, &task, &text).await.is(404);

    let open = acme.owner.task(json!({})).await;
    let found = unreached(&acme.owner, &open, &text).await.is(200);
    assert_eq!(found["userIds"], json!([]));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_text_that_mentions_too_many_people_is_refused_whole(pool: PgPool) {
    let acme = Company::new(pool).await;
    let task = acme.owner.task(json!({})).await;
    let crowd = format!(
        "INSERT INTO users (id, name, email) SELECT 'p' || n, 'P', 'p' || n || '@example.com' FROM generate_series(1, 201) n;
         INSERT INTO memberships (company_id, user_id, role) SELECT '{}', 'p' || n, 'member' FROM generate_series(1, 201) n",
        acme.id
    );
    acme.app.sql(&crowd).await;
    let links = Vec::from_iter((1..=201).map(|number| format!("[@P](user://p{number})")));

    let path = format!("issues/{task}/comments");
    let refused = acme
        .owner
        .post(&path, json!({ "body": links.join(" ") }))
        .await;
    refused.fails(422, "at most 200");
    assert_eq!(acme.owner.get(&path).await.is(200), json!([]));
    comment(&acme.owner, &task, &links[..200].join(" ")).await;
}
