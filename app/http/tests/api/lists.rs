use std::collections::HashSet;

use foldback_testkit::*;

/// The query string that searches for `text`, with every byte percent-encoded.
fn search(text: &str) -> String {
    let encoded: Vec<_> = text.bytes().map(|byte| format!("%{byte:02X}")).collect();
    format!("q={}", encoded.concat())
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn filters_take_commas_or_repeats_and_combine(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let project = owner.project("Site", "open").await;
    owner
        .task(json!({
            "title": "a",
            "status": "todo",
            "assigneeUserId": owner.id,
            "projectId": project,
        }))
        .await;
    owner
        .task(json!({
            "title": "b",
            "status": "done",
            "assigneeUserId": maya.id,
            "parentId": "ACM-1",
        }))
        .await;
    owner
        .task(json!({ "title": "c", "priority": "high", "parentId": "ACM-2", "projectId": null }))
        .await;

    for (query, expected) in [
        ("", "cba"),
        ("status=todo,done", "ba"),
        ("status=TODO&status=+done+&status=", "ba"),
        (&format!("assigneeUserId=me,{}&status=done", maya.id), "b"),
        (&format!("projectId={project}"), "ba"),
        ("parentId=acm-1", "b"),
        ("descendantOf=ACM-1", "cb"),
        ("priority=high&visibility=open", "c"),
        ("updatedSince=2999-01-01", ""),
        ("sortField=created&sortDir=asc", "abc"),
    ] {
        assert_eq!(owner.titles(query).await.concat(), expected, "{query}");
        assert_eq!(
            owner.get(&format!("C/issues/count?{query}")).await.is(200)["count"],
            expected.len(),
            "{query}"
        );
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn paging_returns_each_task_once_and_says_when_more_follow(pool: PgPool) {
    let acme = Company::new(pool).await;
    acme.app
        .sql(
            "INSERT INTO issues (id, company_id, issue_number, identifier, title, status, priority, scopes)
             SELECT gen_random_uuid(), c.id, n, 'ACM-' || n, 'T', 'todo', (enum_range(NULL::issue_priority))[1 + n % 4], '{}'
             FROM companies c, generate_series(1, 1200) n",
        )
        .await;
    acme.owner
        .get("C/issues?limit=5000")
        .await
        .fails(400, "limit: must be a whole number from 1 to 1000");

    for order in [
        "",
        "sortField=updated",
        "sortField=created&sortDir=asc",
        "sortField=id",
        "sortDir=asc&offset=0",
    ] {
        let mut next = Some(format!("C/issues?{order}"));
        let mut sizes = Vec::new();
        let mut seen = HashSet::new();
        while let Some(path) = next {
            let reply = acme.owner.get(&path).await;
            let page = reply.is(200);
            sizes.push(page.items().len());
            seen.extend(page.each("id").into_iter().map(String::from));
            next = reply.next();
        }
        assert_eq!(sizes, [500, 500, 200], "{order}");
        assert_eq!(seen.len(), 1200, "{order}");
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn search_finds_words_however_they_are_typed(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    for title in [
        "Ouvrir l'École",
        "ПРОВЕРИТЬ отчёт",
        "東京都の予算 🚀",
        "예산을 검토하기",
        "100% done_deal",
    ] {
        owner.task(json!({ "title": title })).await;
    }

    for (typed, identifier) in [
        (" ECOLE ouv", "ACM-1"),
        ("e\u{301}cole", "ACM-1"),
        ("проверить ОТЧЕТ", "ACM-2"),
        ("予算", "ACM-3"),
        ("🚀", "ACM-3"),
        ("예산", "ACM-4"),
        ("deal", "ACM-5"),
        ("acm-2", "ACM-2"),
    ] {
        let found = owner
            .get(&format!("C/issues?{}", search(typed)))
            .await
            .is(200);
        assert_eq!(found.each("identifier"), [identifier], "{typed}");
    }
    for typed in ["%", "' OR 1=1 --", "\\", "!a & (b"] {
        assert_eq!(owner.titles(&search(typed)).await, [""; 0], "{typed}");
    }

    owner
        .update("ACM-5", json!({ "title": "Renamed" }))
        .await
        .is(200);
    assert_eq!(owner.titles("q=deal").await, [""; 0]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_long_description_is_cut_between_characters(pool: PgPool) {
    let owner = Company::new(pool).await.owner;

    // Korean syllables, which take three bytes each.
    let text: String = (0..200_000)
        .map(|n: u32| char::from_u32(0xAC00 + n.wrapping_mul(n / 7) % 11_172).unwrap())
        .collect();
    let task = owner.task(json!({ "description": text })).await;
    let listed = &owner.get("C/issues").await.is(200)[0];
    assert_eq!(
        listed["description"],
        text.chars().take(1200).collect::<String>()
    );
    assert_eq!(listed["descriptionTruncated"], true);
    assert_eq!(owner.issue(&task).await["description"], text);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn private_work_moves_neither_counts_nor_pages(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let outsider = acme.member("maya").await;
    let open = owner.task(json!({ "title": "budget a" })).await;
    owner.task(json!({ "title": "budget b" })).await;

    let observe = async || {
        let page = outsider
            .get("C/issues?q=budget&sortField=updated&limit=1")
            .await;
        let count = outsider.get("C/issues/count?q=budget").await;
        let task = outsider.issue(&open).await;
        (page.next(), page.text, count.text, task)
    };
    let before = observe().await;
    let secret = owner
        .task(json!({ "title": "budget c", "parentId": open, "visibility": "private" }))
        .await;
    owner
        .update(
            &secret,
            json!({ "priority": "critical", "comment": "budget" }),
        )
        .await
        .is(200);
    assert_eq!(observe().await, before);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_outline_nests_what_its_reader_reads_and_says_where_it_stops(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let guest = acme.member("guest").await;
    let root = owner.task(json!({ "title": "root" })).await;
    let hidden = owner
        .task(json!({ "title": "hidden", "parentId": root, "visibility": "private" }))
        .await;
    let shared = owner
        .task(json!({ "title": "shared", "parentId": hidden }))
        .await;
    owner.share(&shared, &guest).await;

    // Each row as its depth, its title, and whether it has more subtasks.
    let outline = async |reader: &Client| {
        let rows = reader.get("C/issues/outline?topLevel=true").await.is(200)["rows"].take();
        Vec::from_iter(rows.items().iter().map(|row| {
            format!(
                "{} {} {}",
                row["depth"],
                row["issue"]["title"].text(),
                row["hasMore"]
            )
        }))
    };
    assert_eq!(
        outline(owner).await,
        ["0 root false", "1 hidden false", "2 shared false"]
    );
    assert_eq!(outline(&guest).await, ["0 shared false", "0 root false"]);

    for _ in 0..20 {
        owner.task(json!({ "parentId": root })).await;
    }
    assert_eq!(outline(owner).await[0], "0 root true");
    assert_eq!(outline(&guest).await[1], "0 root false");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_page_and_a_count_are_right_behind_a_long_run_of_hidden_tasks(pool: PgPool) {
    let acme = Company::new(pool).await;
    let maya = acme.member("maya").await;
    acme.owner.task(json!({ "title": "open" })).await;
    let shared = acme
        .owner
        .task(json!({ "title": "shared", "visibility": "private" }))
        .await;
    acme.owner.share(&shared, &maya).await;
    acme.app
        .sql(
            "INSERT INTO issues (id, company_id, issue_number, identifier, title, status, priority, scopes)
             SELECT md5(n::text)::uuid, id, n, 'ACM-' || n, 'hidden', 'backlog', 'medium', ARRAY[md5(n::text)::uuid]
             FROM companies, generate_series(3, 1000) n;
             UPDATE issue_counters SET last_number = 1000",
        )
        .await;
    acme.owner
        .task(json!({ "title": "newest", "status": "todo" }))
        .await;
    assert_eq!(maya.titles("limit=50").await, ["newest", "shared", "open"]);
    assert_eq!(
        maya.titles("limit=1&offset=1&sortField=created").await,
        ["shared"]
    );
    assert_eq!(maya.titles("limit=50&visibility=private").await, ["shared"]);

    let next = maya.get("C/issues?limit=2").await.next().unwrap();
    assert_eq!(maya.get(&next).await.is(200).each("title"), ["open"]);

    for (filter, count) in [
        ("", 3),
        ("status=backlog", 2),
        ("visibility=private", 1),
        ("visibility=open&priority=medium", 2),
    ] {
        assert_eq!(
            maya.get(&format!("C/issues/count?{filter}")).await.is(200)["count"],
            count,
            "{filter}"
        );
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_count_by_priority_follows_changes_of_priority_and_privacy(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let lowered = owner.task(json!({ "priority": "high" })).await;
    let hidden_later = owner
        .task(json!({ "priority": "high", "status": "todo" }))
        .await;
    owner
        .task(json!({ "priority": "high", "visibility": "private" }))
        .await;
    owner.task(json!({ "priority": "low" })).await;

    let counts = async |reader: &Client| {
        let count = async |filter| {
            reader
                .get(&format!("C/issues/count?{filter}"))
                .await
                .is(200)["count"]
                .clone()
        };
        let filters = [
            "priority=high",
            "priority=low",
            "priority=low,high&status=backlog",
        ];
        futures::future::join_all(filters.map(count)).await
    };
    assert_eq!(counts(owner).await, [3, 1, 3]);
    assert_eq!(counts(&maya).await, [2, 1, 2]);

    owner
        .update(&lowered, json!({ "priority": "low" }))
        .await
        .is(200);
    owner
        .update(&hidden_later, json!({ "visibility": "private" }))
        .await
        .is(200);
    assert_eq!(counts(owner).await, [2, 2, 3]);
    assert_eq!(counts(&maya).await, [0, 2, 2]);
}
