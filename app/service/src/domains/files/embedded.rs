//! The files that a task's texts embed, and those that belong to a comment.

use foldback_model::issues::Issue;
use foldback_model::{ApiError, ApiResult, CommentId, FileId};

use super::upload::emit_attachment_added;
use crate::kernel::{Change, ReadableIssue, markdown};

/// Gives the task the files that these texts embed: the writer's own drafts, and a copy of each file that the writer
/// can read on another task. Paths in `not_typed` are ignored, because anyone could have planted them.
pub(crate) async fn take_in_embedded(
    change: &mut Change,
    issue: &Issue,
    comment_id: Option<CommentId>,
    texts: &[&str],
    not_typed: &[&str],
) -> ApiResult<()> {
    let embedded = markdown::embedded_files(texts);
    let inherited = markdown::embedded_files(not_typed);
    let typed = Vec::from_iter(embedded.difference(&inherited).copied());
    if typed.is_empty() {
        return Ok(());
    }
    let added = sqlx::query_file!(
        "src/domains/files/take_in_embedded.sql",
        change.reader() as _,
        issue.company_id as _,
        change.member.user_id(),
        change.member.agent_id() as _,
        issue.id as _,
        comment_id as _,
        &typed as _,
    )
    .fetch_all(&mut *change.tx)
    .await?;
    for file in added {
        emit_attachment_added(change, issue.id, file.id, &file.name);
    }
    Ok(())
}

/// Accepts only the writer's own files, because deleting the comment deletes them.
pub(crate) async fn give_to_comment(
    change: &mut Change,
    issue: &ReadableIssue,
    comment_id: CommentId,
    ids: &[FileId],
) -> ApiResult<()> {
    let given = sqlx::query_scalar!(
        "UPDATE assets SET issue_comment_id = $2
         WHERE issue_id = $1 AND id = ANY ($3) AND coalesce(issue_comment_id, $2) = $2
             AND responsible_user_id = $4 AND ($5::uuid IS NULL OR created_by_agent_id = $5)
         RETURNING id",
        issue.id as _,
        comment_id as _,
        ids as _,
        change.member.user_id(),
        change.member.agent_id() as _,
    )
    .fetch_all(&mut *change.tx)
    .await?;
    if ids.iter().all(|id| given.contains(id)) {
        return Ok(());
    }
    Err(ApiError::invalid(
        "attachmentIds",
        "must name files that you added to this task, and that belong to no comment yet",
    ))
}
