use foldback_testkit::*;

async fn add(by: &Client, project: &str, who: &Client) -> Reply {
    by.post(&format!("projects/{project}/access-members"), who.subject())
        .await
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn membership_reads_a_private_project_and_manages_nothing(pool: PgPool) {
    let acme = Company::new(pool).await;
    let olga = acme.member("olga").await;
    let maya = acme.member("maya").await;
    let project = olga.project("Vault", "private").await;
    let task = olga.task(json!({ "projectId": project })).await;

    assert_eq!(acme.owner.get("C/projects").await.is(200), json!([]));

    let membership = add(&olga, &project, &maya).await.is(201);
    assert_eq!(
        maya.issue(&task).await["project"]["privacyOwnerUserId"],
        olga.id
    );

    add(&maya, &project, &acme.owner)
        .await
        .fails(403, "manager_required");
    maya.patch("projects/vault", json!({ "visibility": "open" }))
        .await
        .fails(403, "manager_required");

    let members = maya.get("projects/vault/access-members").await.is(200);
    assert_eq!(members.each("subjectDisplayName"), ["olga", "maya"]);

    let path = |member: &Value| format!("projects/vault/access-members/{}", member["id"].text());
    olga.delete(&path(&members[0]))
        .await
        .fails(422, "project_owner");
    olga.delete(&path(&membership)).await.is(200);
    assert!(!maya.reads(&task).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_shared_task_does_not_show_its_project(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let project = owner.project("Vault", "private").await;
    let task = owner.task(json!({ "projectId": project })).await;
    owner.share(&task, &maya).await;
    let seen = maya.issue(&task).await;

    assert!(seen["project"].is_null());
    assert_eq!(seen["projectId"], project);

    let subtask = maya.task(json!({ "parentId": task })).await;
    assert_eq!(maya.issue(&subtask).await["projectId"], project);

    let her_own = maya.project("Vault", "open").await;
    assert_eq!(her_own, maya.get("projects/vault").await.is(200)["id"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn hiding_a_project_hides_its_tasks_and_opening_it_leaves_them_private(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let noor = acme.member("noor").await;
    let project = owner.project("Site", "open").await;
    let task = owner.task(json!({ "projectId": project })).await;
    let secret = noor
        .task(json!({ "projectId": project, "visibility": "private" }))
        .await;

    owner
        .patch("projects/site", json!({ "visibility": "private" }))
        .await
        .is(200);
    assert!(!maya.reads(&task).await);

    add(owner, &project, &maya).await.is(201);
    let under_secret = noor.task(json!({ "parentId": secret })).await;
    assert!(maya.reads(&task).await);
    assert!(!maya.reads(&secret).await);
    assert!(!maya.reads(&under_secret).await);

    owner
        .patch("projects/site", json!({ "visibility": "open" }))
        .await
        .is(200);
    assert!(!maya.reads(&task).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_project_is_edited_archived_and_deleted(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let project = owner.project("Site", "open").await;
    let fields =
        json!({ "name": "Web Site", "targetDate": "2030-1-31", "archivedAt": "2030-01-31" });

    assert_eq!(
        maya.patch("projects/Site", fields).await.is(200)["targetDate"],
        "2030-01-31"
    );
    assert_eq!(owner.get("C/projects").await.is(200), json!([]));

    let with_archived = owner.get("C/projects?includeArchived=True").await.is(200);
    assert_eq!(with_archived.each("urlKey"), ["web-site"]);

    let task = maya.task(json!({ "projectId": project })).await;
    owner
        .delete("projects/web-site")
        .await
        .fails(409, "not_empty");
    maya.update(&task, json!({ "visibility": "private" }))
        .await
        .is(200);
    owner.delete("projects/web-site").await.is(200);
    assert!(maya.issue(&task).await["projectId"].is_null());
    assert!(!owner.reads(&task).await);
}
