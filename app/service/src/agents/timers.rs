//! A timer acts for whoever last changed it or its agent's steering.

use foldback_model::{ApiResult, RevisionSource};

use super::AgentRecord;
use super::ledger::{self, Cause};
use crate::access::Change;

/// For a member who is leaving. Nobody else's authority may take their place unasked.
pub(crate) async fn stop_timers_of(change: &mut Change, user_id: &str) -> ApiResult<()> {
    let agent_ids = sqlx::query_scalar!(
        r#"SELECT id AS "id!" FROM timers JOIN working_agents a ON a.id = agent_id WHERE a.company_id = $1 AND user_id = $2"#,
        change.member.company_id(),
        user_id,
    );
    let reason = "The person whom its timer acted for has left.".parse().ok();
    for id in agent_ids.fetch_all(&mut *change.tx).await? {
        let agent = AgentRecord::load(change, id).await?;
        let mut next = agent.config.clone();
        next.runtime_config["heartbeat"]["enabled"] = false.into();
        ledger::save(
            change,
            &agent,
            &next,
            Cause::new(RevisionSource::Patch, &reason),
        )
        .await?;
    }
    Ok(())
}
