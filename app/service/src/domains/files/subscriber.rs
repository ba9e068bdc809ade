//! Deletes a comment's files with it.

use foldback_model::{ApiResult, CommentId, Event, IssueId};

use crate::kernel::{Change, Context};

pub(crate) async fn on_events(context: &mut Context<'_>, events: &[Event]) -> ApiResult<()> {
    for event in events {
        if let Event::CommentDeleted { id, comment_id } = event {
            delete_files_of(context.change()?, *id, *comment_id).await?;
        }
    }
    Ok(())
}

/// Only its author can delete a comment. A file stays if anyone else added it, or if another text of the task embeds
/// it. The comment's own text is gone by now.
async fn delete_files_of(
    change: &mut Change,
    issue_id: IssueId,
    comment_id: CommentId,
) -> ApiResult<()> {
    let deleted = sqlx::query_scalar!(
        "DELETE FROM assets a WHERE issue_comment_id = $1 AND responsible_user_id = $3 AND NOT EXISTS (
             SELECT FROM issue_texts WHERE issue_id = $2 AND field <> 'file'
                 AND (strpos(body, a.id::text) > 0 OR strpos(body, a.other_id::text) > 0)
         ) RETURNING id",
        comment_id as _,
        issue_id as _,
        change.member.user_id(),
    )
    .fetch_all(&mut *change.tx)
    .await?;
    for attachment_id in deleted {
        change.emit(Event::AttachmentRemoved {
            id: issue_id,
            attachment_id,
        });
    }
    Ok(())
}
