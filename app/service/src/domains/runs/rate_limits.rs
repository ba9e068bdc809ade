//! A run that is told to slow down holds up all of its agent's runs, and its timer.

use std::time::Duration;

use foldback_model::runs::{RunErrorCode, RunStatus};
use foldback_model::{AgentId, ApiResult, RunId};
use sqlx::PgConnection;

use super::Claimed;
use super::ending::{Ending, Outlook};
use super::going_on::back_off;

/// Whatever was asked for, a wrong clock or a slip must not stop an agent for good.
const LONGEST_WAIT: Duration = Duration::from_secs(24 * 60 * 60);
const SHORTEST_WAIT: Duration = Duration::from_secs(1);

impl Claimed {
    /// Notes how long the model's provider has asked the run to wait, or with None that its latest call was not limited.
    /// If its engine then gives up, the run ends as `rate_limited`.
    pub async fn note_rate_limit(&self, wait: Option<Duration>) -> ApiResult<()> {
        let update = sqlx::query!(
            "UPDATE runs SET rate_limited_until = clock_timestamp() + make_interval(secs => $2)
             WHERE id = $1 AND status = 'running'",
            self.id as _,
            wait.map(|wait| wait.min(LONGEST_WAIT).as_secs_f64()),
        );
        let updating = async { Ok(update.execute(&self.service.pool).await?) };
        self.service.step(updating).await?;
        Ok(())
    }

    /// Whether the provider answered the run's latest call with a rate limit.
    pub async fn is_rate_limited(&self) -> ApiResult<bool> {
        let query = sqlx::query_scalar!(
            r#"SELECT rate_limited_until IS NOT NULL AS "is_limited!" FROM runs WHERE id = $1"#,
            self.id as _,
        );
        let asking = async { Ok(query.fetch_one(&self.service.pool).await?) };
        self.service.step(asking).await
    }
}

/// The ending as it is to be stored. If it is `rate_limited`, it says how long the agent waits.
pub(super) async fn settle(
    db: &mut PgConnection,
    run_id: RunId,
    ending: &Ending,
) -> ApiResult<Ending> {
    let mut ending = ending.clone();
    if ending.status != RunStatus::Failed || ending.outlook != Outlook::MayPass {
        return Ok(ending);
    }
    let run = sqlx::query!(
        "SELECT attempt, ceil(extract(epoch FROM rate_limited_until - clock_timestamp()))::bigint AS seconds_left
         FROM runs WHERE id = $1",
        run_id as _,
    )
    .fetch_optional(db)
    .await?;
    let Some(run) = run else {
        return Ok(ending);
    };
    if let Some(seconds @ 1..) = run.seconds_left {
        ending.retry_after = Some(Duration::from_secs(seconds.unsigned_abs()));
    }
    if run.seconds_left.is_some() && ending.error_code == Some(RunErrorCode::AdapterFailed) {
        let mut why = String::from("The model's provider is limiting its calls, or is overloaded");
        if let Some(wait) = ending.retry_after {
            why += &format!(", and takes more in {} s", wait.as_secs());
        }
        ending.error = Some(why);
        ending.error_code = Some(RunErrorCode::RateLimited);
    }
    if ending.error_code == Some(RunErrorCode::RateLimited) {
        let wait = ending.retry_after.unwrap_or(back_off(run.attempt));
        ending.retry_after = Some(wait.clamp(SHORTEST_WAIT, LONGEST_WAIT));
    }
    Ok(ending)
}

/// For an agent that now has another address or connection, to which the limit may not apply.
pub(super) async fn forget(db: &mut PgConnection, agent_id: AgentId) -> ApiResult<()> {
    sqlx::query!(
        "UPDATE runs SET rate_limited_until = NULL WHERE agent_id = $1 AND rate_limited_until > now()",
        agent_id as _,
    )
    .execute(db)
    .await?;
    Ok(())
}
