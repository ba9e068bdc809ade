//! Rewrites the mentions that one text makes.
//!
//! A mention lasts as long as its identifier stays in the text, even when the editor cannot read its task, so this
//! compares the identifiers of hidden tasks. That is safe, because it returns nothing.

use std::collections::BTreeSet;

use foldback_model::issues::{Issue, TextKind};
use foldback_model::{ApiResult, IssueId};
use sqlx::PgConnection;
use uuid::Uuid;

/// Drops the text's mentions of tasks whose identifiers are not among `named`, and adds one for each of `added`.
pub(crate) async fn rewrite(
    db: &mut PgConnection,
    issue: &Issue,
    kind: TextKind,
    source_id: Uuid,
    named: BTreeSet<String>,
    added: &[IssueId],
) -> ApiResult<()> {
    sqlx::query!(
        "WITH dropped AS (
             DELETE FROM issue_mentions USING issues target
             WHERE source_id = $3 AND target.id = target_id AND target.identifier <> ALL ($6)
         )
         INSERT INTO issue_mentions (company_id, issue_id, source_id, source_kind, target_id)
         SELECT $1, $2, $3, $4, target FROM unnest($5::uuid[]) target WHERE target <> $2 ON CONFLICT DO NOTHING",
        issue.company_id as _,
        issue.id as _,
        source_id,
        kind,
        added as _,
        &Vec::from_iter(named),
    )
    .execute(db)
    .await?;
    Ok(())
}
