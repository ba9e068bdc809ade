//! Where a goal may stand in the tree.

use foldback_model::goals::MAX_GOAL_DEPTH;
use foldback_model::{ApiError, ApiResult, ErrorCode, GoalId};

use crate::kernel::Change;

/// `id` need not be stored yet.
pub(super) async fn require_fits_under(
    change: &mut Change,
    id: GoalId,
    parent_id: GoalId,
) -> ApiResult<()> {
    let place = sqlx::query_file!(
        "src/domains/goals/place.sql",
        change.member.company_id() as _,
        id as _,
        parent_id as _,
    )
    .fetch_one(&mut *change.tx)
    .await?;
    if place.levels_above == 0 {
        return Err(ApiError::not_found("Parent goal"));
    }
    if place.closes_cycle {
        let problem = "A goal cannot go under itself, or under one of its subgoals";
        return Err(ErrorCode::Cycle.because(problem));
    }
    if place.levels_above + place.own_levels > MAX_GOAL_DEPTH as i64 {
        let problem = format!("Goals may be nested {MAX_GOAL_DEPTH} levels deep");
        return Err(ErrorCode::TooDeep.because(problem));
    }
    Ok(())
}
