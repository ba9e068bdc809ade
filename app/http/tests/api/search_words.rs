//! What a task is found by, and the index after an upgrade.

use foldback_service::migrate;
use foldback_testkit::*;
use sqlx::migrate::Migrator;

const PNG: &str = "image/png";

/// The titles that both the list and ranked search find.
async fn found(client: &Client, words: &str) -> Vec<String> {
    let encoded: String = words.bytes().map(|byte| format!("%{byte:02X}")).collect();
    let mut listed = client.titles(&format!("q={encoded}")).await;
    listed.sort();
    let ranked = client.get(&format!("C/search?q={encoded}")).await.is(200);
    let mut ranked = ranked["results"].each("title");
    ranked.sort();
    assert_eq!(listed, ranked, "{words}");
    listed
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_task_is_found_as_people_type(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    let cases: [(&str, &[&str]); 5] = [
        (
            "Łódź",
            &["lodz", "ŁÓDŹ", "#ACM-1", "[acm-1]", "＃ＡＣＭ－１"],
        ),
        ("Smørrebrød", &["smorrebrod"]),
        ("đơn hàng", &["don hang"]),
        ("Işık", &["isik", "IŞIK"]),
        (
            "WeeklyRefundReport",
            &[
                "refund",
                "report weekly",
                "weeklyrefundreport",
                "RefundReport",
            ],
        ),
    ];

    for (title, queries) in cases {
        owner.task(json!({ "title": title })).await;
        for query in queries {
            assert_eq!(found(&owner, query).await, [title], "{query}");
        }
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_file_is_found_by_name_while_it_is_on_a_readable_task(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let ada = acme.member("ada").await;
    owner.task(json!({ "title": "Open" })).await;
    ada.task(json!({ "title": "Hidden", "visibility": "private" }))
        .await;
    let name = "_Q3_invoiceŁódź_.png";
    let file = owner
        .upload("C/issues/ACM-1/attachments", (name, PNG), "x")
        .await
        .is(201);

    let alone = owner.get("C/search?q=lodz").await.is(200);
    assert_eq!(
        alone["results"][0]["snippets"],
        json!([{ "field": "file", "text": name, "highlights": [{ "start": 11, "end": 15 }] }])
    );

    ada.upload("C/issues/ACM-2/attachments", (name, PNG), "x")
        .await
        .is(201);
    assert_eq!(owner.get("C/search?q=lodz").await.is(200), alone);
    assert_eq!(found(&ada, "q3 invoice").await, ["Hidden", "Open"]);
    for (scope, count) in [("files", 1), ("comments", 0), ("issues", 0)] {
        let reply = owner
            .get(&format!("C/search?q=lodz&scope={scope}"))
            .await
            .is(200);
        assert_eq!(reply["results"].items().len(), count, "{scope}");
    }

    owner
        .delete(&format!("attachments/{}", file["id"].text()))
        .await
        .is(200);
    assert_eq!(found(owner, "lodz").await, [""; 0]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_draft_is_found_once_a_text_embeds_it_and_goes_with_that_text(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    owner.task(json!({ "title": "First" })).await;

    let draft = owner
        .upload("C/assets/images", ("zebra.png", PNG), "x")
        .await
        .is(201);
    assert_eq!(found(&owner, "zebra").await, [""; 0]);

    let body = format!("![]({})", draft["contentPath"].text());
    let comment = owner
        .post("issues/ACM-1/comments", json!({ "body": body }))
        .await
        .is(201);
    owner
        .task(json!({ "title": "Copy", "description": body }))
        .await;
    assert_eq!(found(&owner, "zebra").await, ["Copy", "First"]);

    let comment = format!("issues/ACM-1/comments/{}", comment["id"].text());
    owner.delete(&comment).await.is(200);
    assert_eq!(found(&owner, "zebra").await, ["Copy"]);
}

async fn count(pool: &PgPool, sql: &'static str) -> i64 {
    sqlx::query_scalar(sql).fetch_one(pool).await.unwrap()
}

#[sqlx::test(migrations = false)]
async fn an_upgrade_indexes_again_in_batches_that_survive_an_interruption(pool: PgPool) {
    drop_schema(&pool).await;
    let options = pool.connect_options();
    let older = MIGRATIONS.iter().filter(|file| file.version < 28);
    let older = Migrator::with_migrations(older.cloned().collect());
    migrate(&options, &older).await.unwrap();
    // The last task, by its id, makes its batch fail.
    let stored = "
        INSERT INTO companies (id, name, issue_prefix) VALUES (gen_random_uuid(), 'Acme', 'ACM');
        INSERT INTO issues (id, company_id, issue_number, identifier, title, description, status, priority, scopes)
        SELECT lpad(n::text, 32, '0')::uuid, id, n, 'ACM-' || n, (ARRAY['Łódź', 'RefundReport', 'HTTPServer'])[n % 3 + 1],
            'plain', 'todo', 'low', '{}'
        FROM companies, generate_series(1, 450) n;
        INSERT INTO search_entries SELECT id, company_id, id, 'stale' FROM issues;
        SET CONSTRAINTS ALL IMMEDIATE;
        ALTER TABLE search_entries ADD CONSTRAINT trap CHECK (source_id::text NOT LIKE '%450' OR words = 'stale')";
    sqlx::raw_sql(stored).execute(&pool).await.unwrap();

    let failure = migrate(&options, &MIGRATIONS).await.unwrap_err();
    assert!(failure.to_string().contains("trap"), "{failure}");

    let stale = "SELECT count(*) FROM search_entries WHERE words = 'stale'";
    assert_eq!(count(&pool, stale).await, 50);

    let repair = "ALTER TABLE search_entries DROP CONSTRAINT trap";
    sqlx::raw_sql(repair).execute(&pool).await.unwrap();
    let servers = [(); 3].map(|()| migrate(&options, &MIGRATIONS));
    futures::future::try_join_all(servers).await.unwrap();
    let current = "SELECT count(*) FROM search_entries WHERE words @@ 'plain & (^lodz | ^report | ^server)'::tsquery";
    assert_eq!(count(&pool, current).await, 450);
    assert_eq!(count(&pool, "SELECT count(*) FROM search_backlog").await, 0);
}
