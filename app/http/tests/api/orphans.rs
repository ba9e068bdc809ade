use foldback_testkit::*;

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_admin_gives_a_leavers_private_work_a_new_owner_without_reading_it(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let leaver = acme.member("leaver").await;
    let heir = acme.member("heir").await;
    let project = leaver.project("Secret", "private").await;
    let task = leaver.private_task().await;
    let in_project = leaver.task(json!({ "projectId": project })).await;
    leaver
        .task(json!({ "visibility": "private", "responsibleUserId": heir.id }))
        .await;
    leaver.task(json!({})).await;
    let appoint = async |ids: &[&str], to: &Client| {
        owner
            .post(
                "C/orphaned-work/appoint",
                json!({ "ids": ids, "userId": to.id }),
            )
            .await
    };

    appoint(&[&task], owner).await.is(404);

    owner
        .delete(&format!("C/members/{}", leaver.id))
        .await
        .is(200);
    let listed = json!([
        { "id": project, "identifier": null },
        { "id": task, "identifier": "ACM-1" },
        { "id": in_project, "identifier": "ACM-2" },
    ]);
    assert_eq!(owner.get("C/orphaned-work").await.is(200), listed);

    heir.get("C/orphaned-work").await.is(403);
    appoint(&["ACM-1", "ACM-3"], owner).await.is(404);
    let viewer = acme.person("viewer", Role::Viewer).await;
    appoint(&[&task], &viewer).await.fails(422, "viewer");
    appoint(&["acm-1", &project], &heir).await.is(200);

    assert_eq!(
        heir.issue(&task).await["project"]["personalOwnerUserId"],
        heir.id
    );
    assert_eq!(
        heir.get(&format!("projects/{project}")).await.is(200)["privacyOwnerUserId"],
        heir.id
    );

    for task in [&task, &in_project] {
        let notice = heir.get(&format!("issues/{task}/comments")).await.is(200)[0].take();
        assert_eq!(notice["authorType"], "system", "{notice}");
        assert!(
            notice["body"].text().contains("made heir the owner"),
            "{notice}"
        );
        assert!(!owner.reads(task).await);
    }
    assert_eq!(owner.get("C/orphaned-work").await.is(200), json!([]));
    assert_eq!(heir.issue(&in_project).await["canManage"], true);

    let appointments = owner
        .get("C/audit?action=issue.owner_appointed,project.owner_appointed")
        .await
        .is(200);
    // The task, the project, and the task that passed with the project.
    assert_eq!(appointments.items().len(), 3);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_project_that_changes_hands_leaves_a_notice_below_a_seal_and_nothing_to_its_old_owner(
    pool: PgPool,
) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let leaver = acme.member("leaver").await;
    let maya = acme.member("maya").await;
    let project = leaver.project("Secret", "open").await;
    let sealed = maya
        .task(json!({ "projectId": project, "visibility": "private" }))
        .await;
    let below = maya
        .task(json!({ "parentId": sealed, "projectId": null }))
        .await;
    leaver
        .patch(
            &format!("projects/{project}"),
            json!({ "visibility": "private" }),
        )
        .await
        .is(200);
    leaver
        .post(
            &format!("projects/{project}/access-members"),
            maya.subject(),
        )
        .await
        .is(201);
    maya.update(&below, json!({ "projectId": project }))
        .await
        .is(200);
    owner
        .delete(&format!("C/members/{}", leaver.id))
        .await
        .is(200);
    owner
        .post(
            "C/orphaned-work/appoint",
            json!({ "ids": [project], "userId": owner.id }),
        )
        .await
        .is(200);

    let comments = owner.get(&format!("issues/{below}/comments")).await.is(200);
    assert_eq!(comments.each("authorType"), ["system"]);

    let rejoined = acme.member("leaver").await;
    assert!(!rejoined.reads(&below).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn ownerless_work_is_counted_and_passes_with_the_ownerless_tasks_under_it(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let leaver = acme.member("leaver").await;
    let heir = acme.member("heir").await;
    let maya = acme.member("maya").await;
    let top = leaver.private_task().await;
    let child = leaver.task(json!({ "parentId": top })).await;
    let grandchild = leaver.task(json!({ "parentId": child })).await;
    let of_maya = json!({ "parentId": top, "responsibleUserId": maya.id });
    let of_maya = leaver.task(of_maya).await;
    let elsewhere = leaver.private_task().await;
    let membership = format!("C/members/{}", leaver.id);
    owner.delete(&membership).await.is(200);

    let summary = owner.get("C/orphaned-work/summary").await.is(200);
    assert_eq!(summary["orphanCount"], 4);
    heir.get("C/orphaned-work/summary").await.is(403);

    let appointment = json!({ "ids": [top], "userId": heir.id });
    let appointed = owner.post("C/orphaned-work/appoint", appointment).await;
    appointed.is(200);
    for task in [&top, &child, &grandchild] {
        assert_eq!(heir.issue(task).await["responsibleUserId"], heir.id);
        let notices = heir.get(&format!("issues/{task}/comments")).await.is(200);
        assert_eq!(notices.items().len(), 1, "{task}");
    }
    assert_eq!(heir.issue(&of_maya).await["responsibleUserId"], maya.id);
    assert!(!heir.reads(&elsewhere).await);
    assert_eq!(
        owner.get("C/orphaned-work/summary").await.is(200),
        json!({ "orphans": [{ "id": elsewhere, "identifier": "ACM-5" }], "orphanCount": 1 })
    );
}
