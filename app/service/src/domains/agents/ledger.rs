//! The one place that writes a configuration. A trigger refuses any commit that goes round it.

use std::collections::HashSet;

use foldback_model::agents::{AgentConfig, Reason, RevisionSource};
use foldback_model::{AgentId, ApiResult, ConfigRevisionId, ErrorCode, Event};
use serde_json::{Value, json};

use super::validate::validate;
use super::{AgentRecord, diff, org, steering};
use crate::kernel::Change;
use crate::kernel::url_key::url_key;

/// Why a configuration changes. Who changes it comes from the [`Change`].
pub(super) struct Cause<'a> {
    source: RevisionSource,
    reason: Option<&'a str>,
    restores: Option<ConfigRevisionId>,
}

impl<'a> Cause<'a> {
    pub fn new(source: RevisionSource, reason: Option<&'a Reason>) -> Self {
        Self {
            source,
            reason: reason.and_then(Reason::content).map(str::trim),
            restores: None,
        }
    }

    pub fn rollback(to: ConfigRevisionId, reason: Option<&'a Reason>) -> Self {
        Self {
            restores: Some(to),
            ..Self::new(RevisionSource::Rollback, reason)
        }
    }

    /// For an edit that follows from something else that the member did.
    pub fn automatic(reason: &'a str) -> Self {
        Self {
            source: RevisionSource::Patch,
            reason: Some(reason),
            restores: None,
        }
    }
}

struct NewRevision {
    id: ConfigRevisionId,
    before_snapshot: Value,
    after_snapshot: Value,
    steering_before: Value,
    steering_after: Value,
}

impl NewRevision {
    fn event(&self, id: AgentId, source: RevisionSource) -> Event {
        let revision_id = self.id;
        let fields = diff::changed_keys(&self.before_snapshot, &self.after_snapshot);
        match source {
            RevisionSource::Create => Event::AgentCreated {
                id,
                revision_id,
                fields,
            },
            RevisionSource::Rollback => Event::AgentRolledBack {
                id,
                revision_id,
                fields,
            },
            RevisionSource::Patch | RevisionSource::Permissions | RevisionSource::Resubmit => {
                Event::AgentUpdated {
                    id,
                    revision_id,
                    fields,
                }
            }
        }
    }
}

/// Checks `next`, stores it and appends its revision. If nothing differs, it writes and emits nothing.
pub(super) async fn save(
    change: &mut Change,
    agent: &AgentRecord,
    next: &AgentConfig,
    cause: Cause<'_>,
) -> ApiResult<()> {
    validate(next)?;
    if let Some(manager_id) = next.reports_to
        && next.reports_to != agent.config.reports_to
    {
        org::require_room_under(change, agent.id, manager_id).await?;
    }
    let key = free_key(change, agent, &next.name).await?;
    let Some(revision) = append(change, agent.id, next, &key, &cause).await? else {
        return Ok(());
    };
    change.emit(revision.event(agent.id, cause.source));
    if revision.steering_before != revision.steering_after {
        steering::update_trust(
            change,
            agent,
            &revision.steering_before,
            &revision.steering_after,
        )
        .await?;
    }
    if next.budget_monthly_cents != agent.config.budget_monthly_cents {
        change.emit(Event::AgentBudgetChanged { id: agent.id });
    }
    Ok(())
}

async fn append(
    change: &mut Change,
    agent_id: AgentId,
    next: &AgentConfig,
    key: &str,
    cause: &Cause<'_>,
) -> ApiResult<Option<NewRevision>> {
    let member = &change.member;
    let on_behalf_of = member.agent().map(|_| member.user_id());
    let query = sqlx::query_file_as!(
        NewRevision,
        "src/domains/agents/save_config.sql",
        agent_id as _,
        json!(next),
        key,
        cause.source as _,
        cause.reason,
        cause.restores as _,
        member.agent_id() as _,
        member.person_id(),
        on_behalf_of,
        member.run_id() as _,
    );
    Ok(query.fetch_optional(&mut *change.tx).await?)
}

/// The agent's URL key under this name, unless another agent has that key.
async fn free_key(change: &mut Change, agent: &AgentRecord, name: &str) -> ApiResult<String> {
    let key = key_for(agent, name);
    if key == agent.url_key {
        return Ok(key);
    }
    let taken = taken_keys(change, agent.id).await?;
    if taken.contains(&key) {
        let problem = format!("Another agent is named {name}, or nearly so");
        return Err(ErrorCode::AlreadyExists.because(problem));
    }
    Ok(key)
}

/// An agent keeps its key for as long as its name, even one that an earlier release made in another way.
pub(super) fn key_for(agent: &AgentRecord, name: &str) -> String {
    if name == agent.config.name {
        return agent.url_key.clone();
    }
    url_key(name, "agent")
}

/// The keys of the other agents that the caller can see, and the keys that their names would get today.
pub(super) async fn taken_keys(
    change: &mut Change,
    agent_id: AgentId,
) -> ApiResult<HashSet<String>> {
    let others = sqlx::query!(
        r#"SELECT url_key AS "url_key!", name AS "name!" FROM readable_agents($1)
           WHERE status <> 'terminated' AND id <> $2"#,
        change.member.reader() as _,
        agent_id as _,
    )
    .fetch_all(&mut *change.tx)
    .await?;
    let mut keys = HashSet::new();
    for other in others {
        keys.insert(url_key(&other.name, "agent"));
        keys.insert(other.url_key);
    }
    Ok(keys)
}
