use foldback_service::accounts::new_setup_token;
use foldback_testkit::*;

const PASSWORD: &str = "correct horse";

async fn first_owner(app: &App) -> Client {
    let token = new_setup_token(&app.service).await.unwrap().unwrap();
    let fields = json!({
        "token": token,
        "name": "Ada",
        "email": "ada@example.com",
        "password": PASSWORD,
        "companyName": "Acme",
    });
    let reply = app.nobody().post("auth/setup", fields).await;
    reply.is(201);
    app.nobody().with_session(&reply)
}

async fn sign_in(app: &App, email: &str, password: &str) -> Reply {
    app.nobody()
        .post(
            "auth/sign-in/email",
            json!({ "email": email, "password": password }),
        )
        .await
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_first_owner_link_works_once(pool: PgPool) {
    let app = App::new(pool);
    let token = new_setup_token(&app.service).await.unwrap().unwrap();
    let set_up = async |token: &str, email: &str| {
        let fields = json!({
            "token": token,
            "name": "A",
            "email": email,
            "password": PASSWORD,
            "companyName": "Acme",
        });
        app.nobody().post("auth/setup", fields).await
    };
    assert_eq!(
        app.nobody().get("health").await.is(200)["bootstrapStatus"],
        "bootstrap_pending"
    );

    set_up("wrong", "a@example.com")
        .await
        .fails(403, "set-up link");
    set_up(&token, "a@example.com").await.is(201);
    set_up(&token, "b@example.com")
        .await
        .fails(403, "set-up link");
    assert_eq!(
        app.nobody().get("health").await.is(200)["bootstrapStatus"],
        "ready"
    );
    assert_eq!(new_setup_token(&app.service).await.unwrap(), None);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_session_ends_with_sign_out_or_with_time(pool: PgPool) {
    let app = App::new(pool);
    let first = first_owner(&app).await;
    let reply = sign_in(&app, " ADA@Example.com ", PASSWORD).await;
    let cookie = reply.header("set-cookie").unwrap();
    assert!(cookie.contains("HttpOnly"), "{cookie}");
    assert!(cookie.contains("SameSite=Lax"), "{cookie}");

    let second = app.nobody().with_session(&reply);
    assert_eq!(
        second.get("auth/get-session").await.is(200)["user"]["name"],
        "Ada"
    );

    second.post("auth/sign-out", json!({})).await.is(200);
    second
        .get("auth/get-session")
        .await
        .fails(401, "unauthenticated");
    first.get("auth/get-session").await.is(200);
    app.sql("UPDATE sessions SET expires_at = now()").await;
    first
        .get("auth/get-session")
        .await
        .fails(401, "unauthenticated");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_wrong_password_and_an_unknown_account_look_the_same(pool: PgPool) {
    let app = App::new(pool);
    first_owner(&app).await;
    let wrong = sign_in(&app, "ada@example.com", "nope").await.is(401);
    let unknown = sign_in(&app, "nobody@example.com", "nope").await.is(401);
    assert_eq!(wrong, unknown);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn guessing_is_limited_and_signing_in_is_not(pool: PgPool) {
    let app = App::new(pool);
    let session = first_owner(&app).await;
    let sign_ins = (0..14).map(|_| sign_in(&app, "ada@example.com", PASSWORD));
    for reply in futures::future::join_all(sign_ins).await {
        reply.is(200);
    }

    let guesses = (0..14).map(|_| sign_in(&app, "ada@example.com", "guess"));
    let guesses = futures::future::join_all(guesses).await;
    assert_eq!(
        guesses.iter().filter(|reply| reply.status == 401).count(),
        10
    );

    let refused = sign_in(&app, "ada@example.com", PASSWORD).await;
    refused.fails(429, "rate_limited");
    assert!(refused.header("retry-after").is_some());

    session.get("companies").await.is(200);
    app.sql("UPDATE password_attempts SET ends_at = now()")
        .await;
    sign_in(&app, "ada@example.com", PASSWORD).await.is(200);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_password_change_needs_the_old_one_and_ends_other_sessions(pool: PgPool) {
    let app = App::new(pool);
    let here = first_owner(&app).await;
    let second_sign_in = sign_in(&app, "ada@example.com", PASSWORD).await;
    let elsewhere = app.nobody().with_session(&second_sign_in);
    let change = async |current: Value, new: &str| {
        here.post(
            "auth/change-password",
            json!({ "currentPassword": current, "newPassword": new }),
        )
        .await
    };

    change(Value::Null, "long enough")
        .await
        .fails(403, "current password");
    change(PASSWORD.into(), "short")
        .await
        .fails(400, "at least 8");
    change(PASSWORD.into(), "caf\u{e9} au lait").await.is(200);
    here.get("companies").await.is(200);
    elsewhere.get("companies").await.is(401);
    sign_in(&app, "ada@example.com", PASSWORD).await.is(401);

    // The same password, typed with a combining accent.
    sign_in(&app, "ada@example.com", "cafe\u{301} au lait")
        .await
        .is(200);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_cookie_writes_only_from_our_own_origin(pool: PgPool) {
    let app = App::new(pool);
    first_owner(&app).await;
    let reply = sign_in(&app, "ada@example.com", PASSWORD).await;
    let session = app.nobody().with_session(&reply);
    let without_origin = app
        .nobody()
        .with("cookie", reply.header("set-cookie").unwrap());

    for client in [
        session.with("origin", "http://elsewhere.test"),
        session.with("origin", "null"),
        without_origin,
    ] {
        client
            .post("companies", json!({ "name": "X" }))
            .await
            .fails(403, "untrusted_origin");
        client
            .post("/rpc/create_company", json!({ "name": "X" }))
            .await
            .fails(403, "untrusted_origin");
        client.get("companies").await.is(200);
    }
    let credentials = json!({ "email": "ada@example.com", "password": PASSWORD });
    app.nobody()
        .with("origin", "http://elsewhere.test")
        .post("auth/sign-in/email", credentials)
        .await
        .is(403);
    session
        .post("companies", json!({ "name": "X" }))
        .await
        .is(201);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_bad_token_never_falls_back_to_the_cookie(pool: PgPool) {
    let app = App::new(pool);
    let session = first_owner(&app).await;
    let before = app.dump().await;

    for header in [
        "",
        "Bearer",
        "Bearer ",
        "Bearer pcp_board_00",
        "Bearer pcp_00",
        "Token pcp_00",
        "pcp_00",
    ] {
        session
            .with("authorization", header)
            .post("companies", json!({ "name": "X" }))
            .await
            .is(401);
    }
    assert_eq!(app.dump().await, before);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_proxys_own_sign_in_leaves_the_cookie_and_its_origin_check_in_force(pool: PgPool) {
    let app = App::new(pool);
    let session = first_owner(&app).await;
    let company = json!({ "name": "X" });

    for header in [
        "Basic YTpi",
        "basic YTpi",
        "Negotiate YTpi",
        "Digest username=\"é\"",
    ] {
        let browser = session.with("authorization", header);
        browser.get("companies").await.is(200);
        browser.without("cookie").get("companies").await.is(401);
        for forged in [
            browser.with("origin", "http://other.test"),
            browser.without("origin"),
        ] {
            let reply = forged.post("companies", company.clone()).await;
            reply.fails(403, "untrusted_origin");
        }
    }
    let browser = session.with("authorization", "Basic YTpi");
    browser.post("companies", company).await.is(201);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_board_key_is_shown_once_and_can_expire_or_be_revoked(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let key = owner
        .post(
            "board-api-keys",
            json!({ "name": "CI", "idempotencyKey": "k" }),
        )
        .await
        .is(201);
    let token = key["token"].text();
    let path = format!("board-api-keys/{}", key["id"].text());
    assert!(token.starts_with("pcp_board_"));
    assert_eq!(token.len(), 58);
    assert!(key["expiresAt"].is_string());
    assert!(!acme.app.dump().await.contains(token));
    assert_eq!(
        owner.with_key(token).get("cli-auth/me").await.is(200)["keyId"],
        key["id"]
    );

    owner
        .post(
            "board-api-keys",
            json!({ "name": "CI", "idempotencyKey": "k" }),
        )
        .await
        .fails(409, "only once");
    owner
        .post("board-api-keys", json!({ "expiresAt": "2020-01-01" }))
        .await
        .fails(422, "time_in_past");

    maya.delete(&path).await.is(404);
    owner.delete(&path).await.is(200);
    owner.with_key(token).get("companies").await.is(401);
    acme.app
        .sql("UPDATE board_keys SET expires_at = now()")
        .await;
    owner.get("companies").await.is(401);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn behind_a_proxy_one_guesser_does_not_lock_out_the_rest(pool: PgPool) {
    let app = App::serving(pool, |mut site| {
        site.behind_proxy = true;
        foldback_http::router(site)
    });
    first_owner(&app).await;
    let from = async |addresses: &str, password: &str| {
        let credentials = json!({ "email": "ada@example.com", "password": password });
        app.nobody()
            .with("x-forwarded-for", addresses)
            .post("auth/sign-in/email", credentials)
            .await
    };

    // The client can forge the earlier addresses, so only the last one counts.
    for claimed in 0..10 {
        from(&format!("192.0.2.{claimed}, 198.51.100.1"), "guess")
            .await
            .is(401);
    }

    from("198.51.100.1", PASSWORD).await.is(429);
    from("198.51.100.2", PASSWORD).await.is(200);
    from("198.51.100.1:4711", PASSWORD).await.is(429);
    from("é, 198.51.100.1", PASSWORD).await.is(429);

    for port in 1..=10 {
        from(&format!("[2001:db8::1]:{port}"), "guess")
            .await
            .is(401);
    }
    from("2001:db8::1", PASSWORD).await.is(429);
    from("[2001:db8::1]", PASSWORD).await.is(429);
    from("[2001:db8:2::1]:1", PASSWORD).await.is(200);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_sign_in_that_overlaps_a_password_change_does_not_outlive_it(pool: PgPool) {
    let app = App::new(pool);
    let session = first_owner(&app).await;
    let change = session.post(
        "auth/change-password",
        json!({ "currentPassword": PASSWORD, "newPassword": "long enough" }),
    );
    let until_refused =
        async { while sign_in(&app, "ada@example.com", PASSWORD).await.status == 200 {} };
    let (changed, ()) = futures::join!(change, until_refused);
    changed.is(200);

    let sessions = sqlx::query_scalar::<_, i64>("SELECT count(*) FROM sessions")
        .fetch_one(&app.pool)
        .await
        .unwrap();
    assert_eq!(sessions, 1);
}
