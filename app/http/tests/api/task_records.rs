use foldback_testkit::*;

const INTERACTIONS: &str = "issues/ACM-1/interactions";

#[sqlx::test(migrator = "MIGRATIONS")]
async fn one_work_product_of_a_type_is_primary(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    owner.task(json!({})).await;
    let add = async |title: &str, url: &str| {
        let product = json!({
            "type": "pull_request",
            "provider": "github",
            "title": title,
            "url": url,
            "isPrimary": true,
        });
        owner.post("issues/ACM-1/work-products", product).await
    };

    add("x", "javascript:alert(1)")
        .await
        .fails(400, "url: must be an http");
    let first = add("First", "https://example.com/1").await.is(201);
    assert_eq!(first["status"], "active");
    assert_eq!(first["reviewState"], "none");

    add("Second", "https://example.com/2").await.is(201);
    let path = format!("work-products/{}", first["id"].text());
    let changed = owner
        .patch(&path, json!({ "status": " Merged", "url": null }))
        .await
        .is(200);
    assert_eq!(changed["status"], "merged");
    assert_eq!(changed["url"], Value::Null);
    assert_eq!(changed["isPrimary"], false);
    assert_eq!(
        owner.issue("ACM-1").await["workProducts"].each("title"),
        ["Second", "First"]
    );

    owner.delete(&path).await.is(200);
    owner
        .delete(&path)
        .await
        .fails(404, "Work product not found");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_confirmation_is_settled_once_and_by_a_person(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let agent = acme.agent("Scout", &acme.owner).await;
    owner.task(json!({})).await;

    agent
        .post(
            INTERACTIONS,
            json!({ "kind": "request_confirmation", "payload": {} }),
        )
        .await
        .fails(400, "payload.prompt");
    let ask = json!({
        "kind": "request_confirmation",
        "payload": { "version": 1, "prompt": "Ship?" },
        "idempotencyKey": "k",
    });
    let asked = agent.post(INTERACTIONS, ask.clone()).await.is(201);
    assert_eq!(agent.post(INTERACTIONS, ask).await.is(200), asked);

    let route = |verb| format!("{INTERACTIONS}/{}/{verb}", asked["id"].text());
    agent
        .post(&route("accept"), json!({}))
        .await
        .fails(403, "Board access required");
    owner
        .post(&route("respond"), json!({ "answers": [] }))
        .await
        .fails(422, "takes accept");
    let accepted = owner.post(&route("accept"), json!({})).await.is(200);
    assert_eq!(accepted["status"], "accepted");
    assert_eq!(accepted["resolvedByUserId"], owner.id);

    owner
        .post(&route("reject"), json!({}))
        .await
        .fails(409, "interaction_already_resolved");
    agent
        .post(&route("cancel"), json!({}))
        .await
        .fails(409, "interaction_already_resolved");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn answers_must_fit_the_questions(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    owner.task(json!({})).await;
    let options = json!([{ "id": "a", "label": "A" }, { "id": "b", "label": "B" }]);
    let question =
        json!({ "id": "q", "prompt": "Which?", "selectionMode": "single", "options": options });
    let ask = |questions| {
        json!({
            "kind": "ask_user_questions",
            "payload": { "version": 1, "questions": questions },
        })
    };

    owner
        .post(INTERACTIONS, ask(json!([question, question])))
        .await
        .fails(400, "must not repeat");
    let asked = owner
        .post(INTERACTIONS, ask(json!([question])))
        .await
        .is(201);
    let respond = async |question: &str, options: &[&str]| {
        let answers = json!({ "answers": [{ "questionId": question, "optionIds": options }] });
        owner
            .post(
                &format!("{INTERACTIONS}/{}/respond", asked["id"].text()),
                answers,
            )
            .await
    };
    respond("x", &["a"]).await.fails(400, "no question x");
    respond("q", &["c"]).await.fails(400, "no option c");
    respond("q", &["a", "b"])
        .await
        .fails(400, "takes one option");
    respond("q", &[]).await.fails(400, "needs an answer");
    assert_eq!(
        respond("q", &["b"]).await.is(200)["result"]["answers"],
        json!([{ "questionId": "q", "optionIds": ["b"] }])
    );
    assert_eq!(
        owner.get(INTERACTIONS).await.is(200).each("status"),
        ["answered"]
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_heartbeat_context_has_what_a_run_starts_from(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    let parent = owner.task(json!({ "title": "Parent" })).await;
    let blocker = owner.task(json!({})).await;
    owner
        .task(json!({ "parentId": parent, "blockedByIssueIds": [blocker] }))
        .await;
    let first = owner
        .post("issues/ACM-3/comments", json!({ "body": "First" }))
        .await
        .is(201);
    let last = owner
        .post("issues/ACM-3/comments", json!({ "body": "Last" }))
        .await
        .is(201);
    for key in ["plan", "continuation-summary"] {
        owner
            .put(
                &format!("issues/ACM-3/documents/{key}"),
                json!({ "body": key }),
            )
            .await
            .is(201);
    }

    let context = owner
        .get(&format!(
            "issues/ACM-3/heartbeat-context?wakeCommentId={}",
            first["id"].text()
        ))
        .await
        .is(200);
    assert_eq!(
        context["commentCursor"],
        json!({
            "totalComments": 2,
            "latestCommentId": last["id"],
            "latestCommentAt": last["createdAt"],
        })
    );

    let texts = [
        &context["wakeComment"],
        &context["continuationSummary"],
        &context["issue"]["planDocument"],
    ];
    assert_eq!(
        texts.map(|text| &text["body"]),
        ["First", "continuation-summary", "plan"]
    );
    assert_eq!(context["ancestors"].each("title"), ["Parent"]);

    let attention = async || owner.issue("ACM-3").await["blockerAttention"].take();
    assert_eq!(attention().await["terminalBlocker"]["identifier"], "ACM-2");

    owner
        .update(
            &blocker,
            json!({ "status": "todo", "assigneeUserId": owner.id }),
        )
        .await
        .is(200);
    assert_eq!(attention().await["state"], "covered");

    owner
        .update(&blocker, json!({ "status": "done" }))
        .await
        .is(200);
    assert_eq!(attention().await["state"], "none");
}
