//! Who may see and change which agent.

use foldback_model::agents::{AgentConfig, AgentRole};
use foldback_model::{AgentId, ApiError, ApiResult, ErrorCode};

use super::secrets;
use crate::kernel::Member;

/// What an ordinary agent may not change about itself.
const PROTECTED_FIELDS: [&str; 5] = [
    "role",
    "status",
    "reportsTo",
    "budgetMonthlyCents",
    "permissions",
];

fn forbidden(why: impl Into<String>) -> ApiError {
    ErrorCode::Forbidden.because(why)
}

fn is_person_or_ceo(member: &Member) -> bool {
    member
        .agent()
        .is_none_or(|agent| agent.role == AgentRole::Ceo)
}

pub(super) fn require_person_or_ceo(member: &Member) -> ApiResult<()> {
    if is_person_or_ceo(member) {
        return Ok(());
    }
    Err(forbidden("Only the board or the CEO may do this"))
}

/// Whether the member can read this agent's settings and history.
pub(crate) fn has_insight(member: &Member, agent_id: AgentId) -> bool {
    is_person_or_ceo(member) || member.agent_id() == Some(agent_id)
}

pub(crate) fn require_insight(member: &Member, agent_id: AgentId) -> ApiResult<()> {
    if has_insight(member, agent_id) {
        return Ok(());
    }
    Err(forbidden(
        "An agent that is not the CEO has no access to another's configuration",
    ))
}

/// The right to set these fields of an agent, which are named as on the wire.
pub(super) fn require_right_to_edit(
    member: &Member,
    agent_id: AgentId,
    fields: &[String],
) -> ApiResult<()> {
    require_insight(member, agent_id)?;
    if is_person_or_ceo(member) {
        return Ok(());
    }
    for protected in PROTECTED_FIELDS {
        if fields.iter().any(|field| field == protected) {
            let problem = format!("Only the board or the CEO may change an agent's {protected}");
            return Err(forbidden(problem));
        }
    }
    Ok(())
}

/// 0 means no limit, so an agent may neither move a budget to 0 nor choose a figure where there was none.
pub(super) fn require_no_raise(member: &Member, from: i32, to: i32) -> ApiResult<()> {
    let keeps_or_lowers = to == from || (1..from).contains(&to);
    if member.agent().is_none() || keeps_or_lowers {
        return Ok(());
    }
    Err(forbidden(
        "Only the board raises a budget, or sets or removes its limit",
    ))
}

/// Otherwise an agent could roll itself back to a secret that the board took away.
pub(super) fn require_no_secret_returns(
    member: &Member,
    present: &AgentConfig,
    restored: &AgentConfig,
) -> ApiResult<()> {
    if member.agent().is_none() || secrets::all_of(restored).is_subset(&secrets::all_of(present)) {
        return Ok(());
    }
    Err(forbidden(
        "Only the board's rollback brings back a secret that was removed or replaced",
    ))
}

pub(super) fn require_right_to_hire(member: &Member) -> ApiResult<()> {
    if member.agent().is_none_or(|agent| agent.can_create_agents) {
        return Ok(());
    }
    Err(forbidden("This agent lacks canCreateAgents"))
}

/// A hire never gets more than the agent that asks for it holds.
pub(super) fn require_within_reach(member: &Member, hire: &AgentConfig) -> ApiResult<()> {
    require_right_to_hire(member)?;
    let Some(requester) = member.agent() else {
        return Ok(());
    };
    let exceeds_role = hire.role == AgentRole::Ceo && requester.role != AgentRole::Ceo;
    let exceeds_permissions = hire.permissions.can_assign_tasks && !requester.can_assign_tasks;
    if exceeds_role || exceeds_permissions {
        return Err(forbidden(
            "A hire cannot get a role or permission that its requester lacks",
        ));
    }
    Ok(())
}
