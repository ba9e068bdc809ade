//! The bin keeps up with the schema: it copies every table that hangs off a task, and old copies still fit.

use std::collections::BTreeSet;

use foldback_testkit::*;

use super::{assert_sound, delete, full_task, restore, two_people};

/// These follow from other rows, and are worked out again.
const DROPPED_ON_PURPOSE: [&str; 1] = ["stalls"];
/// A restore must wake no agent.
const NEVER_BROUGHT_BACK: [&str; 1] = ["kept_wakes"];

async fn names(acme: &Company, sql: &'static str) -> BTreeSet<String> {
    let query = sqlx::query_scalar(sql);
    BTreeSet::from_iter(query.fetch_all(&acme.app.pool).await.unwrap())
}

async fn kept_tables(acme: &Company) -> BTreeSet<String> {
    names(acme, "SELECT unnest(bin_tables())").await
}

async fn kept_rows(acme: &Company) -> Vec<String> {
    let tables = kept_tables(acme).await;
    let dump = acme.app.dump().await;
    let is_kept = |row: &&str| tables.contains(row.split('{').next().unwrap());
    dump.lines().filter(is_kept).map(Into::into).collect()
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn every_table_that_hangs_off_a_task_is_kept_or_dropped_on_purpose(pool: PgPool) {
    let acme = Company::new(pool).await;
    let hanging = "WITH RECURSIVE hanging (id) AS (
            SELECT 'issues'::regclass::oid
            UNION SELECT conrelid FROM hanging JOIN pg_constraint ON confrelid = id AND contype = 'f'
        )
        SELECT id::regclass::text FROM hanging";
    let mut forgotten = &names(&acme, hanging).await - &kept_tables(&acme).await;
    for table in DROPPED_ON_PURPOSE.into_iter().chain(NEVER_BROUGHT_BACK) {
        assert!(
            forgotten.remove(table),
            "{table} no longer hangs off a task"
        );
    }
    assert!(
        forgotten.is_empty(),
        "Deleting a task would lose its rows of {forgotten:?}; see migrations/schema/24_bin.sql"
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn every_kept_row_comes_back_as_it_was(pool: PgPool) {
    let (acme, ada, _) = two_people(pool).await;
    let other = ada.task(json!({})).await;
    let task = full_task(&acme, &ada, &other, "Sp\u{e9}cial \"text\" \\ 日本語").await;
    let before = kept_rows(&acme).await;

    delete(&ada, &task).await;
    let copied = names(&acme, "SELECT table_name FROM bin_rows").await;
    assert_eq!(copied, kept_tables(&acme).await);
    restore(&ada, &task).await.is(200);

    assert_eq!(kept_rows(&acme).await, before);
    let left = "SELECT table_name FROM bin_rows UNION SELECT kind FROM cut_edges UNION SELECT title FROM bin_entries
        UNION SELECT id::text FROM deleted_scopes";
    assert_eq!(names(&acme, left).await, BTreeSet::new());
    assert_sound(&acme).await;
}

/// If a migration makes this fail, it must also rewrite `bin_rows`. Then change the fixture in the same way.
#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_entry_from_an_earlier_release_is_restored(pool: PgPool) {
    let (acme, ada, _) = two_people(pool).await;
    let other = ada.task(json!({})).await;
    let approval = ada.request(json!({})).await;
    let entry = include_str!("stored_entry.sql")
        .replace("$company", &acme.id)
        .replace("$ada", &ada.id)
        .replace("$other", &other)
        .replace("$approval", &approval);
    acme.app.sql(&entry).await;
    let stale = "SELECT table_name || '.' || key FROM bin_rows, jsonb_object_keys(data) key
        WHERE NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = table_name::regclass AND attname = key)";
    assert_eq!(names(&acme, stale).await, BTreeSet::new());

    let restored = restore(&ada, "ACM-2").await.is(200);
    assert_eq!(restored["title"], "Stored again");
    assert_eq!(restored["visibility"], "private");
    assert!(!acme.owner.reads("ACM-2").await);
    assert_eq!(ada.issue("ACM-2").await["blockedBy"][0]["id"], other);
    let comments = ada.get("issues/ACM-2/comments").await.is(200);
    assert_eq!(comments.each("body"), ["Stored"]);
    let plan = ada.get("issues/ACM-2/documents/plan").await.is(200);
    assert_eq!(plan["body"], "Stored");
    assert_eq!(ada.titles("q=stored").await, ["Stored again"]);
}
