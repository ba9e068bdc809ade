//! The goals that a project serves. As in Paperclip, a request's `goalIds` outranks its `goalId`.

use foldback_model::goals::MAX_PROJECT_GOALS;
use foldback_model::projects::{CreateProject, Project, ProjectGoal, UpdateProject};
use foldback_model::{ApiError, ApiResult, ErrorCode, GoalId, Patch};

use crate::domains::goals;
use crate::kernel::Change;

pub(super) async fn of_new(change: &mut Change, input: &CreateProject) -> ApiResult<Vec<GoalId>> {
    let mut ids = Vec::new();
    match &input.goal_ids {
        Some(named) => append(&mut ids, "goalIds", named)?,
        None => ids.extend(input.goal_id),
    }
    require_exist(change, &ids).await?;
    Ok(ids)
}

/// The goals that a project has once the request is applied to its `present` ones.
pub(super) async fn edited(
    change: &mut Change,
    present: &[GoalId],
    input: &UpdateProject,
) -> ApiResult<Vec<GoalId>> {
    let mut ids = Vec::new();
    match (&input.goal_ids, &input.goal_id) {
        (Some(named), _) => append(&mut ids, "goalIds", named)?,
        (None, Patch::Set(id)) => ids.push(*id),
        (None, Patch::Keep) => ids.extend(present),
        (None, Patch::Clear) => {}
    }
    let to_add = input.add_goal_ids.as_deref().unwrap_or_default();
    let to_remove = input.remove_goal_ids.as_deref().unwrap_or_default();
    append(&mut ids, "addGoalIds", to_add)?;
    if to_add.iter().any(|id| to_remove.contains(id)) {
        let problem = "must not name a goal that addGoalIds names";
        return Err(ApiError::invalid("removeGoalIds", problem));
    }
    ids.retain(|id| !to_remove.contains(id));
    if ids == present {
        return Ok(ids);
    }

    require_exist(change, &ids).await?;
    if ids.len() > MAX_PROJECT_GOALS {
        let problem = format!("A project may have at most {MAX_PROJECT_GOALS} goals");
        return Err(ErrorCode::TooMany.because(problem));
    }
    Ok(ids)
}

/// Adds those of the goals that a field names which are not there yet.
fn append(ids: &mut Vec<GoalId>, field: &str, named: &[GoalId]) -> ApiResult<()> {
    if named.len() > MAX_PROJECT_GOALS {
        let problem = format!("must hold at most {MAX_PROJECT_GOALS} goals");
        return Err(ApiError::invalid(field, problem));
    }
    for id in named {
        if !ids.contains(id) {
            ids.push(*id);
        }
    }
    Ok(())
}

async fn require_exist(change: &mut Change, ids: &[GoalId]) -> ApiResult<()> {
    let company_id = change.company_id();
    goals::require_all(&mut change.tx, company_id, ids).await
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
