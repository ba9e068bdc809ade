//! What a cascade refuses, and what publishing may undo.

use std::collections::BTreeSet;

use foldback_model::{ApiResult, ErrorCode};
use serde_json::json;
use uuid::Uuid;

use crate::access::Change;

const MAX_NAMED_IN_MESSAGE: usize = 20;
const MAX_NAMED_IN_DETAILS: i64 = 1_000;

/// `ids` are open tasks that a non-manager moved to where they would now be hidden. Otherwise anyone could gather
/// the company's tasks under their own, and hide them all.
pub(super) async fn require_right_to_hide(change: &mut Change, ids: &[Uuid]) -> ApiResult<()> {
    let managed = change.managed_among(ids).await?;
    let others = Vec::from_iter(ids.iter().copied().filter(|id| !managed.contains(id)));
    if others.is_empty() {
        return Ok(());
    }
    let tasks = sqlx::query!(
        "SELECT id, identifier FROM issues WHERE id = ANY ($1) ORDER BY issue_number LIMIT $2",
        &others,
        MAX_NAMED_IN_DETAILS,
    );
    let tasks = tasks.fetch_all(&mut *change.tx).await?;
    let named = tasks.iter().take(MAX_NAMED_IN_MESSAGE);
    let mut names = Vec::from_iter(named.map(|task| task.identifier.as_str())).join(", ");
    if others.len() > MAX_NAMED_IN_MESSAGE {
        names += &format!(" and {} more", others.len() - MAX_NAMED_IN_MESSAGE);
    }
    let issues = tasks
        .iter()
        .map(|task| json!({ "id": task.id, "identifier": task.identifier }));
    let problem = format!(
        "This would hide {names}, which you do not manage and no manager moved here. Move them out first, or ask their owners."
    );
    Err(ErrorCode::HidesOthersWork
        .because(problem)
        .with_details(json!({ "issues": Vec::from_iter(issues), "issueCount": others.len() })))
}

/// `left` is private work that tasks were created in, and would now leave. Whoever wrote in them relied on it.
pub(super) async fn require_right_to_leave(
    change: &mut Change,
    left: BTreeSet<Uuid>,
) -> ApiResult<()> {
    if left.is_empty() {
        return Ok(());
    }
    // A personal project is only where loose tasks are kept, and deleted work holds nothing back.
    let binding = sqlx::query_scalar!(
        r#"SELECT id AS "id!" FROM issues WHERE id = ANY ($1)
           UNION ALL SELECT id FROM projects WHERE id = ANY ($1) AND personal_owner_user_id IS NULL"#,
        &Vec::from_iter(left),
    );
    let binding = binding.fetch_all(&mut *change.tx).await?;
    if change.managed_among(&binding).await?.len() == binding.len() {
        return Ok(());
    }
    Err(ErrorCode::ManagerRequired.because(
        "This would take a task out of the private work that it was created in, which only a manager of all that work may do",
    ))
}

/// The tasks that turned private with this task or project, and that the caller manages or nobody has written in since.
pub(crate) async fn restorable(change: &mut Change, cause_id: Uuid) -> ApiResult<Vec<Uuid>> {
    let hidden = sqlx::query!(
        r#"SELECT id, NOT EXISTS (
               SELECT FROM audit_events
               WHERE company_id = i.company_id AND entity_id = i.id::text AND seq > hidden_after_seq AND action NOT IN (
                   'issue.made_private', 'issue.access_granted', 'issue.access_revoked', 'issue.access_rescheduled'
               ) OFFSET 0
           ) AND NOT EXISTS (
               SELECT FROM runs r JOIN needs n ON holder_id = r.id WHERE r.issue_id = i.id AND private_tasks @> i.issue_number OFFSET 0
           ) AS "untouched!"
           FROM issues i
           WHERE id = ANY ((SELECT descendants(ARRAY[$1::uuid], ARRAY[$1]))::uuid[])
               AND id <> $1 AND hidden_with_id = $1 AND visibility = 'private'"#,
        cause_id,
    );
    let hidden = hidden.fetch_all(&mut *change.tx).await?;
    let touched = Vec::from_iter(
        hidden
            .iter()
            .filter(|task| !task.untouched)
            .map(|task| task.id),
    );
    let managed = change.managed_among(&touched).await?;
    let restorable = hidden
        .iter()
        .filter(|task| task.untouched || managed.contains(&task.id));
    Ok(restorable.map(|task| task.id).collect())
}
