//! Changing an agent's configuration: by PATCH, by its permissions route, and by rollback.

use foldback_model::agents::{
    Agent, AgentConfig, AgentStatus, DroppedSecrets, RequestedPermissions, RevisionNumber,
    RevisionSource, RollBack, UpdateAgent, UpdatePermissions,
};
use foldback_model::{AgentId, ApiError, ApiResult, ConnectionId, ErrorCode};
use serde_json::json;

use super::config::{self, SentSettings};
use super::history::StoredRevision;
use super::ledger::{self, Cause};
use super::{AgentRecord, authority, diff, lifecycle};
use crate::kernel::{Caller, Change, Permission};

pub async fn update_agent(caller: &Caller, input: UpdateAgent) -> ApiResult<Agent> {
    let (mut change, agent) = AgentRecord::change(caller, &input.id, input.company_id).await?;
    authority::require_right_to_edit(&change.member, agent.id, &fields_set_by(&input))?;
    if input.permissions.is_some() {
        let problem = "change only through PATCH /api/agents/{id}/permissions";
        return Err(ApiError::invalid("permissions", problem));
    }
    if let Some(budget) = input.budget_monthly_cents {
        authority::require_no_raise(
            &change.member,
            agent.config.budget_monthly_cents,
            budget.get(),
        )?;
    }
    require_editable(&agent, input.expected_revision)?;

    let next = config::edited(&mut change, caller, &agent, &input, SentSettings::Merge).await?;
    let cause = Cause::new(RevisionSource::Patch, input.reason.as_ref());
    ledger::save(&mut change, &agent, &next, cause).await?;
    if let Some(status) = input.status {
        // A new budget may pause or resume the agent, and the status that was asked for has the last word.
        change.dispatch().await?;
        lifecycle::set_status(&mut change, &agent, status).await?;
    }
    agent.finish(change).await
}

pub async fn preview_dropped_secrets(
    caller: &Caller,
    input: UpdateAgent,
) -> ApiResult<DroppedSecrets> {
    let (member, agent) = AgentRecord::resolve(caller, &input.id, input.company_id).await?;
    member.require(Permission::Board)?;
    let paths = config::dropped_secrets(&agent.config, &input)?;
    Ok(DroppedSecrets { paths })
}

/// The fields that the request gives a value, and `reportsTo` if it is cleared.
fn fields_set_by(input: &UpdateAgent) -> Vec<String> {
    let sent = json!(input);
    let mut fields = Vec::new();
    for (name, value) in sent.as_object().into_iter().flatten() {
        if !value.is_null() {
            fields.push(name.clone());
        }
    }
    fields.sort();
    if !input.reports_to.is_keep() {
        fields.push("reportsTo".into());
    }
    fields
}

pub async fn update_agent_permissions(
    caller: &Caller,
    input: UpdatePermissions,
) -> ApiResult<Agent> {
    let (mut change, agent) = AgentRecord::change(caller, &input.id, input.company_id).await?;
    authority::require_person_or_ceo(&change.member)?;
    require_editable(&agent, input.expected_revision)?;

    let requested = RequestedPermissions {
        can_create_agents: input.can_create_agents,
        can_assign_tasks: input.can_assign_tasks,
    };
    let mut next = agent.config.clone();
    config::grant(&mut next, requested);
    let cause = Cause::new(RevisionSource::Permissions, input.reason.as_ref());
    ledger::save(&mut change, &agent, &next, cause).await?;
    agent.finish(change).await
}

pub async fn roll_back_config(caller: &Caller, input: RollBack) -> ApiResult<Agent> {
    let (mut change, agent) = AgentRecord::change(caller, &input.id, input.company_id).await?;
    let member = &change.member;
    let revision = StoredRevision::find(&mut *change.tx, member, &agent, input.revision_id).await?;
    let present = &agent.config;
    let next = revision.restored(&agent)?;

    let changed_fields = diff::changed_keys(&json!(present), &json!(next));
    authority::require_right_to_edit(member, agent.id, &changed_fields)?;
    authority::require_no_raise(
        member,
        present.budget_monthly_cents,
        next.budget_monthly_cents,
    )?;
    authority::require_no_secret_returns(member, present, &next)?;
    require_editable(&agent, input.expected_revision)?;

    let cause = Cause::rollback(revision.id, input.reason.as_ref());
    ledger::save(&mut change, &agent, &next, cause).await?;
    agent.finish(change).await
}

/// The board's answer to an overspend. The agent resumes when the change's events are dispatched.
pub(crate) async fn raise_budget(
    change: &mut Change,
    agent_id: AgentId,
    cents: i32,
) -> ApiResult<()> {
    let agent = AgentRecord::load(change, agent_id).await?;
    lifecycle::require_working(&agent)?;
    let next = AgentConfig {
        budget_monthly_cents: cents,
        ..agent.config.clone()
    };
    let cause = Cause::automatic("The budget was reached");
    ledger::save(change, &agent, &next, cause).await
}

/// For the replacement of a model connection, which must show in the agent's history like any change of steering.
pub(crate) async fn move_to_connection(
    change: &mut Change,
    agent_id: AgentId,
    connection_id: ConnectionId,
    reason: &str,
) -> ApiResult<()> {
    let agent = AgentRecord::load(change, agent_id).await?;
    let mut next = agent.config.clone();
    next.adapter_config["connectionId"] = json!(connection_id);
    ledger::save(change, &agent, &next, Cause::automatic(reason)).await
}

fn require_editable(agent: &AgentRecord, expected: Option<RevisionNumber>) -> ApiResult<()> {
    if agent.status == AgentStatus::PendingApproval {
        let problem =
            "This agent awaits approval as it is. To change it, request a revision and resubmit.";
        return Err(ErrorCode::PendingApprovalAgentConfigFrozen.because(problem));
    }
    lifecycle::require_working(agent)?;
    let current = agent.revision_number;
    if expected.is_some_and(|expected| expected.get() != current) {
        let problem = format!("This agent is at revision {current} by now; load it again");
        let details = json!({ "currentRevision": current });
        return Err(ErrorCode::StaleRevision
            .because(problem)
            .with_details(details));
    }
    Ok(())
}
