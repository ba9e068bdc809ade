//! A client that hangs up takes its queries with it.

use std::io::Write;
use std::net::TcpStream;

use foldback_testkit::{MIGRATIONS, PgPool, SECRET_KEY, wait_until};

use crate::server::{Server, foldback};
use crate::{enrol, url_of};

async fn until_a_query_waits(pool: &PgPool, expected: bool) {
    let waits = "SELECT EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock')";
    wait_until(&format!("had a waiting query: {expected}"), async || {
        let found: bool = sqlx::query_scalar(waits).fetch_one(pool).await.unwrap();
        found == expected
    })
    .await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_queries_of_a_request_or_a_page_end_when_its_client_hangs_up(pool: PgPool) {
    let folder = tempfile::tempdir().unwrap();
    let database = url_of(&pool);
    let [key, _, tasks] = enrol(folder.path(), &database, "ada", "owner");
    // The time limit is long, so that it cannot be what ends the queries.
    let server = Server::start(
        foldback(folder.path())
            .args(["serve", "--request-seconds", "3600"])
            .env("DATABASE_URL", &database)
            .env("FOLDBACK_SECRET_KEY", SECRET_KEY),
    );
    assert_eq!(
        server.call("POST", &tasks, &key, r#"{"title": "Slow"}"#).0,
        201
    );

    let mut slow_part = pool.begin().await.unwrap();
    let lock = sqlx::query("LOCK issue_comments");
    lock.execute(&mut *slow_part).await.unwrap();

    for path in ["/api/issues/ACM-1/comments", "/issues/ACM-1"] {
        let mut client = TcpStream::connect(&server.address).unwrap();
        let request = format!(
            "GET {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {key}\r\n\r\n"
        );
        client.write_all(request.as_bytes()).unwrap();
        until_a_query_waits(&pool, true).await;
        drop(client);
        until_a_query_waits(&pool, false).await;
    }

    slow_part.rollback().await.unwrap();
    assert_eq!(server.call("GET", "/api/issues/ACM-1", &key, "").0, 200);
}
