use foldback_model::companies::PrivacyMode;
use foldback_testkit::*;

#[sqlx::test(migrator = "MIGRATIONS")]
async fn shadow_and_off_relax_reading_and_nothing_else(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let admin = &acme.owner;
    let task = ada
        .task(json!({ "title": "Secret", "visibility": "private" }))
        .await;
    let approval = ada.request(json!({ "issueId": task })).await;
    let before = acme.app.dump().await;

    for mode in [PrivacyMode::Shadow, PrivacyMode::Off] {
        let relaxed = acme
            .app
            .beside(|settings| settings.privacy_mode = mode)
            .await;
        let admin = admin.at(&relaxed);
        let read = admin.issue(&task).await;
        assert_eq!(read["canManage"], false);
        assert_eq!(read["project"]["visibility"], "private");
        assert_eq!(admin.titles("").await, ["Secret"]);
        assert_eq!(admin.get("C/issues/count").await.is(200)["count"], 1);
        assert_eq!(
            ada.at(&relaxed).get("C/issues/count").await.is(200)["count"],
            1
        );
        assert_eq!(ada.at(&relaxed).issue(&task).await["canManage"], true);

        admin
            .get("issues/ACM-1/access-grants")
            .await
            .fails(403, "manager_required");
        admin
            .post("issues/ACM-1/access-grants", admin.subject())
            .await
            .is(404);
        admin
            .update(&task, json!({ "assigneeUserId": admin.id }))
            .await
            .is(404);
        admin
            .update(&task, json!({ "visibility": "open" }))
            .await
            .is(404);
        admin
            .post("C/issues", json!({ "title": "x", "parentId": task }))
            .await
            .is(404);
        admin
            .post(
                &format!("projects/{}/access-members", read["projectId"].text()),
                admin.subject(),
            )
            .await
            .is(404);
        admin
            .post(&format!("approvals/{approval}/approve"), json!({}))
            .await
            .is(404);
        assert!(admin.reads(&task).await);
        relaxed.service.close().await;
    }
    assert!(acme.app.dump().await == before);
    assert!(!admin.reads(&task).await);
}
