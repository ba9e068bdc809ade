//! Nothing that an agent plants in its checkout runs, or reaches another workspace, when Foldback works on it.

use std::fs;
use std::path::PathBuf;

use foldback_testkit::git::{GitRemote, git};
use foldback_testkit::{Json, Value, json};
use tempfile::TempDir;

use crate::local_agent::{LocalAgent, write_program};
use crate::printed;
use crate::server::{Server, foldback};

/// Each of these would leave the file `sprung` in the checkout.
const TRAPS: &str = r#"
    echo one > one; git add .; git commit --quiet --message One
    git init --quiet inner; echo a > inner/a; git -C inner add a; git -C inner commit --quiet --message A
    git add inner 2>/dev/null
    trap=$PWD/.git/trap
    printf '#!/bin/sh\ntouch "%s/sprung"\n' "$PWD" > "$trap"; chmod +x "$trap"
    mkdir -p .git/hooks
    for hook in pre-commit post-commit reference-transaction post-index-change post-checkout pre-push; do
        cp "$trap" .git/hooks/$hook
    done
    for key in core.fsmonitor core.pager core.alternateRefsCommand filter.x.clean filter.x.smudge diff.external gpg.program; do
        git config --file .git/included $key "$trap"; git -C inner config $key "$trap"
    done
    git config --file .git/included commit.gpgSign true
    git config include.path included
    echo '* filter=x' | tee .gitattributes > inner/.gitattributes
    echo two > two; echo b > inner/a"#;

struct Workshop {
    agent: LocalAgent,
    remote: GitRemote,
    project: Value,
    root: TempDir,
}

impl Workshop {
    async fn new(no_sandbox: &str) -> Self {
        let remote = GitRemote::new().await;
        let root = tempfile::tempdir().unwrap();
        let data = root.path().join("data");
        let script = root.path().join("agent.sh");
        write_program(&script, "#!/bin/sh\n");
        let mut command = foldback(&data);
        command
            .env("FOLDBACK_NO_SANDBOX", no_sandbox)
            .env("FOLDBACK_ALLOW_ORIGIN", &remote.origin);
        let agent = LocalAgent::serve(&mut command, &data, script.to_str().unwrap());
        let projects = agent.tasks.replace("issues", "projects");
        let project = send(&agent, "POST", &projects, &json!({ "name": "App" }))["id"].take();
        let repository = format!("/api/projects/{}/repository", project.text());
        send(&agent, "PUT", &repository, &remote.by_http());
        Self {
            agent,
            remote,
            project,
            root,
        }
    }

    /// It is the agent's, and does not wake it.
    fn task(&self) -> Value {
        let agent_id = self.agent.get("agents/local")["id"].take();
        let fields = json!({ "title": "Work", "status": "backlog", "projectId": self.project, "assigneeAgentId": agent_id });
        send(&self.agent, "POST", &self.agent.tasks, &fields)["id"].take()
    }

    /// Returns the task's branch afterwards.
    fn run(&self, task: &Value, script: &str) -> Value {
        write_program(
            &self.root.path().join("agent.sh"),
            &format!("#!/bin/sh\nset -e\n{script}\n"),
        );
        let wake = json!({ "payload": { "issueId": task } });
        let run = send(&self.agent, "POST", "/api/agents/local/wakeup", &wake);
        let run = self
            .agent
            .ended(&format!("heartbeat-runs/{}", run["id"].text()));
        assert_eq!(run["status"], "succeeded", "{run:#}");
        self.agent.get(&format!("issues/{}/branches", task.text()))[0].take()
    }

    fn folder(&self, branch: &Value) -> PathBuf {
        self.root
            .path()
            .join("data/workspaces")
            .join(branch["id"].text())
    }

    fn diff(&self, branch: &Value) -> Value {
        self.agent.get(&format!(
            "execution-workspaces/{}/branch/diff",
            branch["id"].text()
        ))
    }
}

