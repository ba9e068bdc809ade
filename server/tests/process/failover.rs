//! A failover that sends no reset: the old connections stay open, and nothing comes through them.

use std::path::PathBuf;
use std::sync::Arc;

use foldback_testkit::{Json, MIGRATIONS, PgPool, SECRET_KEY, Socket, eventually, wait_until};
use tokio::io::copy_bidirectional;
use tokio::net::{TcpListener, UnixStream};
use tokio::runtime::Runtime;
use tokio::sync::Notify;

use crate::server::{Server, foldback};
use crate::{enrol, url_of};

/// Stands between the server and its database, on a runtime of its own because the test's calls block.
struct Relay {
    url: String,
    failover: Arc<Notify>,
    runtime: Option<Runtime>,
}

impl Relay {
    fn to(pool: &PgPool) -> Self {
        let options = pool.connect_options();
        let socket_name = format!(".s.PGSQL.{}", options.get_port());
        let socket = options.get_socket().unwrap().join(socket_name);
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let url = format!(
            "postgres://{}@{}/{}",
            options.get_username(),
            listener.local_addr().unwrap(),
            options.get_database().unwrap(),
        );
        let failover = Arc::new(Notify::new());
        let runtime = Runtime::new().unwrap();
        runtime.spawn(forward(listener, socket, failover.clone()));
        Self {
            url,
            failover,
            runtime: Some(runtime),
        }
    }

    /// Silences every connection that is open. New ones work.
    fn fail_over(&self) {
        self.failover.notify_waiters();
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.runtime.take().unwrap().shutdown_background();
    }
}

async fn forward(listener: std::net::TcpListener, socket: PathBuf, failover: Arc<Notify>) {
    let listener = TcpListener::from_std(listener).unwrap();
    while let Ok((mut client, _)) = listener.accept().await {
        client.set_nodelay(true).unwrap();
        let mut database = UnixStream::connect(&socket).await.unwrap();
        let failover = failover.clone();
        tokio::spawn(async move {
            tokio::select! {
                _ = copy_bidirectional(&mut client, &mut database) => {}
                () = failover.notified() => std::future::pending().await,
            }
        });
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn events_runs_and_the_audit_chain_go_on_after_a_silent_failover(pool: PgPool) {
    let folder = tempfile::tempdir().unwrap();
    let relay = Relay::to(&pool);
    let [key, _, tasks] = enrol(folder.path(), &url_of(&pool), "ada", "owner");
    let server = Server::start(
        foldback(folder.path())
            .args([
                "serve",
                "--request-seconds",
                "4",
                "--no-sandbox",
                "--agent-command",
                "true=true",
            ])
            .env("DATABASE_URL", &relay.url)
            .env("FOLDBACK_SECRET_KEY", SECRET_KEY),
    );
    let agent = server.hire(
        &tasks,
        &key,
        r#"{"name": "Scout", "adapterConfig": {"command": "true"}}"#,
    );
    let events = format!(
        "ws://{}{}?token={key}",
        server.address,
        tasks.replace("issues", "events/ws")
    );
    let mut socket = Socket::open(&events).await;

    relay.fail_over();
    // The server notices, and closes the socket so that its page loads again.
    while socket.frame().await.is_some() {}

    let succeed = async |method: &str, path: &str, body: &str| {
        eventually("answered", async || {
            let (status, reply) = server.call(method, path, &key, body);
            assert!(status < 300 || status == 503, "{status}: {reply}");
            if status == 503 { None } else { Some(reply) }
        })
        .await
    };
    let run = succeed("POST", &format!("/api/agents/{agent}/wakeup"), "{}").await;
    let run = format!("/api/heartbeat-runs/{}", run["id"].text());
    wait_until("ran the agent", async || {
        let reply = succeed("GET", &run, "").await;
        reply["status"] == "succeeded"
    })
    .await;

    let mut socket = Socket::open(&events).await;
    let task = succeed("POST", &tasks, r#"{"title": "After"}"#).await;
    socket.frames_before(task["id"].text()).await;
    wait_until("chained the audit log", async || {
        let backlog = sqlx::query_scalar::<_, i64>("SELECT count(*) FROM audit_backlog");
        backlog.fetch_one(&pool).await.unwrap() == 0
    })
    .await;
}
