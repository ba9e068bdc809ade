//! Saving, restoring and deleting documents.

use foldback_model::bin::DAYS_IN_BIN;
use foldback_model::issues::{DeleteDocument, Document, PutDocument, RestoreDocumentRevision};
use foldback_model::{ApiError, ApiResult, DocumentId, DocumentRevisionId, Done, ErrorCode, Event};
use serde_json::json;

use super::reading::{document_summaries, find_document, require_document};
use crate::domains::issues::store::contents::{self, AddedRevision, NewRevision};
use crate::domains::issues::texts::{self, Source, Written};
use crate::kernel::{Caller, Change, Created, Lock, Permission, ReadableIssue};

/// Limited, because every read of the task lists them all.
const MAX_DOCUMENTS: usize = 200;

pub async fn put_document(caller: &Caller, input: PutDocument) -> ApiResult<Created<Document>> {
    let (mut change, issue) = caller.change_issue(&input.id, Lock::Shared).await?;
    let current = find_document(&mut *change.tx, &issue, &input.key.to_string()).await?;
    require_latest(current.as_ref(), input.base_revision_id)?;

    let mut title = input.title.as_deref();
    let mut not_typed = Vec::new();
    match &current {
        Some(current) => {
            title = title.or(current.summary.title.as_deref());
            not_typed.extend(title_and_body(current));
        }
        None => require_room_for_document(&mut change, &issue).await?,
    }
    let revision = NewRevision {
        key: &input.key,
        title,
        body: &input.body,
        change_summary: input.change_summary.as_deref(),
    };
    let document = save(&mut change, &issue, &revision, &not_typed).await?;
    change.commit().await?;
    Ok(Created {
        value: document,
        fresh: current.is_none(),
    })
}

/// Refuses an edit that started from anything but the latest revision.
fn require_latest(
    current: Option<&Document>,
    base_id: Option<DocumentRevisionId>,
) -> ApiResult<()> {
    let latest_id = current.map(|document| document.summary.latest_revision_id);
    if base_id == latest_id {
        return Ok(());
    }
    let problem = if latest_id.is_none() {
        "This document does not exist, or was deleted; leave out baseRevisionId to create it"
    } else if base_id.is_none() {
        "A document with this key exists; to change it, send its latestRevisionId as baseRevisionId"
    } else {
        "This document was changed after the revision that you edited; merge your edit into the latest one"
    };
    let details = json!({ "currentRevisionId": latest_id });
    Err(ErrorCode::StaleRevision
        .because(problem)
        .with_details(details))
}

pub(crate) async fn require_room_for_document(
    change: &mut Change,
    issue: &ReadableIssue,
) -> ApiResult<()> {
    let existing = document_summaries(&mut *change.tx, issue).await?;
    if existing.len() >= MAX_DOCUMENTS {
        let problem = format!("A task has at most {MAX_DOCUMENTS} documents");
        return Err(ErrorCode::TooMany.because(problem));
    }
    Ok(())
}

pub async fn restore_document_revision(
    caller: &Caller,
    input: RestoreDocumentRevision,
) -> ApiResult<Document> {
    let (mut change, issue) = caller.change_issue(&input.id, Lock::Shared).await?;
    let current = require_document(&mut *change.tx, &issue, &input.key).await?;
    let old = sqlx::query!(
        "SELECT revision_number, title, body FROM document_revisions WHERE id = $1 AND document_id = $2",
        input.revision_id as _,
        current.summary.id as _,
    )
    .fetch_optional(&mut *change.tx)
    .await?
    .ok_or_else(|| ApiError::not_found("Revision"))?;

    let summary = format!("Restored revision {}", old.revision_number);
    let revision = NewRevision {
        key: &input.key,
        title: old.title.as_deref(),
        body: &old.body,
        change_summary: Some(&summary),
    };
    // Whoever restores a revision has typed none of it.
    let mut not_typed = Vec::from(title_and_body(&current));
    not_typed.extend([revision.title.unwrap_or_default(), revision.body]);
    let document = save(&mut change, &issue, &revision, &not_typed).await?;
    change.commit().await?;
    Ok(document)
}

fn title_and_body(document: &Document) -> [&str; 2] {
    let title = document.summary.title.as_deref().unwrap_or_default();
    [title, &document.body]
}

/// Adds the next revision, and returns the document as it then is.
async fn save(
    change: &mut Change,
    issue: &ReadableIssue,
    revision: &NewRevision<'_>,
    not_typed: &[&str],
) -> ApiResult<Document> {
    let AddedRevision {
        document_id,
        revision_number,
    } = contents::add_document_revision(change, issue, revision).await?;
    let written = Written {
        source: Source::Document(document_id),
        texts: &[revision.title.unwrap_or_default(), revision.body],
        not_typed,
    };
    texts::record(change, issue, &written).await?;
    if revision_number == 1 {
        change.emit(Event::DocumentCreated {
            id: issue.id,
            document_id,
            revision_number,
        });
    } else {
        change.emit(Event::DocumentUpdated {
            id: issue.id,
            document_id,
            revision_number,
        });
    }
    require_document(&mut *change.tx, issue, revision.key).await
}

pub async fn delete_document(caller: &Caller, input: DeleteDocument) -> ApiResult<Done> {
    let (mut change, issue) = caller.change_issue(&input.id, Lock::Shared).await?;
    let document = require_document(&mut *change.tx, &issue, &input.key).await?;
    let document_id = document.summary.id;
    change.member.require(Permission::Board)?;
    let is_own = wrote_every_revision(&mut change, document_id).await?;
    issue.require_author_or_manager(is_own, "document")?;

    sqlx::query!(
        "SELECT FROM copy_document_to_bin($1, $2, $3)",
        change.reader() as _,
        document_id as _,
        DAYS_IN_BIN,
    )
    .execute(&mut *change.tx)
    .await?;
    contents::delete_document(&mut change, &issue, document_id).await?;
    texts::forget(&mut change, Source::Document(document_id));
    change.emit(Event::DocumentDeleted {
        id: issue.id,
        document_id,
    });
    change.commit().await?;
    Ok(Done::OK)
}

async fn wrote_every_revision(change: &mut Change, document_id: DocumentId) -> ApiResult<bool> {
    let query = sqlx::query_scalar!(
        r#"SELECT bool_and(created_by_user_id IS NOT DISTINCT FROM $2) AS "is_own!"
           FROM document_revisions WHERE document_id = $1"#,
        document_id as _,
        change.member.user_id(),
    );
    Ok(query.fetch_one(&mut *change.tx).await?)
}
