//! The plans that a cascade refuses.

use std::collections::BTreeSet;

use foldback_model::{ApiResult, ErrorCode, IssueId, ScopeId};
use serde::Serialize;
use serde_json::json;

use crate::kernel::Change;
use crate::kernel::naming::name_the_first;

const MAX_NAMED_IN_DETAILS: i64 = 1_000;

/// It is still open, so the refusal may name it.
#[derive(Serialize)]
struct MisplacedTask {
    id: IssueId,
    identifier: String,
}

/// `misplaced` are open tasks that a non-manager moved to where they would now be hidden. The caller must manage them,
/// or else anyone could gather the company's tasks under their own, and hide them all.
pub(super) async fn require_right_to_hide(
    change: &mut Change,
    misplaced: &[IssueId],
) -> ApiResult<()> {
    let mut others: Vec<_> = misplaced.iter().copied().map(ScopeId::from).collect();
    let managed = change.managed_among(&others).await?;
    others.retain(|id| !managed.contains(id));
    if others.is_empty() {
        return Ok(());
    }
    let tasks = sqlx::query_as!(
        MisplacedTask,
        "SELECT id, identifier FROM issues WHERE id = ANY ($1) ORDER BY issue_number LIMIT $2",
        &others as _,
        MAX_NAMED_IN_DETAILS,
    )
    .fetch_all(&mut *change.tx)
    .await?;

    let identifiers = Vec::from_iter(tasks.iter().map(|task| task.identifier.as_str()));
    let names = name_the_first(&identifiers, others.len());
    let problem = format!(
        "This would hide {names}, which you do not manage and no manager moved here. \
         Move them out first, or ask their owners."
    );
    let details = json!({ "issues": tasks, "issueCount": others.len() });
    Err(ErrorCode::HidesOthersWork
        .because(problem)
        .with_details(details))
}

/// `left` is private work that tasks were created in, and would now leave. The caller must manage all of it, because
/// whoever wrote in those tasks relied on its privacy.
pub(super) async fn require_right_to_leave(
    change: &mut Change,
    left: &BTreeSet<ScopeId>,
) -> ApiResult<()> {
    if left.is_empty() {
        return Ok(());
    }
    let left: Vec<_> = left.iter().copied().collect();
    // A personal project is only where loose tasks are kept, and deleted work holds nothing back.
    let binding = sqlx::query_scalar!(
        r#"SELECT id AS "id!: ScopeId" FROM issues WHERE id = ANY ($1)
           UNION ALL SELECT id FROM projects WHERE id = ANY ($1) AND personal_owner_user_id IS NULL"#,
        &left as _,
    )
    .fetch_all(&mut *change.tx)
    .await?;
    let managed = change.managed_among(&binding).await?;
    if managed.len() == binding.len() {
        return Ok(());
    }
    Err(ErrorCode::ManagerRequired.because(
        "This would take a task out of the private work that it was created in, \
         which only a manager of all that work may do",
    ))
}
