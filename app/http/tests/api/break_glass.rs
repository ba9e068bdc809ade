use foldback_testkit::*;

const BREAK_GLASS: &str = "issues/ACM-1?breakGlass=true";

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_admin_reads_once_and_leaves_a_row_and_a_notice(pool: PgPool) {
    let acme = Company::new(pool).await;
    let admin = acme.person("adam", Role::Admin).await;
    let maya = acme.member("maya").await;
    let task = maya
        .task(json!({ "title": "Secret", "visibility": "private" }))
        .await;
    let detail = admin
        .get(&format!("{BREAK_GLASS}&reason=%3Cb%3EAudit%20ACM-9"))
        .await
        .is(200);
    assert_eq!(detail["title"], "Secret");
    assert_eq!(detail["canManage"], false);
    assert!(detail["project"].is_null());
    assert!(!admin.reads(&task).await);

    admin.get("issues/ACM-1/comments").await.is(404);

    let event = &admin
        .get("C/audit?action=issue.break_glass_read")
        .await
        .is(200)[0];
    assert_eq!(event["actorId"], admin.id);
    assert_eq!(event["entityId"], task);
    assert!(!event.to_string().contains("Audit"));

    let notice = &maya.get("issues/ACM-1/comments?html=true").await.is(200)[0];
    assert_eq!(notice["authorType"], "system");
    assert_eq!(notice["presentation"]["kind"], "system_notice");
    assert_eq!(notice["presentation"]["tone"], "warning");
    assert!(notice["body"].text().starts_with("adam (adam@example.com)"));
    assert!(notice["body"].text().ends_with("<b>Audit ACM-9"));
    assert!(!notice["bodyHtml"].text().contains('<'));

    maya.delete(&format!("issues/ACM-1/comments/{}", notice["id"].text()))
        .await
        .is(403);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn for_anyone_else_the_flag_changes_nothing(pool: PgPool) {
    let acme = Company::new(pool).await;
    let maya = acme.person("maya", Role::Admin).await;
    maya.private_task().await;
    let others = [
        acme.member("noor").await,
        acme.agent("Scout", &acme.owner).await,
        acme.app.company("Globex").await.owner,
    ];
    let before = acme.app.dump().await;
    let missing = acme.owner.get("issues/ACM-2?breakGlass=true").await.is(404);

    for other in others {
        assert_eq!(other.get(BREAK_GLASS).await.is(404), missing);
    }
    assert_eq!(maya.get(BREAK_GLASS).await.is(200)["canManage"], true);
    assert_eq!(acme.app.dump().await, before);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn neither_another_site_nor_a_link_breaks_the_glass(pool: PgPool) {
    let acme = Company::new(pool).await;
    let maya = acme.member("maya").await;
    maya.private_task().await;
    acme.owner
        .post(
            "auth/change-password",
            json!({ "newPassword": "long enough" }),
        )
        .await
        .is(200);

    let credentials = json!({ "email": "acme-owner@example.com", "password": "long enough" });
    let signed_in = acme
        .app
        .nobody()
        .post("auth/sign-in/email", credentials)
        .await;
    let browser = acme
        .app
        .nobody()
        .with("cookie", signed_in.header("set-cookie").unwrap());
    let fetch = |site, mode| {
        browser
            .with("sec-fetch-site", site)
            .with("sec-fetch-mode", mode)
    };

    let before = acme.app.dump().await;
    for tricked in [
        browser.clone(),
        browser.with("origin", "http://elsewhere.test"),
        fetch("cross-site", "cors"),
        fetch("same-origin", "navigate"),
    ] {
        tricked.get(BREAK_GLASS).await.is(404);
    }
    assert_eq!(acme.app.dump().await, before);

    fetch("same-origin", "cors").get(BREAK_GLASS).await.is(200);
    browser
        .with_session(&signed_in)
        .post(
            "/rpc/get_issue",
            json!({ "id": "ACM-1", "breakGlass": true }),
        )
        .await
        .is(200);
}
