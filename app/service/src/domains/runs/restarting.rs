//! Repeats an earlier wake. It acts for the same person as before, so that it lends nobody another's authority.

use foldback_model::runs::{WakeContext, WakeReason};
use foldback_model::{ApiResult, IssueId, RunId};
use sqlx::PgConnection;
use sqlx::types::Json;

use super::enqueuing::{self, Wake};
use crate::kernel::unfiltered::kept_wakes::PastWake;
use crate::kernel::{Member, restrictions};

pub(super) async fn load(db: &mut PgConnection, run_id: RunId) -> ApiResult<PastWake> {
    let query = sqlx::query_as!(
        PastWake,
        r#"SELECT id AS "run_id?: RunId", agent_id, responsible_user_id AS user_id, issue_id,
               invocation_source AS source, wake_reason AS reason, context AS "context: Json<WakeContext>"
           FROM runs WHERE id = $1"#,
        run_id as _,
    );
    Ok(query.fetch_one(db).await?)
}

pub(super) fn wake_of(past: &PastWake) -> Wake<'_> {
    let reason = WakeReason::from_text(&past.reason);
    let mut wake = Wake::new(past.agent_id, &past.user_id, past.issue_id, reason);
    wake.source = past.source;
    wake.context = past.context.0.clone();
    wake.earlier_run_id = past.run_id;
    wake
}

/// Whether its payload does more than name the task.
pub(super) fn has_order(wake: &Wake<'_>) -> bool {
    let mut fields = wake
        .context
        .payload
        .iter()
        .flat_map(|payload| payload.keys());
    fields.any(|field| field != "issueId" && field != "taskId")
}

/// A payload, and a reason in someone's own words, may quote whatever restricted the earlier run.
fn may_quote(wake: &Wake<'_>) -> bool {
    has_order(wake) || matches!(wake.reason, WakeReason::Other(_))
}

/// Leaves out the payload, and a reason in someone's own words.
pub(super) fn drop_own_words(wake: &mut Wake<'_>) {
    wake.context.payload = None;
    if matches!(wake.reason, WakeReason::Other(_)) {
        wake.reason = WakeReason::OnDemand;
    }
}

/// Queues the whole wake. If its agent or its person cannot read all of it by then, the queue deals with that.
pub(super) async fn repeat(
    db: &mut PgConnection,
    cause: Option<&Member>,
    wake: Wake<'_>,
) -> ApiResult<RunId> {
    let mut quoted_run_id = None;
    if may_quote(&wake) {
        quoted_run_id = wake.earlier_run_id;
    }
    let id = enqueuing::enqueue(db, cause, wake).await?;
    if let Some(earlier_id) = quoted_run_id {
        restrictions::add_to_run(db, id, &[earlier_id.uuid()]).await?;
    }
    Ok(id)
}

/// The new run needs all that the earlier one was served, so it starts once the change to its agent is confirmed or
/// rolled back.
pub(super) async fn repeat_once_trusted(db: &mut PgConnection, wake: Wake<'_>) -> ApiResult<()> {
    let earlier_id = wake.earlier_run_id.map(RunId::uuid);
    let id = enqueuing::enqueue(db, None, wake).await?;
    restrictions::add_to_run(db, id, earlier_id.as_slice()).await
}

/// Leaves out whatever a run could not read if it started now. Restrictions only grow, which is why this takes a
/// new run.
pub(super) async fn narrow(db: &mut PgConnection, wake: &mut Wake<'_>) -> ApiResult<()> {
    let readable = readable_parts(db, wake).await?;
    if let Some(decision) = &mut wake.context.decision {
        decision.issue_ids.retain(|id| readable.tasks.contains(id));
        if !readable.approval {
            wake.context.decision = None;
            wake.reason = WakeReason::OnDemand;
        }
    }
    if let Some(id) = wake.context.private_subtask_id
        && !readable.tasks.contains(&id)
    {
        wake.context.private_subtask_id = None;
        wake.reason = WakeReason::OnDemand;
    }
    if !readable.run {
        drop_own_words(wake);
    }
    Ok(())
}

struct Readable {
    /// The earlier run.
    run: bool,
    approval: bool,
    /// Of the tasks that the wake's context names.
    tasks: Vec<IssueId>,
}

async fn readable_parts(db: &mut PgConnection, wake: &Wake<'_>) -> ApiResult<Readable> {
    let decision = wake.context.decision.as_ref();
    let mut task_ids = decision.map_or(Vec::new(), |decision| decision.issue_ids.clone());
    task_ids.extend(wake.context.private_subtask_id);
    let query = sqlx::query_as!(
        Readable,
        r#"WITH next AS MATERIALIZED (
               SELECT reader_within(company_id, $2, id, reach_on(id, $3), $3) AS reader FROM agents WHERE id = $1
           )
           SELECT meets_restrictions(reader, $4) AS "run!", meets_restrictions(reader, $5) AS "approval!",
               ARRAY(SELECT i.id FROM readable_issues(reader) i WHERE i.id = ANY ($6)) AS "tasks!: Vec<IssueId>"
           FROM next"#,
        wake.agent_id as _,
        wake.user_id,
        wake.issue_id as _,
        wake.earlier_run_id as _,
        decision.map(|decision| decision.approval_id) as _,
        &task_ids as _,
    );
    Ok(query.fetch_one(db).await?)
}
