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
        match reply {
            Some(reply) if reply.status() != 503 => {
                if reply.status() == expected {
                    return serde_json::from_slice(reply.body()).ok();
                }
                let text = String::from_utf8_lossy(reply.body());
                let complaint = format!("{method} {path}: {} {text}", reply.status());
                self.wrong.lock().unwrap().push(complaint);
            }
            // An outage excuses a 503, or no reply at all.
            _ => std::thread::sleep(Duration::from_millis(20)),
        }
        None
    }

    fn write(&self, key: &str, tasks: &str, [guest_key, guest, _]: &[String; 3]) -> Option<()> {
        let create = |parent: Value| {
            let fields = json!({ "title": "Kept", "parentId": parent });
            let task = self.call(key, "POST", tasks, fields, 201)?;
            let id = task["id"].text().to_owned();
            self.created.lock().unwrap().push(id.clone());
            Some(id)
        };
        let root = create(Value::Null)?;
        let child = format!("/api/issues/{}", create(json!(root))?);
        let root = format!("/api/issues/{root}");
        self.call(key, "PATCH", &root, json!({ "visibility": "private" }), 200)?;
        self.call(guest_key, "GET", &child, Value::Null, 404);

        let grants = format!("{root}/access-grants");
        let subject = json!({ "subjectType": "user", "subjectId": guest });
        let grant = self.call(key, "POST", &grants, subject, 201)?;

        let comments = format!("{child}/comments");
        let comment = self.call(guest_key, "POST", &comments, json!({ "body": "Kept" }), 201)?;

        let revoke = format!("{grants}/{}/revoke", grant["id"].text());
        self.call(key, "POST", &revoke, json!({}), 200)?;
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
struct StopOnDrop<'a>(&'a Crowd);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.stop.store(true, SeqCst);
    }
}

#[test]
fn every_acknowledged_write_outlives_a_killed_server_and_a_restarted_database() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let crowd = Crowd::default();
    let mut server = serve(folder);
    let (key, tasks) = owner(folder);
    let guest = enrol(folder, "", "bo", "member");
    crowd.address.write().unwrap().clone_from(&server.address);

    std::thread::scope(|threads| {
        let _stop = StopOnDrop(&crowd);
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
        let (status, _) = server.call("GET", &format!("/api/issues/{id}"), &key, "");
        assert_eq!(status, 200);
    }
    for (task, comment) in crowd.finished.lock().unwrap().iter() {
        let (_, comments) = server.call("GET", &format!("{task}/comments"), &key, "");
        assert_eq!(comments.each("id"), [comment]);
        assert_eq!(server.call("GET", task, &guest[0], "").0, 404);
    }
    assert!(printed(foldback(folder).arg("doctor")).contains("ok    Scopes"));
}
