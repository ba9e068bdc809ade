//! Setting and clearing the fields.

use foldback_testkit::*;
use futures::future::join_all;

use super::{goal, label};

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_task_shows_its_labels_due_date_and_goal_in_every_reply(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let bug = label(owner, "Bug").await;
    let urgent = label(owner, "緊急").await;
    let growth = goal(owner, "Grow").await;

    let fields = json!({ "title": "x", "labelIds": [urgent, bug, urgent], "dueDate": " 2030-1-31 ", "goalId": growth });
    let created = owner.post("C/issues", fields).await.is(201);
    let detail = owner.issue("ACM-1").await;
    let listed = owner.get("C/issues").await.is(200);
    let updated = owner.update("ACM-1", json!({ "title": "y" })).await.is(200);
    let context = owner.get("issues/ACM-1/heartbeat-context").await.is(200);

    let labels = owner.get("C/labels").await.is(200);
    for task in [&created, &detail, &listed[0], &updated, &context["issue"]] {
        assert_eq!(task["labelIds"], json!([urgent, bug]));
        assert_eq!(task["labels"], json!([labels[1], labels[0]]));
        assert_eq!(task["dueDate"], "2030-01-31");
        assert_eq!(task["goalId"], growth);
    }
    assert_eq!(detail["goal"]["title"], "Grow");
    assert_eq!(context["goal"], detail["goal"]);

    let clear = json!({ "labelIds": null, "dueDate": null, "goalId": null });
    let cleared = owner.update("ACM-1", clear).await.is(200);
    assert_eq!(cleared["labels"], json!([]));
    let changes = json!({
        "dueDate": { "from": "2030-01-31", "to": null },
        "goalId": { "from": growth, "to": null },
        "labelIds": { "from": [urgent, bug], "to": [] },
    });
    assert_eq!(cleared["changes"], changes);
    assert_eq!(owner.issue("ACM-1").await["goal"], Value::Null);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn labels_keep_their_order_and_naming_the_same_ones_changes_nothing(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let a = label(owner, "a").await;
    let b = label(owner, "b").await;
    let c = label(owner, "c").await;
    let task = owner.task(json!({ "labelIds": [b, a] })).await;
    let before = owner.issue(&task).await;

    for same in [
        json!({ "labelIds": [a, b, a] }),
        json!({ "addLabelIds": [b] }),
        json!({ "removeLabelIds": [c, UNUSED] }),
    ] {
        let updated = owner.update(&task, same).await.is(200);
        assert_eq!(updated["changes"], json!({}));
    }
    assert_eq!(owner.issue(&task).await, before);

    let swap = json!({ "addLabelIds": [c], "removeLabelIds": [b] });
    let updated = owner.update(&task, swap).await.is(200);
    assert_eq!(updated["labels"].each("name"), ["a", "c"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn bad_values_are_refused_by_name_and_nothing_is_written(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let other = acme.app.company("Other").await;
    let foreign_label = label(&other.owner, "Theirs").await;
    let foreign_goal = goal(&other.owner, "Theirs").await;
    let bug = label(owner, "Bug").await;
    let task = owner.task(json!({ "title": "Kept" })).await;

    for (mut fields, status, cause) in [
        (
            json!({ "dueDate": "2030-01-31T23:00:00-05:00" }),
            400,
            "dueDate: must be a day with no time",
        ),
        (json!({ "dueDate": "31/01/2030" }), 400, "year-month-day"),
        (json!({ "dueDate": "2030-02-30" }), 400, "dueDate"),
        (json!({ "labelIds": ["Bug"] }), 400, "labelIds"),
        (json!({ "labelIds": [bug, UNUSED] }), 404, "Label not found"),
        (
            json!({ "labelIds": [foreign_label] }),
            404,
            "Label not found",
        ),
        (json!({ "goalId": UNUSED }), 404, "Goal not found"),
        (json!({ "goalId": foreign_goal }), 404, "Goal not found"),
    ] {
        fields["title"] = "Lost".into();
        let created = owner.post("C/issues", fields.clone()).await;
        created.fails(status, cause);
        owner.update(&task, fields).await.fails(status, cause);
    }
    let both = json!({ "addLabelIds": [bug], "removeLabelIds": [bug] });
    owner.update(&task, both).await.fails(400, "removeLabelIds");
    assert_eq!(owner.titles("").await, ["Kept"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_task_has_at_most_a_hundred_labels(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let mut ids = Vec::new();
    for number in 0..101 {
        ids.push(label(owner, &format!("Label {number}")).await);
    }

    let too_many = json!({ "title": "x", "labelIds": ids });
    let refused = owner.post("C/issues", too_many).await;
    refused.fails(400, "at most 100 labels");
    let task = owner.task(json!({ "labelIds": ids[..100] })).await;
    let one_more = json!({ "addLabelIds": [ids[100]] });
    owner.update(&task, one_more).await.fails(422, "too_many");
    let swap = json!({ "addLabelIds": [ids[100]], "removeLabelIds": [ids[0]] });
    let swapped = owner.update(&task, swap).await.is(200);
    assert_eq!(swapped["labelIds"], json!(ids[1..]));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn labels_added_at_once_are_all_kept(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let task = owner.task(json!({})).await;
    let mut additions = Vec::new();
    for name in ["a", "b", "c", "d", "e", "f"] {
        let person = acme.member(name).await;
        let edit = json!({ "addLabelIds": [label(&person, name).await] });
        additions.push((person, edit));
    }

    let requests = additions
        .iter()
        .map(|(person, edit)| person.update(&task, edit.clone()));
    for reply in join_all(requests).await {
        reply.is(200);
    }

    assert_eq!(owner.issue(&task).await["labels"].items().len(), 6);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn what_is_deleted_while_it_is_set_ends_up_on_no_task(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let task = maya.private_task().await;

    for _ in 0..10 {
        let label_id = label(owner, "Doomed").await;
        let goal_id = goal(owner, "Doomed").await;
        let label_path = format!("labels/{label_id}");
        let goal_path = format!("goals/{goal_id}");
        let (labelled, label_deleted, aimed, goal_deleted) = futures::join!(
            maya.update(&task, json!({ "addLabelIds": [label_id] })),
            owner.delete(&label_path),
            maya.update(&task, json!({ "goalId": goal_id })),
            owner.delete(&goal_path),
        );
        label_deleted.is(200);
        goal_deleted.is(200);
        for reply in [labelled, aimed] {
            assert!([200, 404].contains(&reply.status), "{}", reply.text);
        }
        let after = maya.issue(&task).await;
        assert_eq!(after["labelIds"], json!([]));
        assert_eq!(after["goalId"], Value::Null);
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_new_task_takes_the_goal_of_its_parent_or_else_of_its_project(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let first = goal(owner, "First").await;
    let second = goal(owner, "Second").await;
    let bug = label(owner, "Bug").await;
    let project = json!({ "name": "Site", "goalIds": [first, second] });
    let project = owner.post("C/projects", project).await.is(201)["id"].clone();
    let parent = json!({ "projectId": project, "goalId": second, "labelIds": [bug], "dueDate": "2030-01-31" });
    let parent = owner.task(parent).await;

    for (fields, expected) in [
        (json!({}), Value::Null),
        (json!({ "projectId": project }), json!(first)),
        (json!({ "projectId": project, "goalId": null }), Value::Null),
        (json!({ "parentId": parent }), json!(second)),
        (json!({ "parentId": parent, "goalId": first }), json!(first)),
    ] {
        let task = owner.task(fields.clone()).await;
        let task = owner.issue(&task).await;
        assert_eq!(task["goalId"], expected, "{fields}");
        assert_eq!(task["labelIds"], json!([]));
        assert_eq!(task["dueDate"], Value::Null);
    }

    let path = format!("issues/{parent}/children");
    let child = json!({ "title": "x", "labelIds": [bug], "dueDate": "2030-01-30" });
    let child = owner.post(&path, child).await.is(201);
    assert_eq!(child["goalId"], second);
    assert_eq!(child["labels"].each("name"), ["Bug"]);
    assert_eq!(child["dueDate"], "2030-01-30");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_subtask_does_not_show_the_goal_of_a_project_that_its_creator_cannot_read(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let sale = goal(owner, "Sell the company").await;
    let project = json!({ "name": "Falcon", "visibility": "private", "goalIds": [sale] });
    let project = owner.post("C/projects", project).await.is(201);
    let parent = json!({ "projectId": project["id"], "goalId": null });
    let parent = owner.task(parent).await;
    owner.share(&parent, &maya).await;

    let subtask = maya.task(json!({ "parentId": parent })).await;

    assert_eq!(maya.issue(&subtask).await["goalId"], Value::Null);
}
