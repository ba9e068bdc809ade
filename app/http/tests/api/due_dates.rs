//! A person's day, and reminders of due tasks. A test does the job's step itself.

use foldback_service::notifications::remind_of_due_tasks;
use foldback_testkit::*;

const WESTERNMOST: i32 = -720;
const EASTERNMOST: i32 = 840;

/// The owner gives work to Ada and Ben.
struct Scene {
    acme: Company,
    ada: Client,
    ben: Client,
}

impl Scene {
    async fn new(pool: PgPool) -> Self {
        let acme = Company::new(pool).await;
        let ada = acme.member("Ada").await;
        let ben = acme.member("Ben").await;
        Self { acme, ada, ben }
    }

    /// This many days after the person's today.
    async fn day(&self, person: &Client, days: i32) -> String {
        let query = sqlx::query_scalar("SELECT (today_of($1) + $2)::text");
        let query = query.bind(&person.id).bind(days);
        query.fetch_one(&self.acme.app.pool).await.unwrap()
    }

    async fn move_to(&self, person: &Client, offset: i32) {
        let id = &person.id;
        let sql = format!("UPDATE users SET utc_offset_minutes = {offset} WHERE id = '{id}'");
        self.acme.app.sql(&sql).await;
    }

    async fn task_for_ada(&self, days: i32) -> String {
        let due_date = self.day(&self.ada, days).await;
        let fields = json!({ "assigneeUserId": self.ada.id, "dueDate": due_date });
        self.acme.owner.task(fields).await
    }

    async fn edit(&self, task: &str, fields: Value) {
        self.acme.owner.update(task, fields).await.is(200);
    }

    /// After a step of the job, newest first.
    async fn reminders(&self, person: &Client) -> Vec<Value> {
        remind_of_due_tasks(&self.acme.app.service).await.unwrap();
        let items = person.get("C/notifications").await.is(200);
        let mut items = items.as_array().unwrap().clone();
        items.retain(|item| item["kind"] == "due");
        items
    }

