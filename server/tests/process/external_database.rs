//! An operator's database that needs TLS, starts late, or refuses the server.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::thread;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::postgres::{ENCODED_PASSWORD, Postgres};
use crate::server::{Server, eventually, foldback};
use crate::{assert_refused, enrol, printed};

const TLS_AND_PASSWORD: &str = "hostssl all all 127.0.0.1/32 scram-sha-256";

fn await_line(log: &Path, text: &str) {
    eventually(text, || fs::read_to_string(log).unwrap().contains(text));
}

#[test]
fn a_backup_reaches_the_database_by_any_url_that_the_server_takes() {
    let root = tempfile::tempdir().unwrap();
    let data = root.path().join("data");
    let mut postgres = Postgres::create(TLS_AND_PASSWORD);
    postgres.start();
    let authority = postgres.root_certificate();
    let [key, _, tasks] = enrol(&data, &postgres.url("postgres"), "ada", "owner");
    let command = |name: &str, url: &str| {
        let mut command = foldback(&data);
        command.arg(name).env("DATABASE_URL", url);
        command
    };

    // As in the manual. The variable makes the test's authority one of the system's.
    let saved = root.path().join("saved");
    let source = postgres.url("postgres?sslmode=verify-full");
    let target = postgres.url("template1?sslmode=verify-full");
    printed(
        command("backup", &source)
            .arg(&saved)
            .env("SSL_CERT_FILE", &authority),
    );
    printed(
        command("restore", &target)
            .arg(&saved)
            .env("SSL_CERT_FILE", &authority),
    );
    let server = Server::start(command("serve", &target).env("SSL_CERT_FILE", &authority));
    let (status, task) = server.call("POST", &tasks, &key, r#"{"title": "Next"}"#);
    assert_eq!(status, 201);
    assert_eq!(task["identifier"], "ACM-1");

    // With the names that only sqlx knows, and a password that overrules the first.
    let parameters = [
        "ssl-mode=verify-full",
        &format!("ssl-ca={}", authority.display()),
        "statement-cache-capacity=10",
        "options[search_path]=public",
        "password=wrong",
        &format!("password={ENCODED_PASSWORD}"),
    ];
    let port = postgres.port;
    let url = format!(
        "postgres://ada@localhost:{port}/postgres?{}",
        parameters.join("&")
    );
    printed(command("backup", &url).arg(root.path().join("by parameters")));

    // With the mode, and the certificate itself, in variables.
    let mut backup = command("backup", &postgres.url("postgres"));
    backup.env("PGSSLMODE", "verify-ca");
    backup.env("PGSSLROOTCERT", fs::read_to_string(&authority).unwrap());
    printed(backup.arg(root.path().join("by variables")));
}

#[test]
fn a_refusal_that_waiting_cannot_cure_stops_the_server_with_its_cause() {
    let data = tempfile::tempdir().unwrap();
    let mut postgres = Postgres::create(TLS_AND_PASSWORD);
    postgres.start();
    for (rest, cause) in [
        ("postgres?password=wrong", "password authentication failed"),
        ("postgres?password=caf%E9", "not UTF-8"),
        ("absent", "does not exist"),
        ("postgres?sslmode=disable", "no pg_hba.conf entry"),
        ("postgres?sslmode=verify-full", "certificate"),
        (
            "postgres?sslmode=verify-full&sslrootcert=absent",
            "No such file",
        ),
    ] {
        let mut serve = foldback(data.path());
        serve.arg("serve").env("DATABASE_URL", postgres.url(rest));
        assert_refused(&serve.output().unwrap(), cause);
    }
}

fn serve_with_log(folder: &Path, url: &str, log: &Path) -> Command {
    let mut serve = foldback(&folder.join("data"));
    serve.arg("serve").env("DATABASE_URL", url);
    serve.stderr(File::create(log).unwrap());
    serve
}

#[test]
fn the_server_waits_for_a_late_database_and_then_checks_that_agents_cannot_enter_it() {
    let root = tempfile::tempdir().unwrap();
    let log = root.path().join("log");
    let mut postgres = Postgres::create("host all all 127.0.0.1/32 trust");
    let mut serve = serve_with_log(root.path(), &postgres.url("postgres"), &log);
    serve.env("FOLDBACK_AGENT_COMMAND", "local=true");
    let starting = thread::spawn(move || Server::start(&mut serve));
    await_line(&log, "waiting for the database");
    await_line(&log, "Connection refused");

    postgres.start();
    let server = starting.join().unwrap();
    assert_eq!(server.call("GET", "/api/ready", "", "").0, 200);
    await_line(&log, "accepts TCP connections without a password");
}

#[test]
fn a_signal_ends_the_wait() {
    let root = tempfile::tempdir().unwrap();
    let log = root.path().join("log");
    let url = format!(
        "postgres:///postgres?host={}/sockets",
        root.path().display()
    );
    let mut server = serve_with_log(root.path(), &url, &log).spawn().unwrap();
    await_line(&log, "waiting for the database");
    kill(Pid::from_raw(server.id().cast_signed()), Signal::SIGTERM).unwrap();
    assert!(server.wait().unwrap().success());
}

#[test]
fn the_manuals_unit_restarts_without_limit_and_outlives_an_agent_that_ran_out_of_memory() {
    let manual = fs::read_to_string("../docs/deploying.md").unwrap();
    // systemd ignores a setting in the wrong section.
    for (section, setting) in [
        ("[Unit]", "Wants=network-online.target"),
        ("[Unit]", "StartLimitIntervalSec=0"),
        ("[Service]", "Restart=on-failure"),
        ("[Service]", "RestartSec=5"),
        ("[Service]", "OOMPolicy=continue"),
    ] {
        let lines = manual.lines().skip_while(|line| *line != section);
        let mut lines = lines.take_while(|line| !line.is_empty());
        assert!(lines.any(|line| line == setting), "{section} {setting}");
    }
}
