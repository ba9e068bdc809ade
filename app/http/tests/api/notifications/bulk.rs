//! A bulk change is one item.

use foldback_testkit::*;
use futures::future::join_all;

use super::{inbox, listed, mark, remove_access, unread};

async fn assign_in_batch(by: &Client, task: &str, to: &Client) {
    let change = json!({ "assigneeUserId": to.id, "batchId": UNUSED });
    by.update(task, change).await.is(200);
}

async fn tasks_of(person: &Client, item: &Value) -> Value {
    let path = format!("C/notifications/{}/issues", item["id"].text());
    person.get(&path).await.is(200)
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_requests_of_a_batch_make_one_item_even_side_by_side(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    let mut tasks = Vec::new();
    for _ in 0..8 {
        tasks.push(ada.task(json!({})).await);
    }
    join_all(tasks.iter().map(|task| assign_in_batch(&ada, task, &ben))).await;
    let again = json!({ "status": "done", "batchId": UNUSED });
    ada.update(&tasks[0], again).await.is(200);

    let items = inbox(&ben).await;
    assert_eq!(items.each("kind"), ["assigned"]);
    assert_eq!(items[0]["taskCount"], 8);
    assert_eq!(items[0]["identifier"], "ACM-1");
    assert_eq!(unread(&ben).await, 1);
    assert_eq!(tasks_of(&ben, &items[0]).await.each("id"), tasks);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_batch_is_one_actors_and_is_new_again_when_it_grows(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    for _ in 0..3 {
        ada.task(json!({})).await;
    }
    assign_in_batch(&ada, "ACM-1", &ben).await;
    let dealt_with = json!({ "read": true, "archived": true });
    mark(&ben, &inbox(&ben).await[0], dealt_with).await.is(200);
    assign_in_batch(&acme.owner, "ACM-2", &ben).await;
    assign_in_batch(&ada, "ACM-3", &ben).await;

    let items = listed(&ben, "unread=true").await;
    assert_eq!(items.each("identifier"), ["ACM-1", "ACM-2"]);
    assert_eq!(items[0]["taskCount"], 2);
    assert_eq!(items[1]["taskCount"], 1);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn one_agent_acting_for_two_people_makes_two_batches(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    let for_ada = acme.agent("Scout", &ada).await;
    let for_owner = acme.owner.agent_acting_for_me(&for_ada.id).await;
    for agent in [for_ada, for_owner] {
        let task = ben.task(json!({})).await;
        let change = json!({ "comment": "Seen", "batchId": UNUSED });
        agent.update(&task, change).await.is(200);
    }

    assert_eq!(inbox(&ben).await.each("identifier"), ["ACM-2", "ACM-1"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_batch_that_comes_back_to_a_task_keeps_its_strongest_news_and_last_status(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    let task = ben.task(json!({})).await;
    for mut change in [
        json!({ "status": "in_review" }),
        json!({ "assigneeUserId": ben.id, "comment": "Yours" }),
        json!({ "status": "done", "comment": "Never mind" }),
    ] {
        ben.post("C/notifications/mark-all-read", json!({}))
            .await
            .is(200);
        change["batchId"] = UNUSED.into();
        ada.update(&task, change).await.is(200);
    }

    let items = listed(&ben, "unread=true").await;
    assert_eq!(items.each("kind"), ["assigned"]);
    assert_eq!(items[0]["snippet"], "Yours");
    assert_eq!(items[0]["newStatus"], "done");
    assert_eq!(items[0]["taskCount"], 1);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_hold_that_cancels_a_tree_is_one_item(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    let root = ben.task(json!({})).await;
    for _ in 0..3 {
        ben.task(json!({ "parentId": root })).await;
    }
    let hold = json!({ "mode": "cancel" });
    ada.post("issues/ACM-1/tree-holds", hold).await.is(200);

    let items = inbox(&ben).await;
    assert_eq!(items.each("newStatus"), ["cancelled"]);
    assert_eq!(items[0]["taskCount"], 4);
    let path = format!("C/notifications/{}/issues?limit=3", items[0]["id"].text());
    let next = ben.get(&path).await.next().unwrap();
    assert_eq!(ben.get(&next).await.is(200).each("identifier"), ["ACM-4"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_item_counts_and_names_only_what_its_person_still_reads(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    let first = ada.private_task().await;
    let second = ada.private_task().await;
    assign_in_batch(&ada, &first, &ben).await;
    assign_in_batch(&ada, &second, &ben).await;
    // Opening one of its tasks leaves the item unread.
    ben.post("issues/ACM-2/read", json!({})).await.is(200);
    assert_eq!(unread(&ben).await, 1);

    remove_access(&ada, &first, &ben).await;
    let items = inbox(&ben).await;
    assert_eq!(items.each("identifier"), ["ACM-2"]);
    assert_eq!(items[0]["taskCount"], 1);
    assert_eq!(
        tasks_of(&ben, &items[0]).await.each("identifier"),
        ["ACM-2"]
    );
    ben.post("issues/ACM-2/read", json!({})).await.is(200);
    assert_eq!(unread(&ben).await, 0);

    remove_access(&ada, &second, &ben).await;
    assert_eq!(inbox(&ben).await, json!([]));
}
