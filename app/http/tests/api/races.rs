//! Writes that cross. Each round holds one side back a little longer, to try several interleavings.

use std::time::Duration;

use foldback_testkit::*;
use futures::FutureExt;

const ROUNDS: u64 = 12;

async fn race(
    round: u64,
    first: impl Future<Output = Reply>,
    second: impl Future<Output = Reply>,
) -> (Reply, Reply) {
    // The two sides take turns to be the late one.
    let wait = |side| {
        let is_late = round % 2 == side;
        let millis = if is_late { round / 2 } else { 0 };
        tokio::time::sleep(Duration::from_millis(millis))
    };
    futures::join!(wait(0).then(|()| first), wait(1).then(|()| second))
}

fn hide() -> Value {
    json!({ "visibility": "private" })
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn creating_against_hiding_never_leaves_an_open_child(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;

    for round in 0..ROUNDS {
        let parent = owner.task(json!({})).await;
        let leaf = owner.task(json!({ "parentId": parent })).await;
        let create = owner.post("C/issues", json!({ "title": "late", "parentId": leaf }));
        let (created, hidden) = race(round, create, owner.update(&parent, hide())).await;
        assert_eq!(created.status, 201);
        assert_eq!(hidden.status, 200);

        let project = owner.project("P", "open").await;
        let create = owner.post("C/issues", json!({ "title": "late", "projectId": project }));
        let path = format!("projects/{project}");
        let (created, hidden) = race(round, create, owner.patch(&path, hide())).await;
        assert_eq!(created.status, 201);
        assert_eq!(hidden.status, 200);
    }
    assert_eq!(maya.titles("").await, [""; 0]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn assigning_against_hiding_leaves_a_grant_or_is_refused(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;

    for round in 0..ROUNDS {
        let parent = owner.task(json!({})).await;
        let child = owner.task(json!({ "parentId": parent })).await;
        let (taken, _) = race(
            round,
            maya.update(&child, json!({ "assigneeUserId": maya.id })),
            owner.update(&parent, hide()),
        )
        .await;
        assert!([200, 404].contains(&taken.status), "{}", taken.text);
        assert_eq!(
            owner.issue(&child).await["assigneeUserId"].is_string(),
            taken.status == 200
        );
        owner
            .update(&child, json!({ "assigneeUserId": null }))
            .await
            .is(200);
        assert_eq!(maya.reads(&child).await, taken.status == 200);
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn of_two_crossing_moves_one_is_refused(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    for round in 0..ROUNDS {
        let a = owner.private_task().await;
        let b = owner.task(json!({})).await;
        let (first, second) = race(
            round,
            owner.update(&a, json!({ "parentId": b })),
            owner.update(&b, json!({ "parentId": a })),
        )
        .await;
        let mut statuses = [first.status, second.status];
        statuses.sort_unstable();
        assert_eq!(statuses, [200, 422]);
        assert_eq!(
            owner.issue(&b).await["visibility"] == "private",
            second.status == 200
        );
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn simultaneous_writes_lose_nothing(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    futures::future::join_all((0..12).map(|_| owner.private_task())).await;

    let newest = owner
        .get("C/issues?sortField=created&limit=1")
        .await
        .is(200);
    assert_eq!(newest.each("identifier"), ["ACM-12"]);
    assert_eq!(
        owner.get("C/projects").await.is(200).each("name"),
        ["Personal"]
    );
    for round in 0..ROUNDS {
        let task = format!("ACM-{}", round + 1);
        let title = json!({ "title": "T" });
        let text = json!({ "description": "D" });
        race(round, owner.update(&task, title), owner.update(&task, text)).await;
        let task = owner.issue(&task).await;
        assert_eq!(task["title"], "T");
        assert_eq!(task["description"], "D");
    }
}
