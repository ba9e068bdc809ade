//! A wake that cannot have a run now is kept. It is queued when its obstacle is lifted, or else its news is handed to
//! the next run of the same agent, person and task.

use foldback_model::runs::{WakeContext, WakeReason};
use foldback_model::{ApiResult, CompanyId, IssueId, RunId};
use sqlx::PgConnection;
use sqlx::types::Json;
use uuid::Uuid;

use super::enqueuing::{self, Wake};
use super::restarting;
use crate::kernel::Member;
use crate::kernel::unfiltered::kept_wakes::{self, Lifting, Obstacle};

pub(super) async fn keep(
    db: &mut PgConnection,
    wake: &Wake<'_>,
    obstacle: Obstacle,
) -> ApiResult<()> {
    let mut context = wake.context.clone();
    if obstacle == Obstacle::GivenUp {
        // A payload is an order for one run, and nobody would expect it in a later one.
        context.payload = None;
        context.private_subtask_id = None;
        if context == WakeContext::default() {
            return Ok(());
        }
    }
    sqlx::query_file!(
        "src/domains/runs/keep.sql",
        wake.agent_id as _,
        wake.user_id,
        wake.issue_id as _,
        obstacle as _,
        wake.source as _,
        wake.reason.to_string(),
        Json(&context) as _,
        wake.earlier_run_id as _,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Queues the wakes whose obstacle is gone. Each acts for the person that it always did. Returns whether there were any.
pub(super) async fn lift(
    db: &mut PgConnection,
    company_id: CompanyId,
    cause: Option<&Member>,
    lifting: Lifting<'_>,
) -> ApiResult<bool> {
    let lifted = kept_wakes::take_lifted(db, company_id, &lifting).await?;
    for past in &lifted {
        restarting::repeat(db, cause, restarting::wake_of(past)).await?;
    }
    Ok(!lifted.is_empty())
}

/// Drops the kept wake of a run that is repeated by hand, unless it holds more than the new run is told.
pub(super) async fn forget_repeated(
    db: &mut PgConnection,
    run_id: RunId,
    told: &WakeContext,
) -> ApiResult<()> {
    sqlx::query!(
        "DELETE FROM kept_wakes
         WHERE issue_id = (SELECT issue_id FROM runs WHERE id = $1) AND run_id = $1 AND context <@ $2",
        run_id as _,
        Json(told) as _,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Nothing starts again on a task that was closed, but its news is kept in case it is reopened.
pub(super) async fn task_closed(db: &mut PgConnection, issue_id: IssueId) -> ApiResult<()> {
    sqlx::query!(
        "WITH dropped AS (
             DELETE FROM kept_wakes WHERE issue_id = $1 AND (obstacle = 'not_wakeable' OR NOT has_news(context))
         )
         UPDATE kept_wakes SET obstacle = 'given_up'
         WHERE issue_id = $1 AND obstacle NOT IN ('not_wakeable', 'given_up') AND has_news(context)",
        issue_id as _,
    )
    .execute(db)
    .await?;
    Ok(())
}

struct News {
    id: Uuid,
    run_id: Option<RunId>,
    reason: String,
    context: Json<WakeContext>,
    /// Of a decision's tasks, those that the starting run can read.
    readable_issue_ids: Vec<IssueId>,
}

/// Gives a starting run the comments, decision and answer that earlier runs left unanswered.
pub(super) async fn hand_over(db: &mut PgConnection, run_id: RunId) -> ApiResult<()> {
    let waiting = sqlx::query_file_as!(News, "src/domains/runs/news_for_run.sql", run_id as _)
        .fetch_all(&mut *db)
        .await?;
    for mut news in waiting {
        news.context.payload = None;
        if let Some(decision) = &mut news.context.decision {
            decision.issue_ids = news.readable_issue_ids.clone();
        }
        if add_to_run(db, run_id, &news.context).await? || queue_beside(db, run_id, &news).await? {
            sqlx::query!("DELETE FROM kept_wakes WHERE id = $1", news.id)
                .execute(&mut *db)
                .await?;
        }
    }
    Ok(())
}

/// Returns false if the run is told of another decision or answer, because it has room for only one of each.
async fn add_to_run(db: &mut PgConnection, run_id: RunId, news: &WakeContext) -> ApiResult<bool> {
    let added = sqlx::query!(
        "UPDATE runs SET context = merged_context($2, context),
             approval_id = coalesce(approval_id, ($2 ->> 'approvalId')::uuid)
         WHERE id = $1 AND (context -> 'approvalId' <> $2::jsonb -> 'approvalId') IS NOT TRUE
             AND (context -> 'interactionId' <> $2 -> 'interactionId') IS NOT TRUE",
        run_id as _,
        Json(news) as _,
    )
    .execute(&mut *db)
    .await?;
    if added.rows_affected() == 0 {
        return Ok(false);
    }
    enqueuing::restrict_to_context(db, run_id, news).await?;
    Ok(true)
}

/// Gives the news a run of its own. Returns false if the starting run has no task: it may be a timer's, and its agent
/// may want no other wakes.
async fn queue_beside(db: &mut PgConnection, run_id: RunId, news: &News) -> ApiResult<bool> {
    let starting = restarting::load(db, run_id).await?;
    if starting.issue_id.is_none() {
        return Ok(false);
    }
    let mut wake = restarting::wake_of(&starting);
    wake.reason = match WakeReason::from_text(&news.reason) {
        WakeReason::Other(_) => WakeReason::OnDemand,
        reason => reason,
    };
    wake.context = news.context.0.clone();
    wake.earlier_run_id = news.run_id;
    enqueuing::enqueue(db, None, wake).await?;
    Ok(true)
}
