//! A reader of a private tree must not come to keep a part of it.

use foldback_service::runs::keep_up;
use foldback_testkit::*;

struct Tree {
    acme: Company,
    olivia: Client,
    grantee: Client,
    secret: String,
    grant: String,
}

impl Tree {
    async fn new(pool: PgPool) -> Self {
        let acme = Company::new(pool).await;
        let olivia = acme.member("olivia").await;
        let grantee = acme.member("grantee").await;
        let secret = olivia.private_task().await;
        let grant = olivia.share(&secret, &grantee).await;
        Self {
            acme,
            olivia,
            grantee,
            secret,
            grant,
        }
    }

    async fn subtask_by(&self, author: &Client) -> String {
        author.task(json!({ "parentId": self.secret })).await
    }

    async fn let_grants_expire(&self) {
        let sql = "UPDATE access_reasons SET expires_at = now() - interval '1 second' WHERE expires_at IS NOT NULL";
        self.acme.app.sql(sql).await;
    }

    async fn share_for_a_time(&self, with: &Client) {
        let mut share = with.subject();
        share["expiresAt"] = "2100-01-01T00:00:00Z".into();
        let path = format!("issues/{}/access-grants", self.secret);
        assert!(self.olivia.post(&path, share).await.status < 300);
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn waking_an_agent_earns_nothing(pool: PgPool) {
    let tree = Tree::new(pool).await;
    let Tree {
        acme,
        olivia,
        grantee,
        secret,
        ..
    } = &tree;
    let agent = acme.worker("Scout").await;
    olivia
        .update(secret, json!({ "assigneeAgentId": agent }))
        .await
        .is(200);
    grantee
        .post(
            &format!("issues/{secret}/comments"),
            json!({ "body": "Split it" }),
        )
        .await
        .is(201);
    let run = acme.next_run().await.unwrap();
    let subtask = tree.subtask_by(&run.client).await;

    assert_eq!(olivia.issue(&subtask).await["responsibleUserId"], olivia.id);
    assert_eq!(grantee.issue(&subtask).await["canManage"], false);

    olivia.revoke(secret, &tree.grant).await.is(200);
    assert!(!grantee.reads(&subtask).await);

    keep_up(&acme.app.service).await.unwrap();
    assert_eq!(olivia.run(&run.id).await["errorCode"], "access_lost");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_task_leaves_the_work_that_it_was_created_in_only_by_a_manager_of_that_work(
    pool: PgPool,
) {
    let tree = Tree::new(pool).await;
    let Tree {
        olivia,
        grantee,
        secret,
        ..
    } = &tree;
    let hers = tree.subtask_by(grantee).await;
    let below = grantee.task(json!({ "parentId": hers })).await;
    let sibling = tree.subtask_by(grantee).await;
    let carrier = grantee.private_task().await;
    grantee
        .update(&carrier, json!({ "parentId": secret }))
        .await
        .is(200);
    grantee
        .update(&sibling, json!({ "parentId": carrier }))
        .await
        .is(200);

    for task in [&hers, &below, &sibling, &carrier] {
        for escape in [
            json!({ "parentId": null }),
            json!({ "parentId": null, "visibility": "open" }),
        ] {
            grantee
                .update(task, escape)
                .await
                .fails(403, "manager_required");
        }
        assert_eq!(olivia.issue(task).await["canManage"], true);
    }

    grantee
        .update(&sibling, json!({ "parentId": secret }))
        .await
        .is(200);
    grantee.task(json!({ "parentId": carrier })).await;
    grantee
        .update(&carrier, json!({ "parentId": null }))
        .await
        .is(200);
    assert!(!olivia.reads(&carrier).await);
    olivia
        .update(&hers, json!({ "parentId": null, "visibility": "open" }))
        .await
        .is(200);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn hiding_a_task_from_above_gives_it_no_manager_until_its_owner_has_left(pool: PgPool) {
    let Tree {
        acme,
        olivia,
        grantee,
        ..
    } = Tree::new(pool).await;
    let parent = olivia.task(json!({})).await;
    let stays = grantee.task(json!({ "parentId": parent })).await;
    let leaves = grantee.task(json!({ "parentId": parent })).await;

    olivia
        .update(&parent, json!({ "visibility": "private" }))
        .await
        .is(200);
    assert_eq!(olivia.issue(&stays).await["canManage"], false);
    grantee
        .update(&leaves, json!({ "parentId": null, "visibility": "open" }))
        .await
        .is(200);

    acme.owner
        .delete(&format!("C/members/{}", grantee.id))
        .await
        .is(200);
    assert_eq!(olivia.issue(&stays).await["canManage"], true);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn removing_someone_ends_all_their_reasons_as_the_preview_says(pool: PgPool) {
    let tree = Tree::new(pool).await;
    let Tree {
        olivia,
        grantee,
        secret,
        ..
    } = &tree;
    let hers = tree.subtask_by(grantee).await;
    let below = olivia.task(json!({ "parentId": hers })).await;
    let take = json!({ "assigneeUserId": grantee.id, "status": "in_progress" });
    grantee.update(secret, take).await.is(200);
    olivia.revoke(secret, &tree.grant).await.is(200);
    let path = format!("issues/{secret}/remove-access");

    grantee.post(&path, olivia.subject()).await.is(403);
    olivia
        .post(&path, olivia.subject())
        .await
        .fails(422, "yourself");

    let preview = json!({ "removeAccess": grantee.subject() });
    let preview = olivia
        .post(&format!("issues/{secret}/access-preview"), preview)
        .await
        .is(200);
    assert!(grantee.reads(secret).await);

    let outcome = olivia.post(&path, grantee.subject()).await.is(200);
    assert_eq!(outcome, preview);
    assert_eq!(
        outcome["loses"],
        json!([{ "subjectType": "user", "subjectId": grantee.id, "issueCount": 3 }])
    );

    for task in [secret, &hers, &below] {
        assert!(!grantee.reads(task).await);
    }
    assert_eq!(olivia.issue(secret).await["status"], "todo");

    let handed = olivia.issue(&hers).await;
    assert_eq!(handed["responsibleUserId"], olivia.id);
    assert_eq!(handed["createdByUserId"], grantee.id);

    // Bringing the roles up to date must not bring the creator back.
    olivia
        .update(&hers, json!({ "assigneeUserId": olivia.id }))
        .await
        .is(200);
    assert!(!grantee.reads(&hers).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn removing_someone_from_a_project_reaches_only_what_the_actor_manages(pool: PgPool) {
    let Tree {
        olivia, grantee, ..
    } = Tree::new(pool).await;
    let project = olivia.project("Deal", "open").await;
    let hidden_later = grantee.task(json!({ "projectId": project })).await;
    let path = format!("projects/{project}");
    olivia
        .patch(&path, json!({ "visibility": "private" }))
        .await
        .is(200);
    olivia
        .post(&format!("{path}/access-members"), grantee.subject())
        .await
        .is(201);
    let created_in = grantee.task(json!({ "projectId": project })).await;

    let remove = format!("{path}/remove-access");
    grantee.post(&remove, olivia.subject()).await.is(403);
    olivia
        .post(&remove, olivia.subject())
        .await
        .fails(422, "project_owner");
    olivia.post(&remove, grantee.subject()).await.is(200);
    grantee.get(&path).await.is(404);
    assert!(!grantee.reads(&created_in).await);
    assert!(grantee.reads(&hidden_later).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_agent_that_the_removed_person_brought_in_waits_for_the_managers_word(pool: PgPool) {
    let tree = Tree::new(pool).await;
    let Tree {
        acme,
        olivia,
        grantee,
        secret,
        ..
    } = &tree;
    let agent = acme.agent("Scout", olivia).await;
    let hers = tree.subtask_by(grantee).await;
    grantee.share(&hers, &agent).await;

    assert!(agent.reads(&hers).await);
    olivia
        .post(&format!("issues/{secret}/remove-access"), grantee.subject())
        .await
        .is(200);
    assert!(!agent.reads(&hers).await);

    olivia
        .post(
            &format!("agents/{}/trust", agent.id),
            json!({ "revisionNumber": 1 }),
        )
        .await
        .is(200);
    assert!(agent.reads(&hers).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn assigning_oneself_does_not_outlast_an_expiring_share(pool: PgPool) {
    let tree = Tree::new(pool).await;
    let Tree {
        olivia,
        grantee,
        secret,
        ..
    } = &tree;
    tree.share_for_a_time(grantee).await;
    let assign = json!({ "assigneeUserId": grantee.id });
    grantee.update(secret, assign.clone()).await.is(200);
    tree.let_grants_expire().await;

    assert!(!grantee.reads(secret).await);

    olivia
        .update(secret, json!({ "assigneeUserId": null }))
        .await
        .is(200);
    olivia.update(secret, assign).await.is(200);
    olivia
        .update(secret, json!({ "assigneeUserId": null }))
        .await
        .is(200);
    assert!(grantee.reads(secret).await, "a manager's assignment stays");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_checkout_does_not_outlast_an_agents_expiring_share(pool: PgPool) {
    let tree = Tree::new(pool).await;
    let Tree {
        acme,
        olivia,
        secret,
        ..
    } = &tree;
    let scout = acme.worker("Scout").await;
    let agent = olivia.agent_acting_for_me(&scout).await;
    tree.share_for_a_time(&agent).await;
    olivia.wake(&agent.id, None).await;
    let run = acme.next_run().await.unwrap();
    let checkout = json!({ "agentId": agent.id, "expectedStatuses": ["backlog"] });
    run.client
        .post(&format!("issues/{secret}/checkout"), checkout)
        .await
        .is(200);
    let own = run
        .client
        .task(json!({ "parentId": secret, "assigneeAgentId": agent.id }))
        .await;
    tree.let_grants_expire().await;

    assert!(!agent.reads(secret).await);
    assert!(!agent.reads(&own).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_admin_cannot_take_a_leavers_subtask_from_under_a_present_owner(pool: PgPool) {
    let tree = Tree::new(pool).await;
    let Tree {
        acme,
        olivia,
        grantee,
        ..
    } = &tree;
    let admin = &acme.owner;
    let subtask = tree.subtask_by(grantee).await;
    let own_root = grantee.private_task().await;
    grantee.share(&own_root, olivia).await;
    let olivias = olivia.task(json!({ "parentId": own_root })).await;
    admin
        .delete(&format!("C/members/{}", grantee.id))
        .await
        .is(200);

    assert_eq!(
        admin.get("C/orphaned-work").await.is(200).each("id"),
        [&own_root]
    );
    let appoint = |task: &str| json!({ "ids": [task], "userId": admin.id });
    admin
        .post("C/orphaned-work/appoint", appoint(&subtask))
        .await
        .is(404);
    admin
        .post("C/orphaned-work/appoint", appoint(&own_root))
        .await
        .is(200);
    let comments = olivia
        .get(&format!("issues/{olivias}/comments"))
        .await
        .is(200);
    assert!(
        comments[0]["body"]
            .text()
            .contains("the owner of work above this task")
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn removal_reaches_a_subtask_that_also_hangs_from_the_persons_own_work(pool: PgPool) {
    let Tree {
        olivia,
        grantee,
        secret,
        ..
    } = Tree::new(pool).await;
    let project = grantee.project("Mine", "private").await;
    let in_her_project = grantee
        .task(json!({ "parentId": secret, "projectId": project }))
        .await;
    let under_her_task = grantee.task(json!({ "parentId": secret })).await;
    let carrier = grantee.task(json!({})).await;
    let hidden_from_above = grantee.task(json!({ "parentId": carrier })).await;
    grantee
        .update(&carrier, json!({ "parentId": secret }))
        .await
        .is(200);

    grantee
        .update(&under_her_task, json!({ "parentId": hidden_from_above }))
        .await
        .is(200);
    assert_eq!(olivia.issue(&under_her_task).await["canManage"], true);

    olivia
        .post(&format!("issues/{secret}/remove-access"), grantee.subject())
        .await
        .is(200);
    for task in [&in_her_project, &under_her_task] {
        assert!(!grantee.reads(task).await);
        assert_eq!(olivia.issue(task).await["canManage"], true);
    }
}
