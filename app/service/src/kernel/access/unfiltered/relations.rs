//! Blockers and mentions, which may lead to hidden tasks. Of those they give only what a locked stub may show.

use foldback_model::issues::{RelationKind, TextKind};
use foldback_model::{ApiError, ApiResult, Choice, IssueId};
use sqlx::PgExecutor;
use uuid::Uuid;

use crate::kernel::paging::Window;
use crate::kernel::{Change, ReadableIssue};

/// A blocker of a readable task, or one text's mention. The id, identifier and number are those of the far end.
pub(crate) struct Tie {
    pub kind: RelationKind,
    pub id: IssueId,
    pub identifier: String,
    pub issue_number: i32,
    /// None for a blocker.
    pub source_kind: Option<TextKind>,
    /// The task, comment or document that holds the mention.
    pub source_id: Option<Uuid>,
    /// How many texts hold the mention.
    pub source_count: i64,
}

/// Ordered by the far end's number. The window counts the far ends of each kind. Without a `kind`, the task's own
/// blockers are all listed, however small the window.
pub(crate) async fn ties(
    db: impl PgExecutor<'_>,
    issue: &ReadableIssue,
    kind: Option<RelationKind>,
    window: &Window<i32>,
    max_sources: i64,
) -> ApiResult<Vec<Tie>> {
    let rows = sqlx::query_file!(
        "src/kernel/access/unfiltered/ties.sql",
        issue.id as _,
        kind.map(RelationKind::as_str),
        issue.member().is_outsider(),
        window.after,
        window.offset,
        window.fetch,
        max_sources,
    )
    .fetch_all(db)
    .await?;
    let mut ties = Vec::new();
    for row in rows {
        ties.push(Tie {
            kind: row.kind.parse().map_err(ApiError::internal)?,
            id: row.id,
            identifier: row.identifier,
            issue_number: row.issue_number,
            source_kind: row.source_kind,
            source_id: row.source_id,
            source_count: row.source_count,
        });
    }
    Ok(ties)
}

/// The id and identifier of each of the task's blockers.
pub(crate) async fn blockers_of(
    change: &mut Change,
    issue: &ReadableIssue,
) -> ApiResult<Vec<(IssueId, String)>> {
    let rows = sqlx::query!(
        "SELECT id, identifier FROM issue_blockers JOIN issues ON id = blocker_id WHERE issue_id = $1",
        issue.id as _,
    )
    .fetch_all(&mut *change.tx)
    .await?;
    Ok(rows
        .into_iter()
        .map(|row| (row.id, row.identifier))
        .collect())
}

/// Whether any of `blockers` is the task itself or waits for it, however indirectly.
pub(crate) async fn waits_for(
    change: &mut Change,
    blockers: &[IssueId],
    issue_id: IssueId,
) -> ApiResult<bool> {
    let found = sqlx::query_scalar!(
        r#"WITH RECURSIVE awaited (id) AS (
               SELECT unnest($1::uuid[])
               UNION SELECT blocker_id FROM awaited JOIN issue_blockers ON issue_id = awaited.id
           )
           SELECT EXISTS (SELECT FROM awaited WHERE id = $2) AS "found!""#,
        blockers as _,
        issue_id as _,
    )
    .fetch_one(&mut *change.tx)
    .await?;
    Ok(found)
}
