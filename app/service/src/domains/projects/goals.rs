//! The goals that a project serves.

use foldback_model::goals::MAX_PROJECT_GOALS;
use foldback_model::projects::{Project, ProjectGoal};
use foldback_model::{ApiError, ApiResult, GoalId, Patch};

use crate::domains::goals;
use crate::kernel::Change;

/// The goals that a request asks for, each once, or None if it says nothing of them. As in Paperclip, `goalIds`
/// outranks `goalId`.
pub(super) async fn asked_for(
    change: &mut Change,
    several: Option<&[GoalId]>,
    one: Patch<GoalId>,
) -> ApiResult<Option<Vec<GoalId>>> {
    let named = match (several, one) {
        (Some(ids), _) => ids.to_vec(),
        (None, Patch::Set(id)) => vec![id],
        (None, Patch::Clear) => Vec::new(),
        (None, Patch::Keep) => return Ok(None),
    };
    if named.len() > MAX_PROJECT_GOALS {
        let problem = format!("must hold at most {MAX_PROJECT_GOALS} goals");
        return Err(ApiError::invalid("goalIds", problem));
    }
    let mut ids = Vec::new();
    for id in named {
        if !ids.contains(&id) {
            ids.push(id);
        }
    }
    let company_id = change.company_id();
    goals::require_all(&mut change.tx, company_id, &ids).await?;
    Ok(Some(ids))
}

/// Makes the fields that follow from `goal_ids` agree with it.
pub(super) async fn name_goals(change: &mut Change, project: &mut Project) -> ApiResult<()> {
    project.goal_id = project.goal_ids.first().copied();
    project.goals = sqlx::query_as!(
        ProjectGoal,
        "SELECT id, title FROM goals WHERE id = ANY ($1) ORDER BY array_position($1, id)",
        &project.goal_ids as _,
    )
    .fetch_all(&mut *change.tx)
    .await?;
    Ok(())
}
