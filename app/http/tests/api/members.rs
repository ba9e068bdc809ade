use foldback_service::accounts::{AddUser, add_user};
use foldback_testkit::*;

async fn invite(by: &Client, fields: Value) -> String {
    by.post("C/invites", fields).await.is(201)["token"]
        .text()
        .into()
}

async fn sign_up(app: &App, token: &str, email: &str) -> Reply {
    let fields =
        json!({ "token": token, "name": "New", "email": email, "password": "long enough" });
    app.nobody().post("auth/sign-up/email", fields).await
}

async fn set_role(by: &Client, of: &Client, role: &str) -> Reply {
    by.patch(
        &format!("C/members/{}", of.id),
        json!({ "membershipRole": role }),
    )
    .await
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_invitation_lets_one_person_join_with_its_role(pool: PgPool) {
    let acme = Company::new(pool).await;
    let token = invite(&acme.owner, json!({ "role": "viewer" })).await;

    let invitation = acme
        .app
        .nobody()
        .get(&format!("invites/{token}"))
        .await
        .is(200);
    assert_eq!(invitation["companyName"], "Acme");

    let (a, b) = futures::join!(
        sign_up(&acme.app, &token, "a@example.com"),
        sign_up(&acme.app, &token, "b@example.com")
    );
    let mut statuses = [a.status, b.status];
    statuses.sort_unstable();
    assert_eq!(statuses, [200, 404]);
    assert_eq!(
        acme.owner.get("C/members").await.is(200)["members"].each("membershipRole"),
        ["owner", "viewer"]
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_invitation_never_sets_the_credentials_of_an_existing_account(pool: PgPool) {
    let acme = Company::new(pool).await;
    let stranger = acme.app.company("Globex").await.owner;
    let token = invite(&acme.owner, json!({ "email": "Globex-Owner@example.com" })).await;

    sign_up(&acme.app, &token, "someone@example.com")
        .await
        .fails(403, "is for globex-owner@example.com");
    sign_up(&acme.app, &token, "globex-owner@example.com")
        .await
        .fails(409, "has an account");
    stranger
        .post(&format!("invites/{token}/accept"), json!({}))
        .await
        .is(200);
    assert_eq!(
        stranger.get("companies").await.is(200).each("name"),
        ["Globex", "Acme"]
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_invitation_lapses_when_withdrawn_or_when_its_author_is_demoted(pool: PgPool) {
    let acme = Company::new(pool).await;
    let admin = acme.person("adam", Role::Admin).await;
    let withdrawn = admin.post("C/invites", json!({})).await.is(201);
    admin
        .delete(&format!("C/invites/{}", withdrawn["id"].text()))
        .await
        .is(200);

    sign_up(&acme.app, withdrawn["token"].text(), "a@example.com")
        .await
        .is(404);
    let token = invite(&admin, json!({ "role": "admin" })).await;
    set_role(&acme.owner, &admin, "member").await.is(200);
    sign_up(&acme.app, &token, "a@example.com").await.is(404);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn nobody_confers_or_takes_a_role_above_their_own(pool: PgPool) {
    let acme = Company::new(pool).await;
    let admin = acme.person("adam", Role::Admin).await;
    let maya = acme.member("maya").await;

    set_role(&maya, &maya, "admin")
        .await
        .fails(403, "admin_required");
    maya.post("C/invites", json!({}))
        .await
        .fails(403, "admin_required");
    set_role(&admin, &maya, "owner")
        .await
        .fails(403, "above their own");
    set_role(&admin, &acme.owner, "member")
        .await
        .fails(403, "above their own");
    admin
        .delete(&format!("C/members/{}", acme.owner.id))
        .await
        .fails(403, "above their own");
    admin
        .post("C/invites", json!({ "role": "owner" }))
        .await
        .fails(403, "above their own");
    set_role(&admin, &maya, "admin").await.is(200);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_company_keeps_an_owner_even_when_two_leave_at_once(pool: PgPool) {
    let acme = Company::new(pool).await;
    set_role(&acme.owner, &acme.owner, "admin")
        .await
        .fails(422, "last_owner");
    let other = acme.person("otto", Role::Owner).await;
    let leave = async |who: &Client| who.delete(&format!("C/members/{}", who.id)).await.status;
    let (a, b) = futures::join!(leave(&acme.owner), leave(&other));
    let mut statuses = [a, b];
    statuses.sort_unstable();
    assert_eq!(statuses, [200, 422]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn removal_ends_keys_agents_and_grants_and_a_return_does_not_restore_them(pool: PgPool) {
    let acme = Company::new(pool).await;
    let maya = acme.member("maya").await;
    let agent = acme.agent("Scout", &maya).await;
    let open = maya.task(json!({})).await;
    let shared = acme.owner.private_task().await;
    let own = maya.private_task().await;
    acme.owner.share(&shared, &maya).await;

    acme.owner
        .delete(&format!("C/members/{}", maya.id))
        .await
        .is(200);
    let audit = acme
        .owner
        .get(&format!("C/audit?entityId={shared}"))
        .await
        .is(200);
    assert_eq!(audit[0]["action"], "issue.access_revoked");

    maya.get("C/issues").await.is(403);
    assert!(!maya.reads(&open).await);
    assert!(!maya.reads(&own).await);
    agent.get("C/issues").await.is(401);

    let token = invite(&acme.owner, json!({})).await;
    maya.post(&format!("invites/{token}/accept"), json!({}))
        .await
        .is(200);
    assert!(maya.reads(&own).await);
    assert!(!maya.reads(&shared).await);
    agent.get("C/issues").await.is(401);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_viewer_and_their_agent_only_read(pool: PgPool) {
    let acme = Company::new(pool).await;
    let maya = acme.member("maya").await;
    let agent = acme.agent("Scout", &maya).await;
    let task = maya.private_task().await;
    maya.share(&task, &agent).await;
    set_role(&acme.owner, &maya, "viewer").await.is(200);

    for caller in [&maya, &agent] {
        assert!(caller.reads(&task).await);
        caller
            .post("C/issues", json!({ "title": "x" }))
            .await
            .fails(403, "read_only");
        caller
            .update(&task, json!({ "title": "x" }))
            .await
            .fails(403, "read_only");
        caller
            .post(&format!("issues/{task}/comments"), json!({ "body": "x" }))
            .await
            .fails(403, "read_only");
    }
    maya.get(&format!("issues/{task}/access-grants"))
        .await
        .fails(403, "manager_required");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn one_person_works_in_several_companies_with_a_role_in_each(pool: PgPool) {
    let acme = Company::new(pool).await;
    let viewer = acme.person("victor", Role::Viewer).await;

    let own = viewer
        .post("companies", json!({ "name": "Acme Labs" }))
        .await
        .is(201);
    assert_eq!(own["issuePrefix"], "ACMA");
    assert_eq!(own["requireBoardApprovalForNewAgents"], true);

    viewer
        .post(
            &format!("companies/{}/issues", own["id"].text()),
            json!({ "title": "Mine" }),
        )
        .await
        .is(201);
    acme.owner.task(json!({})).await;
    viewer
        .update("acma-1", json!({ "priority": "low" }))
        .await
        .is(200);
    viewer
        .update("ACM-1", json!({ "priority": "low" }))
        .await
        .fails(403, "read_only");

    let foreign = acme
        .owner
        .get(&format!("companies/{}", own["id"].text()))
        .await
        .is(403);
    let missing = acme.owner.get(&format!("companies/{UNUSED}")).await.is(403);
    assert_eq!(foreign, missing);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_operator_must_vouch_for_an_email_that_someone_claimed(pool: PgPool) {
    let acme = Company::new(pool).await;
    let globex = acme.app.company("Globex").await;
    let token = invite(&globex.owner, json!({})).await;
    sign_up(&acme.app, &token, "cfo@example.com").await.is(200);
    let add = async |vouched| {
        let email = "cfo@example.com".parse().unwrap();
        let name = "C".parse().unwrap();
        let company = "Acme".parse().unwrap();
        add_user(
            &acme.app.service,
            AddUser {
                email,
                name,
                company,
                role: Role::Admin,
                password: None,
                vouched,
            },
        )
        .await
    };

    assert!(add(false).await.unwrap_err().error.contains("--vouch"));
    assert!(!add(true).await.unwrap().is_new);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn hiding_the_work_of_someone_who_left_needs_a_new_owner(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let task = maya.task(json!({})).await;
    let project = maya.project("Site", "open").await;
    owner
        .delete(&format!("C/members/{}", maya.id))
        .await
        .is(200);

    owner
        .update(&task, json!({ "visibility": "private" }))
        .await
        .fails(422, "responsibleUserId");
    owner
        .update(
            &task,
            json!({ "visibility": "private", "responsibleUserId": owner.id }),
        )
        .await
        .is(200);

    let path = format!("projects/{project}");
    let opening = json!({ "visibility": "open" });
    owner
        .patch(&path, json!({ "visibility": "private" }))
        .await
        .is(200);
    owner.patch(&path, opening.clone()).await.is(404);
    let appointment = json!({ "ids": [project], "userId": owner.id });
    owner
        .post("C/orphaned-work/appoint", appointment)
        .await
        .is(200);
    owner.patch(&path, opening).await.is(200);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn members_are_found_by_name_or_address_a_page_at_a_time(pool: PgPool) {
    let acme = Company::new(pool).await;
    let crowd = "
        INSERT INTO users (id, email, name) SELECT 'p' || n, 'p' || n || '@crowd.test', 'Person ' || n
        FROM generate_series(100, 159) n;
        INSERT INTO memberships (company_id, user_id, role)
        SELECT c.id, u.id, 'member' FROM companies c, users u WHERE email LIKE '%@crowd.test'";
    acme.app.sql(crowd).await;
    let find = async |query: &str| {
        let path = format!("C/member-search?{query}");
        acme.owner.get(&path).await.is(200)
    };

    let first = find("q=CROWD").await;
    assert_eq!(first["total"], 60);
    assert_eq!(first["members"].items().len(), 50);
    let second = find("q=crowd&offset=58").await;
    assert_eq!(second["members"].each("name"), ["Person 158", "Person 159"]);
    assert_eq!(find("q=person%20123").await["members"].each("id"), ["p123"]);
    assert_eq!(find("q=%25").await["total"], 0);
    assert_eq!(find("offset=0").await["total"], 61);
}
