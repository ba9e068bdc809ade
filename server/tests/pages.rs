//! What the server-rendered pages weigh.
#![allow(
    clippy::unwrap_used,
    reason = "a test should stop where its set-up fails"
)]

use foldback_testkit::*;

/// People of one name's length, numbered `first` to `last`.
async fn add_members(acme: &Company, first: u32, last: u32) {
    let company_id = &acme.id;
    let sql = format!(
        "WITH people AS (
             INSERT INTO users (id, email, name)
             SELECT 'person-' || n, 'person-' || n || '@example.com', 'Person ' || n
             FROM generate_series(10000 + {first}, 10000 + {last}) n
             RETURNING id
         )
         INSERT INTO memberships (company_id, user_id, role) SELECT '{company_id}', id, 'member' FROM people"
    );
    acme.app.sql(&sql).await;
}

async fn page(client: &Client, path: &str) -> String {
    let reply = client.get(path).await;
    assert_eq!(reply.status, 200, "{path}");
    reply.text
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_page_is_no_larger_with_5000_members_than_with_50(pool: PgPool) {
    // Counts have more digits, and the list of members gains a link to its next page.
    const SLACK_BYTES: usize = 1500;
    let acme = App::serving(pool, foldback::app).company("Acme").await;
    let task = acme.owner.private_task().await;
    let project = acme.owner.project("Deal", "private").await;
    let mut paths = vec![
        format!("/issues/{task}"),
        format!("/issues/{task}/access"),
        format!("/projects/{project}"),
    ];
    let sections = "issues dashboard activity agents/new members ownerless access-review audit";
    paths.extend(sections.split(' ').map(|section| format!("/ACM/{section}")));

    add_members(&acme, 1, 49).await;
    let mut sizes = Vec::new();
    for path in &paths {
        sizes.push(page(&acme.owner, path).await.len());
    }

    add_members(&acme, 50, 4999).await;
    for (path, before) in paths.iter().zip(sizes) {
        let after = page(&acme.owner, path).await.len();
        assert!(
            after <= before + SLACK_BYTES,
            "{path} grew from {before} to {after} bytes"
        );
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_large_companys_page_still_names_everyone_on_it(pool: PgPool) {
    let acme = App::serving(pool, foldback::app).company("Acme").await;
    add_members(&acme, 1, 200).await;
    let task = acme
        .owner
        .task(json!({ "assigneeUserId": "person-10200" }))
        .await;

    let html = page(&acme.owner, &format!("/issues/{task}")).await;
    let (shown, _) = html.split_once("</main>").unwrap();
    assert!(shown.contains("Person 10200"));
    assert!(!html.contains("Person 10199"));
}