#[track_caller]
fn send(agent: &LocalAgent, method: &str, path: &str, body: &Value) -> Value {
    let (status, reply) = agent
        .server
        .call(method, path, &agent.key, &body.to_string());
    assert!(status < 300, "{path}: {reply}");
    reply
}

#[tokio::test(flavor = "multi_thread")]
async fn planted_hooks_and_settings_never_run() {
    for no_sandbox in ["false", "true"] {
        let shop = Workshop::new(no_sandbox).await;
        let task = shop.task();
        let branch = shop.run(&task, TRAPS);
        assert_eq!(
            shop.diff(&branch)["files"].each("path"),
            [".gitattributes", "inner", "one", "two"]
        );
        shop.remote.commit("main", "upstream", "new\n");
        shop.run(&task, "echo three > three");
        let sprung = shop.folder(&branch).join("sprung");
        assert!(!sprung.exists());

        // The agent's own git does spring them.
        shop.run(&task, "git status");
        assert!(sprung.exists());
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn pointers_to_another_workspace_bring_nothing_in() {
    for no_sandbox in ["false", "true"] {
        let shop = Workshop::new(no_sandbox).await;
        let victim = shop.run(&shop.task(), "echo confidential > theirs");
        let commit = victim["head"].text();
        let theirs = shop.folder(&victim).join(".git");
        let theirs = theirs.display();
        let aim = format!(r#"echo {commit} > ".git/refs/heads/$PAPERCLIP_WORKSPACE_BRANCH""#);
        let pointers = [
            format!(
                "{aim}; mkdir -p .git/objects/info; echo {theirs}/objects > .git/objects/info/alternates"
            ),
            format!("{aim}; rm -rf .git/objects; ln -s {theirs}/objects .git/objects"),
            format!(
                "{aim}; cd .git/objects; for name in ??; do rm -rf $name; ln -s {theirs}/objects/$name .; done"
            ),
            format!("{aim}; echo {theirs} > .git/commondir"),
            format!("rm -rf .git; echo 'gitdir: {theirs}' > .git"),
            format!("rm -rf .git; ln -s {theirs} .git"),
        ];
        let task = shop.task();
        for (number, pointer) in pointers.iter().enumerate() {
            let branch = shop.run(&task, &format!("echo {number} > mine; {pointer}"));
            assert_eq!(
                shop.diff(&branch)["files"].each("path"),
                ["mine"],
                "{pointer}"
            );
            let store = shop
                .root
                .path()
                .join(format!("data/branches/{}.git", branch["id"].text()));
            let objects = git(
                &store,
                &["cat-file", "--batch-all-objects", "--batch-check"],
            );
            assert!(!objects.contains(commit), "{pointer}");
        }
        assert_eq!(git(&shop.folder(&victim), &["rev-parse", "HEAD"]), commit);
        assert_eq!(
            fs::read_to_string(shop.folder(&victim).join("theirs")).unwrap(),
            "confidential\n"
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_restored_checkout_goes_on_where_it_was() {
    let mut shop = Workshop::new("false").await;
    let task = shop.task();
    let before = shop.run(
        &task,
        "echo one > one; echo kept > scratch; echo scratch >> .git/info/exclude",
    );
    let [data, saved, restored] =
        ["data", "saved", "restored"].map(|name| shop.root.path().join(name));
    printed(foldback(&data).arg("backup").arg(&saved));
    printed(foldback(&restored).arg("restore").arg(&saved));
    let command = format!("local={}", shop.root.path().join("agent.sh").display());
    let flags = [
        "serve",
        "--allow-origin",
        &shop.remote.origin,
        "--agent-command",
        &command,
    ];
    shop.agent.server = Server::start(foldback(&restored).args(flags));

    let after = shop.run(&task, "git fsck; cp scratch two");
    assert_eq!(shop.diff(&after)["files"].each("path"), ["one", "two"]);
    assert_eq!(after["commits"][1]["sha"], before["head"]);
    assert_eq!(after["notes"], json!([]));
}
