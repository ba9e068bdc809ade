//! Getting and listing goals.

use foldback_model::goals::{Goal, GoalEntry, ListGoals, MAX_GOALS};
use foldback_model::{
    ApiError, ApiResult, CompanyId, Direction, GoalId, Limit, RecordPath, folded,
};
use sqlx::{PgConnection, PgExecutor};

use super::NOUN;
use crate::kernel::paging::{Age, Window};
use crate::kernel::{Caller, Member, Page, Permission};

/// Returns a `Goal` for each row.
macro_rules! query_goals {
    ($condition:literal, $($parameters:tt)*) => {
        sqlx::query_as!(
            Goal,
            "SELECT id, company_id, title, description, level, status, parent_id, owner_agent_id, owner_user_id,
                 created_by_user_id, created_by_agent_id, created_at, updated_at
             FROM goals WHERE " + $condition,
            $($parameters)*
        )
    };
}

pub async fn get_goal(caller: &Caller, input: RecordPath<GoalId>) -> ApiResult<Goal> {
    let (_, goal) = open(caller, input.id).await?;
    Ok(goal)
}

pub async fn list_goals(caller: &Caller, input: ListGoals) -> ApiResult<Page<Goal>> {
    caller.member(input.company_id, Permission::Reader)?;
    // Paperclip's clients expect them all, and ask for no second page.
    let limit = input.limit.unwrap_or(Limit::clamped(MAX_GOALS as i32));
    let start = Age::start(Direction::Asc);
    let window = Window::new(Some(limit), input.offset, &input.cursor, start)?;
    let goals = query_goals!(
        "company_id = $1 AND (created_at, id) > ($2, $3) ORDER BY created_at, id LIMIT $4 OFFSET $5",
        input.company_id as _,
        window.after.time(),
        window.after.id(),
        window.fetch,
        window.offset,
    )
    .fetch(caller.pool());
    let key = |goal: &Goal| Age::new(goal.created_at, goal.id);
    window.bounded_page(goals, key).await
}

/// A goal that a request named by its id, and the caller's standing in its company.
pub(crate) async fn open(caller: &Caller, id: GoalId) -> ApiResult<(Member, Goal)> {
    let query = query_goals!("id = $1", id as _);
    let goal = query.fetch_optional(caller.pool()).await?;
    let goal = goal.ok_or_else(|| ApiError::not_found(NOUN))?;
    let member = caller.member_holding(Some(goal.company_id), NOUN)?;
    Ok((member, goal))
}

pub(crate) async fn find(
    db: impl PgExecutor<'_>,
    company_id: CompanyId,
    id: GoalId,
) -> ApiResult<Option<Goal>> {
    let query = query_goals!("company_id = $1 AND id = $2", company_id as _, id as _);
    Ok(query.fetch_optional(db).await?)
}

/// All of the company's, by title.
pub(crate) async fn entries(
    db: impl PgExecutor<'_>,
    company_id: CompanyId,
) -> ApiResult<Vec<GoalEntry>> {
    let mut goals = sqlx::query_as!(
        GoalEntry,
        "SELECT id, title, status FROM goals WHERE company_id = $1 ORDER BY created_at, id",
        company_id as _,
    )
    .fetch_all(db)
    .await?;
    goals.sort_by_cached_key(|goal| folded(&goal.title));
    Ok(goals)
}

/// Fails unless each of these is a goal of the company.
pub(crate) async fn require_all(
    db: &mut PgConnection,
    company_id: CompanyId,
    ids: &[GoalId],
) -> ApiResult<()> {
    if ids.is_empty() {
        return Ok(());
    }
    let all_exist = sqlx::query_scalar!(
        r#"SELECT ARRAY(SELECT id FROM goals WHERE company_id = $1 AND id = ANY ($2)) @> $2 AS "all!""#,
        company_id as _,
        ids as _,
    )
    .fetch_one(db)
    .await?;
    if !all_exist {
        return Err(ApiError::not_found(NOUN));
    }
    Ok(())
}
