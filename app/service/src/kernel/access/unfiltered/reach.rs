//! Whether what a contained run has written stays among the readers of its task. The answer depends on readers and
//! work that the run cannot see, and only a yes or a no reaches it.

use foldback_model::{ApiResult, ApprovalId, ConfigRevisionId, CostEventId, IssueId, RunId};
use sqlx::PgConnection;

use crate::kernel::Member;

/// A contained run on a private task.
pub(crate) struct PrivateReach {
    run_id: Option<RunId>,
    task_id: IssueId,
    /// The people and agents who could read the task before this change, which therefore cannot add to them.
    reader_ids: Vec<String>,
}

impl PrivateReach {
    /// None for any other member.
    pub async fn of(db: &mut PgConnection, member: &Member) -> ApiResult<Option<Self>> {
        let Some(task_id) = member.private_task_id() else {
            return Ok(None);
        };
        let readers = sqlx::query_scalar!(
            r#"SELECT subject_id AS "id!" FROM issues i, readers_of(i.scopes) WHERE i.id = $1"#,
            task_id as _,
        );
        Ok(Some(Self {
            run_id: member.live_run_id(),
            task_id,
            reader_ids: readers.fetch_all(db).await?,
        }))
    }

    /// Whether this is its task, or inherits from it and has no other readers.
    pub async fn has_task(&self, db: &mut PgConnection, id: IssueId) -> ApiResult<bool> {
        let query = sqlx::query_scalar!(
            r#"SELECT EXISTS (SELECT FROM issues WHERE id = $3 AND may_write_from($1, $2, scopes)) AS "found!""#,
            self.task_id as _,
            &self.reader_ids,
            id as _,
        );
        Ok(query.fetch_one(db).await?)
    }

    /// Whether such a task restricts the approval.
    pub async fn has_approval(&self, db: &mut PgConnection, id: ApprovalId) -> ApiResult<bool> {
        let query = sqlx::query_scalar!(
            r#"SELECT EXISTS (SELECT FROM restricted_scopes($3) WHERE may_write_from($1, $2, scopes)) AS "found!""#,
            self.task_id as _,
            &self.reader_ids,
            id as _,
        );
        Ok(query.fetch_one(db).await?)
    }

    /// Whether the woken run is the same agent's, and on such a task.
    pub async fn has_wake(&self, db: &mut PgConnection, id: RunId) -> ApiResult<bool> {
        let query = sqlx::query_scalar!(
            r#"SELECT EXISTS (
                   SELECT FROM runs woken JOIN issues i ON i.id = woken.issue_id JOIN runs own ON own.id = $4
                   WHERE woken.id = $3 AND woken.agent_id = own.agent_id AND may_write_from($1, $2, i.scopes)
               ) AS "found!""#,
            self.task_id as _,
            &self.reader_ids,
            id as _,
            self.run_id as _,
        );
        Ok(query.fetch_one(db).await?)
    }

    /// Whether the cost is this run's, and counts towards such a task and no other project. Its own task always
    /// passes, because the money is spent even if that has just been opened.
    pub async fn has_cost(&self, db: &mut PgConnection, id: CostEventId) -> ApiResult<bool> {
        let query = sqlx::query_scalar!(
            r#"SELECT EXISTS (
                   SELECT FROM cost_events c JOIN issues i ON i.id = c.issue_id
                   WHERE c.id = $3 AND c.heartbeat_run_id = $4
                       AND (c.project_id IS NULL OR c.project_id = i.project_id)
                       AND (i.id = $1 OR may_write_from($1, $2, i.scopes))
               ) AS "found!""#,
            self.task_id as _,
            &self.reader_ids,
            id as _,
            self.run_id as _,
        );
        Ok(query.fetch_one(db).await?)
    }

    /// Those of these tasks whose readers can all read the run's task.
    pub async fn kept_among(
        &self,
        db: &mut PgConnection,
        ids: &[IssueId],
    ) -> ApiResult<Vec<IssueId>> {
        let query = sqlx::query_scalar!(
            "SELECT id FROM issues WHERE id = ANY ($2) AND is_kept_among(scopes, $1)",
            &self.reader_ids,
            ids as _,
        );
        Ok(query.fetch_all(db).await?)
    }
}

pub(crate) async fn has_changed(db: &mut PgConnection, run_id: RunId) -> ApiResult<bool> {
    let query = sqlx::query_scalar!(
        r#"SELECT reach_has_changed(r) AS "has_changed!" FROM runs r WHERE id = $1"#,
        run_id as _,
    );
    Ok(query.fetch_one(db).await?)
}

/// Whether the member's agent is running on a private task for the member's user.
pub(crate) async fn is_on_private_work(db: &mut PgConnection, member: &Member) -> ApiResult<bool> {
    let query = sqlx::query_scalar!(
        r#"SELECT EXISTS (
               SELECT FROM runs
               WHERE agent_id = $1 AND responsible_user_id = $2 AND status = 'running' AND reach = 'private_work'
           ) AS "found!""#,
        member.agent_id() as _,
        member.user_id(),
    );
    Ok(query.fetch_one(db).await?)
}

/// Whether the revision changes the steering of an agent that is then not contained. A hire passes if the board has
/// yet to approve it, or if it has nothing to start.
pub(crate) async fn steers_uncontained_agent(
    db: &mut PgConnection,
    revision_id: ConfigRevisionId,
) -> ApiResult<bool> {
    let query = sqlx::query_scalar!(
        r#"SELECT EXISTS (
               SELECT FROM agent_changes c JOIN agents a ON a.id = c.agent_id
               WHERE c.id = $1 AND NOT is_contained(a) AND a.status <> 'pending_approval' AND CASE
                   WHEN c.revision_number = 1 THEN EXISTS (SELECT FROM wakeable_agents w WHERE w.id = a.id)
                   ELSE c.of_steering
               END
           ) AS "found!""#,
        revision_id as _,
    );
    Ok(query.fetch_one(db).await?)
}
