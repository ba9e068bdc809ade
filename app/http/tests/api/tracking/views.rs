//! Saved views: how they are shown, and whom they are shown to.

use foldback_testkit::*;

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_view_keeps_its_layout_and_order(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    let plain = json!({ "interestPrompt": "Plain" });
    let plain = owner.post("C/status-cards", plain).await.is(201);
    let usual = json!({ "layout": "list", "order": "priority" });
    assert_eq!(plain["display"], usual);

    let board = json!({ "layout": "board", "order": "due" });
    let fields = json!({ "interestPrompt": "Week", "display": board });
    let view = owner.post("C/status-cards", fields).await.is(201);
    let path = format!("status-cards/{}", view["id"].text());
    owner.patch(&path, json!({ "title": "Soon" })).await.is(200);
    let filter = json!({ "filter": { "cardId": view["id"] } });
    let list = owner.post("C/task-list", filter).await.is(200);
    assert_eq!(list["view"]["display"], board);

    let tree = json!({ "display": { "layout": "tree" } });
    let edited = owner.patch(&path, tree).await.is(200);
    let expected = json!({ "layout": "tree", "order": "priority" });
    assert_eq!(edited["display"], expected);
    assert_eq!(edited["queryVersion"], view["queryVersion"]);
    let grid = json!({ "display": { "layout": "grid" } });
    let refused = owner.patch(&path, grid).await;
    refused.fails(400, "list, tree, board");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_shared_view_of_a_tree_needs_the_task_at_its_top(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let top = owner.task(json!({ "title": "Top" })).await;
    let middle = owner.task(json!({ "parentId": top })).await;
    owner.task(json!({ "parentId": middle })).await;
    let secret = json!({ "parentId": middle, "visibility": "private" });
    owner.task(secret).await;
    let queries = json!([{ "descendantOf": [top] }]);
    let fields = json!({ "interestPrompt": "Below", "shared": true, "queries": queries });
    let view = owner.post("C/status-cards", fields).await.is(201);
    assert_eq!(view["watchedIssueCount"], 3);
    let path = format!("status-cards/{}", view["id"].text());
    assert_eq!(maya.get(&path).await.is(200)["watchedIssueCount"], 2);

    let hide = json!({ "visibility": "private" });
    owner.update(&top, hide).await.is(200);
    maya.get(&path).await.fails(404, "Status card not found");
    assert_eq!(maya.get("C/status-cards").await.is(200), json!([]));
    assert_eq!(owner.get(&path).await.is(200)["watchedIssueCount"], 3);
}
