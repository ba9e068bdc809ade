//! Finds the agents whose subtasks are all finished, also on tasks that whoever finished the last one cannot read.
//! None of it reaches the caller.

use foldback_model::{AgentId, ApiResult, IssueId};

use crate::kernel::Change;

pub(crate) struct Lead {
    pub issue_id: IssueId,
    pub agent_id: AgentId,
    pub assigned_by_user_id: String,
    /// The subtask that wakes it, if some readers of its task cannot read that.
    pub private_subtask_id: Option<IssueId>,
}

/// The agents whose tasks have no unfinished subtask but these, which are just being closed, deleted or moved away.
pub(crate) async fn leads_of(change: &mut Change, subtask_ids: &[IssueId]) -> ApiResult<Vec<Lead>> {
    // Two last subtasks that finish together would each see the other unfinished, so they take turns.
    let with_lead = sqlx::query!(
        "SELECT FROM issues sub JOIN issues task ON task.id = sub.parent_id,
             pg_advisory_xact_lock(1, hashtext(task.company_id::text))
         WHERE sub.id = ANY ($1) AND task.assignee_agent_id IS NOT NULL LIMIT 1",
        subtask_ids as _,
    )
    .execute(&mut *change.tx)
    .await?;
    if with_lead.rows_affected() == 0 {
        return Ok(Vec::new());
    }
    let leads = sqlx::query_file_as!(
        Lead,
        "src/kernel/access/unfiltered/subtasks.sql",
        subtask_ids as _,
        change.member.agent_id() as _,
        change.member.live_run_id() as _,
    );
    Ok(leads.fetch_all(&mut *change.tx).await?)
}

pub(crate) async fn is_unfinished(change: &mut Change, issue_id: IssueId) -> ApiResult<bool> {
    let query = sqlx::query_scalar!(
        r#"SELECT status NOT IN ('done', 'cancelled') AS "is_unfinished!" FROM issues WHERE id = $1"#,
        issue_id as _,
    );
    Ok(query.fetch_one(&mut *change.tx).await?)
}
