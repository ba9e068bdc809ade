//! Documents and files in the bin.

use foldback_service::files::sweep_files;
use foldback_service::maintenance::Snapshot;
use foldback_testkit::*;

use super::{
    assert_missing, assert_sound, attach, bin_of, delete, purge, restore, restore_entry,
    two_people, write_document,
};

const PLAN: &str = "issues/ACM-1/documents/plan";

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_document_comes_back_with_its_revisions_words_and_mentions(pool: PgPool) {
    let (_acme, ada, _) = two_people(pool).await;
    let task = ada.task(json!({ "title": "Launch" })).await;
    let other = ada.task(json!({})).await;
    let id = write_document(&ada, &task, "plan", "First").await;
    let base = &ada.get(PLAN).await.is(200)["latestRevisionId"];
    let edit = json!({ "body": "Zebra, after ACM-2", "baseRevisionId": base });
    let before = ada.put(PLAN, edit).await.is(200);
    ada.delete(PLAN).await.is(200);

    ada.get(PLAN).await.is(404);
    assert!(ada.titles("q=zebra").await.is_empty());
    let entry = &bin_of(&ada).await[0];
    assert_eq!(entry["kind"], "document");
    assert_eq!(entry["title"], "plan");
    assert_eq!(entry["issueTitle"], "Launch");
    // The mention must wait for the document, and not be dropped when its other end comes back.
    delete(&ada, &other).await;
    restore(&ada, &other).await.is(200);

    let restored = restore_entry(&ada, &id).await.is(200);
    assert_eq!(restored["documentKey"], "plan");
    assert_eq!(ada.get(PLAN).await.is(200), before);
    let revisions = ada.get(&format!("{PLAN}/revisions")).await.is(200);
    assert_eq!(revisions.items().len(), 2);
    assert_eq!(ada.titles("q=zebra").await, ["Launch"]);
    let related = &ada.issue(&task).await["relatedWork"];
    assert_eq!(related["outbound"].items().len(), 1);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_document_whose_key_is_taken_gets_another(pool: PgPool) {
    let (_acme, ada, _) = two_people(pool).await;
    let task = ada.task(json!({})).await;
    let long = "k".repeat(64);
    let shortened = format!("{}-2", &long[..62]);
    for (key, new_key) in [("plan", "plan-2"), (long.as_str(), shortened.as_str())] {
        let old = write_document(&ada, &task, key, "Old").await;
        let path = format!("issues/{task}/documents/{key}");
        ada.delete(&path).await.is(200);
        write_document(&ada, &task, key, "New").await;

        let restored = restore_entry(&ada, &old).await.is(200);
        assert_eq!(restored["notes"], json!(["renamed"]));
        assert_eq!(restored["documentKey"], new_key);
        assert_eq!(ada.get(&path).await.is(200)["body"], "New");
        let path = format!("issues/{task}/documents/{new_key}");
        assert_eq!(ada.get(&path).await.is(200)["body"], "Old");
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_files_bytes_outlast_the_sweep_and_are_backed_up(pool: PgPool) {
    let (acme, ada, _) = two_people(pool).await;
    let task = ada.task(json!({})).await;
    let file = attach(&ada, &task, "Figures").await;
    attach(&ada, &task, "More figures").await;
    ada.delete(&format!("attachments/{file}")).await.is(200);
    let content = format!("attachments/{file}/content");
    ada.get(&content).await.is(404);
    delete(&ada, &task).await;

    sweep_files(&acme.app.service).await;
    assert_eq!(acme.app.stored_files(), 2);
    let snapshot = Snapshot::take(&acme.app.service).await.unwrap();
    assert_eq!(snapshot.files.len(), 2);
    drop(snapshot);
    assert_missing(&ada, &file).await;

    restore(&ada, &task).await.is(200);
    ada.get(&content).await.is(404);
    restore_entry(&ada, &file).await.is(200);
    sweep_files(&acme.app.service).await;
    assert_eq!(ada.get(&content).await.text, "Figures");
    assert_sound(&acme).await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_author_restores_and_a_manager_purges(pool: PgPool) {
    let (acme, ada, bob) = two_people(pool).await;
    let cleo = acme.member("cleo").await;
    let task = ada.private_task().await;
    let grant = ada.share(&task, &bob).await;
    ada.share(&task, &cleo).await;
    let file = attach(&bob, &task, "Figures").await;
    let path = format!("attachments/{file}");
    ada.delete(&path).await.is(200);

    assert_missing(&cleo, &file).await;
    assert_missing(&acme.owner, &file).await;
    assert_eq!(bin_of(&bob).await[0]["canPurge"], false);
    purge(&bob, &file).await.fails(403, "manager_required");
    restore_entry(&bob, &file).await.is(200);

    bob.delete(&path).await.is(200);
    ada.revoke(&task, &grant).await.is(200);
    assert_missing(&bob, &file).await;
    purge(&ada, &file).await.is(200);
    assert_eq!(acme.app.stored_files(), 0);
}
