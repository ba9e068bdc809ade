//! Blockers and mentions, which may lead to hidden tasks.

use foldback_model::{ApiResult, TextKind};
use sqlx::PgExecutor;
use uuid::Uuid;

use crate::access::{Change, ReadableIssue};

/// One blocker or mention of a readable task. Of the far end it holds only what a locked stub may show.
pub(crate) struct Tie {
    pub outbound: bool,
    pub id: Uuid,
    pub identifier: String,
    /// None for a blocker.
    pub source_kind: Option<TextKind>,
    pub source_id: Option<Uuid>,
}

/// Ordered by the far end's number.
pub(crate) async fn ties(db: impl PgExecutor<'_>, issue: &ReadableIssue) -> ApiResult<Vec<Tie>> {
    let query = sqlx::query_as!(
        Tie,
        r#"SELECT tie.outbound AS "outbound!", i.id, i.identifier, tie.source_kind, tie.source_id FROM (
               SELECT true, blocker_id, NULL::text_kind, NULL::uuid FROM issue_blockers WHERE issue_id = $1
               UNION ALL SELECT false, issue_id, NULL, NULL FROM issue_blockers WHERE blocker_id = $1
               UNION ALL SELECT true, target_id, source_kind, source_id FROM issue_mentions WHERE issue_id = $1
               UNION ALL SELECT false, issue_id, source_kind, source_id FROM issue_mentions WHERE target_id = $1
           ) tie (outbound, id, source_kind, source_id) JOIN issues i USING (id)
           ORDER BY i.issue_number, tie.source_kind, tie.source_id"#,
        issue.id,
    );
    Ok(query.fetch_all(db).await?)
}

/// The id and identifier of each.
pub(crate) async fn blockers_of(
    change: &mut Change,
    issue: &ReadableIssue,
) -> ApiResult<Vec<(Uuid, String)>> {
    let query = sqlx::query!(
        "SELECT id, identifier FROM issue_blockers JOIN issues ON id = blocker_id WHERE issue_id = $1",
        issue.id
    );
    Ok(query
        .map(|row| (row.id, row.identifier))
        .fetch_all(&mut *change.tx)
        .await?)
}

/// Whether any of `blockers` is the task itself or waits for it, however indirectly.
pub(crate) async fn waits_for(
    change: &mut Change,
    blockers: &[Uuid],
    issue_id: Uuid,
) -> ApiResult<bool> {
    let query = sqlx::query_scalar!(
        r#"WITH RECURSIVE awaited (id) AS (
               SELECT unnest($1::uuid[]) UNION SELECT blocker_id FROM awaited JOIN issue_blockers ON issue_id = awaited.id
           )
           SELECT EXISTS (SELECT FROM awaited WHERE id = $2) AS "found!""#,
        blockers,
        issue_id,
    );
    Ok(query.fetch_one(&mut *change.tx).await?)
}
