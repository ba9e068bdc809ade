//! A real server with one local agent, whose command line the test chooses.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use foldback_testkit::{Json, Value, json};

use crate::enrol;
use crate::server::{Server, eventually, setting};

pub struct LocalAgent {
    pub server: Server,
    pub key: String,
    pub tasks: String,
    id: String,
}

impl LocalAgent {
    /// `foldback` is the command for `data_dir`, with any settings in its environment.
    pub fn serve(foldback: &mut Command, data_dir: &Path, command_line: &str) -> Self {
        let database = setting(foldback, "DATABASE_URL").unwrap_or_default();
        foldback.env("FOLDBACK_AGENT_COMMAND", format!("local={command_line}"));
        let server = Server::start(foldback.arg("serve"));
        let [key, _, tasks] = enrol(data_dir, &database, "ada", "owner");
        let agent = r#"{"name": "Local", "adapterConfig": {"command": "local"}}"#;
        let id = server.hire(&tasks, &key, agent);
        Self {
            server,
            key,
            tasks,
            id,
        }
    }

    pub fn get(&self, path: &str) -> Value {
        let (status, reply) = self
            .server
            .call("GET", &format!("/api/{path}"), &self.key, "");
        assert_eq!(status, 200, "{path}: {reply}");
        reply
    }

    pub fn configure(&self, adapter_config: Value) {
        let patch = json!({ "adapterConfig": adapter_config }).to_string();
        let (status, reply) = self
            .server
            .call("PATCH", "/api/agents/local", &self.key, &patch);
        assert_eq!(status, 200, "{reply}");
    }

    /// Assigns it a new task, and returns the path of the run.
    pub fn start(&self) -> String {
        let task = json!({ "title": "Work", "assigneeAgentId": self.id }).to_string();
        let (_, task) = self.server.call("POST", &self.tasks, &self.key, &task);
        let runs = self.get(&format!("issues/{}/runs", task["id"].text()));
        format!("heartbeat-runs/{}", runs[0]["runId"].text())
    }

    pub fn ended(&self, run: &str) -> Value {
        eventually("ended", || !self.get(run)["finishedAt"].is_null());
        self.get(run)
    }

    pub fn run(&self) -> Value {
        self.ended(&self.start())
    }

    /// The standard output of a run that must succeed.
    pub fn output(&self) -> String {
        let run = self.run();
        assert_eq!(run["status"], "succeeded", "{run}");
        run["stdoutExcerpt"].text().into()
    }

    pub fn await_log(&self, run: &str, text: &str) {
        let log = format!("{run}/log");
        eventually(text, || self.get(&log)["content"].text().contains(text));
    }
}

pub fn write_program(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

pub fn only_workspace(data_dir: &Path) -> PathBuf {
    let mut workspaces = data_dir.join("workspaces").read_dir().unwrap();
    let workspace = workspaces.next().unwrap().unwrap().path();
    assert!(workspaces.next().is_none());
    workspace
}

/// Shell that leaves a helper in a session of its own. It locks the file `held` for as long as it lives.
pub const START_HELPER: &str = "
    setsid flock held sh -c 'trap \"\" TERM; touch ready; exec sleep 600' >/dev/null 2>&1 &
    until [ -e ready ]; do sleep 0.02; done
    rm ready";

pub fn helper_lives(workspace: &Path) -> bool {
    File::open(workspace.join("held"))
        .unwrap()
        .try_lock()
        .is_err()
}
