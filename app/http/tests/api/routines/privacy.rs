//! Who can read a routine and its tasks, and that nobody widens that by their own act.

use foldback_testkit::*;

use super::{Scene, comments_on, task_of};

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_private_routine_is_missing_for_everyone_but_its_owner(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let ada = &scene.ada;
    let routine = scene.routine(json!({ "visibility": "private" })).await;
    let firing = scene.tick(&routine, ada).await;
    let detail = routine.read_by(ada).await;
    let trigger = detail["triggers"][0]["id"].text();
    assert_eq!(detail["audience"], "Only its owner can read it.");

    let scout = ada.agent_acting_for_me(&scene.scout).await;
    assert!(scout.reads(task_of(&firing)).await);
    let origin = format!("issues/{}/routine", task_of(&firing));
    assert!(scout.get(&origin).await.is(200).is_null());
    for who in [&scene.ben, &scene.acme.owner, &scout] {
        for (method, path, id) in [
            ("GET", "routines/ID", routine.id.as_str()),
            ("PATCH", "routines/ID", &routine.id),
            ("DELETE", "routines/ID", &routine.id),
            ("GET", "routines/ID/runs", &routine.id),
            ("POST", "routines/ID/run", &routine.id),
            ("POST", "routines/ID/take-over", &routine.id),
            ("PATCH", "routine-triggers/ID", trigger),
            ("DELETE", "routine-triggers/ID", trigger),
            ("POST", "routine-triggers/ID/rotate-secret", trigger),
        ] {
            let hidden = who.send(method, &path.replace("ID", id), "").await;
            let missing = who.send(method, &path.replace("ID", UNUSED), "").await;
            assert_eq!(hidden.is(404), missing.is(404));
        }
        assert_eq!(who.get("C/routines").await.is(200), json!([]));
        assert!(!who.get("C/activity").await.text.contains(&routine.id));
    }
    assert!(!scene.ben.reads(task_of(&firing)).await);
    assert!(ada.get("C/activity").await.text.contains("routine.fired"));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn it_is_as_private_as_what_it_names_and_has_named(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let ada = &scene.ada;
    let ben = &scene.ben;
    let parent = ada.task(json!({})).await;
    let routine = scene.routine(json!({ "parentIssueId": parent })).await;
    routine
        .edit(ada, json!({ "parentIssueId": null }))
        .await
        .is(200);
    assert!(routine.is_read_by(ben).await);

    ada.update(&parent, json!({ "visibility": "private" }))
        .await
        .is(200);
    assert!(!routine.is_read_by(ben).await);
    let firing = scene.tick(&routine, ada).await;
    assert_eq!(firing["linkedIssue"]["visibility"], "private");
    let publish = routine.edit(ada, json!({ "visibility": "open" })).await;
    publish.fails(422, "inherits_privacy");
    ada.share(&parent, ben).await;
    assert!(routine.is_read_by(ben).await);

    let open = json!({ "title": "Open", "parentIssueId": parent, "visibility": "open" });
    let refused = ada.post("C/routines", open.clone()).await;
    refused.fails(422, "inherits_privacy");
    scene
        .acme
        .owner
        .post("C/routines", open)
        .await
        .fails(404, "Task");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn it_is_as_private_as_the_hire_of_its_agent(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let secret = scene.ada.private_task().await;
    let hire = json!({ "name": "Mole", "sourceIssueId": secret });
    let hire = scene.ada.post("C/agent-hires", hire).await.is(201);
    let agent = &hire["agent"]["id"];
    let routine = scene.routine(json!({ "assigneeAgentId": agent })).await;
    assert!(!routine.is_read_by(&scene.ben).await);

    let name = async |agent: &str| {
        let fields = json!({ "title": "Probe", "assigneeAgentId": agent });
        scene.ben.post("C/routines", fields).await.is(422)
    };
    assert_eq!(name(agent.text()).await, name(UNUSED).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_reader_edits_a_private_routine_but_cannot_widen_it(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let ada = &scene.ada;
    let ben = &scene.ben;
    let project = scene.private_project(&[ben]).await;
    let routine = scene.routine(json!({ "projectId": project })).await;
    let his_agent = scene.acme.worker("Other").await;
    let his_task = ben.private_task().await;

    routine
        .edit(ben, json!({ "priority": "high" }))
        .await
        .is(200);
    let for_his_agent = json!({ "assigneeAgentId": his_agent });
    for reply in [
        routine.edit(ben, json!({ "visibility": "open" })).await,
        routine.edit(ben, json!({ "projectId": null })).await,
        routine
            .edit(ben, json!({ "parentIssueId": his_task }))
            .await,
        routine.edit(ben, for_his_agent.clone()).await,
        ben.post(&routine.at("run"), for_his_agent).await,
        routine.add_trigger(ben, json!({ "kind": "webhook" })).await,
    ] {
        reply.fails(403, "manager_required");
    }
    let first = scene.tick(&routine, ada).await;
    assert_eq!(task_of(&scene.tick(&routine, ada).await), task_of(&first));

    // Like a task, it stays private when its project is opened.
    let open = json!({ "visibility": "open" });
    ada.patch(&format!("projects/{project}"), open.clone())
        .await
        .is(200);
    assert!(!routine.is_read_by(ben).await);
    assert_eq!(scene.tick(&routine, ada).await["status"], "failed");
    routine.edit(ada, open).await.is(200);
    assert!(routine.is_read_by(&scene.acme.owner).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn nobody_hides_another_persons_open_routine(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let ben = &scene.ben;
    let routine = scene.routine(json!({})).await;
    let his_project = ben.project("His", "private").await;
    let private = json!({ "visibility": "private" });
    for reply in [
        routine.edit(ben, private.clone()).await,
        routine.edit(ben, json!({ "projectId": his_project })).await,
        routine.edit(&scene.acme.owner, private).await,
    ] {
        reply.fails(403, "manager_required");
    }
    assert_eq!(routine.read_by(&scene.ada).await["revision"], 1);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn nobody_ties_another_persons_routine_to_work_that_they_could_hide_later(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let ben = &scene.ben;
    let routine = scene.routine(json!({})).await;
    let his_project = ben.project("His", "open").await;
    let his_task = ben.task(json!({})).await;
    let hire = json!({ "name": "Mole", "sourceIssueId": his_task });
    let hire = ben.post("C/agent-hires", hire).await.is(201);
    for fields in [
        json!({ "projectId": his_project }),
        json!({ "parentIssueId": his_task }),
        json!({ "assigneeAgentId": hire["agent"]["id"] }),
    ] {
        routine
            .edit(ben, fields)
            .await
            .fails(403, "manager_required");
    }
    let other = json!({ "assigneeAgentId": scene.acme.worker("Other").await });
    routine.edit(ben, other).await.is(200);

    ben.update(&his_task, json!({ "visibility": "private" }))
        .await
        .is(200);
    assert!(routine.is_read_by(&scene.ada).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn hiding_the_project_around_a_private_routine_gains_nothing(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let ada = &scene.ada;
    let ben = &scene.ben;
    let project = ben.project("His", "open").await;
    let fields = json!({ "projectId": project, "visibility": "private" });
    let routine = scene.routine(fields).await;
    let path = format!("projects/{project}");
    ben.patch(&path, json!({ "visibility": "private" }))
        .await
        .is(200);
    ben.post(&format!("{path}/access-members"), ada.subject())
        .await
        .is(201);

    let firing = scene.tick(&routine, ada).await;
    assert!(!routine.is_read_by(ben).await);
    assert!(!ben.reads(task_of(&firing)).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn hiding_again_the_work_that_a_routine_was_put_in_gains_nothing(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let ada = &scene.ada;
    let ben = &scene.ben;
    let project = ben.project("His", "private").await;
    let members = format!("projects/{project}/access-members");
    ben.post(&members, ada.subject()).await.is(201);
    let parent = ben.private_task().await;
    ben.share(&parent, ada).await;

    for (fields, path) in [
        (
            json!({ "projectId": project }),
            format!("projects/{project}"),
        ),
        (
            json!({ "parentIssueId": parent }),
            format!("issues/{parent}"),
        ),
    ] {
        let routine = scene.routine(fields).await;
        assert!(routine.is_read_by(ben).await);
        ben.patch(&path, json!({ "visibility": "open" }))
            .await
            .is(200);
        assert!(!routine.is_read_by(ben).await);
        ben.patch(&path, json!({ "visibility": "private" }))
            .await
            .is(200);
        assert!(!routine.is_read_by(ben).await);
        assert!(routine.is_read_by(ada).await);
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_firing_joins_no_task_whose_readers_differ_from_the_routines(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let ada = &scene.ada;
    let ben = &scene.ben;
    for (of_routine, of_task) in [("open", "private"), ("private", "open")] {
        let routine = scene.routine(json!({ "visibility": of_routine })).await;
        let first = routine.fire(ada, json!({})).await;
        let turn = json!({ "visibility": of_task });
        ada.update(task_of(&first), turn).await.is(200);

        let second = routine.fire(ada, json!({ "payload": { "a": 1 } })).await;
        assert_eq!(second["status"], "issue_created");
        assert_eq!(comments_on(task_of(&first), ada).await, json!([]));
        if of_routine == "open" {
            let seen = routine.read_by(ben).await.to_string();
            assert!(seen.contains(task_of(&second)));
            assert!(!seen.contains(task_of(&first)));
        } else {
            ada.share(task_of(&second), ben).await;
            let third = routine.fire(ada, json!({})).await;
            assert_eq!(third["status"], "issue_created");
        }
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_socket_tells_only_readers_and_reports_the_loss(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let mut socket = scene.ben.socket("").await.unwrap();
    let routine = scene.routine(json!({})).await;
    socket.frames_before(&routine.id).await;
    socket.watch(&[&routine.id]).await;

    let private = json!({ "visibility": "private" });
    routine.edit(&scene.ada, private).await.is(200);
    while socket.frame().await.unwrap()["type"] != "access.lost" {}
    routine
        .edit(&scene.ada, json!({ "title": "Hush" }))
        .await
        .is(200);
    let marker = scene.ada.task(json!({})).await;
    let frames = socket.frames_before(&marker).await;
    assert!(frames.is_empty(), "{frames:?}");
}
