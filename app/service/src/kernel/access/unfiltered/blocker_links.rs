//! The chains of blockers behind some tasks.
//!
//! Safe because a chain ends at a hidden task, of which it holds only what a locked stub shows: its id and identifier.

use foldback_model::{ApiResult, IssueId};
use sqlx::PgExecutor;

use crate::kernel::Reader;

pub(crate) struct BlockerLink {
    pub issue_id: IssueId,
    pub blocker_id: IssueId,
    pub blocker_identifier: String,
}

/// The blockers of these readable tasks, and in turn those of each blocker that is readable and unfinished.
/// Ordered by the blocker's number.
pub(crate) async fn behind(
    db: impl PgExecutor<'_>,
    reader: &Reader,
    issue_ids: &[IssueId],
) -> ApiResult<Vec<BlockerLink>> {
    let links = sqlx::query_as!(
        BlockerLink,
        r#"WITH RECURSIVE link AS (
               SELECT issue_id, blocker_id FROM issue_blockers WHERE issue_id = ANY ($2)
               UNION
               SELECT next.issue_id, next.blocker_id
               FROM link JOIN issue_blockers next ON next.issue_id = link.blocker_id
               WHERE EXISTS (
                   SELECT FROM readable_issues($1) WHERE id = link.blocker_id AND status NOT IN ('done', 'cancelled')
               )
           )
           SELECT issue_id AS "issue_id!: IssueId", id AS blocker_id, identifier AS blocker_identifier
           FROM link JOIN issues ON id = link.blocker_id ORDER BY issue_number"#,
        reader as _,
        issue_ids as _,
    );
    Ok(links.fetch_all(db).await?)
}

/// For each of these readable tasks, the first blockers that the reader does not know to be finished: the readable ones
/// by number, and then the hidden ones.
pub(crate) async fn unfinished(
    db: impl PgExecutor<'_>,
    reader: &Reader,
    issue_ids: &[IssueId],
    limit: i64,
) -> ApiResult<Vec<BlockerLink>> {
    let links = sqlx::query_as!(
        BlockerLink,
        r#"SELECT waiter.id AS "issue_id!: IssueId", link.blocker_id AS "blocker_id!: IssueId",
               (SELECT identifier FROM issues WHERE id = link.blocker_id) AS "blocker_identifier!"
           FROM unnest($2::uuid[]) waiter (id), LATERAL (
               SELECT blocker_id, blocker_number, known.status IS NULL AS is_locked
               FROM issue_blockers
               LEFT JOIN LATERAL (SELECT status FROM readable_issues($1) WHERE id = blocker_id OFFSET 0) known ON true
               WHERE issue_id = waiter.id AND (known.status IS NULL OR known.status NOT IN ('done', 'cancelled'))
               ORDER BY is_locked, blocker_number LIMIT $3
           ) link
           ORDER BY is_locked, blocker_number"#,
        reader as _,
        issue_ids as _,
        limit,
    );
    Ok(links.fetch_all(db).await?)
}
