//! What a firing makes, and what it does while an earlier task is unfinished.

use foldback_testkit::*;
use futures::future::join_all;

use super::{Scene, comments_on, task_of};

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_firing_by_hand_makes_the_task_and_wakes_its_agent_for_the_caller(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let project = scene.ada.project("Reports", "open").await;
    let parent = scene.ada.task(json!({ "projectId": project })).await;
    let fields =
        json!({ "description": "Sum it up", "priority": "high", "parentIssueId": "acm-1" });
    let routine = scene.routine(fields).await;

    let firing = routine
        .fire(&scene.ben, json!({ "idempotencyKey": "a" }))
        .await;
    assert_eq!(firing["source"], "manual");
    assert_eq!(firing["status"], "issue_created");
    let task = scene.ada.issue(task_of(&firing)).await;
    let expected = json!({
        "title": "Weekly report", "description": "Sum it up", "priority": "high", "status": "todo",
        "parentId": parent, "projectId": project, "assigneeAgentId": scene.scout, "responsibleUserId": scene.ben.id,
    });
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(&task[name], value, "{name}");
    }
    let run = scene.acme.next_run().await.unwrap();
    assert_eq!(run.variable("TASK_ID"), task_of(&firing));
    assert_eq!(
        scene.ben.run(&run.id).await["responsibleUserId"],
        scene.ben.id
    );

    let again = routine
        .fire(&scene.ben, json!({ "idempotencyKey": "a" }))
        .await;
    assert_eq!(again["id"], firing["id"]);
    let detail = routine.read_by(&scene.ada).await;
    assert_eq!(detail["recentRuns"].items().len(), 1);
    assert_eq!(detail["responsibleUserId"], scene.ada.id);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn each_policy_treats_an_unfinished_task_in_its_own_way(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let ada = &scene.ada;
    for (policy, status, comments) in [
        ("coalesce_if_active", "coalesced", 1),
        ("skip_if_active", "skipped", 0),
        ("always_enqueue", "issue_created", 0),
    ] {
        let routine = scene.routine(json!({ "concurrencyPolicy": policy })).await;
        let first = routine.fire(ada, json!({})).await;
        let second = routine
            .fire(ada, json!({ "payload": { "build": 7 } }))
            .await;
        assert_eq!(second["status"], status);
        let has_joined = policy != "always_enqueue";
        assert_eq!(task_of(&second) == task_of(&first), has_joined);
        assert_eq!(second["coalescedIntoRunId"] == first["id"], has_joined);
        let thread = comments_on(task_of(&first), ada).await;
        assert_eq!(thread.items().len(), comments);
        assert_eq!(thread.to_string().contains("build"), comments == 1);

        let done = ada.update(task_of(&first), json!({ "status": "done" }));
        done.await.is(200);
        routine.fire(ada, json!({})).await;
        let firings = routine.firings(ada).await;
        assert_eq!(
            firings.each("status"),
            ["issue_created", status, "completed"]
        );
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn firings_at_the_same_moment_make_one_task(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let routine = scene.routine(json!({})).await;
    let people = [&scene.ada, &scene.ben, &scene.acme.owner];
    join_all(people.map(|who| routine.fire(who, json!({})))).await;
    assert_eq!(scene.ada.titles("").await, ["Weekly report"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_paused_routine_fires_by_hand_and_an_archived_one_does_not(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let routine = scene.routine(json!({ "status": "paused" })).await;
    let other = scene.acme.worker("Other").await;
    routine.fire(&scene.ada, json!({})).await;
    let fields = json!({ "assigneeAgentId": other, "source": "api" });
    let firing = routine.fire(&scene.ada, fields).await;
    assert_eq!(firing["linkedIssue"]["assigneeAgentId"], other);

    let archive = json!({ "status": "archived" });
    routine.edit(&scene.ada, archive).await.is(200);
    let refused = scene.ada.post(&routine.at("run"), json!({})).await;
    refused.fails(409, "routine_not_active");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_routine_whose_parent_project_or_agent_is_gone_fails_and_says_so(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let ada = &scene.ada;
    let parent = ada.private_task().await;
    let project = ada.project("Gone", "private").await;
    let agent = scene.acme.worker("Gone").await;
    let under_parent = scene.routine(json!({ "parentIssueId": parent })).await;
    let in_project = scene.routine(json!({ "projectId": project })).await;
    let for_agent = scene.routine(json!({ "assigneeAgentId": agent })).await;
    ada.delete(&format!("issues/{parent}")).await.is(200);
    ada.delete(&format!("projects/{project}")).await.is(200);
    let terminate = format!("agents/{agent}/terminate");
    scene.acme.owner.post(&terminate, json!({})).await.is(200);

    scene.tick(&for_agent, ada).await;
    for (routine, cause) in [
        (&under_parent, "parent task has been deleted"),
        (&in_project, "project has been deleted"),
        (&for_agent, "agent has been terminated"),
    ] {
        let firings = routine.firings(ada).await;
        assert_eq!(firings.each("status"), ["failed"]);
        assert!(firings[0]["failureReason"].text().contains(cause));
        ada.post(&routine.at("run"), json!({}))
            .await
            .fails(409, cause);
    }
    assert!(ada.titles("").await.is_empty());
    assert!(!under_parent.is_read_by(&scene.ben).await);
    assert!(!in_project.is_read_by(&scene.ben).await);

    let mend = json!({ "projectId": null });
    assert!(in_project.edit(ada, mend).await.is(200)["failureReason"].is_null());
    let firing = scene.tick(&in_project, ada).await;
    assert_eq!(firing["linkedIssue"]["visibility"], "private");
}
