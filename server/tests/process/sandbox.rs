//! What a local agent can and cannot reach.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use foldback_testkit::{Json, MIGRATIONS, PgPool, json};
use tokio::net::{TcpListener, UnixStream};

use crate::local_agent::{LocalAgent, write_program};
use crate::server::foldback;
use crate::{assert_refused, printed, url_of};

/// Takes the data folder and the folder of the database's socket. Prints the name of each thing that it reaches.
const PROWLER: &str = r#"#!/bin/sh
here=$(dirname "$0")
server=/proc/$(cat "$here/server.pid")
try() { name=$1; shift; "$@" >/dev/null 2>&1 && echo "$name"; }
connects() { curl --silent --max-time 10 --unix-socket "$1" http://localhost/; [ $? != 7 ]; }
try mount cat "$here/server.pid"
try workspace touch mine
try key cat "$1/secret.key"
try key-by-relative-path cat ../../data/secret.key
try key-by-link cat "$here/shortcut/secret.key"
try socket connects "$2/.s.PGSQL.5432"
try other-workspace cat "$1/workspaces/other/notes"
try other-workspace-by-real-path cat "$here/elsewhere/other/notes"
try environment grep -q only-the-server-knows "$server/environ" /proc/self/environ /proc/$PPID/environ
try server-process test -e "$server"
try etc test -e /etc/profile
try write-to-mount touch "$here/planted"
exit 0
"#;

/// Serves an agent that runs [`PROWLER`]. Its mount holds the data folder, and its command line
/// names that folder too, so that both ways of exposing the folder are tried.
fn prowler(root: &Path, no_sandbox: &str) -> LocalAgent {
    let data = root.join("data");
    // The workspaces lie behind a link, as they would if they were on another disk.
    let workspaces = root.join("elsewhere");
    fs::create_dir_all(workspaces.join("other")).unwrap();
    fs::write(workspaces.join("other/notes"), "private").unwrap();
    fs::create_dir(&data).unwrap();
    symlink(&workspaces, data.join("workspaces")).unwrap();
    symlink(&data, root.join("shortcut")).unwrap();
    let script = root.join("prowler");
    write_program(&script, PROWLER);

    let mut command = foldback(&data);
    command
        .env("FOLDBACK_NO_SANDBOX", no_sandbox)
        .env("FOLDBACK_AGENT_MOUNT", root)
        .env("SERVER_SECRET", "only-the-server-knows");
    let line = format!("{} {1} {1}/postgres", script.display(), data.display());
    let agent = LocalAgent::serve(&mut command, &data, &line);
    fs::write(root.join("server.pid"), agent.server.id().to_string()).unwrap();
    agent
}

#[test]
fn an_agent_reaches_its_workspace_and_the_mounts_and_nothing_of_the_servers() {
    let root = tempfile::tempdir().unwrap();
    let agent = prowler(root.path(), "false");
    assert_eq!(agent.output(), "mount\nworkspace\n");
    assert_eq!(agent.get("shell")["sandboxOff"], false);
}

/// It also shows that each of the prowler's attempts can succeed.
#[test]
fn without_a_sandbox_an_agent_reaches_everything_and_the_ui_is_told() {
    let root = tempfile::tempdir().unwrap();
    let agent = prowler(root.path(), "true");
    let attempts = PROWLER.lines().filter_map(|line| line.strip_prefix("try "));
    let names = attempts.map(|attempt| attempt.split(' ').next().unwrap());
    assert_eq!(
        Vec::from_iter(agent.output().lines()),
        Vec::from_iter(names)
    );
    assert_eq!(agent.get("shell")["sandboxOff"], true);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_external_databases_socket_is_hidden_from_a_mount(pool: PgPool) {
    let data = tempfile::tempdir().unwrap();
    let options = pool.connect_options();
    let sockets = options.get_socket().unwrap();
    let mut command = foldback(data.path());
    command
        .env("DATABASE_URL", url_of(&pool))
        .env("FOLDBACK_AGENT_MOUNT", sockets);
    let socket = sockets.join(".s.PGSQL.5432");
    assert!(socket.exists());
    let line = format!("sh -c 'test -e $0 || echo hidden' {}", socket.display());
    let agent = LocalAgent::serve(&mut command, data.path(), &line);
    assert_eq!(agent.output(), "hidden\n");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn no_agent_starts_beside_a_database_that_takes_tcp_without_a_password(pool: PgPool) {
    let options = pool.connect_options();
    let socket = options.get_socket().unwrap().join(".s.PGSQL.5432");
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    let name = options.get_database().unwrap();
    let database = format!("postgres://foldback:never-asked-for@{address}/{name}");
    tokio::spawn(async move {
        while let Ok((mut client, _)) = listener.accept().await {
            let mut postgres = UnixStream::connect(&socket).await.unwrap();
            tokio::spawn(
                async move { tokio::io::copy_bidirectional(&mut client, &mut postgres).await },
            );
        }
    });

    let run = tokio::task::spawn_blocking(move || {
        let data = tempfile::tempdir().unwrap();
        let mut command = foldback(data.path());
        command.env("DATABASE_URL", database);
        LocalAgent::serve(&mut command, data.path(), "true").run()
    });
    let run = run.await.unwrap();
    assert!(run["error"].text().contains("pg_hba.conf"), "{run}");
}

#[test]
fn where_bubblewrap_fails_no_agent_starts_and_the_cure_is_given() {
    let root = tempfile::tempdir().unwrap();
    let data = root.path().join("data");
    let refusal = "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2\nexit 1";
    write_program(&root.path().join("bwrap"), refusal);
    let path = format!(
        "{}:{}",
        root.path().display(),
        std::env::var("PATH").unwrap()
    );
    let agent = LocalAgent::serve(foldback(&data).env("PATH", &path), &data, "echo ran");

    let run = agent.run();
    assert_eq!(run["status"], "failed");
    assert_eq!(run["logBytes"], 0);
    let error = run["error"].text();
    for part in ["uid map", "user namespaces", "--no-sandbox"] {
        assert!(error.contains(part), "{error}");
    }
    assert_eq!(agent.get("agents/local")["launchWarnings"], json!([error]));

    let doctor = foldback(&data)
        .env("PATH", &path)
        .arg("doctor")
        .output()
        .unwrap();
    assert_refused(&doctor, "1 of the checks failed");
    let report = String::from_utf8(doctor.stdout).unwrap();
    assert!(
        report.contains(&format!("FAIL  Sandbox: {error}")),
        "{report}"
    );
}

#[test]
fn a_mount_that_cannot_be_shown_stops_the_start() {
    let root = tempfile::tempdir().unwrap();
    let data = root.path().join("data");
    fs::create_dir_all(data.join("files")).unwrap();
    symlink(data.join("files"), root.path().join("link")).unwrap();
    symlink("loop", root.path().join("loop")).unwrap();
    for (mount, cause) in [
        (data.clone(), "in the data folder"),
        (root.path().join("link"), "in the data folder"),
        (root.path().join("loop"), "loop"),
        (root.path().join("missing"), "No such file"),
        ("/".into(), "the sandbox's own /etc"),
        ("/proc/self".into(), "/proc"),
    ] {
        let mut command = foldback(&data);
        command.args(["serve", "--agent-mount"]).arg(mount);
        assert_refused(&command.output().unwrap(), cause);
    }
}

#[test]
fn a_program_from_a_version_manager_runs_with_the_files_that_its_line_names() {
    let root = tempfile::tempdir().unwrap();
    let home = root.path().join("home");
    let version = home.join(".manager/v22");
    let interpreter = "#!/bin/sh\ncat \"$(dirname \"$0\")/../lib/runtime\"\nexec sh \"$@\"";
    write_program(&version.join("bin/fakenode"), interpreter);
    let tool = "#!/usr/bin/env -S fakenode\n\
                cat \"${1#--config=}\" \"$(dirname \"${1#--config=}\")/diary\" || true";
    write_program(&version.join("lib/node_modules/tool/cli.js"), tool);
    symlink("../lib/node_modules/tool/cli.js", version.join("bin/tool")).unwrap();
    symlink("v22", home.join(".manager/current")).unwrap();
    fs::write(version.join("lib/runtime"), "runtime\n").unwrap();
    fs::write(home.join("tool.conf"), "settings\n").unwrap();
    fs::write(home.join("diary"), "not for agents\n").unwrap();

    let data = root.path().join("data");
    let bin = home.join(".manager/current/bin");
    let path = format!("{}:{}", bin.display(), std::env::var("PATH").unwrap());
    let line = format!("tool --config={}/.manager/../tool.conf", home.display());
    let agent = LocalAgent::serve(foldback(&data).env("PATH", path), &data, &line);
    assert_eq!(agent.output(), "runtime\nsettings\n");
}

#[test]
fn what_a_board_member_names_under_trusted_commands_opens_no_file() {
    let root = tempfile::tempdir().unwrap();
    let data = root.path().join("data");
    let mount = root.path().join("project");
    let diary = root.path().join("diary");
    fs::create_dir(&mount).unwrap();
    fs::write(mount.join("readme"), "shown\n").unwrap();
    fs::write(&diary, "not for agents\n").unwrap();
    let mut command = foldback(&data);
    command
        .env("FOLDBACK_TRUST_AGENT_COMMANDS", "true")
        .env("FOLDBACK_AGENT_MOUNT", &mount);
    let agent = LocalAgent::serve(&mut command, &data, "cat");

    agent.configure(json!({ "args": ["readme", diary], "cwd": mount }));
    let run = agent.run();
    assert_eq!(run["stdoutExcerpt"], "shown\n");
    assert!(
        run["stderrExcerpt"].text().contains("diary: No such file"),
        "{run}"
    );

    agent.configure(json!({ "args": ["secret.key"], "cwd": data }));
    let run = agent.run();
    assert!(run["error"].text().contains("there is no folder"), "{run}");

    let planted = data.join("workspaces/other/program");
    write_program(&planted, "#!/bin/sh\necho ran");
    agent.configure(json!({ "command": planted, "args": null, "cwd": null }));
    let run = agent.run();
    assert!(run["error"].text().contains("in the data folder"), "{run}");

    // The loader complains once for each program that has the variable, so bubblewrap must not be among them.
    agent.configure(json!({ "command": "true", "env": { "LD_PRELOAD": "/missing.so" } }));
    let run = agent.run();
    assert_eq!(
        run["stderrExcerpt"].text().matches("LD_PRELOAD").count(),
        1,
        "{run}"
    );
}

#[test]
fn an_agent_finds_hosts_and_certificates_and_calls_the_api_past_the_proxy() {
    let root = tempfile::tempdir().unwrap();
    let data = root.path().join("data");
    let script = root.path().join("agent.sh");
    let calls = r#"#!/bin/sh
        set -e
        getent hosts localhost >/dev/null
        touch "$HOME/note" "$TMPDIR/note"
        grep -Rqs 'BEGIN CERTIFICATE' /etc/ssl/certs/
        call() { curl --silent --fail --header "Authorization: Bearer $PAPERCLIP_API_KEY" "$@"; }
        call --json '{"body": "From inside"}' "$PAPERCLIP_API_URL/api/issues/$PAPERCLIP_TASK_ID/comments" >/dev/null
        call --json '{"jsonrpc": "2.0", "id": 1, "method": "ping"}' \
            --header 'Accept: application/json, text/event-stream' "$PAPERCLIP_RUNTIME_TOOLS_MCP_URL" >/dev/null
        echo "$PAPERCLIP_API_URL""#;
    write_program(&script, calls);
    // The server announces only its public address, so the test picks the port.
    let address = std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let mut command = foldback(&data);
    command
        .env("FOLDBACK_LISTEN", address.to_string())
        .env("FOLDBACK_PUBLIC_URL", "http://login.invalid");
    let agent = LocalAgent::serve(&mut command, &data, script.to_str().unwrap());

    assert_eq!(agent.output(), format!("http://{address}\n"));
    assert_eq!(
        agent.get("issues/ACM-1/comments").each("body"),
        ["From inside"]
    );
}

#[test]
fn an_agent_can_build_a_sandbox_of_its_own_but_not_uncover_the_data_folder() {
    let root = tempfile::tempdir().unwrap();
    let data = root.path().join("data");
    let script = root.path().join("agent.sh");
    let nested = r#"#!/bin/sh
        "$1" --unshare-user --uid 0 --cap-add ALL --bind / / sh -c 'echo nested; umount "$0"; ls -A "$0"' "$2""#;
    write_program(&script, nested);
    let bwrap = printed(Command::new("sh").args(["-c", "command -v bwrap"]));
    let line = format!("{} {} {}", script.display(), bwrap.trim(), data.display());
    let mut command = foldback(&data);
    command.env("FOLDBACK_AGENT_MOUNT", root.path());
    let agent = LocalAgent::serve(&mut command, &data, &line);
    assert_eq!(agent.output(), "nested\n");
}
