//! Removing entries for good, when a manager asks or their time is up.

use std::collections::HashSet;

use foldback_model::bin::BinKind;
use foldback_model::{ApiResult, BinEntryId, CompanyId, Done, Event, IssueId, RecordPath};
use uuid::Uuid;

use super::entry::Entry;
use crate::domains::{files, runs};
use crate::kernel::{Actor, BusyCompanies, Caller, Change, Lock, Service, Transaction};

/// Few, because a batch holds its company's exclusive lock.
const ENTRIES_PER_BATCH: i64 = 200;

pub async fn purge_from_bin(caller: &Caller, input: RecordPath<BinEntryId>) -> ApiResult<Done> {
    let entry = Entry::find(caller, input.id).await?;
    let (mut change, entry_ids) = Box::pin(authorize(caller, &entry)).await?;
    let events = Box::pin(purge(&mut change.tx, &entry_ids)).await?;
    // The audit log may stand one row for many events, which must then be of one kind.
    let (of_tasks, others): (Vec<_>, Vec<_>) = events
        .into_iter()
        .partition(|event| matches!(event, Event::IssuePurged { .. }));
    change.emit_each(of_tasks);
    for event in others {
        change.emit(event);
    }
    change.commit().await?;
    files::sweep_files(caller.service()).await;
    Ok(Done::OK)
}

/// Returns the entries that go.
async fn authorize(caller: &Caller, entry: &Entry) -> ApiResult<(Change, Vec<Uuid>)> {
    if entry.kind != BinKind::Task {
        let (change, issue) = entry.change_on_task(caller).await?;
        issue.managed()?;
        return Ok((change, vec![entry.id.uuid()]));
    }
    let mut change = entry.change(caller).await?;
    // Nobody can read a purged task, so its event reaches no socket.
    sqlx::query!("SELECT FROM announce_bin_entry($1)", entry.id as _)
        .execute(&mut *change.tx)
        .await?;
    let entry_ids = own_subtree(&mut change, entry).await?;
    Ok((change, entry_ids))
}

/// The task and the subtasks that went with it, as far down as they are the caller's. The rest stay for their managers.
async fn own_subtree(change: &mut Change, entry: &Entry) -> ApiResult<Vec<Uuid>> {
    let restorable = sqlx::query!(
        r#"WITH subtree AS (SELECT * FROM binned_subtree($2))
           SELECT id AS "id!", parent_id FROM subtree
           WHERE (id IN (SELECT entry_id FROM restorable_entries($1, ARRAY(SELECT id FROM subtree)))) IS TRUE
           ORDER BY level"#,
        change.reader() as _,
        entry.id as _,
    )
    .fetch_all(&mut *change.tx)
    .await?;
    let mut own = HashSet::new();
    for task in restorable {
        if task.parent_id.is_none_or(|id| own.contains(&id)) {
            own.insert(task.id);
        }
    }
    Ok(Vec::from_iter(own))
}

/// Purges what has been in the bin for its full time. Each batch commits by itself, and the sweep of files follows.
pub async fn purge_expired(service: &Service) -> ApiResult<()> {
    let company_ids = sqlx::query_scalar!(
        "SELECT DISTINCT company_id FROM bin_entries WHERE expires_at <= now()"
    )
    .fetch_all(&service.pool)
    .await?;
    let mut busy = BusyCompanies::default();
    for company_id in company_ids {
        loop {
            let batch = Box::pin(purge_batch(service, company_id));
            let purged = busy.attempt(company_id, batch).await?;
            if purged != Some(ENTRIES_PER_BATCH as usize) {
                break;
            }
        }
    }
    Ok(())
}

/// Returns how many expired entries it took.
async fn purge_batch(service: &Service, company_id: CompanyId) -> ApiResult<usize> {
    let mut tx = Transaction::for_job(service, company_id, Lock::Exclusive).await?;
    let entry_ids = sqlx::query_scalar!(
        r#"SELECT id AS "id: Uuid" FROM bin_entries WHERE company_id = $1 AND expires_at <= now() LIMIT $2"#,
        company_id as _,
        ENTRIES_PER_BATCH,
    )
    .fetch_all(&mut *tx)
    .await?;
    for event in purge(&mut tx, &entry_ids).await? {
        tx.emit(company_id, Actor::Server, event);
    }
    tx.commit().await?;
    Ok(entry_ids.len())
}

/// Returns an event for each entry that went. A task takes with it the documents and files that were deleted from it.
async fn purge(tx: &mut Transaction, entry_ids: &[Uuid]) -> ApiResult<Vec<Event>> {
    let purged = sqlx::query_file!("src/domains/bin/purge.sql", entry_ids)
        .fetch_all(&mut **tx)
        .await?;
    let mut task_ids = Vec::new();
    let mut events = Vec::new();
    for entry in purged {
        let id = entry.issue_id;
        events.push(match entry.kind {
            BinKind::Task => Event::IssuePurged { id },
            BinKind::Document => Event::DocumentPurged {
                id,
                document_id: entry.id.into(),
            },
            BinKind::File => Event::AttachmentPurged {
                id,
                attachment_id: entry.id.into(),
            },
        });
        if entry.kind == BinKind::Task {
            task_ids.push(id);
        }
    }
    if !task_ids.is_empty() {
        runs::erase_runs_of(tx, &task_ids).await?;
    }
    Ok(events)
}
