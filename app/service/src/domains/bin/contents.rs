//! Restoring a document or a file to its task.

use std::collections::HashSet;

use foldback_model::bin::{RestoreNote, Restored};
use foldback_model::issues::MAX_DOCUMENT_KEY_LENGTH;
use foldback_model::{ApiResult, Event};

use super::entry::Entry;
use super::rows;
use crate::domains::issues::{document_summaries, require_room_for_document, store};
use crate::kernel::{Caller, Change, ReadableIssue};

pub(super) async fn restore_document(caller: &Caller, entry: &Entry) -> ApiResult<Restored> {
    let (mut change, issue) = entry.change_on_task(caller).await?;
    require_room_for_document(&mut change, &issue).await?;
    let old_key = sqlx::query_scalar!(
        r#"SELECT data ->> 'key' AS "key!" FROM bin_rows WHERE owner_id = $1 AND table_name = 'documents'"#,
        entry.id as _,
    )
    .fetch_one(&mut *change.tx)
    .await?;
    let key = free_key(&mut change, &issue, &old_key).await?;
    let mut notes = Vec::new();
    if key != old_key {
        rename(&mut change, entry, &key).await?;
        notes.push(RestoreNote::Renamed);
    }

    rows::put_back(&mut change, &[entry.id.uuid()]).await?;
    rows::put_back_ties(&mut change, &[issue.id]).await?;
    store::removal::mark_updated(&mut change.tx, issue.id).await?;
    change.emit(Event::DocumentUndeleted {
        id: issue.id,
        document_id: entry.id.uuid().into(),
    });
    let issue = change.issue(&issue.id.into()).await?;
    change.commit().await?;
    Ok(Restored {
        issue: issue.into_inner(),
        subtask_count: 0,
        document_key: Some(key),
        notes,
    })
}

/// The key itself if no document has it, or else the first free one of `plan-2`, `plan-3` and so on.
async fn free_key(change: &mut Change, issue: &ReadableIssue, wanted: &str) -> ApiResult<String> {
    let documents = document_summaries(&mut *change.tx, issue).await?;
    let taken: HashSet<_> = documents.into_iter().map(|summary| summary.key).collect();
    let mut key = wanted.to_owned();
    let mut number = 1;
    while taken.contains(&key) {
        number += 1;
        let suffix = format!("-{number}");
        let room = MAX_DOCUMENT_KEY_LENGTH - suffix.len();
        key = wanted.chars().take(room).collect();
        key += &suffix;
    }
    Ok(key)
}

async fn rename(change: &mut Change, entry: &Entry, key: &str) -> ApiResult<()> {
    sqlx::query!(
        "UPDATE bin_rows SET data = data || jsonb_build_object('key', $2::text)
         WHERE owner_id = $1 AND table_name = 'documents'",
        entry.id as _,
        key,
    )
    .execute(&mut *change.tx)
    .await?;
    Ok(())
}

pub(super) async fn restore_file(caller: &Caller, entry: &Entry) -> ApiResult<Restored> {
    let (mut change, issue) = entry.change_on_task(caller).await?;
    // A file whose comment has been deleted comes back as one of the task's own.
    sqlx::query!(
        "UPDATE bin_rows SET data = data || jsonb_build_object('issue_comment_id', (
             SELECT id FROM issue_comments WHERE id = (data ->> 'issue_comment_id')::uuid AND deleted_at IS NULL
         ))
         WHERE owner_id = $1 AND table_name = 'assets'",
        entry.id as _,
    )
    .execute(&mut *change.tx)
    .await?;
    rows::put_back(&mut change, &[entry.id.uuid()]).await?;
    change.emit(Event::AttachmentUndeleted {
        id: issue.id,
        attachment_id: entry.id.uuid().into(),
    });
    change.commit().await?;
    Ok(Restored {
        issue: issue.into_inner(),
        subtask_count: 0,
        document_key: None,
        notes: Vec::new(),
    })
}
