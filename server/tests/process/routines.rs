use foldback_testkit::{Json, MIGRATIONS, PgPool, SECRET_KEY, json};
use nix::sys::signal::Signal;

use crate::server::{Server, eventually, foldback};
use crate::{enrol, url_of};

const ROUTINES: usize = 4;
/// As many as a routine makes up for.
const MISSED: usize = 25;

#[sqlx::test(migrator = "MIGRATIONS")]
async fn each_time_fires_once_across_two_servers_and_a_crash(pool: PgPool) {
    let root = tempfile::tempdir().unwrap();
    let database = url_of(&pool);
    let start = |name: &str| {
        let mut command = foldback(&root.path().join(name));
        command
            .arg("serve")
            .env("DATABASE_URL", &database)
            .env("FOLDBACK_SECRET_KEY", SECRET_KEY);
        Server::start(&mut command)
    };
    let mut a = start("a");
    let b = start("b");
    let [key, _, tasks] = enrol(root.path(), &database, "ada", "owner");
    let routine = json!({
        "title": "Yearly",
        "concurrencyPolicy": "always_enqueue",
        "catchUpPolicy": "enqueue_missed_with_cap",
        "schedule": { "cronExpression": "0 0 1 7 *", "timezone": "Europe/Berlin" },
    });
    let routines = tasks.replace("issues", "routines");
    for _ in 0..ROUTINES {
        assert_eq!(a.call("POST", &routines, &key, &routine.to_string()).0, 201);
    }

    let sql = "UPDATE routine_triggers SET next_run_at = now() - interval '40 years'";
    sqlx::query(sql).execute(&pool).await.unwrap();
    let made = |server: &Server| server.call("GET", &tasks, &key, "").1.items().len();
    eventually("began to fire", || made(&b) > 0);
    a.signal(Signal::SIGKILL);
    a.wait();
    let a = start("a");

    let is_done = "SELECT bool_and(next_run_at > now()) FROM routine_triggers";
    foldback_testkit::wait_until("caught up", async || {
        let query = sqlx::query_scalar::<_, bool>(is_done);
        query.fetch_one(&pool).await.unwrap()
    })
    .await;
    assert_eq!(made(&a), ROUTINES * MISSED);
    let sql = "SELECT count(DISTINCT (routine_id, scheduled_for)) FROM routine_firings";
    let times: i64 = sqlx::query_scalar(sql).fetch_one(&pool).await.unwrap();
    assert_eq!(times as usize, ROUTINES * MISSED);
}
