//! The tests write a branch's commits straight into its store. `server/tests/process` has an agent make them.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use foldback_http::router;
use foldback_service::branches::{claim_push, send_push};
use foldback_testkit::git::{GitRemote, TOKEN, git};
use foldback_testkit::*;

use crate::standing::inbox;

const NAME: &str = "foldback/ACM-1-abcdef";

/// Ada's task, in the owner's project, with a branch that has no commit yet.
struct Work {
    acme: Company,
    ada: Client,
    remote: GitRemote,
    project: String,
    repository_path: String,
    task: String,
    workspace: String,
    agent: String,
    store: PathBuf,
}

impl Work {
    async fn new(pool: PgPool, visibility: &str) -> Self {
        let remote = GitRemote::new().await;
        let stores = remote.path.with_file_name("stores");
        let app = App::configured(pool, router, |settings| {
            remote.allow(settings);
            settings.stores.clone_from(&stores);
        });
        let acme = app.company("Acme").await;
        let ada = acme.member("ada").await;
        let agent = acme.worker("Scout").await;
        let project = acme.owner.project("App", "open").await;
        let fields =
            json!({ "projectId": project, "visibility": visibility, "assigneeAgentId": agent });
        let task = ada.task(fields).await;
        let run = acme.next_run().await.unwrap();
        run.client
            .update(&task, json!({ "status": "done" }))
            .await
            .is(200);
        run.succeed().await;
        let workspaces = ada.get("C/execution-workspaces").await.is(200);
        let workspace = workspaces[0]["id"].text().to_owned();

        let repository_path = format!("projects/{project}/repository");
        acme.owner
            .put(&repository_path, remote.by_http())
            .await
            .is(200);
        let branch = format!(
            "INSERT INTO branches (workspace_id, company_id, repository_id, name, base_branch)
             SELECT '{workspace}', company_id, id, '{NAME}', 'main' FROM repositories"
        );
        app.sql(&branch).await;
        let store = stores.join(format!("{workspace}.git"));
        remote.git(&["clone", "--bare", ".", store.to_str().unwrap()]);
        Self {
            acme,
            ada,
            remote,
            project,
            repository_path,
            task,
            workspace,
            agent,
            store,
        }
    }

    /// Makes a commit with these parents the branch's head.
    async fn commit(&self, message: &str, parents: &[&str]) -> String {
        let mut arguments = vec!["commit-tree", "-m", message, "main^{tree}"];
        arguments.extend(parents.iter().flat_map(|parent| ["-p", *parent]));
        let commit = git(&self.store, &arguments);
        self.set(&format!("head = '{commit}'")).await;
        commit
    }

    async fn set(&self, assignments: &str) {
        self.acme
            .app
            .sql(&format!("UPDATE branches SET {assignments}"))
            .await;
    }

    async fn queue_automatic_push(&self) {
        self.set(
            "push_commit = NULL, push_attempts = 0, push_failed_at = NULL, push_due_at = now()",
        )
        .await;
    }

    async fn click(&self, person: &Client, commit: &str) -> Reply {
        let path = format!("execution-workspaces/{}/push", self.workspace);
        person.post(&path, json!({ "commit": commit })).await
    }

    async fn seen_by(&self, person: &Client) -> Value {
        let path = format!("execution-workspaces/{}/branch", self.workspace);
        person.get(&path).await.is(200)["push"].clone()
    }

    /// Sends what is due, and returns where the push then stands.
    async fn send(&self) -> Value {
        while let Some(push) = claim_push(&self.acme.app.service).await.unwrap() {
            Box::pin(send_push(push)).await;
        }
        self.seen_by(&self.ada).await
    }

    async fn push(&self) -> Value {
        self.queue_automatic_push().await;
        self.send().await
    }

    fn pushed(&self) -> Option<String> {
        self.remote.head_of(NAME)
    }
}

