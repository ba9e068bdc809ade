//! What follows from writing a task's own text, a comment or a document: it can be found, and it mentions.

use std::collections::BTreeSet;

use foldback_model::{ApiResult, Issue, IssueRef, TextKind};
use uuid::Uuid;

use super::search;
use crate::access::Change;
use crate::markdown;

pub(super) async fn record_issue(change: &mut Change, issue: &Issue) -> ApiResult<()> {
    let texts = [&*issue.title, issue.description.as_deref().unwrap_or_default()];
    record(change, issue, (TextKind::Description, issue.id), &texts).await
}

/// An identifier makes a mention only if the writer reads its task. One that an earlier writer made stays for as
/// long as the identifier does.
pub(super) async fn record(
    change: &mut Change,
    issue: &Issue,
    (kind, source_id): (TextKind, Uuid),
    texts: &[&str],
) -> ApiResult<()> {
    let is_first_version = search::index(change, issue.id, source_id, texts).await?;
    let named: BTreeSet<_> = texts.iter().flat_map(|text| markdown::identifiers(text, issue.prefix())).collect();
    if named.is_empty() && is_first_version {
        return Ok(());
    }
    let references: Vec<IssueRef> = named.iter().filter_map(|identifier| identifier.parse().ok()).collect();
    let targets: Vec<_> = change.readable_among(&references).await?.into_iter().map(|(id, _)| id).collect();
    let identifiers: Vec<_> =
        references.iter().filter_map(|reference| reference.identifier().map(String::from)).collect();
    sqlx::query!(
        "WITH dropped AS (
             DELETE FROM issue_mentions USING issues target
             WHERE source_id = $3 AND target.id = target_id AND target.identifier <> ALL ($6)
         )
         INSERT INTO issue_mentions (company_id, issue_id, source_id, source_kind, target_id)
         SELECT $1, $2, $3, $4, target FROM unnest($5::uuid[]) target WHERE target <> $2 ON CONFLICT DO NOTHING",
        issue.company_id,
        issue.id,
        source_id,
        kind,
        &targets,
        &identifiers,
    )
    .execute(&mut *change.tx)
    .await?;
    Ok(())
}

/// Takes a deleted text out of search, and its mentions with it.
pub(super) async fn forget(change: &mut Change, source_id: Uuid) -> ApiResult<()> {
    sqlx::query!("DELETE FROM search_entries WHERE source_id = $1", source_id).execute(&mut *change.tx).await?;
    Ok(())
}
