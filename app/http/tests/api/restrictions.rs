//! A run, and what it leaves behind, is as private as all that it was served.

use foldback_testkit::*;

struct Scene {
    acme: Company,
    ada: Client,
    bob: Client,
    /// With a key that acts for Ada.
    agent: Client,
    open: String,
    /// Ada's, and shared with the agent.
    secret: String,
}

impl Scene {
    async fn new(pool: PgPool) -> Self {
        let acme = Company::new(pool).await;
        let ada = acme.member("ada").await;
        let bob = acme.member("bob").await;
        let scout = acme.worker("Scout").await;
        let agent = ada.agent_acting_for_me(&scout).await;
        let open = ada.task(json!({})).await;
        let secret = ada
            .task(json!({ "title": "Secret", "visibility": "private" }))
            .await;
        ada.share(&secret, &agent).await;
        Self {
            acme,
            ada,
            bob,
            agent,
            open,
            secret,
        }
    }

    async fn run_for(&self, person: &Client, task: &str) -> Running {
        person.wake(&self.agent.id, Some(task)).await;
        self.acme.next_run().await.unwrap()
    }

    /// A run on `task` that has read `path` and ended. Returns its id.
    async fn run_that_read(&self, task: &str, path: &str) -> String {
        let run = self.run_for(&self.ada, task).await;
        assert_eq!(run.client.get(path).await.status, 200);
        run.succeed().await;
        run.id
    }

    async fn folder_of_next_run(&self, person: &Client, task: &str) -> std::path::PathBuf {
        let run = self.run_for(person, task).await;
        run.succeed().await;
        run.run.workspace.unwrap()
    }

