//! Attachments and draft images. The row decides who reads a file; the store only holds its bytes.

mod store;
mod upload;

use std::collections::HashSet;
use std::ops::Range;

use foldback_model::{
    ApiError, ApiResult, Attachment, Done, ErrorCode, FileContent, Issue, ListOnIssue, RecordPath,
};
use serde_json::json;
pub(crate) use store::unavailable;
pub use store::{Content, FileStore, sweep_files};
pub(crate) use upload::store_response;
pub use upload::{Upload, begin_attachment, begin_image};
use uuid::Uuid;

use crate::access::{Change, Lock, Need, ReadableIssue};
use crate::paging::{Age, Window};
use crate::{Caller, Page};

const NOUN: &str = "File";

/// A file that the caller reads.
pub struct ReadableFile<'a> {
    pub attachment: Attachment,
    store: &'a FileStore,
}

impl ReadableFile<'_> {
    pub async fn content(&self, range: Option<Range<u64>>) -> ApiResult<Content> {
        self.store.read(self.attachment.id, range).await
    }

    pub(crate) async fn encoded(&self) -> ApiResult<FileContent> {
        self.store.encoded(&self.attachment).await
    }
}

pub async fn open_file(caller: &Caller, id: Uuid) -> ApiResult<ReadableFile<'_>> {
    let sql = concat!(
        "SELECT ",
        asset_columns!(),
        " FROM assets WHERE (id = $1 OR other_id = $1) AND company_id = ANY ($2)"
    );
    let found = sqlx::query_as(sql)
        .bind(id)
        .bind(caller.company_ids(None))
        .fetch_optional(caller.pool())
        .await?;
    let attachment: Attachment = found.ok_or_else(|| ApiError::not_found(NOUN))?;
    if let Some(run_id) = attachment.run_id {
        caller
            .run(run_id)
            .await
            .map_err(|error| error.about(NOUN))?;
    } else if attachment.issue_id.is_some() || !is_uploader(caller, &attachment) {
        caller.issue_holding(attachment.issue_id, NOUN).await?;
    }
    Ok(ReadableFile {
        attachment,
        store: &caller.settings().files,
    })
}

fn is_uploader(caller: &Caller, file: &Attachment) -> bool {
    (file.responsible_user_id.as_str(), file.created_by_agent_id)
        == (caller.user_id(), caller.agent_id())
}

pub async fn list_attachments(caller: &Caller, input: ListOnIssue) -> ApiResult<Page<Attachment>> {
    let issue = caller.issue(&input.id).await?;
    attachments_of(
        caller,
        &issue,
        &Window::newest(input.limit, input.offset, &input.cursor)?,
    )
    .await
}

pub(crate) async fn attachments_of(
    caller: &Caller,
    issue: &ReadableIssue,
    window: &Window<Age>,
) -> ApiResult<Page<Attachment>> {
    let query = sqlx::query_as(concat!(
        "SELECT ",
        asset_columns!(),
        " FROM assets WHERE issue_id = $1 AND (created_at, id) < ($2, $3) ORDER BY created_at DESC, id DESC LIMIT $4 OFFSET $5"
    ));
    let query = query
        .bind(issue.id)
        .bind(window.after.time())
        .bind(window.after.id());
    let files = query
        .bind(window.fetch)
        .bind(window.offset)
        .fetch_all(caller.pool())
        .await?;
    Ok(window.page(files, |file: &Attachment| {
        Age::new(file.created_at, file.id)
    }))
}

pub async fn delete_attachment(caller: &Caller, input: RecordPath) -> ApiResult<Done> {
    let file = open_file(caller, input.id).await?.attachment;
    let mut change = match file.issue_id {
        Some(_) => caller.change_issue_holding(file.issue_id, NOUN).await?.0,
        None => {
            caller
                .change(file.company_id, Lock::Shared, Need::Writer)
                .await?
        }
    };
    if file.run_id.is_some() {
        return Err(
            ErrorCode::HasHistory.because("A run's response is part of its record, and stays")
        );
    }
    if caller.agent_id().is_some() && !is_uploader(caller, &file) {
        return Err(
            ErrorCode::Forbidden.because("An agent deletes only the files that it uploaded")
        );
    }
    let deleted = sqlx::query!(
        "DELETE FROM assets WHERE id = $1 AND issue_id IS NOT DISTINCT FROM $2",
        file.id,
        file.issue_id
    );
    match (
        deleted.execute(&mut *change.tx).await?.rows_affected(),
        file.issue_id,
    ) {
        (0, _) => return Err(ApiError::not_found(NOUN)),
        (_, Some(issue_id)) => change.audit(
            "issue.attachment_removed",
            issue_id,
            json!({ "attachmentId": file.id }),
        ),
        (_, None) => change.audit("asset.deleted", file.id, json!({})),
    }
    change.commit().await?;
    sweep_files(caller.service()).await;
    Ok(Done::OK)
}

/// The file that a path such as `/api/assets/<id>/content` serves, and what follows the path.
pub(crate) fn named_by(path: &str) -> Option<(Uuid, &str)> {
    let rest = ["/api/assets/", "/api/attachments/"]
        .iter()
        .find_map(|route| path.strip_prefix(route))?;
    let (id, rest) = rest.split_at_checked(36)?;
    Some((id.parse().ok()?, rest.strip_prefix("/content")?))
}

/// Hands to the task those of the writer's own drafts that these texts embed. Anyone could have planted a path in
/// `not_typed`, so those count for nothing.
pub(crate) async fn adopt_drafts(
    change: &mut Change,
    issue: &Issue,
    texts: &[&str],
    not_typed: &[&str],
) -> ApiResult<()> {
    let named = |texts: &[&str]| -> HashSet<Uuid> {
        let paths = texts.iter().flat_map(|text| {
            text.match_indices("/api/a")
                .map(|(start, _)| &text[start..])
        });
        paths.filter_map(named_by).map(|(id, _)| id).collect()
    };
    let ids: Vec<_> = named(texts)
        .difference(&named(not_typed))
        .copied()
        .collect();
    if ids.is_empty() {
        return Ok(());
    }
    let adopted = sqlx::query_scalar!(
        "UPDATE assets SET issue_id = $2 WHERE id = ANY ($3) AND company_id = $1 AND issue_id IS NULL AND run_id IS NULL
             AND responsible_user_id = $4 AND created_by_agent_id IS NOT DISTINCT FROM $5 RETURNING id",
        issue.company_id,
        issue.id,
        &ids,
        change.member.user_id(),
        change.member.agent_id(),
    );
    for id in adopted.fetch_all(&mut *change.tx).await? {
        change.audit(
            "issue.attachment_added",
            issue.id,
            json!({ "attachmentId": id }),
        );
    }
    Ok(())
}

pub(crate) async fn give_to_comment(
    change: &mut Change,
    issue: &ReadableIssue,
    comment_id: Uuid,
    ids: &[Uuid],
) -> ApiResult<()> {
    let complete = sqlx::query_scalar!(
        r#"WITH given AS (
               UPDATE assets SET issue_comment_id = $2 WHERE issue_id = $1 AND id = ANY ($3) AND issue_comment_id IS NULL RETURNING id
           )
           SELECT $3 <@ ARRAY(TABLE given) AS "complete!""#,
        issue.id,
        comment_id,
        ids,
    );
    if complete.fetch_one(&mut *change.tx).await? {
        Ok(())
    } else {
        Err(ApiError::invalid(
            "attachmentIds",
            "must name files of this task that belong to no comment yet",
        ))
    }
}
