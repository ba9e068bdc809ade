use std::fs;
use std::path::Path;

use nix::sys::signal::Signal;

use crate::owner;
use crate::server::{Server, eventually, foldback};

#[test]
fn after_a_crash_a_run_is_interrupted_its_process_is_gone_and_its_task_is_free() {
    let folder = tempfile::tempdir().unwrap();
    let pid_file = folder.path().join("agent.pid");
    let command = format!(
        "slow = sh -c 'ls -ld $TMPDIR > \"{0}.scratch\"; echo $$ > \"{0}\"; exec sleep 600'",
        pid_file.display()
    );
    let serve =
        || Server::start(foldback(folder.path()).args(["serve", "--agent-command", &command]));
    let (mut server, (key, tasks)) = (serve(), owner(folder.path()));
    let agent = server.hire(
        &tasks,
        &key,
        r#"{"name": "Slow", "adapterConfig": {"command": "slow"}}"#,
    );
    server.call(
        "POST",
        &tasks,
        &key,
        &format!(r#"{{"title": "Long", "assigneeAgentId": "{agent}"}}"#),
    );
    eventually("started", || {
        fs::read_to_string(&pid_file).is_ok_and(|pid| pid.ends_with('\n'))
    });
    let process = format!(
        "/proc/{}/exe",
        fs::read_to_string(&pid_file).unwrap().trim()
    );

    server.signal(Signal::SIGKILL);
    server.wait();
    eventually("lost the process", || {
        Path::new(&process).read_link().is_err()
    });
    let listing = fs::read_to_string(pid_file.with_extension("pid.scratch")).unwrap();
    assert!(listing.starts_with("drwx------"), "{listing}");
    eventually("lost the scratch folder", || {
        !Path::new(listing.split_whitespace().last().unwrap()).exists()
    });
    let server = serve();
    eventually("interrupted", || {
        server.call("GET", "/api/issues/ACM-1/runs", &key, "").1[0]["status"] == "interrupted"
    });
    let (_, task) = server.call("GET", "/api/issues/ACM-1", &key, "");
    assert!(
        task["status"] == "todo" && task["checkoutRunId"].is_null(),
        "{task}"
    );
}