    async fn count(&self, person: &Client) -> usize {
        self.reminders(person).await.len()
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_person_is_reminded_once_when_the_day_has_begun_where_they_are(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let Scene { acme, ada, ben } = &scene;
    scene.move_to(ada, WESTERNMOST).await;
    scene.move_to(ben, EASTERNMOST).await;
    let day = scene.day(ben, 0).await;
    let mut tasks = Vec::new();
    for person in [ada, ben] {
        let fields = json!({ "assigneeUserId": person.id, "dueDate": day });
        tasks.push(acme.owner.task(fields).await);
    }
    assert_eq!(scene.count(ada).await, 0);
    assert_eq!(scene.count(ben).await, 1);

    scene.move_to(ada, EASTERNMOST).await;
    let told = scene.reminders(ada).await;
    assert_eq!(told.len(), 1);
    assert_eq!(told[0]["issueId"], tasks[0]);
    assert_eq!(told[0]["dueDate"], day);
    assert_eq!(scene.count(ada).await, 1);
    assert_eq!(scene.count(&acme.owner).await, 0);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_reminder_outlasts_any_time_in_which_no_server_ran(pool: PgPool) {
    let scene = Scene::new(pool).await;
    scene.task_for_ada(5).await;
    assert_eq!(scene.count(&scene.ada).await, 0);
    let a_month_passes = "UPDATE due_reminders SET due_date = due_date - 30, queued_at = queued_at - interval '30 days'";
    scene.acme.app.sql(a_month_passes).await;
    assert_eq!(scene.count(&scene.ada).await, 1);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_new_day_or_a_new_person_is_reminded_anew(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let Scene { acme, ada, ben } = &scene;
    let task = scene.task_for_ada(-1).await;
    assert_eq!(scene.count(ada).await, 1);
    scene
        .edit(
            &task,
            json!({ "title": "Renamed", "status": "in_progress" }),
        )
        .await;
    assert_eq!(scene.count(ada).await, 1);

    scene
        .edit(&task, json!({ "dueDate": scene.day(ada, 0).await }))
        .await;
    assert_eq!(scene.count(ada).await, 2);
    scene.edit(&task, json!({ "assigneeUserId": ben.id })).await;
    assert_eq!(scene.count(ben).await, 1);

    // Without a person assigned, it is the responsible person's.
    let fields = json!({ "assigneeUserId": null, "status": "todo" });
    ben.update(&task, fields).await.is(200);
    assert_eq!(scene.count(&acme.owner).await, 1);
    assert_eq!(scene.count(ada).await, 2);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_closed_or_undated_task_reminds_nobody_and_reopening_repeats_nothing(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let closed = scene.task_for_ada(0).await;
    let undated = scene.task_for_ada(0).await;
    scene.edit(&closed, json!({ "status": "done" })).await;
    scene.edit(&undated, json!({ "dueDate": null })).await;
    assert_eq!(scene.count(&scene.ada).await, 0);

    for status in ["todo", "cancelled", "todo"] {
        scene.edit(&closed, json!({ "status": status })).await;
        assert_eq!(scene.count(&scene.ada).await, 1, "{status}");
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_reminder_waits_out_the_bin_and_a_restore_does_not_repeat_it(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let owner = &scene.acme.owner;
    let task = scene.task_for_ada(0).await;
    let path = format!("issues/{task}");

    // It is deleted once before its reminder is sent, and once after.
    for _ in 0..2 {
        owner.delete(&path).await.is(200);
        assert_eq!(scene.count(&scene.ada).await, 0);
        owner
            .post(&format!("{path}/restore"), json!({}))
            .await
            .is(200);
        assert_eq!(scene.count(&scene.ada).await, 1);
    }

    owner.delete(&path).await.is(200);
    owner.delete(&format!("bin/{task}")).await.is(200);
    let rows = sqlx::query_scalar("SELECT count(*) FROM due_reminders");
    let rows: i64 = rows.fetch_one(&scene.acme.app.pool).await.unwrap();
    assert_eq!(rows, 0);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn your_own_act_brings_no_reminder_of_a_day_that_has_begun(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let ada = &scene.ada;
    let today = scene.day(ada, 0).await;
    ada.task(json!({ "dueDate": today })).await;
    let moved = scene.task_for_ada(5).await;
    ada.update(&moved, json!({ "dueDate": scene.day(ada, -1).await }))
        .await
        .is(200);
    assert_eq!(scene.count(ada).await, 0);

    // An edit of something else does not swallow a reminder that waits.
    let renamed = scene.task_for_ada(0).await;
    ada.update(&renamed, json!({ "title": "Renamed" }))
        .await
        .is(200);
    assert_eq!(scene.count(ada).await, 1);

    // Nor is a day to come let off, or one that your agent sets.
    scene.move_to(ada, EASTERNMOST).await;
    let coming = scene.day(ada, 0).await;
    scene.move_to(ada, WESTERNMOST).await;
    ada.task(json!({ "dueDate": coming })).await;
    scene.move_to(ada, EASTERNMOST).await;
    assert_eq!(scene.count(ada).await, 2);
    let scout = scene.acme.agent("Scout", ada).await;
    scout.task(json!({ "dueDate": today })).await;
    assert_eq!(scene.count(ada).await, 3);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn tasks_due_together_are_one_item_and_those_that_arrive_long_overdue_are_none(pool: PgPool) {
    let scene = Scene::new(pool).await;
    for days in [0, 0, -3, -30, -400] {
        scene.task_for_ada(days).await;
    }
    let told = scene.reminders(&scene.ada).await;
    assert_eq!(told.len(), 1);
    assert_eq!(told[0]["taskCount"], 3);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn two_servers_remind_once(pool: PgPool) {
    let scene = Scene::new(pool).await;
    scene.task_for_ada(0).await;
    let other = scene.acme.app.beside(|_| {}).await;
    let here = remind_of_due_tasks(&scene.acme.app.service);
    let there = remind_of_due_tasks(&other.service);
    tokio::try_join!(here, there).unwrap();
    other.service.close().await;
    assert_eq!(scene.count(&scene.ada).await, 1);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn someone_who_has_lost_the_task_is_not_reminded(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let Scene { acme, ada, .. } = &scene;
    let task = scene.task_for_ada(0).await;
    scene.edit(&task, json!({ "visibility": "private" })).await;
    let removal = format!("issues/{task}/remove-access");
    acme.owner.post(&removal, ada.subject()).await.is(200);
    assert_eq!(scene.count(ada).await, 0);

    acme.owner.share(&task, ada).await;
    assert_eq!(scene.count(ada).await, 0);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn only_your_own_session_says_which_zone_you_are_in(pool: PgPool) {
    let acme = Company::new(pool).await;
    let password = "correct horse battery";
    let chosen = json!({ "newPassword": password });
    acme.owner
        .post("auth/change-password", chosen)
        .await
        .is(200);
    let credentials = json!({ "email": "Acme-owner@example.com", "password": password });
    let signed_in = acme
        .app
        .nobody()
        .post("auth/sign-in/email", credentials)
        .await;
    let session = acme.app.nobody().with_session(&signed_in);
    let report = async |who: &Client, minutes: i32| {
        who.post("auth/utc-offset", json!({ "minutes": minutes }))
            .await
    };
    let audit = acme.owner.get("C/audit").await.is(200);

    report(&session, 345).await.is(200);
    report(&session, EASTERNMOST + 1)
        .await
        .fails(400, "from -720 to 840");
    report(&acme.owner, 60).await.fails(403, "session");
    assert_eq!(session.get("shell").await.is(200)["utcOffsetMinutes"], 345);
    assert_eq!(acme.owner.get("C/audit").await.is(200), audit);
}
