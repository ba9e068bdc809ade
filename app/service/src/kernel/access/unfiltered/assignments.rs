//! Finds the agents to wake, also on tasks that whoever causes the wake cannot read. None of it reaches the caller.

use foldback_model::{AgentId, ApiResult, ApprovalId, IssueId};
use sqlx::PgExecutor;

use crate::kernel::Change;

pub(crate) async fn is_blocked(db: impl PgExecutor<'_>, issue_id: IssueId) -> ApiResult<bool> {
    let blocked = blocked_among(db, &[issue_id]).await?;
    Ok(!blocked.is_empty())
}

pub(crate) async fn blocked_among(
    db: impl PgExecutor<'_>,
    issue_ids: &[IssueId],
) -> ApiResult<Vec<IssueId>> {
    let blocked = sqlx::query_scalar!(
        r#"SELECT id AS "id!: IssueId" FROM unnest($1::uuid[]) id
           WHERE EXISTS (SELECT FROM open_blockers WHERE issue_id = id OFFSET 0)"#,
        issue_ids as _,
    );
    Ok(blocked.fetch_all(db).await?)
}

/// The agents' tasks that wait for these, which are just ending.
pub(crate) async fn waiting_for(
    change: &mut Change,
    blocker_ids: &[IssueId],
) -> ApiResult<Vec<IssueId>> {
    // Two last blockers that finish together would each see the other unfinished, so they take turns.
    let waiting = sqlx::query_scalar!(
        "SELECT id FROM issue_blockers JOIN issues ON id = issue_id,
             pg_advisory_xact_lock(1, hashtext(issues.company_id::text))
         WHERE blocker_id = ANY ($1) AND assignee_agent_id IS NOT NULL",
        blocker_ids as _,
    );
    Ok(waiting.fetch_all(&mut *change.tx).await?)
}

pub(crate) struct Assignment {
    pub issue_id: IssueId,
    pub agent_id: AgentId,
    pub assigned_by_user_id: String,
}

/// Those of these tasks that an agent could work on now. `even_blocked` includes those whose status is `blocked`.
pub(crate) async fn ready_assignments(
    change: &mut Change,
    issue_ids: &[IssueId],
    even_blocked: bool,
) -> ApiResult<Vec<Assignment>> {
    if issue_ids.is_empty() {
        return Ok(Vec::new());
    }
    let ready = sqlx::query_as!(
        Assignment,
        r#"SELECT id AS issue_id, assignee_agent_id AS "agent_id!", assigned_by_user_id AS "assigned_by_user_id!"
           FROM issues i
           WHERE id = ANY ($1) AND num_nonnulls(assignee_agent_id, assigned_by_user_id) = 2
               AND (status IN ('todo', 'in_progress') OR ($2 AND status = 'blocked'))
               AND NOT EXISTS (SELECT FROM open_blockers WHERE issue_id = i.id)
           ORDER BY issue_number"#,
        issue_ids as _,
        even_blocked,
    );
    Ok(ready.fetch_all(&mut *change.tx).await?)
}

pub(crate) struct ConcernedAgent {
    pub agent_id: AgentId,
    /// Whom it acts for.
    pub user_id: String,
    /// The approval's tasks that the two can read, with the agent's own first.
    pub issue_ids: Vec<IssueId>,
}

/// Each agent that can read the approval, and has requested it or is assigned a task that is linked to it.
pub(crate) async fn concerned_by(
    change: &mut Change,
    approval_id: ApprovalId,
) -> ApiResult<Vec<ConcernedAgent>> {
    let concerned = sqlx::query_file_as!(
        ConcernedAgent,
        "src/kernel/access/unfiltered/concerned_by.sql",
        change.company_id() as _,
        approval_id as _,
    );
    Ok(concerned.fetch_all(&mut *change.tx).await?)
}
