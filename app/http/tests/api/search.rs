use foldback_testkit::*;

async fn search(client: &Client, query: &str) -> Value {
    client.get(&format!("C/search?{query}")).await.is(200)
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_title_outranks_a_description_a_document_and_a_comment(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    owner.task(json!({ "title": "Zebra crossing" })).await;
    let long_text = format!("{} Two ZÉBRAS\nran.", "é ".repeat(200));
    owner
        .task(json!({ "title": "Described", "description": long_text }))
        .await;
    owner.task(json!({ "title": "Documented" })).await;
    owner
        .put("issues/ACM-3/documents/plan", json!({ "body": "zebra" }))
        .await
        .is(201);
    owner
        .task(json!({ "title": "Discussed", "description": "ACM-3", "status": "todo" }))
        .await;
    owner
        .post("issues/ACM-4/comments", json!({ "body": "A zebra?" }))
        .await
        .is(201);
    owner.project("Zebra farm", "open").await;

    let found = search(&owner, "q=zebr").await;
    assert_eq!(
        found["results"].each("title"),
        [
            "Zebra crossing",
            "Zebra farm",
            "Described",
            "Documented",
            "Discussed"
        ]
    );
    assert_eq!(
        found["countsByType"],
        json!({ "issue": 4, "project": 1, "agent": 0 })
    );
    assert_eq!(
        found["filterOptionCounts"]["status"],
        json!({ "backlog": 3, "todo": 1 })
    );

    let snippet = &found["results"][2]["snippets"][0];
    let highlight = &snippet["highlights"][0];
    let start = highlight["start"].as_u64().unwrap() as usize;
    let end = highlight["end"].as_u64().unwrap() as usize;
    let marked: String = snippet["text"]
        .text()
        .chars()
        .take(end)
        .skip(start)
        .collect();
    assert_eq!(marked, "ZÉBRAS");

    for (query, titles) in [
        ("q=zebra&scope=comments", &["Discussed"][..]),
        ("q=zebra&scope=documents", &["Documented"]),
        (
            "q=zebra&scope=issues&sort=created",
            &["Described", "Zebra crossing"],
        ),
        ("q=zebra&status=todo", &["Discussed"]),
        ("q=zebra&limit=1&offset=2", &["Described"]),
        ("q=+acm-3", &["Documented", "Discussed"]),
        ("q=%27%26!(:*%5C", &[]),
        ("q=", &[]),
    ] {
        assert_eq!(
            search(&owner, query).await["results"].each("title"),
            titles,
            "{query}"
        );
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn text_without_spaces_is_found_and_marked(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    owner.task(json!({ "title": "新しい東京都の予算" })).await;
    let found = search(&owner, "q=%E6%9D%B1%E4%BA%AC%E9%83%BD").await;

    assert_eq!(
        found["results"][0]["snippets"][0]["highlights"],
        json!([{ "start": 3, "end": 6 }])
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_old_title_leads_a_common_word_and_hidden_matches_change_nothing(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let ada = acme.member("ada").await;
    owner
        .task(json!({ "title": "Zebra", "priority": "critical" }))
        .await;
    for _ in 0..251 {
        owner.task(json!({ "description": "zebra" })).await;
    }
    let found = search(owner, "q=zebra").await;

    assert_eq!(found["results"][0]["title"], "Zebra");
    assert_eq!(found["hasMore"], true);
    assert_eq!(found["truncated"], true);
    assert_eq!(
        search(owner, "q=zebra&sort=priority").await["results"][0]["title"],
        "Zebra"
    );

    ada.task(json!({ "title": "Zebra", "visibility": "private" }))
        .await;
    assert_eq!(search(owner, "q=zebra").await, found);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn extract_finds_a_literal_anywhere_and_whole_urls(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    owner
        .task(json!({
            "title": "100% ПРИВЕТ",
            "description": "See https://example.com/pull/7, twice: https://example.com/pull/7.",
        }))
        .await;
    owner.task(json!({ "title": "1000 приветов" })).await;
    owner
        .post(
            "issues/ACM-2/comments",
            json!({ "body": "[PR](https://example.com/pull/8) pull/9" }),
        )
        .await
        .is(201);

    // Returns the matches, joined by spaces, and whether there are more.
    let values = async |query: &str| {
        let found = owner
            .get(&format!("C/search/extract?{query}"))
            .await
            .is(200);
        let values = found["results"]
            .items()
            .iter()
            .flat_map(|task| task["matches"].each("value"));
        (
            values.collect::<Vec<_>>().join(" "),
            found["hasMore"] == true,
        )
    };
    assert_eq!(
        values("contains=%D1%80%D0%B8%D0%B2").await,
        ("рив РИВ".into(), false)
    );
    assert_eq!(values("contains=0%25").await, ("0%".into(), false));

    owner
        .post(
            "issues/ACM-2/comments",
            json!({ "body": "(HTTP://a.test/x_(y)/z)。" }),
        )
        .await
        .is(201);
    assert_eq!(
        values("contains=a.test&kind=url").await,
        ("HTTP://a.test/x_(y)/z".into(), false)
    );
    assert_eq!(values("contains=.*").await, (String::new(), false));
    assert_eq!(
        values("contains=/PULL/&kind=url&limit=1").await,
        ("https://example.com/pull/8".into(), true)
    );
    assert_eq!(
        values("contains=https://example&kind=url&offset=1").await,
        ("https://example.com/pull/7".into(), false)
    );
}
