use foldback_testkit::*;

async fn list(client: &Client, filter: Value) -> Value {
    let input = json!({ "filter": filter });
    client.post("C/task-list", input).await.is(200)
}

async fn check(client: &Client, input: Value) -> Value {
    client.post("C/task-list/check", input).await.is(200)
}

fn titles(rows: &Value) -> String {
    let rows = rows.items().iter();
    rows.map(|row| row["issue"]["title"].text()).collect()
}

/// The titles in each group.
fn groups(list: &Value) -> Vec<String> {
    let groups = list["groups"].items().iter();
    groups.map(|group| titles(&group["rows"])).collect()
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_list_comes_in_groups_and_counts_the_statuses_that_it_leaves_out(pool: PgPool) {
    let acme = Company::new(pool).await;
    let maya = acme.member("maya").await;
    for task in [
        json!({ "title": "a", "status": "todo", "priority": "high", "description": "Long" }),
        json!({ "title": "b", "status": "todo" }),
        json!({ "title": "c", "status": "done" }),
        json!({ "title": "d", "status": "backlog" }),
        json!({ "title": "e", "status": "blocked", "visibility": "private" }),
    ] {
        acme.owner.task(task).await;
    }

    let seen = list(&maya, json!({ "status": ["backlog", "todo", "blocked"] })).await;
    assert_eq!(groups(&seen), ["d", "ab"]);
    assert!(seen["groups"][1]["rows"][0]["issue"]["description"].is_null());
    let counts = json!([
        { "status": "backlog", "count": 1 },
        { "status": "todo", "count": 2 },
        { "status": "done", "count": 1 },
    ]);
    assert_eq!(seen["counts"], counts);
    assert_eq!(
        groups(&list(&acme.owner, json!({})).await),
        ["d", "ab", "e", "c"]
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_group_goes_on_after_its_last_row_in_every_order(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    for (title, priority) in [("a", "low"), ("b", "high"), ("c", "low")] {
        owner
            .task(json!({ "title": title, "priority": priority }))
            .await;
    }
    owner
        .post("issues/ACM-1/comments", json!({ "body": "Hello" }))
        .await
        .is(201);

    for (order, first, rest) in [
        ("priority", "bc", "a"),
        ("updated", "ac", "b"),
        ("created", "cb", "a"),
        ("oldest", "ab", "c"),
    ] {
        let start = owner
            .post("C/task-list", json!({ "order": order, "limit": 2 }))
            .await
            .is(200);
        let group = &start["groups"][0];
        assert_eq!(titles(&group["rows"]), first, "{order}");
        assert_eq!(group["hasMore"], true);

        let last = &group["rows"][1]["issue"];
        let after = json!({
            "priority": last["priority"], "updatedAt": last["updatedAt"], "issueNumber": last["issueNumber"],
        });
        let input = json!({ "order": order, "group": group["key"], "after": after });
        let next = owner.post("C/task-list/group", input).await.is(200);
        assert_eq!(titles(&next[0]["rows"]), rest, "{order}");
        assert_eq!(next[0]["hasMore"], false);
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn people_agents_and_nobody_are_values_of_one_filter(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let agent = acme.hire(json!({ "name": "Scout" })).await;
    for task in [
        json!({ "title": "a", "status": "backlog", "assigneeUserId": owner.id }),
        json!({ "title": "b", "status": "backlog", "assigneeAgentId": agent }),
        json!({ "title": "c" }),
        json!({ "title": "d", "status": "backlog", "assigneeUserId": maya.id }),
    ] {
        owner.task(task).await;
    }
    for (filter, expected) in [
        (json!({ "unassigned": true }), "c"),
        (
            json!({ "assigneeUserId": ["me"], "assigneeAgentId": [agent] }),
            "ba",
        ),
        (
            json!({ "assigneeUserId": [maya.id], "unassigned": true }),
            "dc",
        ),
    ] {
        let seen = list(owner, filter).await;
        assert_eq!(groups(&seen), [expected]);
        assert_eq!(seen["counts"][0]["count"], expected.len());
    }
    assert_eq!(owner.titles("unassigned=true").await, ["c"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_card_lists_what_any_of_its_queries_finds(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    for (title, priority) in [("a", "high"), ("zebra", "low"), ("c", "low")] {
        owner
            .task(json!({ "title": title, "priority": priority }))
            .await;
    }
    let queries = json!([{ "priority": ["high"], "unassigned": true }, { "q": "zebra" }]);
    let card = json!({ "interestPrompt": "Watch", "queries": queries });
    let card = owner.post("C/status-cards", card).await.is(201);
    let filter = json!({ "cardId": card["id"] });

    let seen = list(owner, filter.clone()).await;
    assert_eq!(groups(&seen), ["azebra"]);
    assert_eq!(seen["counts"][0]["count"], card["watchedIssueCount"]);
    assert_eq!(seen["view"]["canChange"], true);
    let narrowed = list(owner, json!({ "cardId": card["id"], "priority": ["low"] })).await;
    assert_eq!(groups(&narrowed), ["zebra"]);

    let refused = maya.post("C/task-list", json!({ "filter": filter })).await;
    refused.fails(404, "View");
    let path = format!("status-cards/{}", card["id"].text());
    owner.patch(&path, json!({ "shared": true })).await.is(200);
    assert_eq!(list(&maya, filter).await["view"]["canChange"], false);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_row_shows_only_what_its_reader_may_know_of_the_tasks_around_it(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let hidden = owner
        .task(json!({ "status": "done", "visibility": "private" }))
        .await;
    owner
        .task(json!({ "title": "finished", "status": "done" }))
        .await;
    owner.task(json!({ "title": "pending" })).await;
    let parent = owner
        .task(json!({ "blockedByIssueIds": ["ACM-1", "ACM-2", "ACM-3"] }))
        .await;
    let subtask = owner
        .task(json!({ "parentId": parent, "status": "done" }))
        .await;
    owner
        .task(json!({ "parentId": parent, "visibility": "private" }))
        .await;

    let ids = json!({ "ids": [hidden, parent, subtask] });
    let rows = &check(&maya, ids).await["rows"];
    assert_eq!(rows.items().len(), 2);
    let context = &rows[0]["context"];
    assert_eq!(context["subtasks"], json!({ "finished": 1, "total": 1 }));
    assert_eq!(context["waitsFor"].each("identifier"), ["ACM-3", "ACM-1"]);
    let stub = json!({ "id": hidden, "identifier": "ACM-1", "locked": true });
    assert_eq!(context["waitsFor"][1], stub);
    assert_eq!(rows[1]["context"]["parent"]["identifier"], "ACM-4");

    let context = &check(owner, json!({ "ids": [parent] })).await["rows"][0]["context"];
    assert_eq!(context["subtasks"], json!({ "finished": 1, "total": 2 }));
    assert_eq!(context["waitsFor"].each("identifier"), ["ACM-3"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_nested_list_holds_each_match_once(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    owner.task(json!({ "title": "a" })).await;
    let nested = owner
        .task(json!({ "title": "b", "parentId": "ACM-1" }))
        .await;
    owner
        .task(json!({ "title": "c", "parentId": "ACM-2", "status": "done" }))
        .await;
    let stray = owner
        .task(json!({ "title": "d", "parentId": "ACM-3" }))
        .await;

    let filter = json!({ "nested": true, "status": ["backlog"] });
    assert_eq!(groups(&list(owner, filter.clone()).await), ["da", "b", ""]);
    let below = list(owner, json!({ "nested": true, "parentId": "ACM-1" })).await;
    assert_eq!(groups(&below), ["b", "c", "d"]);

    let rows = &check(owner, json!({ "filter": filter, "ids": [nested, stray] })).await["rows"];
    assert_eq!(rows[0]["context"]["isNested"], true);
    assert_eq!(rows[1]["context"]["isNested"], false);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_edit_brings_the_counts_and_the_rows_that_depend_on_it(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    owner.task(json!({ "title": "a" })).await;
    let edited = owner
        .task(json!({ "title": "b", "parentId": "ACM-1" }))
        .await;
    owner
        .task(json!({ "title": "c", "blockedByIssueIds": [edited] }))
        .await;
    owner.task(json!({ "title": "d" })).await;

    let touched = check(owner, json!({ "ids": [edited] })).await;
    assert_eq!(titles(&touched["rows"]), "b");
    assert!(touched["counts"].is_null());

    owner
        .update(&edited, json!({ "status": "done" }))
        .await
        .is(200);
    let filter = json!({ "status": ["backlog", "todo", "blocked"] });
    let changed = check(
        owner,
        json!({ "ids": [edited], "edited": true, "filter": filter }),
    )
    .await;
    assert_eq!(titles(&changed["rows"]), "ac");
    assert_eq!(changed["counts"].items().last().unwrap()["status"], "done");

    let too_many = json!({ "ids": vec![UNUSED; 501] });
    owner
        .post("C/task-list/check", too_many)
        .await
        .fails(400, "at most 500");
}
