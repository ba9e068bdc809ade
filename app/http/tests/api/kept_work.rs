//! Nothing that was written is lost unless its author or a manager chooses that.

use foldback_testkit::*;

const IMAGE: (&str, &str) = ("shot.png", "image/png");

async fn two_people(pool: PgPool) -> (Company, Client, Client) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let bob = acme.member("bob").await;
    (acme, ada, bob)
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_later_save_keeps_the_earlier_one_and_a_stale_one_is_refused(pool: PgPool) {
    let (_acme, ada, bob) = two_people(pool).await;
    let task = ada
        .task(json!({ "title": "First", "description": "one" }))
        .await;
    let edit = |text: &str| json!({ "description": text, "expectedDescriptionRevision": 1 });
    ada.update(&task, json!({ "priority": "high" }))
        .await
        .is(200);
    assert_eq!(
        ada.update(&task, edit("Ada's")).await.is(200)["descriptionRevision"],
        2
    );

    bob.update(&task, edit("Bob's"))
        .await
        .fails(409, "stale_revision");
    bob.update(&task, json!({ "title": "Second", "description": "Bob's" }))
        .await
        .is(200);

    let earlier = ada
        .get(&format!("issues/{task}/description-revisions"))
        .await
        .is(200);
    assert_eq!(earlier.each("description"), ["Ada's", "one"]);
    assert_eq!(earlier.each("title"), ["First", "First"]);
    assert_eq!(earlier.each("replacedByUserId"), [&bob.id, &ada.id]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn what_was_edited_out_before_publishing_is_not_published(pool: PgPool) {
    let (acme, ada, bob) = two_people(pool).await;
    let project = bob.project("Deals", "open").await;
    let fields = json!({
        "description": "The price is 9",
        "visibility": "private",
        "projectId": project,
    });
    let task = ada.task(fields).await;
    ada.update(
        &task,
        json!({ "description": "A deal", "visibility": "open" }),
    )
    .await
    .is(200);

    let path = format!("issues/{task}/description-revisions");
    assert_eq!(acme.owner.get(&path).await.is(200), json!([]));

    bob.patch(
        &format!("projects/{project}"),
        json!({ "visibility": "private" }),
    )
    .await
    .is(200);
    assert_eq!(bob.get(&path).await.is(200), json!([]));
    assert_eq!(
        ada.get(&path).await.is(200).each("description"),
        ["The price is 9"]
    );
}

/// Adds a document, a file and a work product, and returns the paths that delete them.
async fn add_one_of_each(author: &Client, task: &str, key: &str) -> [String; 3] {
    let document = format!("issues/{task}/documents/{key}");
    author
        .put(&document, json!({ "body": "Text" }))
        .await
        .is(201);
    let file = author
        .upload(&format!("C/issues/{task}/attachments"), IMAGE, "pixels")
        .await
        .is(201);
    let product = json!({ "type": "branch", "provider": "git", "title": "main" });
    let product = author
        .post(&format!("issues/{task}/work-products"), product)
        .await
        .is(201);
    [
        document,
        format!("attachments/{}", file["id"].text()),
        format!("work-products/{}", product["id"].text()),
    ]
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_grantee_deletes_only_what_they_added(pool: PgPool) {
    let (_acme, ada, bob) = two_people(pool).await;
    let task = ada.private_task().await;
    ada.share(&task, &bob).await;
    let adas = add_one_of_each(&ada, &task, "adas").await;
    for path in &adas {
        bob.delete(path).await.fails(403, "manager_required");
    }

    let adas_product = &adas[2];
    bob.patch(adas_product, json!({ "title": "Gone" }))
        .await
        .is(403);
    bob.patch(adas_product, json!({ "status": "merged" }))
        .await
        .is(200);

    for (key, deleter) in [("one", &bob), ("two", &ada)] {
        for path in add_one_of_each(&bob, &task, key).await {
            deleter.delete(&path).await.is(200);
        }
    }

    let document = format!("issues/{task}/documents/joint");
    let begun = bob.put(&document, json!({ "body": "Bob's" })).await.is(201);
    ada.put(
        &document,
        json!({ "body": "Ada's", "baseRevisionId": begun["latestRevisionId"] }),
    )
    .await
    .is(200);
    bob.delete(&document).await.is(403);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_agent_deletes_a_comment_only_for_the_person_whom_it_wrote_it_for(pool: PgPool) {
    let (acme, ada, bob) = two_people(pool).await;
    let for_ada = acme.agent("Scout", &ada).await;
    let for_bob = bob.agent_acting_for_me(&for_ada.id).await;
    let task = ada.task(json!({})).await;
    let comments = format!("issues/{task}/comments");
    let comment = for_ada
        .post(&comments, json!({ "body": "Found it" }))
        .await
        .is(201);
    let path = format!("{comments}/{}", comment["id"].text());
    for_bob.delete(&path).await.is(403);
    for_ada.delete(&path).await.is(200);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_second_task_gets_a_copy_of_an_image_if_the_writer_can_read_it(pool: PgPool) {
    let (acme, ada, bob) = two_people(pool).await;
    let draft = ada.upload("C/assets/images", IMAGE, "pixels").await.is(201);
    let image = draft["contentPath"].text();
    let embeds = format!("![shot]({image})");
    let first = ada
        .task(json!({ "description": embeds, "visibility": "private" }))
        .await;
    bob.task(json!({ "description": embeds })).await;
    bob.get(image).await.is(404);

    let second = ada.task(json!({ "description": embeds })).await;
    ada.delete(&format!("issues/{first}")).await.is(200);
    ada.delete(&format!("attachments/{}", draft["id"].text()))
        .await
        .is(404);
    assert_eq!(bob.get(image).await.text, "pixels");

    ada.delete(&format!("issues/{second}")).await.is(200);
    ada.get(image).await.is(404);
    // The copy in the bin keeps the bytes that it shares with the original.
    ada.delete(&format!("bin/{first}")).await.is(200);
    assert_eq!(acme.app.stored_files(), 1);
    ada.delete(&format!("bin/{second}")).await.is(200);
    assert_eq!(acme.app.stored_files(), 0);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_comments_files_go_with_it_but_nobody_elses(pool: PgPool) {
    let (acme, ada, bob) = two_people(pool).await;
    let task = ada.task(json!({})).await;
    let attach = async |who: &Client| {
        who.upload(&format!("C/issues/{task}/attachments"), IMAGE, "pixels")
            .await
            .is(201)
    };

    let adas = attach(&ada).await;
    let attached = attach(&bob).await;
    let embedded = bob.upload("C/assets/images", IMAGE, "pixels").await.is(201);
    let used_twice = bob.upload("C/assets/images", IMAGE, "pixels").await.is(201);
    let embed = |file: &Value| format!("![shot]({})", file["contentPath"].text());

    let comments = format!("issues/{task}/comments");
    let takes_adas = json!({ "body": "Mine", "attachmentIds": [adas["id"]] });
    bob.post(&comments, takes_adas)
        .await
        .fails(400, "attachmentIds");
    let body = [&adas, &embedded, &used_twice].map(embed).join(" ");
    let comment = bob
        .post(
            &comments,
            json!({ "body": body, "attachmentIds": [attached["id"]] }),
        )
        .await
        .is(201);
    ada.update(&task, json!({ "description": embed(&used_twice) }))
        .await
        .is(200);
    bob.delete(&format!("{comments}/{}", comment["id"].text()))
        .await
        .is(200);

    for (file, status) in [
        (adas, 200),
        (attached, 404),
        (embedded, 404),
        (used_twice, 200),
    ] {
        assert_eq!(ada.get(file["contentPath"].text()).await.status, status);
    }
    assert_eq!(acme.app.stored_files(), 2);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_approval_keeps_each_earlier_payload_with_its_note(pool: PgPool) {
    let (_acme, ada, bob) = two_people(pool).await;
    let approval = ada.request(json!({ "payload": { "amount": 1 } })).await;
    let path = format!("approvals/{approval}");
    let ask = async |note: &str| {
        bob.post(
            &format!("{path}/request-revision"),
            json!({ "decisionNote": note }),
        )
        .await
        .is(200)
    };

    ask("Too little").await;
    ada.post(
        &format!("{path}/resubmit"),
        json!({ "payload": { "amount": 2 } }),
    )
    .await
    .is(200);
    ask("Still too little").await;
    bob.post(&format!("{path}/approve"), json!({}))
        .await
        .is(200);

    let earlier = ada.get(&format!("{path}/revisions")).await.is(200);
    assert_eq!(
        earlier.each("decisionNote"),
        ["Still too little", "Too little"]
    );
    assert_eq!(earlier[0]["payload"], json!({ "amount": 2 }));
    assert_eq!(earlier[1]["payload"], json!({ "amount": 1 }));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_approval_shows_its_payload_as_sent_or_refuses_it(pool: PgPool) {
    let (_acme, ada, bob) = two_people(pool).await;
    let payload = json!({
        "env": { "TARGET": "production" },
        "headers": { "Accept": "text/csv" },
        "maxTokens": 5,
    });
    let approval = ada.request(json!({ "payload": payload })).await;
    assert_eq!(
        bob.get(&format!("approvals/{approval}")).await.is(200)["payload"],
        payload
    );

    for (payload, path) in [
        (
            json!({ "env": { "STRIPE_API_KEY": "hunter2" } }),
            "payload.env.STRIPE_API_KEY",
        ),
        (
            json!({ "env": { "TOKEN": { "type": "plain", "value": "hunter2" } } }),
            "payload.env.TOKEN",
        ),
        (
            json!({ "steps": [{ "db": "postgres://app:hunter2@example.com/app" }] }),
            "payload.steps.db",
        ),
    ] {
        let refusal = ada
            .post(
                "C/approvals",
                json!({ "type": "request_board_approval", "payload": payload }),
            )
            .await;
        refusal.fails(422, path);
        assert!(!refusal.text.contains("hunter2"));
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_second_wake_does_not_replace_what_the_first_one_brought(pool: PgPool) {
    let (acme, ada, _) = two_people(pool).await;
    let agent = acme.worker("Scout").await;
    for order in ["first", "second", "second"] {
        let wake = json!({ "payload": { "order": order } });
        ada.post(&format!("agents/{agent}/wakeup"), wake)
            .await
            .is(202);
    }

    for order in ["first", "second"] {
        let run = acme.next_run().await.unwrap();
        assert!(run.run.briefing.prompt.contains(order));
        run.succeed().await;
    }
    assert!(acme.next_run().await.is_none());

    let task = ada.task(json!({ "assigneeAgentId": agent })).await;
    for body in ["Use tabs", "And be quick"] {
        ada.post(&format!("issues/{task}/comments"), json!({ "body": body }))
            .await
            .is(201);
    }

    let prompt = acme.next_run().await.unwrap().run.briefing.prompt;
    assert!(prompt.contains("Use tabs"), "{prompt}");
    assert!(prompt.contains("And be quick"), "{prompt}");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_decision_made_during_a_pause_wakes_the_agent_after_it(pool: PgPool) {
    let (acme, ada, _) = two_people(pool).await;
    let agent_id = acme.worker("Scout").await;
    let agent = ada.agent_acting_for_me(&agent_id).await;
    let task = ada
        .task(json!({ "assigneeAgentId": agent.id, "status": "blocked" }))
        .await;
    let approval = agent.request(json!({ "issueId": task })).await;
    let holds = format!("issues/{task}/tree-holds");
    ada.post(&holds, json!({ "mode": "pause" })).await.is(200);
    ada.post(&format!("approvals/{approval}/approve"), json!({}))
        .await
        .is(200);
    assert!(acme.next_run().await.is_none());

    ada.post(&holds, json!({ "mode": "resume" })).await.is(200);
    assert_eq!(
        acme.next_run().await.unwrap().variable("APPROVAL_STATUS"),
        "approved"
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_different_request_under_a_used_idempotency_key_is_refused(pool: PgPool) {
    let (_acme, ada, _) = two_people(pool).await;
    let task = ada.task(json!({})).await;
    let comments = format!("issues/{task}/comments");

    for (path, first, field, other) in [
        ("C/issues", json!({ "title": "One" }), "title", "Two"),
        (
            "C/projects",
            json!({ "name": "Deal" }),
            "visibility",
            "private",
        ),
        (&comments, json!({ "body": "One" }), "body", "Two"),
    ] {
        let retrying = ada.with("idempotency-key", "once");
        retrying.post(path, first.clone()).await.is(201);
        retrying.post(path, first.clone()).await.is(200);
        let mut second = first;
        second[field] = other.into();
        retrying
            .post(path, second)
            .await
            .fails(409, "idempotency_key_reused");
    }
    let by_identifier = json!({ "body": "One", "idempotencyKey": "once" });
    ada.post("issues/acm-1/comments", by_identifier)
        .await
        .is(200);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn only_a_manager_takes_a_locked_blocker_off(pool: PgPool) {
    let (acme, ada, bob) = two_people(pool).await;
    let task = ada.task(json!({})).await;
    let hidden = acme.owner.private_task().await;
    let locked = json!({ "blockedByIssueIds": [hidden] });
    let none = json!({ "blockedByIssueIds": [] });
    acme.owner.update(&task, locked.clone()).await.is(200);

    let blockers = async || ada.issue(&task).await["blockedBy"].items().len();

    bob.update(&task, none.clone()).await.is(200);
    ada.update(&task, locked).await.is(200);
    ada.post(
        &format!("issues/{task}/children"),
        json!({ "title": "Step", "blockParentUntilDone": true }),
    )
    .await
    .is(201);
    assert_eq!(blockers().await, 2);

    ada.update(&task, none).await.is(200);
    assert_eq!(blockers().await, 0);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_inbox_badge_leaves_out_questions_on_finished_tasks(pool: PgPool) {
    let (_acme, ada, _) = two_people(pool).await;
    let task = ada.task(json!({})).await;
    let question = json!({ "kind": "request_confirmation", "payload": { "prompt": "Go?" } });
    ada.post(&format!("issues/{task}/interactions"), question)
        .await
        .is(201);

    let badge = async || ada.get("C/sidebar-badges").await.is(200)["inbox"].clone();
    assert_eq!(badge().await, 1);

    ada.update(&task, json!({ "status": "done" })).await.is(200);
    assert_eq!(badge().await, 0);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn each_answer_reaches_the_agent(pool: PgPool) {
    let (acme, ada, _) = two_people(pool).await;
    let agent = acme.worker("Scout").await;
    let task = ada
        .task(json!({ "assigneeAgentId": agent, "status": "blocked" }))
        .await;
    let path = format!("issues/{task}/interactions");
    let mut answered = Vec::new();
    for _ in 0..2 {
        let question = json!({ "kind": "request_confirmation", "payload": { "prompt": "Go?" } });
        let id = ada.post(&path, question).await.is(201)["id"].take();
        ada.post(&format!("{path}/{}/accept", id.text()), json!({}))
            .await
            .is(200);
        answered.push(id);
    }

    for id in answered {
        let run = acme.next_run().await.unwrap();
        assert_eq!(run.run.briefing.context["interactionId"], id);
        run.succeed().await;
    }
}
