//! Nobody hides other people's work by gathering it under their own, and a hiding can be undone.

use foldback_testkit::*;

#[sqlx::test(migrator = "MIGRATIONS")]
async fn hiding_what_a_non_manager_moved_there_is_refused_by_name(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let bob = acme.member("bob").await;
    let adas = ada.task(json!({})).await;
    let project = bob.project("Mine", "open").await;
    let parent = bob.task(json!({})).await;
    let vault = bob.private_task().await;
    let hide = json!({ "visibility": "private" });

    // Each attempt moves Ada's task under something of Bob's, and then tries to hide that.
    let attempts = [
        (
            json!({ "projectId": project }),
            format!("projects/{project}"),
            hide.clone(),
        ),
        (
            json!({ "projectId": null, "parentId": parent }),
            format!("issues/{parent}"),
            hide.clone(),
        ),
        (
            json!({}),
            format!("issues/{parent}"),
            json!({ "parentId": vault }),
        ),
    ];
    for (gather, path, hiding) in attempts {
        bob.update(&adas, gather).await.is(200);
        let refusal = bob.patch(&path, hiding).await;
        refusal.fails(409, "ACM-1");
        assert_eq!(refusal.is(409)["details"]["issues"].each("id"), [&adas]);
        assert_eq!(acme.owner.issue(&adas).await["visibility"], "open");
    }

    // Once Ada has moved it there herself, Bob may hide it.
    ada.update(&adas, json!({ "parentId": null })).await.is(200);
    ada.update(&adas, json!({ "parentId": parent }))
        .await
        .is(200);
    bob.update(&parent, hide).await.is(200);
    assert!(!acme.owner.reads(&adas).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn restore_hidden_opens_what_the_hiding_closed_unless_others_wrote_in_it(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let bob = acme.member("bob").await;
    let project = bob.project("Backlog", "open").await;
    let parent = bob.task(json!({})).await;
    let places = [
        (
            format!("projects/{project}"),
            json!({ "projectId": project }),
        ),
        (format!("issues/{parent}"), json!({ "parentId": parent })),
    ];
    for (path, place) in places {
        let untouched = ada.task(place.clone()).await;
        let below_untouched = ada.task(json!({ "parentId": untouched })).await;
        let written_in = ada.task(place.clone()).await;
        let below_written_in = ada.task(json!({ "parentId": written_in })).await;
        let bobs = bob.task(place.clone()).await;
        let private_before = bob.task(place.clone()).await;
        bob.update(&private_before, json!({ "visibility": "private" }))
            .await
            .is(200);

        bob.patch(&path, json!({ "visibility": "private" }))
            .await
            .is(200);
        let created_since = bob.task(place).await;
        ada.upload(
            &format!("C/issues/{written_in}/attachments"),
            ("x", "text/plain"),
            "x",
        )
        .await
        .is(201);
        bob.post(
            &format!("issues/{bobs}/comments"),
            json!({ "body": "Mine" }),
        )
        .await
        .is(201);

        bob.patch(&path, json!({ "restoreHidden": true }))
            .await
            .fails(400, "restoreHidden");
        bob.patch(
            &path,
            json!({ "visibility": "open", "restoreHidden": true }),
        )
        .await
        .is(200);
        for task in [&untouched, &below_untouched, &bobs] {
            assert!(acme.owner.reads(task).await, "{path}");
        }
        for task in [
            &written_in,
            &below_written_in,
            &private_before,
            &created_since,
        ] {
            assert!(!acme.owner.reads(task).await, "{path}");
        }
    }
}
