use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, RwLock};
use std::time::Duration;

use foldback_testkit::{Json, Value, json};
use nix::sys::signal::{Signal, kill};

use crate::server::{eventually, foldback, request};
use crate::{enrol, owner, postgres_of, printed, serve};

const WRITERS: usize = 4;

/// Callers that go on through an outage, and remember each write that was acknowledged.
#[derive(Default)]
struct Crowd {
    address: RwLock<String>,
    stop: AtomicBool,
    /// Each task whose tree was hidden, shared and revoked, and the comment on it.
    finished: Mutex<Vec<(String, String)>>,
    created: Mutex<Vec<String>>,
    /// Replies that no outage excuses.
    wrong: Mutex<Vec<String>>,
}

impl Crowd {
    fn call(
        &self,
        key: &str,
        method: &str,
        path: &str,
        body: Value,
        expected: u16,
    ) -> Option<Value> {
        let url = format!("http://{}{path}", self.address.read().unwrap());
        let body = if body.is_null() {
            String::new()
        } else {
            body.to_string()
        };
        let reply = request(
            method,
            &url,
            &[("authorization", &format!("Bearer {key}"))],
            &body,
        );
        match reply.filter(|reply| reply.status() != 503) {
            Some(reply) if reply.status() == expected => {
                return serde_json::from_slice(reply.body()).ok();
            }
            Some(reply) => self.wrong.lock().unwrap().push(format!(
                "{method} {path}: {} {}",
                reply.status(),
                String::from_utf8_lossy(reply.body())
            )),
            None => std::thread::sleep(Duration::from_millis(20)),
        }
        None
    }

    fn write(&self, key: &str, tasks: &str, [guest_key, guest, _]: &[String; 3]) -> Option<()> {
        let create = |parent: Value| {
            let id = self.call(
                key,
                "POST",
                tasks,
                json!({ "title": "Kept", "parentId": parent }),
                201,
            )?["id"]
                .text()
                .to_owned();
            self.created.lock().unwrap().push(id.clone());
            Some(id)
        };
        let root = create(Value::Null)?;
        let child = format!("/api/issues/{}", create(json!(root))?);
        let root = format!("/api/issues/{root}");
        self.call(key, "PATCH", &root, json!({ "visibility": "private" }), 200)?;
        self.call(guest_key, "GET", &child, Value::Null, 404);
        let grant = self.call(
            key,
            "POST",
            &format!("{root}/access-grants"),
            json!({ "subjectType": "user", "subjectId": guest }),
            201,
        )?;
        let comment = self.call(
            guest_key,
            "POST",
            &format!("{child}/comments"),
            json!({ "body": "Kept" }),
            201,
        )?;
        self.call(
            key,
            "POST",
            &format!("{root}/access-grants/{}/revoke", grant["id"].text()),
            json!({}),
            200,
        )?;
        self.finished
            .lock()
            .unwrap()
            .push((child, comment["id"].text().into()));
        Some(())
    }

    fn await_progress(&self) {
        let enough = self.finished.lock().unwrap().len() + 3 * WRITERS;
        eventually("wrote again", || {
            self.finished.lock().unwrap().len() >= enough
        });
    }
}

/// Stops the crowd also when the test fails.
struct Dismissal<'a>(&'a Crowd);

impl Drop for Dismissal<'_> {
    fn drop(&mut self) {
        self.0.stop.store(true, SeqCst);
    }
}

#[test]
fn every_acknowledged_write_outlives_a_killed_server_and_a_restarted_database() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let crowd = Crowd::default();
    let (mut server, (key, tasks), guest) = (
        serve(folder),
        owner(folder),
        enrol(folder, "", "bo", "member"),
    );
    crowd.address.write().unwrap().clone_from(&server.address);
    std::thread::scope(|threads| {
        let _dismissal = Dismissal(&crowd);
        for _ in 0..WRITERS {
            threads.spawn(|| {
                while !crowd.stop.load(SeqCst) {
                    crowd.write(&key, &tasks, &guest);
                }
            });
        }
        crowd.await_progress();
        // New calls wait for the next server, because another test's may be given this port.
        let mut address = crowd.address.write().unwrap();
        server.signal(Signal::SIGKILL);
        server.wait();
        server = serve(folder);
        address.clone_from(&server.address);
        drop(address);
        // A fast shutdown, an immediate one, and none.
        for signal in [Signal::SIGINT, Signal::SIGQUIT, Signal::SIGKILL] {
            crowd.await_progress();
            let postgres = postgres_of(folder);
            kill(postgres, signal).unwrap();
            eventually("stopped", || kill(postgres, None).is_err());
        }
        crowd.await_progress();
    });

    assert_eq!(*crowd.wrong.lock().unwrap(), [""; 0]);
    for id in crowd.created.lock().unwrap().iter() {
        assert_eq!(
            server.call("GET", &format!("/api/issues/{id}"), &key, "").0,
            200
        );
    }
    for (task, comment) in crowd.finished.lock().unwrap().iter() {
        assert_eq!(
            server
                .call("GET", &format!("{task}/comments"), &key, "")
                .1
                .each("id"),
            [comment]
        );
        assert_eq!(server.call("GET", task, &guest[0], "").0, 404);
    }
    assert!(printed(foldback(folder).arg("doctor")).contains("ok    Scopes"));
}
