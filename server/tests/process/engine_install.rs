//! `foldback engine`, with stand-ins for micromamba and npm. `scripts/test-peers engines` installs the real ones.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use axum::Router;
use tempfile::TempDir;
use tokio::net::TcpListener;

use crate::server::{eventually, foldback};

const MICROMAMBA: &str = r#"#!/bin/sh
while [ "$1" != --prefix ]; do shift; done
mkdir -p "$2/bin" && cp "$SCRATCH/node" "$2/bin/node"
"#;

/// As npm, it notes each call, obeys the files `fail` and `hold`, and fetches only Gemini CLI.
const NODE: &str = r#"#!/bin/sh
[ "$1" = --version ] && exit
echo "$npm_config_registry" >> "$SCRATCH/calls"
[ -e "$SCRATCH/fail" ] && echo 'npm error 403 Forbidden' >&2 && exit 1
while [ -e "$SCRATCH/hold" ]; do sleep 0.05; done
mkdir -p node_modules/@google/gemini-cli/bundle && touch node_modules/@google/gemini-cli/bundle/gemini.js
"#;

struct Machine(TempDir);

impl Machine {
    fn new() -> Self {
        let machine = Self(tempfile::tempdir().unwrap());
        for (name, script) in [("micromamba", MICROMAMBA), ("node", NODE)] {
            fs::write(machine.path(name), script).unwrap();
            fs::set_permissions(machine.path(name), fs::Permissions::from_mode(0o755)).unwrap();
        }
        // So that the machine's own npm is not asked for its settings.
        std::os::unix::fs::symlink("/usr/bin/false", machine.path("npm")).unwrap();
        machine
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn engine(&self, arguments: &[&str]) -> Command {
        let mut command = foldback(&self.path("data"));
        command
            .arg("engine")
            .args(arguments)
            .env("PATH", format!("{}:/usr/bin:/bin", self.0.path().display()))
            .env("SCRATCH", self.0.path())
            .env("npm_config_registry", "the user's")
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    fn run(&self, arguments: &[&str]) -> Output {
        self.engine(arguments).output().unwrap()
    }

    fn npm_calls(&self) -> Vec<String> {
        let calls = fs::read_to_string(self.path("calls")).unwrap_or_default();
        calls.lines().map(String::from).collect()
    }

    fn folders(&self) -> Vec<String> {
        let entries = self.path("data/engines").read_dir().unwrap();
        let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<_> = names.filter(|name| name != ".lock").collect();
        names.sort();
        names
    }

    fn listed(&self, name: &str) -> String {
        let list = printed(self.run(&["list"]));
        list.lines()
            .find(|line| line.starts_with(name))
            .unwrap()
            .into()
    }
}

fn printed(output: Output) -> String {
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn complaint(output: Output) -> String {
    assert!(!output.status.success(), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn an_engine_is_installed_once_and_without_a_database() {
    let machine = Machine::new();
    assert!(machine.listed("gemini").ends_with(" not installed"));

    printed(machine.run(&["install", " Gemini "]));
    assert!(machine.listed("gemini").ends_with("  installed"));
    assert!(printed(machine.run(&["install", "gemini"])).contains("already installed"));
    assert_eq!(machine.npm_calls(), ["the user's"]);
    assert_eq!(machine.folders(), ["gemini", "node"]);
    assert!(!machine.path("data/postgres").exists());
}

#[test]
fn an_older_version_stays_until_the_new_one_is_complete() {
    let machine = Machine::new();
    printed(machine.run(&["install", "gemini"]));
    let lock = machine.path("data/engines/gemini/package-lock.json");
    fs::write(&lock, "older").unwrap();
    assert!(
        machine
            .listed("gemini")
            .ends_with("run foldback engine install gemini")
    );

    fs::write(machine.path("fail"), "").unwrap();
    assert!(complaint(machine.run(&["install", "gemini"])).contains("403 Forbidden"));
    assert_eq!(fs::read_to_string(&lock).unwrap(), "older");

    fs::remove_file(machine.path("fail")).unwrap();
    printed(machine.run(&["install", "gemini"]));
    assert!(machine.listed("gemini").ends_with("  installed"));
    assert_eq!(machine.folders(), ["gemini", "node"]);
}

#[test]
fn a_killed_installation_leaves_no_engine_and_two_later_ones_install_it_once() {
    let machine = Machine::new();
    fs::write(machine.path("hold"), "").unwrap();
    let mut killed = machine.engine(&["install", "gemini"]).spawn().unwrap();
    eventually("started npm", || machine.npm_calls().len() == 1);
    killed.kill().unwrap();
    killed.wait().unwrap();
    assert!(!machine.path("data/engines/gemini").exists());

    let first = machine.engine(&["install", "gemini"]).spawn().unwrap();
    let second = machine.engine(&["install", "gemini"]).spawn().unwrap();
    eventually("started npm again", || machine.npm_calls().len() >= 2);
    fs::remove_file(machine.path("hold")).unwrap();
    printed(first.wait_with_output().unwrap());
    printed(second.wait_with_output().unwrap());
    assert_eq!(machine.npm_calls().len(), 2);
    assert_eq!(machine.folders(), ["gemini", "node"]);
}

#[test]
fn an_unknown_name_and_a_package_that_npm_passed_over_are_named() {
    let machine = Machine::new();
    assert!(complaint(machine.run(&["install", "cursor"])).contains("opencode"));
    assert!(complaint(machine.run(&["install", "codex"])).contains("npm did not fetch"));
    assert_eq!(machine.folders(), ["node"]);
}

#[tokio::test]
async fn a_node_with_another_checksum_is_refused() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mirror = format!("http://{}", listener.local_addr().unwrap());
    let site = Router::new().fallback(|| async { "not Node.js" });
    tokio::spawn(axum::serve(listener, site).into_future());

    let machine = Machine::new();
    let mut install = tokio::process::Command::from(machine.engine(&["install", "gemini"]));
    let output = install
        .env("NODEJS_ORG_MIRROR", mirror)
        .output()
        .await
        .unwrap();
    assert!(complaint(output).contains("does not have the pinned checksum"));
    assert_eq!(machine.folders(), [""; 0]);
}
