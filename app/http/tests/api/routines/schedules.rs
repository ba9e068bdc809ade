//! Schedules. Daylight saving time is tested beside the code that reads them.

use foldback_testkit::*;

use super::Scene;

const LONG_AGO: &str = "now() - interval '30 days'";

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_preview_forgives_case_and_spaces_and_names_what_is_wrong(pool: PgPool) {
    let ada = Company::new(pool).await.owner;
    let preview = async |cron: &str, zone: &str| {
        let query = format!("cronExpression={cron}&timezone={zone}").replace(' ', "%20");
        ada.get(&format!("C/schedule-preview?{query}")).await
    };
    let monday = preview(" 0  9 * * mon", " asia/TOKYO ").await.is(200);
    assert_eq!(monday["timezone"], "Asia/Tokyo");
    assert_eq!(monday["cronExpression"], "0 9 * * mon");
    assert!(monday["words"].text().contains("Monday"), "{monday}");
    let times = monday["nextTimes"].items();
    assert_eq!(times.len(), 5);
    assert!(times.iter().all(|time| time.text().ends_with("T00:00:00Z")));
    for cron in ["@daily", "* * * * *", "5/15 * * * *", "0 9 L * *"] {
        preview(cron, "Asia/Calcutta").await.is(200);
    }

    for (cron, zone, cause) in [
        ("*/5 * * * * *", "UTC", "must have five fields"),
        ("every monday", "UTC", "must have five fields"),
        ("61 * * * *", "UTC", "cronExpression: must be a cron"),
        ("*/0 * * * *", "UTC", "cronExpression: must be a cron"),
        ("@reboot", "UTC", "cronExpression: must be a cron"),
        ("0 0 30 2 *", "UTC", "never fires"),
        ("0 9 * * *", "Mars/Olympus", "timezone: must be"),
    ] {
        preview(cron, zone).await.fails(400, cause);
    }
    for cron in [
        "0 9 * * MÖN",
        "0 9 * * ٣",
        "0 9 W * *",
        "0 9 * * ,",
        "0 9 1- * *",
        "0 9 * 0 *",
        "0 999 * * *",
    ] {
        let reply = ada.post(
            "C/routines",
            json!({ "title": "Odd", "schedule": { "cronExpression": cron } }),
        );
        reply.await.fails(400, "cronExpression");
    }
    let body = json!({ "title": "Half", "schedule": { "cronExpression": "0 0 30 2 *" } });
    ada.post("C/routines", body).await.fails(400, "never fires");
    assert_eq!(ada.get("C/routines").await.is(200), json!([]));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_time_fires_once_however_many_servers_look(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let fields = json!({ "concurrencyPolicy": "always_enqueue" });
    let routine = scene.routine(fields).await;
    let before = routine.read_by(&scene.ada).await["triggers"][0].clone();
    assert_eq!(before["nextTimes"][0], before["nextRunAt"]);
    scene.fire_due().await;
    assert_eq!(routine.firings(&scene.ada).await, json!([]));

    scene.make_due("now()").await;
    futures::join!(scene.fire_due(), scene.fire_due(), scene.fire_due());
    scene.fire_due().await;
    let detail = routine.read_by(&scene.ada).await;
    assert_eq!(detail["recentRuns"].each("source"), ["schedule"]);
    assert_eq!(detail["triggers"][0]["nextRunAt"], before["nextRunAt"]);
    assert_eq!(scene.ada.titles("").await.len(), 1);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn skipping_survives_a_short_stop_and_records_a_long_one(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let routine = scene.routine(json!({})).await;
    for (stopped_for, status) in [("3 hours", "skipped"), ("10 minutes", "issue_created")] {
        let time = format!("now() - interval '{stopped_for}'");
        scene.make_due(&time).await;
        scene.fire_due().await;
        assert_eq!(routine.firings(&scene.ada).await[0]["status"], status);
    }
    assert_eq!(scene.ada.titles("").await.len(), 1);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn catching_up_fires_the_last_25_times_in_order(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let fields = json!({
        "catchUpPolicy": "enqueue_missed_with_cap",
        "concurrencyPolicy": "always_enqueue",
        "schedule": { "cronExpression": "0 0 1 1 *" },
    });
    let routine = scene.routine(fields).await;
    scene.make_due("now() - interval '40 years'").await;
    scene.fire_due().await;

    let firings = routine.firings(&scene.ada).await;
    let times = firings.each("scheduledFor");
    let years = Vec::from_iter(times.iter().map(|time| time[..4].parse::<i32>().unwrap()));
    assert_eq!(years, Vec::from_iter((0..25).map(|age| years[0] - age)));
    assert_eq!(scene.ada.titles("").await.len(), 25);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn resuming_or_editing_does_not_fire_the_past(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let ada = &scene.ada;
    let fields = json!({ "catchUpPolicy": "enqueue_missed_with_cap" });
    let routine = scene.routine(fields).await;
    let detail = routine.read_by(ada).await;
    let trigger = format!("routine-triggers/{}", detail["triggers"][0]["id"].text());

    for (path, stop, start) in [
        (
            &routine.path,
            json!({ "status": "paused" }),
            json!({ "status": "active" }),
        ),
        (
            &trigger,
            json!({ "enabled": false }),
            json!({ "enabled": true }),
        ),
    ] {
        scene.make_due(LONG_AGO).await;
        ada.patch(path, stop).await.is(200);
        assert!(routine.read_by(ada).await["triggers"][0]["nextRunAt"].is_null());
        ada.patch(path, start).await.is(200);
        scene.fire_due().await;
    }
    scene.make_due(LONG_AGO).await;
    let moved = ada.patch(&trigger, json!({ "timezone": "europe/berlin" }));
    assert!(
        moved.await.is(200)["nextRunAt"]
            .text()
            .ends_with("T23:00:00Z")
    );
    scene.fire_due().await;
    assert_eq!(routine.firings(ada).await, json!([]));
}
