//! The company's labels. Labels on tasks are in `tracking/`.

use foldback_testkit::*;

async fn add(who: &Client, name: &str) -> String {
    let label = who.post("C/labels", json!({ "name": name })).await.is(201);
    label["id"].text().into()
}

async fn task_counts(who: &Client) -> Vec<Value> {
    let usage = who.get("C/label-usage").await.is(200);
    Vec::from_iter(usage.items().iter().map(|row| row["taskCount"].clone()))
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_label_is_created_listed_changed_and_deleted(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let fields = json!({ "name": " bug ", "color": "#E5484D" });
    let bug = ada.post("C/labels", fields).await.is(201);
    assert_eq!(bug["name"], "bug");
    assert_eq!(bug["color"], "#e5484d");
    assert_eq!(bug["companyId"], acme.id);
    add(&ada, "Design").await;
    add(&ada, "API").await;
    let labels = acme.owner.get("C/labels").await.is(200);
    assert_eq!(labels.each("name"), ["API", "bug", "Design"]);
    assert_eq!(labels[1], bug);

    let path = format!("labels/{}", bug["id"].text());
    let edit = json!({ "name": "Bug", "color": "ABC" });
    let edited = ada.patch(&path, edit.clone()).await.is(200);
    assert_eq!(edited["name"], "Bug");
    assert_eq!(edited["color"], "#aabbcc");
    assert_eq!(ada.patch(&path, edit).await.is(200), edited);

    assert_eq!(ada.delete(&path).await.is(200), edited);
    ada.delete(&path).await.fails(404, "Label not found");
    let labels = ada.get("C/labels").await.is(200);
    assert_eq!(labels.each("name"), ["API", "Design"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn names_differ_by_more_than_case_and_spaces(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let first = add(owner, "Été plan").await;
    let other = add(owner, "Ete plan").await;
    let twins = ["ÉTÉ PLAN", "été\u{a0} plan", "E\u{301}te\u{301}plan"];
    for name in twins {
        let refused = owner.post("C/labels", json!({ "name": name })).await;
        refused.fails(409, "already a label called Été plan");
        assert_eq!(refused.is(409)["details"]["labelId"], first);
    }
    let rename = json!({ "name": "été plan" });
    let refused = owner.patch(&format!("labels/{other}"), rename).await;
    refused.fails(409, "already_exists");

    let globex = acme.app.company("Globex").await;
    add(&globex.owner, "Été plan").await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_bad_name_or_colour_is_explained_and_a_missing_colour_is_chosen(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    let cases = [
        (json!({ "name": "Bug", "color": "red" }), "such as #e5484d"),
        (json!({ "name": " " }), "must not be blank"),
        (json!({ "name": "é".repeat(49) }), "at most 48"),
    ];
    for (fields, cause) in cases {
        owner.post("C/labels", fields).await.fails(400, cause);
    }
    add(&owner, &"é".repeat(48)).await;
    add(&owner, "Bug").await;
    let labels = owner.get("C/labels").await.is(200);
    assert_ne!(labels[0]["color"], labels[1]["color"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn simultaneous_creates_make_one_label(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    let statuses = async |fields: Value| {
        let first = owner.post("C/labels", fields.clone());
        let second = owner.post("C/labels", fields);
        let (first, second) = tokio::join!(first, second);
        let mut statuses = [first.status, second.status];
        statuses.sort();
        statuses
    };
    let retried = json!({ "name": "Bug", "idempotencyKey": "once" });
    assert_eq!(statuses(retried).await, [200, 201]);
    assert_eq!(statuses(json!({ "name": "Docs" })).await, [201, 409]);
    let labels = owner.get("C/labels").await.is(200);
    assert_eq!(labels.each("name"), ["Bug", "Docs"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_thousand_labels_come_whole_or_in_pages_and_no_more_are_made(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let fill = "INSERT INTO labels (id, company_id, name, name_key, color)
        SELECT gen_random_uuid(), id, 'Tag ' || n, 'tag' || n, '#000000' FROM companies, generate_series(1, 999) n";
    acme.app.sql(fill).await;
    add(owner, "Last").await;
    let refused = owner.post("C/labels", json!({ "name": "More" })).await;
    refused.fails(422, "1000 labels");

    let whole = owner.get("C/labels").await.is(200);
    assert_eq!(whole.items().len(), 1000);
    let first = owner.get("C/labels?limit=600").await;
    let second = owner.get(&first.next().unwrap()).await;
    let paged = [first.is(200).items(), second.is(200).items()].concat();
    assert_eq!(paged, whole.items());
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn only_its_maker_or_an_admin_changes_a_label(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    let viewer = acme.person("vic", Role::Viewer).await;
    let scout = acme.agent("Scout", &acme.owner).await;
    let stranger = acme.app.company("Globex").await.owner;
    let path = format!("labels/{}", add(&ada, "Bug").await);
    let rename = json!({ "name": "Fault" });

    let refusals = [
        (&ben, 403, "whoever made a label"),
        (&scout, 403, "whoever made a label"),
        (&viewer, 403, "read_only"),
        (&stranger, 404, "Label not found"),
    ];
    for (who, status, cause) in refusals {
        who.patch(&path, rename.clone()).await.fails(status, cause);
        who.delete(&path).await.fails(status, cause);
    }
    let refused = viewer.post("C/labels", rename.clone()).await;
    refused.fails(403, "read_only");
    assert_eq!(viewer.get("C/labels").await.is(200).each("name"), ["Bug"]);

    acme.owner.patch(&path, rename).await.is(200);
    acme.owner.delete(&path).await.is(200);
    let own = format!("labels/{}", add(&scout, "Found").await);
    scout.delete(&own).await.is(200);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn counts_leave_out_hidden_tasks_and_a_delete_reaches_them(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let ada = acme.member("ada").await;
    let bug = add(owner, "Bug").await;
    let legal = add(owner, "Legal").await;
    ada.task(json!({ "labelIds": [bug] })).await;
    let fields = json!({ "labelIds": [bug, legal], "visibility": "private" });
    let secret = ada.task(fields).await;
    assert_eq!(task_counts(&ada).await, [2, 1]);
    assert_eq!(task_counts(owner).await, [1, 0]);

    owner.delete(&format!("labels/{legal}")).await.is(200);
    assert_eq!(ada.issue(&secret).await["labelIds"], json!([bug]));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_run_that_has_read_private_work_names_no_label(pool: PgPool) {
    let acme = Company::new(pool).await;
    let scout = acme.worker("Scout").await;
    let by_key = acme.owner.agent_acting_for_me(&scout).await;
    let bug = add(&by_key, "Bug").await;
    let fields = json!({ "visibility": "private", "assigneeAgentId": scout });
    let task = acme.owner.task(fields).await;
    let run = acme.next_run().await.unwrap().client;

    let secret = json!({ "name": "Hush" });
    let created = run.post("C/labels", secret.clone()).await;
    created.fails(403, "would_disclose");
    let renamed = run.patch(&format!("labels/{bug}"), secret).await;
    renamed.fails(403, "would_disclose");

    let labels = run.tool("list_labels", json!({})).await;
    assert_eq!(labels["items"].each("name"), ["Bug"]);
    run.update(&task, json!({ "labelIds": [bug] }))
        .await
        .is(200);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_feed_names_a_label_until_it_is_deleted_and_the_audit_log_never_does(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let ada = acme.member("ada").await;
    let path = format!("labels/{}", add(owner, "Bug").await);
    owner.patch(&path, json!({ "name": "Fault" })).await.is(200);
    let feed = ada.get("C/activity?entityType=label").await.is(200);
    assert_eq!(feed.each("action"), ["label.updated", "label.created"]);
    let details = json!({ "name": "Fault", "fields": ["name"] });
    assert_eq!(feed[0]["details"], details);
    let shell = ada.get("shell").await.is(200);
    assert_eq!(shell["labels"].each("name"), ["Fault"]);

    owner.delete(&path).await.is(200);
    let feed = ada.get("C/activity?entityType=label").await;
    assert_eq!(feed.is(200)[0]["action"], "label.deleted");
    assert!(!feed.text.contains("Fault"));
    let audit = owner.get("C/audit").await;
    assert!(audit.text.contains("label.updated"));
    assert!(!audit.text.contains("Fault"));
}
