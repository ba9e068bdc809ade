//! A purge removes the text and the bytes for good.

use foldback_model::runs::LogStream;
use foldback_service::bin::purge_expired;
use foldback_service::files::sweep_files;
use foldback_service::runs::{Ending, erase_ended_runs};
use foldback_testkit::*;

use super::{
    assert_missing, assert_sound, attach, bin_of, delete, full_task, private_subtask, purge,
    restore, two_people, write_document,
};

const MARKER: &str = "quixotry";

async fn assert_no_trace(acme: &Company) {
    let dump = acme.app.dump().await;
    let traces = Vec::from_iter(dump.lines().filter(|row| row.contains(MARKER)));
    assert!(traces.is_empty(), "{traces:#?}");
    let mut kept = dump.lines();
    assert!(!kept.any(|row| row.starts_with("bin_") || row.starts_with("cut_edges")));
    assert_eq!(acme.app.stored_files(), 0);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn no_table_and_no_file_keeps_anything_of_a_purged_task(pool: PgPool) {
    let (acme, ada, _) = two_people(pool).await;
    let other = ada.task(json!({})).await;
    let task = full_task(&acme, &ada, &other, MARKER).await;
    write_document(&ada, &task, "scrap", &format!("{MARKER} ACM-1")).await;
    let scrap = format!("issues/{task}/documents/scrap");
    ada.delete(&scrap).await.is(200);
    let file = attach(&ada, &task, MARKER).await;
    ada.delete(&format!("attachments/{file}")).await.is(200);
    delete(&ada, &task).await;
    assert!(acme.app.dump().await.contains("idempotency_keys{"));

    purge(&ada, &task).await.is(200);
    assert_no_trace(&acme).await;
    assert!(!acme.app.dump().await.contains("idempotency_keys{"));
    assert_missing(&ada, &task).await;
    assert_sound(&acme).await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn its_runs_are_erased_even_if_they_are_still_writing(pool: PgPool) {
    let (acme, ada, _) = two_people(pool).await;
    let agent = acme.worker("Scout").await;
    let fields = json!({ "title": MARKER, "status": "todo", "assigneeAgentId": agent });
    let task = ada.task(fields).await;
    let ended = acme.next_run().await.unwrap();
    let line = || MARKER.to_owned();
    ended.run.log(1, LogStream::Stdout, line()).await.unwrap();
    let finishing = ended.run.finish(Ending::success(), MARKER, MARKER);
    finishing.await.unwrap();
    let wake = json!({ "reason": "Look", "payload": { "issueId": task, "note": MARKER } });
    let path = format!("agents/{agent}/wakeup");
    ada.post(&path, wake.clone()).await.is(202);
    acme.app.skip_waits().await;
    let running = acme.next_run().await.unwrap();
    ada.post(&path, wake).await.is(202);

    delete(&ada, &task).await;
    purge(&ada, &task).await.is(200);
    assert_no_trace(&acme).await;
    assert!(acme.next_run().await.is_none());

    running.run.log(1, LogStream::Stdout, line()).await.unwrap();
    let finishing = running.run.finish(Ending::success(), MARKER, MARKER);
    finishing.await.unwrap();
    erase_ended_runs(&acme.app.service).await.unwrap();
    sweep_files(&acme.app.service).await;
    assert_no_trace(&acme).await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_purged_document_leaves_nothing(pool: PgPool) {
    let (acme, ada, _) = two_people(pool).await;
    let task = ada.task(json!({})).await;
    ada.task(json!({})).await;
    let document = write_document(&ada, &task, "plan", &format!("{MARKER} ACM-2")).await;
    ada.delete("issues/ACM-1/documents/plan").await.is(200);

    purge(&ada, &document).await.is(200);
    assert_no_trace(&acme).await;
    assert!(ada.reads(&task).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_purge_leaves_the_subtasks_that_are_not_the_callers(pool: PgPool) {
    let (acme, ada, _) = two_people(pool).await;
    let top = ada.task(json!({})).await;
    let secret = private_subtask(&ada, &top).await;
    delete(&ada, &top).await;

    purge(&acme.owner, &top).await.is(200);
    assert_eq!(bin_of(&ada).await.each("id"), [secret.as_str()]);
    restore(&ada, &secret).await.is(200);
    assert_sound(&acme).await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_sweep_purges_after_thirty_days(pool: PgPool) {
    let (acme, ada, _) = two_people(pool).await;
    let other = ada.task(json!({})).await;
    let task = full_task(&acme, &ada, &other, MARKER).await;
    delete(&ada, &task).await;
    let service = &acme.app.service;
    let pass =
        |days| format!("UPDATE bin_entries SET expires_at = expires_at - interval '{days} days'");

    acme.app.sql(&pass(29)).await;
    purge_expired(service).await.unwrap();
    assert_eq!(bin_of(&ada).await.items().len(), 1);

    acme.app.sql(&pass(1)).await;
    purge_expired(service).await.unwrap();
    sweep_files(service).await;
    assert_no_trace(&acme).await;
    let audit = acme.owner.get("C/audit?action=issue.purged").await;
    assert_eq!(audit.is(200).each("actorType"), ["system", "system"]);
}
