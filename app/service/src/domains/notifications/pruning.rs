//! Removes the items that nobody will look at again.

use foldback_model::{ApiResult, IssueId};
use sqlx::PgConnection;

use crate::kernel::Service;

/// Counted from when an item arrived, or came back from a snooze.
const DAYS_ONCE_DEALT_WITH: i32 = 90;
const DAYS_WHILE_UNREAD: i32 = 365;
const ITEMS_PER_BATCH: i64 = 1000;

/// Each batch commits by itself, so the work may be interrupted anywhere.
pub async fn expire_notifications(service: &Service) -> ApiResult<()> {
    loop {
        let deleted = sqlx::query_file!(
            "src/domains/notifications/expire.sql",
            DAYS_ONCE_DEALT_WITH,
            DAYS_WHILE_UNREAD,
            ITEMS_PER_BATCH,
        )
        .execute(&service.pool)
        .await?;
        if deleted.rows_affected() == 0 {
            return Ok(());
        }
    }
}

/// For purged tasks. The head of a bulk change stays, because it holds the marks of the item's other tasks.
pub(super) async fn forget_tasks(db: &mut PgConnection, issue_ids: &[IssueId]) -> ApiResult<()> {
    if issue_ids.is_empty() {
        return Ok(());
    }
    sqlx::query!(
        "WITH reminders AS (DELETE FROM due_reminders WHERE issue_id = ANY ((SELECT $1::uuid[])::uuid[]))
         DELETE FROM notifications WHERE issue_id = ANY ((SELECT $1::uuid[])::uuid[]) AND NOT has_more_rows",
        issue_ids as _,
    )
    .execute(db)
    .await?;
    Ok(())
}
