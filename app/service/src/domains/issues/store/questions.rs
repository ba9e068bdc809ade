//! Ends the questions that only a live run could take the answer to.

use foldback_model::issues::InteractionStatus;
use foldback_model::{ApiResult, Event, IssueId, IssueState, RunId};
use sqlx::PgConnection;

/// Cancels an ended run's requests for permission, and returns the events to emit.
pub(crate) async fn withdraw(
    db: &mut PgConnection,
    issue_id: IssueId,
    run_id: RunId,
) -> ApiResult<Vec<Event>> {
    let withdrawn = sqlx::query!(
        r#"UPDATE interactions asked
           SET status = 'cancelled', resolved_by_agent_id = asked.created_by_agent_id, resolved_at = now(),
               result = '{"version": 1, "outcome": "cancelled", "reason": "The run has ended"}'
           FROM issues i
           WHERE i.id = $1 AND asked.issue_id = $1 AND asked.status = 'pending'
               AND asked.continuation_policy = 'none' AND asked.payload ->> 'permissionForRunId' = $2
           RETURNING asked.id, i.status, i.parent_id, i.assignee_agent_id, i.assignee_user_id, i.checkout_run_id, i.due_date"#,
        issue_id as _,
        run_id.to_string(),
    )
    .fetch_all(db)
    .await?;
    let events = withdrawn.into_iter().map(|row| Event::InteractionResolved {
        id: issue_id,
        interaction_id: row.id,
        status: InteractionStatus::Cancelled,
        issue: IssueState {
            status: row.status,
            parent_id: row.parent_id,
            assignee_agent_id: row.assignee_agent_id,
            is_assigned_to_person: row.assignee_user_id.is_some(),
            checkout_run_id: row.checkout_run_id,
            has_due_date: row.due_date.is_some(),
        },
        wakes_assignee: false,
    });
    Ok(events.collect())
}
