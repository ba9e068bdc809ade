//! Which acts tell whom.

use foldback_testkit::*;

use super::{assign, comment, follow, inbox, kinds, mention, unread};

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_assignment_names_its_actor_and_the_present_title(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    let first = assign(&ada, &ben, "First").await;
    let second = ada.task(json!({ "title": "Second" })).await;
    let assignment = json!({ "assigneeUserId": ben.id });
    ada.update(&second, assignment).await.is(200);
    let rename = json!({ "title": "Renamed" });
    ada.update(&first, rename).await.is(200);

    let items = inbox(&ben).await;
    assert_eq!(items.each("title"), ["Second", "Renamed"]);
    assert_eq!(items.each("kind"), ["assigned", "assigned"]);
    assert_eq!(items.each("actorName"), ["ada", "ada"]);
    assert_eq!(items[0]["actorId"], ada.id);
    assert_eq!(items[0]["issueId"], second);
    assert_eq!(items[0]["taskCount"], 1);
    assert_eq!(unread(&ben).await, 2);
    assert_eq!(ben.get("C/sidebar-badges").await.is(200)["inbox"], 2);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn your_own_acts_do_not_tell_you(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let task = assign(&ada, &ada, "Mine").await;
    comment(&ada, &task, &mention(&ada)).await;
    ada.update(&task, json!({ "status": "done" })).await.is(200);
    ada.project("Secret", "private").await;
    ada.private_task().await;

    assert_eq!(inbox(&ada).await, json!([]));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn one_act_gives_one_item_of_the_strongest_kind(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    let cleo = acme.member("cleo").await;
    let dan = acme.member("dan").await;
    let task = ada.task(json!({})).await;
    for person in [&ben, &cleo, &dan] {
        follow(person, &task).await;
    }
    let body = format!("Over to {} and {}", mention(&ben), mention(&cleo));
    let change = json!({ "status": "in_review", "assigneeUserId": ben.id, "comment": body });
    ada.update(&task, change).await.is(200);

    for (person, kind) in [
        (&ben, "assigned"),
        (&cleo, "mentioned"),
        (&dan, "commented"),
    ] {
        let items = inbox(person).await;
        assert_eq!(items.each("kind"), [kind]);
        assert_eq!(items[0]["snippet"], "Over to @Someone and @Someone");
        assert_eq!(items[0]["newStatus"], "in_review");
        assert_eq!(items[0]["taskCount"], 1);
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_new_private_task_tells_its_assignee_once(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    let task =
        json!({ "visibility": "private", "assigneeUserId": ben.id, "description": mention(&ben) });
    ada.task(task).await;

    assert_eq!(kinds(&ben).await, ["assigned"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_mention_in_a_description_or_a_document_says_where_it_is(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    let text = format!("Ask {}", mention(&ben));
    let task = ada.task(json!({ "description": text })).await;
    let path = format!("issues/{task}/documents/plan");
    ada.put(&path, json!({ "body": text })).await.is(201);

    let items = inbox(&ben).await;
    assert_eq!(items.each("kind"), ["mentioned", "mentioned"]);
    assert_eq!(items[0]["documentKey"], "plan");
    assert_eq!(items[1]["snippet"], "Ask @Someone");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_snippet_is_the_present_comment_as_plain_text(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    let task = ada.task(json!({})).await;
    let id = comment(
        &ben,
        &task,
        "# Look\n\nat **this** [page](https://example.com)",
    )
    .await;
    assert_eq!(inbox(&ada).await[0]["snippet"], "Look at this page");

    let path = format!("issues/{task}/comments/{id}");
    let edit = json!({ "body": "한".repeat(5000), "expectedRevision": 1 });
    ben.patch(&path, edit).await.is(200);
    let cut = format!("{}…", "한".repeat(200));
    assert_eq!(inbox(&ada).await.each("snippet"), [cut]);

    ben.delete(&path).await.is(200);
    assert_eq!(inbox(&ada).await[0]["snippet"], Value::Null);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn sharing_a_task_or_a_project_tells_the_person(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    let task = ada.private_task().await;
    ada.share(&task, &ben).await;
    let project = ada.project("Deal", "private").await;
    let members = format!("projects/{project}/access-members");
    ada.post(&members, ben.subject()).await.is(201);

    let items = inbox(&ben).await;
    assert_eq!(items.each("kind"), ["shared", "shared"]);
    assert_eq!(items[0]["title"], "Deal");
    assert_eq!(items[0]["projectId"], project);
    assert_eq!(items[1]["issueId"], task);

    let removal = format!("projects/{project}/remove-access");
    ada.post(&removal, ben.subject()).await.is(200);
    assert_eq!(inbox(&ben).await.each("issueId"), [task]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_decision_tells_whoever_asked_or_whose_agent_did(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    let agent = acme.agent("Scout", &ada).await;
    let own = ada.request(json!({ "payload": { "title": "Own" } })).await;
    let agents = agent
        .request(json!({ "payload": { "title": "Scout's" } }))
        .await;
    let self_decided = ada.request(json!({})).await;
    for (decider, approval, verb) in [
        (&ben, own, "approve"),
        (&ben, agents, "reject"),
        (&ada, self_decided, "approve"),
    ] {
        let note = json!({ "decisionNote": format!("I {verb}") });
        let path = format!("approvals/{approval}/{verb}");
        decider.post(&path, note).await.is(200);
    }

    let items = inbox(&ada).await;
    assert_eq!(items.each("title"), ["Scout's", "Own"]);
    assert_eq!(items.each("decision"), ["rejected", "approved"]);
    assert_eq!(items.each("snippet"), ["I reject", "I approve"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_decision_on_an_untitled_request_is_called_by_its_type(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let approval = ada
        .request(json!({ "payload": { "summary": "More seats" } }))
        .await;
    let path = format!("approvals/{approval}/approve");
    acme.owner.post(&path, json!({})).await.is(200);

    assert_eq!(inbox(&ada).await.each("title"), ["Board approval"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_break_glass_read_tells_the_owner_even_if_they_stopped_following(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    let task = ada.private_task().await;
    ada.share(&task, &ben).await;
    follow(&ben, &task).await;
    ada.delete("issues/ACM-1/follow").await.is(200);
    let read = "issues/ACM-1?breakGlass=true&reason=*Audit*";
    acme.owner.get(read).await.is(200);

    let items = inbox(&ada).await;
    assert_eq!(items.each("kind"), ["break_glass"]);
    assert!(
        items[0]["snippet"]
            .text()
            .ends_with("Their reason: *Audit*")
    );
    assert_eq!(kinds(&ben).await, ["shared"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_appointment_tells_the_new_owner_and_the_people_of_the_tasks(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    let heir = acme.member("heir").await;
    let task = json!({ "visibility": "private", "assigneeUserId": ben.id });
    let task = ada.task(task).await;
    let admin = &acme.owner;
    admin.delete(&format!("C/members/{}", ada.id)).await.is(200);
    let appointment = json!({ "ids": [task], "userId": heir.id });
    admin
        .post("C/orphaned-work/appoint", appointment)
        .await
        .is(200);

    assert_eq!(kinds(&ben).await, ["owner_appointed", "assigned"]);
    let items = inbox(&heir).await;
    assert_eq!(items.each("kind"), ["owner_appointed"]);
    assert!(items[0]["snippet"].text().contains("made heir the owner"));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_plugin_is_named_as_an_actor_and_is_told_nothing(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let plugin = acme.plugin(&["issues.read", "issues.write"]).await;
    let created = plugin
        .host("issues.create", json!({ "title": "Filed" }))
        .await;
    assert!(created.status < 300, "{}", created.text);
    comment(&ada, "ACM-1", "Seen").await;
    let reply = json!({ "issueId": "ACM-1", "body": "Thanks" });
    let replied = plugin.host("issues.createComment", reply).await;
    assert!(replied.status < 300, "{}", replied.text);

    assert_eq!(inbox(&ada).await.each("actorType"), ["plugin"]);
    let rows = sqlx::query_scalar("SELECT count(*) FROM notifications");
    let rows: i64 = rows.fetch_one(&acme.app.pool).await.unwrap();
    assert_eq!(rows, 1);
}
