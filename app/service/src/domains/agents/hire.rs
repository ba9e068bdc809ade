//! Creating an agent, and what happens to one that awaits approval. The operations are in `approvals/hiring.rs`.

use foldback_model::agents::{
    AdapterType, AgentConfig, AgentRole, AgentStatus, HireAgent, RevisionSource, UpdateAgent,
};
use foldback_model::{AgentId, ApiResult, Choice, first_chars};
use serde_json::json;

use super::config::{self, SentSettings};
use super::ledger::{self, Cause};
use super::{AgentRecord, authority, lifecycle};
use crate::kernel::{Caller, Change};

/// Leaves room for a number within the limit on names.
const NAME_STEM_CHARS: usize = 190;

/// Inserts a blank agent and edits it, so that revision 1 is written as every other is.
pub(crate) async fn insert_hire(
    change: &mut Change,
    caller: &Caller,
    id: AgentId,
    input: HireAgent,
    status: AgentStatus,
) -> ApiResult<AgentRecord> {
    authority::require_right_to_hire(&change.member)?;
    let inherited = Inherited::from_requester(change, status).await?;
    let blank = insert_blank(change, id, &input, status, &inherited).await?;

    let edit = as_edit(id, input);
    let mut next = config::edited(change, caller, &blank, &edit, SentSettings::Merge).await?;
    config::grant(&mut next, edit.permissions.unwrap_or_default());
    authority::require_within_reach(&change.member, &next)?;
    if inherited.budget_cents > 0 {
        authority::require_no_raise(
            &change.member,
            inherited.budget_cents,
            next.budget_monthly_cents,
        )?;
    }
    next.name = free_name(change, &blank, &next.name).await?;
    let cause = Cause::new(RevisionSource::Create, edit.reason.as_ref());
    ledger::save(change, &blank, &next, cause).await?;
    AgentRecord::load(change, id).await
}

/// The defaults that a hire takes from whoever asks for it.
struct Inherited {
    /// Also the most that it may get. 0 means no limit.
    budget_cents: i32,
    can_assign_tasks: bool,
}

impl Inherited {
    async fn from_requester(change: &mut Change, status: AgentStatus) -> ApiResult<Self> {
        let Some(requester_id) = change.member.agent_id() else {
            return Ok(Self {
                budget_cents: 0,
                can_assign_tasks: true,
            });
        };
        let requester = AgentRecord::load(change, requester_id).await?.config;
        // With no board to look at it, an agent's hire stays within the agent's own budget.
        let budget_cents = match status {
            AgentStatus::PendingApproval => 0,
            _ => requester.budget_monthly_cents,
        };
        Ok(Self {
            budget_cents,
            can_assign_tasks: requester.permissions.can_assign_tasks,
        })
    }
}

async fn insert_blank(
    change: &mut Change,
    id: AgentId,
    input: &HireAgent,
    status: AgentStatus,
    inherited: &Inherited,
) -> ApiResult<AgentRecord> {
    let runtime_config = match input.runtime_config {
        Some(_) => json!({}),
        None => json!({ "heartbeat": { "enabled": false, "maxConcurrentRuns": 20 } }),
    };
    let can_create_agents = input.role == Some(AgentRole::Ceo);
    let query = query_agents!(
        "INSERT INTO agents (id, company_id, name, url_key, role, status, adapter_type, adapter_config, runtime_config,
             budget_monthly_cents, can_create_agents, can_assign_tasks)
         VALUES ($1, $2, '', '', 'general', $3, $4, '{}', $5, $6, $7, $8) RETURNING",
        "",
        id as _,
        change.company_id() as _,
        status as _,
        AdapterType::Process.as_str(),
        runtime_config,
        inherited.budget_cents,
        can_create_agents,
        inherited.can_assign_tasks,
    );
    Ok(query.fetch_one(&mut *change.tx).await?)
}

fn as_edit(id: AgentId, hire: HireAgent) -> UpdateAgent {
    UpdateAgent {
        name: Some(hire.name),
        role: hire.role,
        title: hire.title.into(),
        icon: hire.icon.into(),
        reports_to: hire.reports_to.into(),
        capabilities: hire.capabilities.into(),
        adapter_type: hire.adapter_type,
        adapter_config: hire.adapter_config,
        runtime_config: hire.runtime_config,
        budget_monthly_cents: hire.budget_monthly_cents,
        metadata: hire.metadata.into(),
        permissions: hire.permissions,
        reason: hire.reason,
        ..UpdateAgent::of(id)
    }
}

/// Changes a pending agent whose approval is being resubmitted, and returns it as it then stands.
pub(crate) async fn revise_hire(
    change: &mut Change,
    caller: &Caller,
    agent: &AgentRecord,
    edit: &UpdateAgent,
    sent_settings: SentSettings,
) -> ApiResult<AgentRecord> {
    let mut next = config::edited(change, caller, agent, edit, sent_settings).await?;
    // A CEO gets the right to hire with the role, and so loses it with the role.
    if agent.config.role == AgentRole::Ceo && next.role != AgentRole::Ceo {
        next.permissions.can_create_agents = false;
    }
    config::grant(&mut next, edit.permissions.unwrap_or_default());
    authority::require_within_reach(&change.member, &next)?;
    let cause = Cause::new(RevisionSource::Resubmit, edit.reason.as_ref());
    ledger::save(change, agent, &next, cause).await?;
    AgentRecord::load(change, agent.id).await
}

/// For a pending agent whose approval is approved.
pub(crate) async fn activate_hire(change: &mut Change, agent_id: AgentId) -> ApiResult<()> {
    rename_if_taken(change, agent_id).await?;
    lifecycle::write_status(change, agent_id, AgentStatus::Idle).await
}

/// For a pending agent whose approval is rejected or cancelled.
pub(crate) async fn dismiss_hire(change: &mut Change, agent_id: AgentId) -> ApiResult<()> {
    lifecycle::write_status(change, agent_id, AgentStatus::Terminated).await
}

/// While the hire was hidden from them, someone may have given its name to another agent.
async fn rename_if_taken(change: &mut Change, agent_id: AgentId) -> ApiResult<()> {
    let agent = AgentRecord::load(change, agent_id).await?;
    let is_taken = sqlx::query_scalar!(
        r#"SELECT EXISTS (
               SELECT FROM agents
               WHERE company_id = $1 AND url_key = $2 AND status NOT IN ('pending_approval', 'terminated')
           ) AS "is_taken!""#,
        agent.company_id as _,
        agent.url_key,
    )
    .fetch_one(&mut *change.tx)
    .await?;
    if !is_taken {
        return Ok(());
    }
    let name = free_name(change, &agent, &agent.config.name).await?;
    let next = AgentConfig {
        name,
        ..agent.config.clone()
    };
    let cause = Cause::automatic("Another agent has taken its name.");
    ledger::save(change, &agent, &next, cause).await
}

/// `QA`, or else `QA 2`, `QA 3`, …
async fn free_name(change: &mut Change, agent: &AgentRecord, wanted: &str) -> ApiResult<String> {
    let taken = ledger::taken_keys(change, agent.id).await?;
    let stem = first_chars(wanted, NAME_STEM_CHARS);
    let mut name = wanted.to_owned();
    let mut number = 1;
    while taken.contains(&ledger::key_for(agent, &name)) {
        number += 1;
        name = format!("{stem} {number}");
    }
    Ok(name)
}
