//! What publishing may undo.

use foldback_model::{Action, ApiResult, IssueId, ScopeId};

use crate::kernel::Change;

/// These change who can read a task, or say where it stands, and write nothing in it.
const ACCESS_ACTIONS: [Action; 5] = [
    Action::IssueMadePrivate,
    Action::IssueAccessGranted,
    Action::IssueAccessRevoked,
    Action::IssueAccessRescheduled,
    Action::IssueStalled,
];

/// The tasks that turned private with this task or project, and that the caller manages or nobody has written in since.
pub(crate) async fn restorable(change: &mut Change, cause_id: ScopeId) -> ApiResult<Vec<IssueId>> {
    let access_actions = ACCESS_ACTIONS.map(|action| action.to_string());
    let mut hidden = sqlx::query_file!(
        "src/kernel/access/unfiltered/restorable.sql",
        cause_id as _,
        &access_actions,
    )
    .fetch_all(&mut *change.tx)
    .await?;

    let touched: Vec<ScopeId> = hidden
        .iter()
        .filter(|task| !task.untouched)
        .map(|task| task.id.into())
        .collect();
    let managed = change.managed_among(&touched).await?;
    hidden.retain(|task| task.untouched || managed.contains(&ScopeId::from(task.id)));
    Ok(hidden.into_iter().map(|task| task.id).collect())
}
