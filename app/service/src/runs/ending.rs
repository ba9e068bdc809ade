//! The one way in which a run ends. Its token, its checkouts and its agent's status go with it.

use foldback_model::{AgentStatus, ApiResult, RunStatus};
use serde_json::{Value, json};
use sqlx::PgConnection;
use uuid::Uuid;

use super::records;
use crate::audit::{self, Actor, Entry};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ending {
    pub status: RunStatus,
    pub error: Option<String>,
    pub error_code: Option<&'static str>,
    pub exit_code: Option<i32>,
    pub signal: Option<String>,
    pub result: Option<Value>,
}

impl Ending {
    pub fn success() -> Self {
        Self {
            status: RunStatus::Succeeded,
            error: None,
            error_code: None,
            exit_code: None,
            signal: None,
            result: None,
        }
    }

    pub fn because(status: RunStatus, code: &'static str, error: impl Into<String>) -> Self {
        Self {
            status,
            error: Some(error.into()),
            error_code: Some(code),
            ..Self::success()
        }
    }
}

/// Needs the exclusive lock. False if the run had ended already.
pub(crate) async fn end(db: &mut PgConnection, run_id: Uuid, ending: &Ending) -> ApiResult<bool> {
    // Work that was cut short goes back to `todo`, where the next checkout expects it.
    let ended = sqlx::query!(
        r#"WITH run AS (
               UPDATE runs SET status = $2, error = $3, error_code = $4, exit_code = $5, signal = $6, result = $7,
                   finished_at = clock_timestamp(), token_hash = NULL, lease_ends_at = NULL
               WHERE id = $1 AND status IN ('queued', 'running') RETURNING company_id, agent_id, responsible_user_id, started_at
           ), freed AS (
               UPDATE issues SET checkout_run_id = NULL, updated_at = clock_timestamp(),
                   status = CASE WHEN status = 'in_progress' AND $2 <> 'succeeded' THEN 'todo' ELSE status END
               WHERE checkout_run_id = $1 RETURNING id
           )
           SELECT run.*, ARRAY(TABLE freed) AS "freed!",
               EXISTS (SELECT FROM runs WHERE agent_id = run.agent_id AND status = 'running' AND id <> $1) AS "busy!"
           FROM run"#,
        run_id,
        ending.status,
        ending.error,
        ending.error_code,
        ending.exit_code,
        ending.signal,
        ending.result,
    );
    let Some(run) = ended.fetch_optional(&mut *db).await? else {
        return Ok(false);
    };
    records::note_status(&mut *db, run_id, ending.status, ending.error.as_deref()).await?;
    let entries = run
        .freed
        .iter()
        .map(|id| Entry::new("issue.released", id, json!({})))
        .collect();
    audit::record(
        db,
        run.company_id,
        Actor::Agent(run.agent_id, &run.responsible_user_id),
        entries,
    )
    .await?;
    if run.started_at.is_some() && !run.busy {
        let failed = matches!(ending.status, RunStatus::Failed | RunStatus::TimedOut);
        set_agent_status(
            db,
            run.agent_id,
            if failed {
                AgentStatus::Error
            } else {
                AgentStatus::Idle
            },
        )
        .await?;
    }
    Ok(true)
}

/// Leaves a paused or terminated agent as it is.
pub(super) async fn set_agent_status(
    db: &mut PgConnection,
    agent_id: Uuid,
    status: AgentStatus,
) -> ApiResult<()> {
    sqlx::query!(
        "UPDATE agents SET status = $2, updated_at = now() WHERE id = $1 AND status IN ('active', 'idle', 'running', 'error') AND status <> $2",
        agent_id,
        status,
    )
    .execute(db)
    .await?;
    Ok(())
}
