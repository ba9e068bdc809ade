use foldback_testkit::*;

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_admin_gives_a_leavers_private_work_a_new_owner_without_reading_it(pool: PgPool) {
    let acme = Company::new(pool).await;
    let (owner, leaver, heir) = (&acme.owner, acme.member("leaver").await, acme.member("heir").await);
    let (project, task) = (leaver.project("Secret", "private").await, leaver.private_task().await);
    let in_project = leaver.task(json!({ "projectId": project })).await;
    leaver.task(json!({ "visibility": "private", "responsibleUserId": heir.id })).await;
    leaver.task(json!({})).await;
    let appoint = async |ids: &[&str], to: &Client| {
        owner.post("C/orphaned-work/appoint", json!({ "ids": ids, "userId": to.id })).await
    };
    appoint(&[&task], owner).await.is(404);

    owner.delete(&format!("C/members/{}", leaver.id)).await.is(200);
    let listed = json!([{ "id": project, "identifier": null }, { "id": task, "identifier": "ACM-1" }, { "id": in_project, "identifier": "ACM-2" }]);
    assert_eq!(owner.get("C/orphaned-work").await.is(200), listed);
    heir.get("C/orphaned-work").await.is(403);
    appoint(&["ACM-1", "ACM-3"], owner).await.is(404);
    appoint(&[&task], &acme.person("viewer", Role::Viewer).await).await.fails(422, "viewer");
    appoint(&["acm-1", &project], &heir).await.is(200);

    assert_eq!(heir.issue(&task).await["project"]["personalOwnerUserId"], heir.id);
    assert_eq!(heir.get(&format!("projects/{project}")).await.is(200)["privacyOwnerUserId"], heir.id);
    for task in [&task, &in_project] {
        let notice = heir.get(&format!("issues/{task}/comments")).await.is(200)[0].take();
        assert!(notice["authorType"] == "system" && notice["body"].text().contains("made heir the owner"), "{notice}");
        assert!(!owner.reads(task).await);
    }
    assert_eq!(owner.get("C/orphaned-work").await.is(200).each("identifier"), ["ACM-2"]);
    assert_eq!(
        owner.get("C/audit?action=issue.owner_appointed,project.owner_appointed").await.is(200).items().len(),
        2
    );
}
