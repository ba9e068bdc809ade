use foldback_service::accounts::{new_password_link, new_setup_token};
use foldback_testkit::*;

/// Starts a sign-in. Returns its path, the body that approves it, and a client with its key.
async fn challenge(app: &App) -> (String, Value, Client) {
    let made = app
        .nobody()
        .post("cli-auth/challenges", json!({ "command": "sample login" }))
        .await
        .is(201);
    assert_eq!(
        made["approvalUrl"],
        format!("http://foldback.test{}", made["approvalPath"].text())
    );
    let holder = app.nobody().with_key(made["boardApiToken"].text());
    (
        format!("/api{}", made["pollPath"].text()),
        json!({ "token": made["token"] }),
        holder,
    )
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_command_lines_key_works_only_once_a_person_with_its_token_approves(pool: PgPool) {
    let acme = Company::new(pool).await;
    let (path, token, holder) = challenge(&acme.app).await;
    let approve = format!("{path}/approve");

    acme.owner
        .post(&approve, json!({ "token": "wrong" }))
        .await
        .fails(404, "not_found");
    let agent = acme.agent("Scout", &acme.owner).await;
    agent
        .post(&approve, token.clone())
        .await
        .fails(403, "board_required");
    holder
        .get("cli-auth/me")
        .await
        .fails(401, "unauthenticated");

    acme.owner.post(&approve, token.clone()).await.is(200);
    let latecomer = acme.member("latecomer").await;
    latecomer.post(&approve, token).await.is(200);
    assert_eq!(
        holder.get("cli-auth/me").await.is(200)["userId"],
        acme.owner.id
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn challenges_expire_and_are_limited(pool: PgPool) {
    let acme = Company::new(pool).await;
    let (path, token, holder) = challenge(&acme.app).await;
    for _ in 1..100 {
        challenge(&acme.app).await;
    }

    acme.app
        .nobody()
        .post("cli-auth/challenges", json!({ "command": "x" }))
        .await
        .fails(429, "rate_limited");
    acme.app
        .sql("UPDATE cli_challenges SET expires_at = now()")
        .await;
    acme.owner
        .post(&format!("{path}/approve"), token)
        .await
        .fails(422, "expired");
    holder
        .get("cli-auth/me")
        .await
        .fails(401, "unauthenticated");
    challenge(&acme.app).await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_password_link_works_once_ends_other_sessions_and_is_audited(pool: PgPool) {
    let acme = Company::new(pool).await;
    let nobody = acme.app.nobody();
    let email = " Acme-Owner@example.com".parse().unwrap();
    let link = async || {
        let path = new_password_link(&acme.app.service, &email).await.unwrap();
        let token = &path["/password/".len()..];
        json!({ "token": token, "password": "long enough" })
    };
    let replaced = link().await;
    let first = link().await;

    nobody
        .post("auth/set-password", replaced)
        .await
        .fails(404, "unknown, used or expired");
    let signed_in = nobody.post("auth/set-password", first.clone()).await;
    let session = nobody.with_session(&signed_in);
    session.get("cli-auth/me").await.is(200);
    nobody.post("auth/set-password", first).await.is(404);

    let second = link().await;
    let signed_in = nobody.post("auth/set-password", second).await;
    let latest = nobody.with_session(&signed_in);
    session.get("cli-auth/me").await.is(401);
    let late = link().await;
    acme.app
        .sql("UPDATE password_links SET expires_at = now()")
        .await;
    nobody.post("auth/set-password", late).await.is(404);
    let audit = latest
        .in_company_of(&acme.owner)
        .get("C/audit?action=user.password_link_created")
        .await
        .is(200);
    assert_eq!(audit.each("actorId"), ["operator"; 4]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_link_can_be_checked_without_using_it(pool: PgPool) {
    let app = App::new(pool);
    let nobody = app.nobody();
    let token = new_setup_token(&app.service).await.unwrap().unwrap();
    let setup_link = format!("auth/setup-links/{token}");
    nobody.get("auth/setup-links/wrong").await.is(404);
    nobody.get(&setup_link).await.is(200);
    let owner = json!({
        "token": token,
        "name": "Ada",
        "email": "ada@example.com",
        "password": "long enough",
        "companyName": "Acme",
    });
    nobody.post("auth/setup", owner).await.is(201);
    nobody.get(&setup_link).await.fails(404, "set-up link");

    let email = "ada@example.com".parse().unwrap();
    let path = new_password_link(&app.service, &email).await.unwrap();
    let token = &path["/password/".len()..];
    let password_link = format!("auth/password-links/{token}");
    assert_eq!(
        nobody.get(&password_link).await.is(200),
        json!({ "email": "ada@example.com", "revokesKeys": true })
    );
    let choice = json!({ "token": token, "password": "longer still" });
    nobody.post("auth/set-password", choice).await.is(200);
    nobody.get(&password_link).await.fails(404, "used");
}