#[track_caller]
fn assert_stands(push: &Value, state: &str, reason: &str) {
    assert_eq!(push["state"], state, "{push}");
    assert!(
        push["reason"].as_str().unwrap_or_default().contains(reason),
        "{push}"
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_open_branch_is_pushed_to_its_own_name_and_may_be_amended(pool: PgPool) {
    let work = Work::new(pool, "open").await;
    let base = work.remote.head_of("main");
    let first = work.commit("First", &["main"]).await;
    git(
        &work.store,
        &["tag", "--annotate", "--message=A tag", "v1", &first],
    );

    let push = work.push().await;
    assert_stands(&push, "pushed", "");
    assert_eq!(
        [&push["pushedCommit"], &push["canPush"]],
        [&json!(first), &json!(false)]
    );
    assert_eq!(work.pushed(), Some(first));

    let amended = work.commit("Amended", &["main"]).await;
    assert_stands(&work.push().await, "pushed", "");
    assert_eq!(work.pushed(), Some(amended));
    assert_eq!(work.remote.branches(), [NAME, "main"]);
    assert_eq!(work.remote.head_of("main"), base);
    assert_eq!(work.remote.git(&["tag"]), "");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_reviewers_commit_is_never_overwritten(pool: PgPool) {
    let work = Work::new(pool, "open").await;
    let first = work.commit("First", &["main"]).await;
    work.push().await;
    let review = work.remote.commit(NAME, "typo", "fixed");

    let second = work.commit("Second", &[&first]).await;
    assert_stands(&work.push().await, "failed", "Someone else has pushed");
    assert_eq!(work.pushed().unwrap(), review);

    let merge = work.commit("Merge", &[&second, &review]).await;
    assert_stands(&work.push().await, "pushed", "");

    work.commit("All over again", &["main"]).await;
    assert_stands(&work.push().await, "failed", "Someone else has pushed");
    assert_eq!(work.pushed(), Some(merge));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_private_branch_is_pushed_only_at_the_commit_that_a_manager_saw(pool: PgPool) {
    let work = Work::new(pool, "private").await;
    let bob = work.acme.member("bob").await;
    let agent = work.ada.agent_acting_for_me(&work.agent).await;
    let first = work.commit("First", &["main"]).await;
    assert_stands(&work.push().await, "unpushed", "private");

    let unused = format!("execution-workspaces/{UNUSED}/push");
    let missing = bob.post(&unused, json!({ "commit": first })).await.is(404);
    for outsider in [&bob, &work.acme.owner] {
        assert_eq!(work.click(outsider, &first).await.is(404), missing);
    }
    work.ada.share(&work.task, &bob).await;
    work.click(&bob, &first)
        .await
        .fails(403, "manager_required");
    work.click(&agent, &first)
        .await
        .fails(403, "board_required");
    assert_eq!(work.seen_by(&bob).await["canPush"], false);
    assert_eq!(work.send().await["canPush"], true);
    assert_eq!(work.pushed(), None);

    let second = work.commit("Second", &[&first]).await;
    work.click(&work.ada, &first)
        .await
        .fails(409, "branch_moved");
    let queued = work.click(&work.ada, &second.to_uppercase()).await.is(200);
    assert_eq!(queued["push"]["state"], "queued");
    work.commit("Not seen", &[&second]).await;
    assert_stands(&work.send().await, "unpushed", "private");
    assert_eq!(work.pushed(), Some(second));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_click_counts_only_while_its_person_is_a_manager(pool: PgPool) {
    let work = Work::new(pool, "private").await;
    let admin = work.acme.person("cleo", Role::Admin).await;
    let grant = work.ada.share(&work.task, &admin).await;
    let commit = work.commit("First", &["main"]).await;
    work.click(&admin, &commit).await.is(200);

    work.ada.revoke(&work.task, &grant).await.is(200);

    assert_stands(&work.send().await, "failed", "may no longer push");
    assert_eq!(work.pushed(), None);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_branch_that_has_seen_anothers_private_work_takes_a_manager_of_that_too(pool: PgPool) {
    let work = Work::new(pool, "open").await;
    let bob = work.acme.member("bob").await;
    let secret = bob.private_task().await;
    bob.share(&secret, &work.ada).await;
    let served = format!(
        "SELECT add_restrictions('{}', '{{{}}}', '{{{secret}}}')",
        work.acme.id, work.workspace
    );
    work.acme.app.sql(&served).await;
    let commit = work.commit("First", &["main"]).await;

    assert_stands(&work.push().await, "unpushed", "private");
    work.click(&work.ada, &commit)
        .await
        .fails(403, "manager_required");
    work.click(&bob, &commit)
        .await
        .fails(403, "manager_required");
    bob.share(&secret, &work.acme.owner).await;
    work.click(&work.acme.owner, &commit).await.is(200);
    assert_stands(&work.send().await, "pushed", "");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn making_a_task_private_withdraws_its_push_and_publishing_it_sends_nothing(pool: PgPool) {
    let work = Work::new(pool, "open").await;
    work.commit("First", &["main"]).await;
    work.queue_automatic_push().await;
    let claimed = claim_push(&work.acme.app.service).await.unwrap().unwrap();

    work.ada
        .update(&work.task, json!({ "visibility": "private" }))
        .await
        .is(200);
    Box::pin(send_push(claimed)).await;
    assert_stands(&work.send().await, "unpushed", "private");

    work.ada
        .update(&work.task, json!({ "visibility": "open" }))
        .await
        .is(200);
    assert_stands(&work.send().await, "unpushed", "until someone pushes");
    assert_eq!(work.pushed(), None);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_repository_can_ask_for_a_click_on_open_work_too(pool: PgPool) {
    let work = Work::new(pool, "open").await;
    let bob = work.acme.member("bob").await;
    let commit = work.commit("First", &["main"]).await;
    assert_eq!(work.seen_by(&bob).await["canPush"], true);
    let mut settings = work.remote.by_http();
    settings["autoPush"] = false.into();
    work.acme
        .owner
        .put(&work.repository_path, settings)
        .await
        .is(200);

    assert_stands(&work.push().await, "unpushed", "until someone pushes");
    work.click(&bob, &commit)
        .await
        .fails(403, "manager_required");
    work.click(&work.ada, &commit).await.is(200);
    assert_stands(&work.send().await, "pushed", "");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn nothing_is_pushed_with_a_secret_or_to_a_new_address(pool: PgPool) {
    let work = Work::new(pool, "open").await;
    let commit = work.commit("First", &["main"]).await;
    work.set("holds_secret = true").await;
    assert_stands(&work.push().await, "failed", "secrets");
    work.click(&work.ada, &commit)
        .await
        .fails(422, "holds_secret");

    work.set("holds_secret = false").await;
    work.click(&work.ada, &commit).await.is(200);
    work.acme
        .owner
        .put(&work.repository_path, work.remote.by_path())
        .await
        .is(200);
    assert_stands(&work.send().await, "unpushed", "new address");
    work.click(&work.ada, &commit)
        .await
        .fails(409, "new address");
    assert_eq!(work.pushed(), None);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_push_is_tried_five_times_and_can_then_be_asked_for_again(pool: PgPool) {
    let work = Work::new(pool, "open").await;
    let commit = work.commit("First", &["main"]).await;
    work.remote.answer_with(Some(502));
    let asked = work.remote.authorizations().len();

    let mut push = work.push().await;
    for _ in 0..4 {
        assert_stands(&push, "queued", "will try again");
        work.set("push_due_at = now()").await;
        push = work.send().await;
    }
    assert_stands(&push, "failed", "Cannot reach the remote");
    assert_eq!(work.remote.authorizations().len(), asked + 5);

    work.remote.answer_with(Some(403));
    work.click(&work.ada, &commit).await.is(200);
    assert_stands(&work.send().await, "failed", "refused the credential");

    work.remote.answer_with(None);
    work.click(&work.ada, &commit).await.is(200);
    assert_stands(&work.send().await, "pushed", "");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_remotes_refusal_is_quoted_without_the_token(pool: PgPool) {
    let work = Work::new(pool, "open").await;
    let hook = work.remote.path.join("hooks/pre-receive");
    fs::create_dir_all(hook.parent().unwrap()).unwrap();
    fs::write(
        &hook,
        format!("#!/bin/sh\necho 'Sign your commits, {TOKEN}'\nexit 1"),
    )
    .unwrap();
    fs::set_permissions(&hook, fs::Permissions::from_mode(0o755)).unwrap();
    work.commit("First", &["main"]).await;

    assert_stands(
        &work.push().await,
        "failed",
        "refused the push: Sign your commits, ***",
    );
    assert!(!work.acme.app.dump().await.contains(TOKEN));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn one_server_has_a_push_at_a_time_and_another_finishes_what_it_left(pool: PgPool) {
    let work = Work::new(pool, "open").await;
    let service = &work.acme.app.service;
    let commit = work.commit("First", &["main"]).await;
    work.queue_automatic_push().await;

    let (first, second) = tokio::join!(claim_push(service), claim_push(service));
    let first = first.unwrap();
    let second = second.unwrap();
    assert_ne!(first.is_some(), second.is_some());
    // Its server pushed, and died before it could say so.
    let target = format!("{commit}:refs/heads/{NAME}");
    git(
        &work.store,
        &["push", work.remote.path.to_str().unwrap(), &target],
    );
    assert_stands(&work.send().await, "queued", "");

    work.set("push_lease_ends_at = now()").await;
    assert_stands(&work.send().await, "pushed", "");
    Box::pin(send_push(first.or(second).unwrap())).await;
    let audit = work
        .acme
        .owner
        .get("C/audit?action=workspace.branch_pushed")
        .await
        .is(200);
    assert_eq!(audit.items().len(), 1);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_private_projects_credential_is_only_for_its_readers(pool: PgPool) {
    let work = Work::new(pool, "open").await;
    let project = format!("projects/{}", work.project);
    work.acme
        .owner
        .patch(&project, json!({ "visibility": "private" }))
        .await
        .is(200);
    let commit = work.commit("First", &["main"]).await;
    work.ada.get(&project).await.is(404);
    assert_eq!(work.seen_by(&work.ada).await["canPush"], false);
    work.click(&work.ada, &commit)
        .await
        .fails(403, "manager_required");

    // She may take her task back, but that does not open the way to the remote.
    work.ada
        .update(&work.task, json!({ "projectId": null }))
        .await
        .is(200);
    work.ada
        .update(&work.task, json!({ "visibility": "open" }))
        .await
        .is(200);
    work.click(&work.ada, &commit)
        .await
        .fails(403, "manager_required");
    assert_stands(&work.push().await, "unpushed", "");
    assert_eq!(work.pushed(), None);

    work.click(&work.acme.owner, &commit).await.is(200);
    assert_stands(&work.send().await, "pushed", "");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_push_sends_no_history_that_the_remote_has(pool: PgPool) {
    let work = Work::new(pool, "open").await;
    let numbers: String = (0..50_000).map(|number| format!("{number}\n")).collect();
    work.remote.commit("main", "large", &numbers);
    git(
        &work.store,
        &["fetch", work.remote.path.to_str().unwrap(), "main:main"],
    );
    work.commit("First", &["main"]).await;
    work.remote
        .commit("main", "later", "The store does not have this commit");
    work.remote
        .git(&["config", "receive.maxInputSize", "10000"]);

    assert_stands(&work.push().await, "pushed", "");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_manager_need_not_wait_for_an_automatic_push_that_will_not_be_made(pool: PgPool) {
    let work = Work::new(pool, "open").await;
    work.commit("First", &["main"]).await;
    work.set("push_due_at = now() + interval '30 minutes', push_error = 'It was down.'")
        .await;
    assert_stands(&work.send().await, "queued", "will try again");

    work.ada
        .update(&work.task, json!({ "visibility": "private" }))
        .await
        .is(200);

    let push = work.send().await;
    assert_stands(&push, "unpushed", "private");
    assert_eq!(push["canPush"], true);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_failed_push_waits_in_one_inbox_until_it_is_made(pool: PgPool) {
    let work = Work::new(pool, "open").await;
    let bob = work.acme.member("bob").await;
    let told = async || {
        [
            inbox(&work.ada).await.items().len(),
            inbox(&bob).await.items().len(),
        ]
    };
    let commit = work.commit("First", &["main"]).await;
    work.remote.answer_with(Some(502));
    assert_stands(&work.push().await, "queued", "will try again");
    assert_eq!(told().await, [0, 0]);

    work.remote.answer_with(Some(403));
    work.push().await;
    assert_eq!(told().await, [1, 0]);
    let item = inbox(&work.ada).await[0].take();
    assert_eq!(
        [&item["sourceKind"], &item["subject"]["title"]],
        ["failed_push", NAME]
    );
    assert_eq!(
        item["subject"]["href"],
        format!("/branches/{}", work.workspace)
    );
    assert!(
        item["whyNow"].text().contains("refused the credential"),
        "{item}"
    );

    work.click(&bob, &commit).await.is(200);
    assert_eq!(told().await, [0, 0]);
    work.send().await;
    assert_eq!(told().await, [0, 1]);
    work.ada
        .update(&work.task, json!({ "visibility": "private" }))
        .await
        .is(200);
    assert_eq!(inbox(&bob).await, json!([]));

    work.remote.answer_with(None);
    work.click(&work.ada, &commit).await.is(200);
    assert_stands(&work.send().await, "pushed", "");
    assert_eq!(told().await, [0, 0]);

    // The remote has the branch, so a second push that fails is nobody's problem.
    work.remote.answer_with(Some(403));
    work.click(&work.ada, &commit).await.is(200);
    assert_stands(&work.send().await, "pushed", "");
    assert_eq!(told().await, [0, 0]);
}
