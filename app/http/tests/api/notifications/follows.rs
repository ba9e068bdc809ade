//! Who follows a task.

use foldback_service::migrate;
use foldback_testkit::*;

use super::{comment, follow, inbox, kinds, mention, unread};

async fn follows(person: &Client, task: &str) -> bool {
    let path = format!("issues/{task}/follow");
    person.get(&path).await.is(200)["following"] == true
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn you_follow_what_you_create_own_are_assigned_or_comment_on(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    let cleo = acme.member("cleo").await;
    let dan = acme.member("dan").await;
    let eve = acme.member("eve").await;
    let task = json!({ "responsibleUserId": ben.id, "assigneeUserId": cleo.id });
    let task = ada.task(task).await;
    comment(&dan, &task, &mention(&eve)).await;
    let done = json!({ "status": "done" });
    acme.owner.update(&task, done).await.is(200);

    for person in [&ada, &ben, &cleo, &dan] {
        assert!(follows(person, &task).await);
        let items = inbox(person).await;
        assert_eq!(items[0]["kind"], "status_changed");
        assert_eq!(items[0]["newStatus"], "done");
    }
    assert!(!follows(&eve, &task).await);
    assert_eq!(kinds(&eve).await, ["mentioned"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn you_stay_unfollowed_until_you_comment_or_are_assigned(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    let task = ada.task(json!({})).await;
    let stopped = ada.delete("issues/ACM-1/follow").await.is(200);
    assert_eq!(stopped["following"], false);
    comment(&ben, &task, "Unheard").await;
    comment(&ben, &task, &mention(&ada)).await;
    assert_eq!(kinds(&ada).await, ["mentioned"]);
    assert!(!follows(&ada, &task).await);

    comment(&ada, &task, "Back").await;
    assert!(follows(&ada, &task).await);

    ada.delete("issues/ACM-1/follow").await.is(200);
    let assignment = json!({ "assigneeUserId": ada.id });
    ben.update(&task, assignment).await.is(200);
    assert!(follows(&ada, &task).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_viewer_follows_and_marks(pool: PgPool) {
    let acme = Company::new(pool).await;
    let viewer = acme.person("viewer", Role::Viewer).await;
    let task = acme.owner.task(json!({})).await;
    follow(&viewer, &task).await;
    comment(&acme.owner, &task, "News").await;
    let state = viewer.get("issues/ACM-1/follow").await.is(200);
    assert_eq!(state, json!({ "following": true, "hasUnread": true }));

    viewer.post("issues/ACM-1/read", json!({})).await.is(200);
    assert_eq!(unread(&viewer).await, 0);
}

#[sqlx::test(migrations = false)]
async fn people_follow_what_they_commented_on_before_the_upgrade(pool: PgPool) {
    drop_schema(&pool).await;
    let older = MIGRATIONS.iter().filter(|file| file.version < 52);
    let older = sqlx::migrate::Migrator::with_migrations(older.cloned().collect());
    migrate(&pool.connect_options(), &older).await.unwrap();
    let stored = "
        INSERT INTO companies (id, name, issue_prefix) VALUES (gen_random_uuid(), 'Old', 'OLD');
        INSERT INTO users (id, name, email) VALUES ('ada', 'Ada', 'ada@example.com');
        INSERT INTO memberships (company_id, user_id, role) SELECT id, 'ada', 'owner' FROM companies;
        INSERT INTO issues (id, company_id, issue_number, identifier, title, status, priority, scopes)
        SELECT id, id, 1, 'OLD-1', 'Old', 'todo', 'low', '{}' FROM companies;
        INSERT INTO issue_comments (id, company_id, issue_id, body, author_type, author_user_id)
        SELECT gen_random_uuid(), id, id, 'Said', 'user', 'ada' FROM companies, generate_series(1, 2)";
    sqlx::raw_sql(stored).execute(&pool).await.unwrap();

    migrate(&pool.connect_options(), &MIGRATIONS).await.unwrap();

    let followers = sqlx::query_scalar("SELECT f.user_id FROM issues i, followers_of(i) f");
    let followers: Vec<String> = followers.fetch_all(&pool).await.unwrap();
    assert_eq!(followers, ["ada"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_routines_comment_does_not_make_its_person_follow_again(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let scout = acme.worker("Scout").await;
    let routine = json!({ "title": "Triage", "assigneeAgentId": scout, "concurrencyPolicy": "coalesce_if_active" });
    let routine = ada.post("C/routines", routine).await.is(201);
    let run = format!("routines/{}/run", routine["id"].text());
    ada.post(&run, json!({})).await.is(202);
    ada.delete("issues/ACM-1/follow").await.is(200);

    let alert = json!({ "payload": { "alert": "Disk full" } });
    assert_eq!(ada.post(&run, alert).await.is(202)["status"], "coalesced");

    let thread = ada.get("issues/ACM-1/comments").await.is(200);
    assert!(thread[0]["body"].text().contains("Disk full"));
    assert_eq!(
        ada.get("issues/ACM-1/follow").await.is(200)["following"],
        false
    );
}
