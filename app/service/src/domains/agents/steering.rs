//! What a change of an agent's steering does to each sponsor's trust. `trust.rs` explains the terms.

use std::collections::BTreeSet;

use foldback_model::{AgentId, ApiResult};
use serde_json::{Value, json};
use sqlx::PgConnection;

use super::AgentRecord;
use crate::kernel::Change;
use crate::kernel::sponsors::{self, Among};

/// After the agent's steering has gone from `before` to `after`. `agent` is as it was.
pub(super) async fn update_trust(
    change: &mut Change,
    agent: &AgentRecord,
    before: &Value,
    after: &Value,
) -> ApiResult<()> {
    suspend_unsponsored(&mut change.tx, agent, before).await?;
    sponsors::replace_absent(change, Among::OfAgent(agent.id)).await?;
    if let Some(user_id) = change.member.person_id() {
        trust_own_change(&mut change.tx, agent.id, user_id, before, after).await?;
    }
    suspend_or_restore(&mut change.tx, agent, after).await
}

/// Reasons that nobody gave, such as imported ones, were trusted as the agent stood. They get the empty user id as a
/// sponsor, so that they can be suspended like any other.
async fn suspend_unsponsored(
    db: &mut PgConnection,
    agent: &AgentRecord,
    before: &Value,
) -> ApiResult<()> {
    sqlx::query_file!(
        "src/domains/agents/suspend_unsponsored.sql",
        agent.id as _,
        before,
        agent.revision_number,
        agent.company_id as _,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// A person need not confirm their own change.
async fn trust_own_change(
    db: &mut PgConnection,
    agent_id: AgentId,
    user_id: &str,
    before: &Value,
    after: &Value,
) -> ApiResult<()> {
    let trusted = sqlx::query_scalar!(
        "SELECT steering FROM agent_trust WHERE agent_id = $1 AND user_id = $2",
        agent_id as _,
        user_id,
    )
    .fetch_optional(&mut *db)
    .await?;
    let Some(mut trusted) = trusted else {
        return Ok(());
    };
    apply_change(&mut trusted, before, after);
    sqlx::query!(
        "UPDATE agent_trust SET steering = $3 WHERE agent_id = $1 AND user_id = $2",
        agent_id as _,
        user_id,
        trusted,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Trust is suspended exactly while what was trusted differs from the agent's steering. A new suspension records the
/// revision to roll back to.
async fn suspend_or_restore(
    db: &mut PgConnection,
    agent: &AgentRecord,
    steering: &Value,
) -> ApiResult<()> {
    sqlx::query!(
        "UPDATE agent_trust SET
             suspended_at = CASE WHEN steering <> $2 THEN coalesce(suspended_at, now()) END,
             revision_number = CASE
                 WHEN steering = $2 THEN NULL WHEN suspended_at IS NULL THEN $3 ELSE revision_number
             END
         WHERE agent_id = $1",
        agent.id as _,
        steering,
        agent.revision_number,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Writes into `trusted` what differs between `before` and `after`, and nothing else.
fn apply_change(trusted: &mut Value, before: &Value, after: &Value) {
    let (Value::Object(fields), Value::Object(old), Value::Object(new)) =
        (&mut *trusted, before, after)
    else {
        *trusted = after.clone();
        return;
    };
    let names: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    for name in names {
        if old.get(name) == new.get(name) {
            continue;
        }
        let Some(value) = new.get(name) else {
            fields.remove(name);
            continue;
        };
        // Editing one setting of an object that someone else added must not vouch for its other settings.
        let field = fields.entry(name).or_insert_with(|| json!({}));
        apply_change(field, &before[name], value);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_vouches_only_for_what_it_touches() {
        let mut trusted = json!({ "url": "ours", "timeout": 1, "old": 1 });
        let before = json!({ "url": "theirs", "timeout": 1, "old": 1, "template": { "to": "them", "size": 1 } });
        let after =
            json!({ "url": "theirs", "timeout": 2, "template": { "to": "them", "size": 2 } });
        apply_change(&mut trusted, &before, &after);
        assert_eq!(
            trusted,
            json!({ "url": "ours", "timeout": 2, "template": { "size": 2 } })
        );
    }
}
