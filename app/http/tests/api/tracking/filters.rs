//! Finding and ordering tasks by the fields.

use foldback_testkit::*;

use super::{goal, label};

/// The titles that this query finds, sorted and joined. The count must agree.
async fn found(reader: &Client, query: &str) -> String {
    let mut titles = reader.titles(query).await;
    let count = reader.get(&format!("C/issues/count?{query}")).await.is(200);
    assert_eq!(count["count"], titles.len(), "{query}");
    titles.sort();
    titles.concat()
}

/// Puts two people on consecutive days, with midnight at least an hour ahead of both.
async fn set_a_day_apart(pool: &PgPool, behind: &Client, ahead: &Client) {
    let sql = "UPDATE users SET utc_offset_minutes = 60 * CASE
                   WHEN id = $1 AND hour < 11 THEN -12
                   WHEN id = $2 AND hour >= 11 THEN 14
                   ELSE 12 - hour
               END
               FROM extract(hour FROM now() AT TIME ZONE 'UTC') AS hour";
    let query = sqlx::query(sql).bind(&behind.id).bind(&ahead.id);
    query.execute(pool).await.unwrap();
}

async fn days_from_today(pool: &PgPool, person: &Client, days: i32) -> String {
    let query = sqlx::query_scalar("SELECT to_char(today_of($1) + $2, 'YYYY-MM-DD')");
    let query = query.bind(&person.id).bind(days);
    query.fetch_one(pool).await.unwrap()
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn filters_find_and_count_only_what_the_reader_can_read(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let bug = label(owner, "Bug").await;
    let docs = label(owner, "Docs").await;
    let growth = goal(owner, "Grow").await;
    for task in [
        json!({ "title": "a", "labelIds": [bug], "dueDate": "2030-01-30" }),
        json!({ "title": "b", "labelIds": [bug, docs], "dueDate": "2030-01-31", "goalId": growth }),
        json!({ "title": "c", "labelIds": [docs], "dueDate": "2030-02-01" }),
        json!({ "title": "d" }),
        json!({ "title": "e", "labelIds": [bug], "dueDate": "2030-01-31", "goalId": growth, "visibility": "private" }),
    ] {
        owner.task(task).await;
    }

    for (query, expected) in [
        (format!("labelId={bug}"), "ab"),
        (format!("labelId={bug},{docs}"), "abc"),
        (format!("labelId={UNUSED}"), ""),
        (format!("goalId={growth}"), "b"),
        (format!("labelId={docs}&dueTo=2030-01-31"), "b"),
        ("dueFrom=2030-01-31".into(), "bc"),
        ("dueFrom=2030-01-31&dueTo=2030-01-31".into(), "b"),
        ("due=any".into(), "abc"),
        ("due=none".into(), "d"),
    ] {
        assert_eq!(found(&maya, &query).await, expected, "{query}");
    }
    assert_eq!(found(owner, &format!("goalId={growth}")).await, "be");

    let filter = json!({ "filter": { "labelId": [bug], "dueFrom": "2030-01-31" } });
    let list = maya.post("C/task-list", filter).await.is(200);
    assert_eq!(list["counts"], json!([{ "status": "backlog", "count": 1 }]));
    assert_eq!(list["groups"][0]["rows"][0]["issue"]["title"], "b");
    let instant = maya.get("C/issues?dueTo=2030-01-31T00:00:00Z").await;
    instant.fails(400, "dueTo: must be a day with no time");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn what_is_due_depends_on_the_readers_own_day(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    set_a_day_apart(&acme.app.pool, owner, &maya).await;
    for (title, days, status) in [
        ("a", -1, "todo"),
        ("b", -1, "done"),
        ("c", 0, "todo"),
        ("d", 1, "todo"),
        ("e", 6, "todo"),
        ("f", 7, "todo"),
    ] {
        let day = days_from_today(&acme.app.pool, owner, days).await;
        let task = json!({ "title": title, "status": status, "dueDate": day });
        owner.task(task).await;
    }
    let mayas_agent = acme.agent("Scout", &maya).await;

    for (query, for_owner, for_maya) in [
        ("due=overdue", "a", "ac"),
        ("due=today", "c", "d"),
        ("due=this_week", "cde", "def"),
        ("due=overdue,today", "ac", "acd"),
    ] {
        assert_eq!(found(owner, query).await, for_owner, "{query}");
        assert_eq!(found(&maya, query).await, for_maya, "{query}");
        assert_eq!(found(&mayas_agent, query).await, for_maya, "{query}");
    }

    let view =
        json!({ "interestPrompt": "Late", "shared": true, "queries": [{ "due": ["overdue"] }] });
    let view = owner.post("C/status-cards", view).await.is(201);
    assert_eq!(view["watchedIssueCount"], 1);
    let filter = json!({ "filter": { "cardId": view["id"] } });
    let list = maya.post("C/task-list", filter).await.is(200);
    assert_eq!(list["counts"], json!([{ "status": "todo", "count": 2 }]));
}

/// By due date, the titles that a member can read are in alphabetical order.
async fn tasks_to_sort(owner: &Client) {
    for task in [
        json!({ "title": "d", "priority": "high" }),
        json!({ "title": "c", "dueDate": "2030-02-01", "priority": "critical" }),
        json!({ "title": "a", "dueDate": "2030-01-31" }),
        json!({ "title": "hidden", "dueDate": "2030-01-31", "visibility": "private" }),
        json!({ "title": "f" }),
        json!({ "title": "b", "dueDate": "2030-01-31" }),
        json!({ "title": "e" }),
    ] {
        owner.task(task).await;
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn by_due_date_undated_tasks_come_last_however_the_list_is_paged(pool: PgPool) {
    let acme = Company::new(pool).await;
    let maya = acme.member("maya").await;
    tasks_to_sort(&acme.owner).await;

    for (direction, expected) in [("", "abcdef"), ("desc", "cbadef")] {
        for limit in 1..=6 {
            let query = format!("sortField=dueDate&sortDir={direction}&limit={limit}");
            let mut by_cursor = String::new();
            let mut next = Some(format!("C/issues?{query}"));
            while let Some(path) = next {
                let page = maya.get(&path).await;
                by_cursor += &page.is(200).each("title").concat();
                next = page.next();
            }
            assert_eq!(by_cursor, expected, "{query}");

            let mut by_offset = String::new();
            for offset in (0..=6).step_by(limit) {
                let page = maya.titles(&format!("{query}&offset={offset}")).await;
                by_offset += &page.concat();
            }
            assert_eq!(by_offset, expected, "{query}");
        }
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_group_by_due_date_goes_on_after_any_of_its_rows(pool: PgPool) {
    let acme = Company::new(pool).await;
    let maya = acme.member("maya").await;
    tasks_to_sort(&acme.owner).await;
    let list = maya.post("C/task-list", json!({ "order": "due" })).await;
    let group = &list.is(200)["groups"][0];
    assert_eq!(group["rows"].items().len(), 6);

    for (place, row) in group["rows"].items().iter().enumerate() {
        let last = &row["issue"];
        let after = json!({
            "priority": last["priority"], "updatedAt": last["updatedAt"],
            "dueDate": last["dueDate"], "issueNumber": last["issueNumber"],
        });
        let input = json!({ "order": "due", "group": group["key"], "after": after });
        let next = maya.post("C/task-list/group", input).await.is(200);
        let rows = next[0]["rows"].items().iter();
        let titles: String = rows.map(|row| row["issue"]["title"].text()).collect();
        assert_eq!(titles, "abcdef"[place + 1..]);
    }
}
