//! However a run ends, nothing that it started lives on.

use std::fs;
use std::path::Path;

use foldback_testkit::Json;
use nix::sys::signal::Signal;

use crate::local_agent::{LocalAgent, START_HELPER, helper_lives, only_workspace, write_program};
use crate::serve;
use crate::server::{eventually, foldback};

/// Its script starts a helper, and then does `rest`. The data is in `root/data`.
fn agent_with_helper(root: &Path, no_sandbox: &str, rest: &str) -> LocalAgent {
    let script = root.join("agent.sh");
    write_program(&script, &format!("#!/bin/sh\n{START_HELPER}\n{rest}"));
    let data = root.join("data");
    let mut command = foldback(&data);
    command.env("FOLDBACK_NO_SANDBOX", no_sandbox);
    LocalAgent::serve(&mut command, &data, script.to_str().unwrap())
}

#[test]
fn a_helper_in_its_own_session_dies_when_the_agent_exits() {
    for no_sandbox in ["false", "true"] {
        let root = tempfile::tempdir().unwrap();
        let agent = agent_with_helper(root.path(), no_sandbox, "flock -n held true || echo held");
        assert_eq!(agent.output(), "held\n");
        assert!(!helper_lives(&only_workspace(&root.path().join("data"))));
    }
}

#[test]
fn a_cancelled_agent_gets_sigterm_and_time_to_act_on_it() {
    let rest = "trap 'sleep 0.2; echo saved; exit' TERM; echo working; sleep 600 & wait";
    for no_sandbox in ["false", "true"] {
        let root = tempfile::tempdir().unwrap();
        let agent = agent_with_helper(root.path(), no_sandbox, rest);
        let run = agent.start();
        agent.await_log(&run, "working");
        let workspace = only_workspace(&root.path().join("data"));
        assert!(helper_lives(&workspace));

        let cancel = format!("/api/{run}/cancel");
        assert_eq!(agent.server.call("POST", &cancel, &agent.key, "{}").0, 200);
        agent.await_log(&run, "saved");
        eventually("lost the helper", || !helper_lives(&workspace));
    }
}

#[test]
fn after_a_crash_a_run_is_interrupted_its_processes_are_gone_and_its_task_is_free() {
    let root = tempfile::tempdir().unwrap();
    let data = root.path().join("data");
    let mut agent = agent_with_helper(root.path(), "false", "echo working; sleep 600");
    let run = agent.start();
    agent.await_log(&run, "working");
    let workspace = only_workspace(&data);
    assert!(helper_lives(&workspace));

    agent.server.signal(Signal::SIGKILL);
    agent.server.wait();
    eventually("lost the helper", || !helper_lives(&workspace));

    agent.server = serve(&data);
    assert_eq!(agent.ended(&run)["status"].text(), "interrupted");
    // This server has no command for the agent, so the retry cannot start.
    let retry = format!("heartbeat-runs/{}", agent.get(&run)["nextRunId"].text());
    assert_eq!(agent.ended(&retry)["status"], "failed");
    let task = agent.get("issues/ACM-1");
    assert_eq!(task["status"], "todo");
    assert!(task["checkoutRunId"].is_null(), "{task}");
}

#[test]
fn without_a_sandbox_a_crash_leaves_no_process_and_no_scratch_folder() {
    let root = tempfile::tempdir().unwrap();
    let data = root.path().join("data");
    let rest = "ls -ld $TMPDIR > scratch; echo working; sleep 600";
    let mut agent = agent_with_helper(root.path(), "true", rest);
    agent.await_log(&agent.start(), "working");
    let workspace = only_workspace(&data);
    let listing = fs::read_to_string(workspace.join("scratch")).unwrap();
    assert!(listing.starts_with("drwx------"), "{listing}");
    let scratch = Path::new(listing.split_whitespace().last().unwrap());
    assert!(scratch.exists());

    agent.server.signal(Signal::SIGKILL);
    agent.server.wait();
    eventually("lost the helper", || !helper_lives(&workspace));
    eventually("lost the scratch folder", || !scratch.exists());
    // This stops the PostgreSQL that the killed server left.
    drop(serve(&data));
}
