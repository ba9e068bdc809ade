//! Repeats the wake of a run that was stopped through no fault of its own, so that its work goes on.

use foldback_model::runs::{WakeContext, WakeReason, WakeSource};
use foldback_model::{AgentId, ApiResult, IssueId, RunId};
use sqlx::PgConnection;
use sqlx::types::Json;

use super::wakes::{self, Wake};
use crate::kernel::restrictions;

struct Stopped {
    agent_id: AgentId,
    responsible_user_id: String,
    issue_id: Option<IssueId>,
    invocation_source: WakeSource,
    wake_reason: String,
    context: Json<WakeContext>,
}

impl Stopped {
    async fn load(db: &mut PgConnection, id: RunId) -> ApiResult<Self> {
        let query = sqlx::query_as!(
            Self,
            r#"SELECT agent_id, responsible_user_id, issue_id, invocation_source, wake_reason,
                   context AS "context: Json<WakeContext>"
               FROM runs WHERE id = $1"#,
            id as _,
        );
        Ok(query.fetch_one(db).await?)
    }

    fn wake(&self) -> Wake<'_> {
        let reason = WakeReason::from_text(&self.wake_reason);
        let user_id = &self.responsible_user_id;
        let mut wake = Wake::new(self.agent_id, user_id, self.issue_id, reason);
        wake.source = self.invocation_source;
        wake.context = self.context.0.clone();
        wake
    }
}

/// The new run starts once the change to its agent is confirmed or rolled back.
pub(super) async fn wake_again(db: &mut PgConnection, stopped_id: RunId) -> ApiResult<()> {
    let stopped = Stopped::load(db, stopped_id).await?;
    let id = wakes::enqueue(db, None, stopped.wake()).await?;
    // Its payload may quote whatever restricted the stopped run.
    restrictions::add_to_run(db, id, &[stopped_id.uuid()]).await
}

/// Like [`wake_again`], but leaves out whatever the new run could not read. Restrictions only grow, which is why this
/// takes a new run.
pub(super) async fn wake_within_reach(db: &mut PgConnection, stopped_id: RunId) -> ApiResult<()> {
    let stopped = Stopped::load(db, stopped_id).await?;
    let mut wake = stopped.wake();
    let readable = readable_parts(db, stopped_id, &wake.context).await?;
    if let Some(decision) = &mut wake.context.decision {
        decision.issue_ids.retain(|id| readable.tasks.contains(id));
        if !readable.approval {
            wake.context.decision = None;
            wake.reason = WakeReason::OnDemand;
        }
    }
    // A payload, and a reason in someone's own words, may quote whatever restricted the stopped run.
    let has_own_words = matches!(wake.reason, WakeReason::Other(_));
    let has_text = has_own_words || wake.context.payload.is_some();
    if !readable.run {
        wake.context.payload = None;
        if has_own_words {
            wake.reason = WakeReason::OnDemand;
        }
    }

    let id = wakes::enqueue(db, None, wake).await?;
    if has_text && readable.run {
        restrictions::add_to_run(db, id, &[stopped_id.uuid()]).await?;
    }
    keep_in_chain(db, id, stopped_id).await
}

/// What a run could read if it started now in the place of the stopped one.
struct Readable {
    run: bool,
    approval: bool,
    /// Of the approval's tasks.
    tasks: Vec<IssueId>,
}

async fn readable_parts(
    db: &mut PgConnection,
    stopped_id: RunId,
    context: &WakeContext,
) -> ApiResult<Readable> {
    let decision = context.decision.as_ref();
    let task_ids = decision.map_or(Vec::new(), |decision| decision.issue_ids.clone());
    let query = sqlx::query_as!(
        Readable,
        r#"WITH next AS MATERIALIZED (
               SELECT id, approval_id,
                   reader_within(company_id, responsible_user_id, agent_id, reach_at_start(r), issue_id) AS reader
               FROM runs r WHERE id = $1
           )
           SELECT meets_restrictions(reader, id) AS "run!", meets_restrictions(reader, approval_id) AS "approval!",
               ARRAY(SELECT i.id FROM readable_issues(reader) i WHERE i.id = ANY ($2)) AS "tasks!: Vec<IssueId>"
           FROM next"#,
        stopped_id as _,
        &task_ids as _,
    );
    Ok(query.fetch_one(db).await?)
}

/// Otherwise an agent could get past the limit on a chain of wakes by having its runs started again.
async fn keep_in_chain(db: &mut PgConnection, id: RunId, stopped_id: RunId) -> ApiResult<()> {
    sqlx::query!(
        "UPDATE runs r SET chain_id = stopped.chain_id, chain_depth = stopped.chain_depth
         FROM runs stopped WHERE r.id = $1 AND stopped.id = $2 AND r.coalesced_count = 0",
        id as _,
        stopped_id as _,
    )
    .execute(db)
    .await?;
    Ok(())
}
