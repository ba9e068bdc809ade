//! Work that a server was doing when it stopped is taken up by the next one.

use std::path::Path;

use foldback_testkit::Json;
use nix::sys::signal::Signal;

use crate::local_agent::{LocalAgent, write_program};
use crate::server::{Server, foldback};

/// Hangs until its third start, and then prints its prompt.
const SCRIPT: &str = "#!/bin/sh
echo start >> starts
[ $(wc -l < starts) -ge 3 ] && exec cat
echo working
sleep 600";

fn serve_again(data: &Path, script: &Path) -> Server {
    let mut command = foldback(data);
    command.env(
        "FOLDBACK_AGENT_COMMAND",
        format!("local={}", script.display()),
    );
    Server::start(command.arg("serve"))
}

#[test]
fn a_run_goes_on_after_its_server_is_stopped_and_after_it_is_killed() {
    let root = tempfile::tempdir().unwrap();
    let script = root.path().join("agent.sh");
    write_program(&script, SCRIPT);
    let data = root.path().join("data");
    let mut agent = LocalAgent::serve(&mut foldback(&data), &data, script.to_str().unwrap());
    let wake = r#"{"payload": {"issueId": "ACM-1", "order": "Count the stock"}}"#;
    let task = r#"{"title": "Stock"}"#;
    agent.server.call("POST", &agent.tasks, &agent.key, task);
    let path = "/api/agents/local/wakeup";
    let (_, first) = agent.server.call("POST", path, &agent.key, wake);
    let mut run = format!("heartbeat-runs/{}", first["id"].text());

    for (signal, code) in [
        (Signal::SIGTERM, "server_stopped"),
        (Signal::SIGKILL, "server_lost"),
    ] {
        agent.await_log(&run, "working");
        agent.server.signal(signal);
        agent.server.wait();
        agent.server = serve_again(&data, &script);
        let ended = agent.ended(&run);
        assert_eq!(ended["errorCode"], code);
        run = format!("heartbeat-runs/{}", ended["nextRunId"].text());
    }

    let last = agent.ended(&run);
    assert_eq!(last["status"], "succeeded", "{last}");
    let prompt = last["stdoutExcerpt"].text();
    assert!(prompt.contains("Count the stock"), "{prompt}");
    assert!(prompt.contains("This is retry 2 of 3"), "{prompt}");
}