    async fn private_project(&self) -> String {
        let project = self.ada.project("Deal", "private").await;
        let members = format!("projects/{project}/access-members");
        self.ada.post(&members, self.agent.subject()).await.is(201);
        project
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_run_is_restricted_by_the_private_projects_that_it_is_served(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let Scene { ada, bob, .. } = &scene;
    let project = scene.private_project().await;
    let listed = scene.run_that_read(&scene.open, "C/projects").await;

    assert!(!bob.reads_run(&listed).await);

    let task = ada.task(json!({ "projectId": project })).await;
    ada.share(&task, bob).await;
    let briefed = scene
        .run_that_read(&task, &format!("issues/{task}/heartbeat-context"))
        .await;
    assert!(!bob.reads_run(&briefed).await);

    ada.post(&format!("projects/{project}/access-members"), bob.subject())
        .await
        .is(201);
    assert!(bob.reads_run(&listed).await);
    assert!(bob.reads_run(&briefed).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_run_turns_private_with_what_it_once_read(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let Scene { ada, bob, .. } = &scene;
    let task = ada.task(json!({})).await;
    let project = ada.project("Plan", "open").await;
    let approval = ada.request(json!({})).await;
    let hide = json!({ "visibility": "private" });
    let cases = [
        (
            format!("issues/{task}"),
            "PATCH",
            format!("issues/{task}"),
            hide.clone(),
        ),
        (
            format!("projects/{project}"),
            "PATCH",
            format!("projects/{project}"),
            hide,
        ),
        (
            format!("approvals/{approval}"),
            "POST",
            format!("issues/{}/approvals", scene.secret),
            json!({ "approvalId": approval }),
        ),
    ];

    for (read, method, path, body) in cases {
        let first_task = ada.task(json!({})).await;
        let run = scene.run_that_read(&first_task, &read).await;
        let quoting = format!("heartbeat-runs/{run}/log");
        let second_task = ada.task(json!({})).await;
        let second_hand = scene.run_that_read(&second_task, &quoting).await;
        assert!(bob.reads_run(&run).await);
        let reply = ada.send(method, &path, body.to_string()).await;
        assert!(reply.status < 300);

        let export = bob.get("C/training-export").await.text;
        for run in [run, second_hand] {
            assert!(!bob.reads_run(&run).await, "{read}");
            assert!(ada.reads_run(&run).await);
            assert!(!export.contains(&run));
        }
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn what_a_hidden_run_creates_is_as_private_as_it_is(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let Scene {
        ada,
        bob,
        agent,
        open,
        ..
    } = &scene;
    let run = scene.run_for(ada, open).await;
    let before = run.client.task(json!({})).await;
    run.client.issue(&scene.secret).await;
    let loose = run.client.task(json!({})).await;
    let under_open = run.client.task(json!({ "parentId": open })).await;
    let said_open = run.client.task(json!({ "visibility": "open" })).await;
    let approval_id = run.client.request(json!({})).await;
    let approval = format!("approvals/{approval_id}");
    let project = run
        .client
        .post("C/projects", json!({ "name": "Secret" }))
        .await
        .is(201);
    let edit = json!({ "title": "Lookout", "reason": "Because of the secret" });
    run.client
        .patch(&format!("agents/{}", agent.id), edit)
        .await
        .is(200);

    for (task, is_open) in [
        (before, true),
        (loose, false),
        (under_open, false),
        (said_open, true),
    ] {
        assert_eq!(bob.reads(&task).await, is_open);
        assert!(run.client.reads(&task).await);
    }
    assert_eq!(project["visibility"], "private");

    bob.get(&approval).await.is(404);
    assert_eq!(ada.get(&approval).await.is(200)["visibility"], "private");
    assert_eq!(bob.revisions(&agent.id).await[0]["reason"], Value::Null);
    assert_eq!(
        ada.revisions(&agent.id).await[0]["reason"],
        "Because of the secret"
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_subtask_inherits_no_reader_who_cannot_read_the_run_that_wrote_it(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let Scene { ada, bob, .. } = &scene;
    let shared = ada.private_task().await;
    ada.share(&shared, &scene.agent).await;
    ada.share(&shared, bob).await;
    let run = scene.run_for(ada, &shared).await;
    let before = run.client.task(json!({ "parentId": shared })).await;
    run.client.issue(&scene.secret).await;
    let after = run.client.task(json!({ "parentId": shared })).await;

    assert!(bob.reads(&before).await);
    assert!(!bob.reads(&after).await);
    assert!(run.client.reads(&after).await);

    ada.update(&after, json!({ "inheritAccess": true }))
        .await
        .is(200);
    assert!(bob.reads(&after).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn deleting_what_a_run_merely_read_keeps_the_readers_that_it_had(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let Scene {
        acme,
        ada,
        bob,
        secret,
        ..
    } = &scene;
    let listed = ada.task(json!({})).await;
    let project = scene.private_project().await;
    ada.post(&format!("projects/{project}/access-members"), bob.subject())
        .await
        .is(201);
    ada.share(secret, bob).await;

    for (path, is_open) in [
        (format!("issues/{listed}"), true),
        (format!("issues/{secret}"), false),
        (format!("projects/{project}"), false),
    ] {
        let task = ada.task(json!({})).await;
        let run = scene.run_that_read(&task, &path).await;
        ada.delete(&path).await.is(200);
        assert!(ada.reads_run(&run).await, "{path}");
        assert!(bob.reads_run(&run).await, "{path}");
        assert_eq!(acme.owner.reads_run(&run).await, is_open, "{path}");
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_deleted_tasks_approval_is_cancelled_and_keeps_its_readers(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let Scene {
        ada, bob, secret, ..
    } = &scene;
    let grant = ada.share(secret, bob).await;
    let by_bob = bob.request(json!({ "issueId": secret })).await;
    let by_agent = scene.agent.request(json!({ "issueId": secret })).await;
    ada.revoke(secret, &grant).await.is(200);
    ada.delete(&format!("issues/{secret}")).await.is(200);

    for approval in [&by_bob, &by_agent] {
        let path = format!("approvals/{approval}");
        bob.get(&path).await.is(404);
        assert_eq!(ada.get(&path).await.is(200)["status"], "cancelled");
    }
    let run = scene
        .run_that_read(&scene.open, &format!("approvals/{by_agent}"))
        .await;
    assert!(!bob.reads_run(&run).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_tree_keeps_its_folder(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let Scene {
        ada,
        bob,
        open,
        secret,
        ..
    } = &scene;
    let folder = scene.folder_of_next_run(ada, open).await;
    let subtask = ada.task(json!({ "parentId": open })).await;

    assert_eq!(scene.folder_of_next_run(ada, &subtask).await, folder);
    ada.delete(&format!("issues/{subtask}")).await.is(200);
    assert_eq!(
        scene.folder_of_next_run(ada, open).await,
        folder,
        "a subtask was deleted"
    );

    scene.run_that_read(open, "C/search?q=secret").await;
    assert_eq!(
        scene.folder_of_next_run(ada, open).await,
        folder,
        "a search had a private hit"
    );
    assert_ne!(scene.folder_of_next_run(bob, open).await, folder);
    assert_eq!(scene.folder_of_next_run(ada, open).await, folder);

    let folder = scene.folder_of_next_run(ada, secret).await;
    let subtask = ada.task(json!({ "parentId": secret })).await;
    ada.share(&subtask, bob).await;
    assert_eq!(
        scene.folder_of_next_run(ada, &subtask).await,
        folder,
        "a subtask was shared"
    );
    assert_ne!(scene.folder_of_next_run(bob, &subtask).await, folder);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_task_that_turns_private_keeps_its_folder(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let Scene { ada, open, .. } = &scene;
    let subtask = ada.task(json!({ "parentId": open })).await;
    let folder = scene.folder_of_next_run(ada, &subtask).await;
    ada.update(&subtask, json!({ "visibility": "private" }))
        .await
        .is(200);
    ada.share(&subtask, &scene.agent).await;

    assert_eq!(scene.folder_of_next_run(ada, &subtask).await, folder);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn another_persons_run_waits_for_the_folder(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let subtask = scene.ada.task(json!({ "parentId": scene.open })).await;
    let first = scene.run_for(&scene.ada, &scene.open).await;
    scene.bob.wake(&scene.agent.id, Some(&subtask)).await;

    assert!(scene.acme.next_run().await.is_none());
    first.succeed().await;
    let second = scene.acme.next_run().await.unwrap();
    assert_eq!(second.run.workspace, first.run.workspace);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn restrictions_take_one_small_row_a_run_however_much_it_was_served(pool: PgPool) {
    let scene = Scene::new(pool.clone()).await;
    let backlog = "INSERT INTO issues (id, company_id, issue_number, identifier, title, status, priority, scopes)
        SELECT gen_random_uuid(), id, n, 'ACM-' || n, 'A task', 'backlog', 'low', '{}' FROM companies, generate_series(1001, 11000) n";
    scene.acme.app.sql(backlog).await;
    let run = scene.run_for(&scene.ada, &scene.secret).await;
    let mut next = Some("C/issues?limit=1000".to_owned());
    while let Some(path) = next {
        next = run.client.get(&path).await.next();
    }
    run.succeed().await;
    for _ in 0..20 {
        let subtask = scene.ada.task(json!({ "parentId": scene.secret })).await;
        scene.run_for(&scene.ada, &subtask).await.succeed().await;
    }

    let sql = "SELECT count(*), max(pg_column_size(n)), count(*) FILTER (WHERE open_tasks @> int4range(1001, 11001)) FROM restrictions n";
    let (rows, largest, with_backlog): (i64, i32, i64) =
        sqlx::query_as(sql).fetch_one(&pool).await.unwrap();
    assert_eq!(rows, 22, "21 runs and their folder");
    assert_eq!(with_backlog, 22, "every row covers the backlog");
    assert!(largest < 300, "{largest} bytes");
}
