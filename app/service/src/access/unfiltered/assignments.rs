//! Finds the agents to wake, also on tasks that whoever causes the wake cannot read. None of it reaches the caller.

use foldback_model::{ApiResult, Approval};
use sqlx::PgExecutor;
use uuid::Uuid;

use crate::access::Change;

pub(crate) async fn is_blocked(db: impl PgExecutor<'_>, issue_id: Uuid) -> ApiResult<bool> {
    Ok(!blocked_among(db, &[issue_id]).await?.is_empty())
}

pub(crate) async fn blocked_among(
    db: impl PgExecutor<'_>,
    issue_ids: &[Uuid],
) -> ApiResult<Vec<Uuid>> {
    let blocked = sqlx::query_scalar!(
        r#"SELECT id AS "id!" FROM unnest($1::uuid[]) id WHERE EXISTS (SELECT FROM open_blockers WHERE issue_id = id OFFSET 0)"#,
        issue_ids
    );
    Ok(blocked.fetch_all(db).await?)
}

/// The agents' tasks that wait for these, which are just ending.
pub(crate) async fn waiting_for(change: &mut Change, blocker_ids: &[Uuid]) -> ApiResult<Vec<Uuid>> {
    // Two last blockers that finish together would each see the other unfinished, so they take turns.
    let waiting = sqlx::query_scalar!(
        "SELECT id FROM issue_blockers JOIN issues ON id = issue_id, pg_advisory_xact_lock(1, hashtext(issues.company_id::text))
         WHERE blocker_id = ANY ($1) AND assignee_agent_id IS NOT NULL",
        blocker_ids,
    );
    Ok(waiting.fetch_all(&mut *change.tx).await?)
}

/// The task, the agent and the assigning user, for each of these tasks that an agent could work on now.
pub(crate) async fn ready_assignments(
    change: &mut Change,
    issue_ids: &[Uuid],
    even_blocked: bool,
) -> ApiResult<Vec<(Uuid, Uuid, String)>> {
    if issue_ids.is_empty() {
        return Ok(Vec::new());
    }
    let ready = sqlx::query!(
        r#"SELECT id, assignee_agent_id AS "agent_id!", assigned_by_user_id AS "user_id!" FROM issues i
           WHERE id = ANY ($1) AND num_nonnulls(assignee_agent_id, assigned_by_user_id) = 2
               AND (status IN ('todo', 'in_progress') OR ($2 AND status = 'blocked'))
               AND NOT EXISTS (SELECT FROM open_blockers WHERE issue_id = i.id)
           ORDER BY issue_number"#,
        issue_ids,
        even_blocked,
    );
    Ok(ready
        .map(|row| (row.id, row.agent_id, row.user_id))
        .fetch_all(&mut *change.tx)
        .await?)
}

/// Each agent that may read the approval and is its requester or has a linked task: whom it acts for, and the
/// linked tasks that the two read, its own first.
pub(crate) async fn concerned_by(
    change: &mut Change,
    approval: &Approval,
) -> ApiResult<Vec<(Uuid, String, Vec<Uuid>)>> {
    let concerned = sqlx::query!(
        r#"WITH linked AS (
               SELECT issue_id FROM issue_approvals WHERE company_id = $1 AND approval_id = $2
           ), pair (agent_id, user_id) AS (
               SELECT $3::uuid, $4::text
               UNION ALL SELECT assignee_agent_id, assigned_by_user_id FROM linked JOIN issues ON id = issue_id
                   WHERE status NOT IN ('done', 'cancelled')
           )
           SELECT DISTINCT ON (agent_id, user_id) agent_id AS "agent_id!", user_id AS "user_id!", ARRAY(
               SELECT id FROM readable_issues($1, user_id, agent_id) WHERE id IN (
                   TABLE linked UNION SELECT issue_id FROM approval_tasks WHERE approval_id = $2
               ) ORDER BY assignee_agent_id IS DISTINCT FROM agent_id, issue_number
           ) AS "issue_ids!"
           FROM pair WHERE num_nonnulls(agent_id, user_id) = 2 AND EXISTS (SELECT FROM readable_approvals($1, user_id, agent_id) WHERE id = $2)
           ORDER BY agent_id, user_id"#,
        approval.company_id,
        approval.id,
        approval.requested_by_agent_id,
        approval.responsible_user_id,
    );
    Ok(concerned
        .map(|row| (row.agent_id, row.user_id, row.issue_ids))
        .fetch_all(&mut *change.tx)
        .await?)
}
