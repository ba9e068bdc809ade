//! What a task's thread shows of the fields.

use foldback_testkit::*;

use super::{goal, label};

/// What changed on the first task, oldest first.
async fn changes(reader: &Client) -> Vec<Value> {
    let thread = reader.get("issues/ACM-1/thread").await.is(200);
    let changes = thread["changes"].items().iter();
    changes.map(|change| change["what"].clone()).collect()
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_thread_has_the_values_and_the_audit_log_has_the_names(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let bug = label(owner, "Bug").await;
    let docs = label(owner, "Docs").await;
    let growth = goal(owner, "Grow").await;
    let task = owner.task(json!({ "labelIds": [bug] })).await;

    let edit = json!({ "labelIds": [docs], "dueDate": "2030-01-31", "goalId": growth });
    owner.update(&task, edit).await.is(200);

    let expected = [
        json!({ "field": "labels", "added": [docs], "removed": [bug] }),
        json!({ "field": "dueDate", "from": null, "to": "2030-01-31" }),
        json!({ "field": "goal", "from": null, "to": { "kind": "goal", "id": growth, "title": "Grow" } }),
    ];
    assert_eq!(changes(owner).await, expected);
    let audit = owner.get("C/audit?action=issue.updated").await.is(200);
    let names = json!({ "fields": ["dueDate", "goalId", "labelIds"] });
    assert_eq!(audit[0]["details"], names);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_deleted_label_or_goal_leaves_a_hidden_task_without_updating_it(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let bug = label(owner, "Bug").await;
    let docs = label(owner, "Docs").await;
    let growth = goal(owner, "Grow").await;
    let task = json!({ "visibility": "private", "labelIds": [bug, docs], "goalId": growth });
    let task = maya.task(task).await;
    let before = maya.issue(&task).await;

    owner.delete(&format!("labels/{bug}")).await.is(200);
    owner.delete(&format!("goals/{growth}")).await.is(200);

    let after = maya.issue(&task).await;
    assert_eq!(after["labelIds"], json!([docs]));
    assert_eq!(after["goalId"], Value::Null);
    assert_eq!(after["updatedAt"], before["updatedAt"]);
    let lost_goal = json!({ "field": "goal", "from": { "kind": "unknown" }, "to": null });
    assert_eq!(changes(&maya).await, [lost_goal]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn what_is_taken_off_before_a_task_is_opened_stays_private(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let legal = label(owner, "Legal").await;
    let sale = goal(owner, "Sell").await;
    let task = json!({ "visibility": "private", "labelIds": [legal], "goalId": sale, "dueDate": "2030-01-31" });
    let task = owner.task(task).await;

    let open = json!({ "visibility": "open", "labelIds": [], "goalId": null, "dueDate": null });
    owner.update(&task, open).await.is(200);

    assert_eq!(changes(&maya).await, [json!({ "field": "opened" })]);
    let removal = json!({ "field": "labels", "added": [], "removed": [legal] });
    assert!(changes(owner).await.contains(&removal));
}
