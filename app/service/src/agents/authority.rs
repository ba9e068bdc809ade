//! Who may see and change which agent.

use foldback_model::{AgentConfig, AgentRole, ApiError, ApiResult, ErrorCode};
use uuid::Uuid;

use super::secrets;
use crate::access::Member;

/// What an ordinary agent may not change about itself.
const PROTECTED: [&str; 5] = [
    "role",
    "status",
    "reportsTo",
    "budgetMonthlyCents",
    "permissions",
];

fn forbidden(why: impl Into<String>) -> ApiError {
    ErrorCode::Forbidden.because(why)
}

/// A person, or the CEO.
fn governs(member: &Member) -> bool {
    member
        .agent()
        .is_none_or(|agent| agent.role == AgentRole::Ceo)
}

pub(super) fn require_governor(member: &Member) -> ApiResult<()> {
    if governs(member) {
        Ok(())
    } else {
        Err(forbidden("Only the board or the CEO may do this"))
    }
}

/// The right to read an agent's settings and history.
pub(crate) fn require_insight(member: &Member, agent_id: Uuid) -> ApiResult<()> {
    if governs(member) || member.agent_id() == Some(agent_id) {
        return Ok(());
    }
    Err(forbidden(
        "An agent that is not the CEO has no access to another's configuration",
    ))
}

/// The right to set these fields of an agent.
pub(super) fn require_edit(
    member: &Member,
    agent_id: Uuid,
    sets: impl Fn(&str) -> bool,
) -> ApiResult<()> {
    require_insight(member, agent_id)?;
    match PROTECTED
        .into_iter()
        .find(|field| !governs(member) && sets(field))
    {
        Some(field) => Err(forbidden(format!(
            "Only the board or the CEO may change an agent's {field}"
        ))),
        None => Ok(()),
    }
}

/// 0 means no limit, so an agent may neither move a budget to 0 nor choose a figure where there was none.
pub(super) fn require_no_raise(member: &Member, from: i32, to: i32) -> ApiResult<()> {
    if member.agent().is_some() && to != from && !(1..from).contains(&to) {
        return Err(forbidden(
            "Only the board raises a budget, or sets or removes its limit",
        ));
    }
    Ok(())
}

/// Otherwise an agent could roll itself back to a secret that the board took away.
pub(super) fn require_no_secret_returns(
    member: &Member,
    present: &AgentConfig,
    restored: &AgentConfig,
) -> ApiResult<()> {
    if member.agent().is_some() && !secrets::all_of(restored).is_subset(&secrets::all_of(present)) {
        return Err(forbidden(
            "Only the board's rollback brings back a secret that was removed or replaced",
        ));
    }
    Ok(())
}

pub(super) fn require_right_to_hire(member: &Member) -> ApiResult<()> {
    if member.agent().is_none_or(|agent| agent.can_create_agents) {
        Ok(())
    } else {
        Err(forbidden("This agent lacks canCreateAgents"))
    }
}

/// A hire never gets more than the agent that asks for it holds.
pub(super) fn require_within_reach(member: &Member, hire: &AgentConfig) -> ApiResult<()> {
    require_right_to_hire(member)?;
    let Some(requester) = member.agent() else {
        return Ok(());
    };
    if (hire.role == AgentRole::Ceo && !governs(member))
        || (hire.permissions.can_assign_tasks && !requester.can_assign_tasks)
    {
        return Err(forbidden(
            "A hire cannot get a role or permission that its requester lacks",
        ));
    }
    Ok(())
}
