//! Who may do what with a routine that they can read.
//!
//! Any board member may edit it, as with a task, and it then acts for them. Whatever changes who can read it or its
//! tasks takes a *manager*: its owner, or an admin.

use foldback_model::companies::Role;
use foldback_model::{AgentId, ApiResult, ErrorCode};

use super::record::Record;
use crate::kernel::{Member, Permission};

/// `assignee_id` is the routine's agent.
pub(super) fn require_editor(member: &Member, assignee_id: Option<AgentId>) -> ApiResult<()> {
    member.require(Permission::Writer)?;
    if member.is_outsider() {
        let problem = "An agent that acts for a plugin cannot change or fire a routine";
        return Err(ErrorCode::Forbidden.because(problem));
    }
    if member.agent_id().is_some() && member.agent_id() != assignee_id {
        let problem = "An agent may manage only the routines that are assigned to itself";
        return Err(ErrorCode::Forbidden.because(problem));
    }
    Ok(())
}

/// Passes a manager's agent too.
pub(super) fn require_managing_user(member: &Member, routine: &Record, act: &str) -> ApiResult<()> {
    let is_owner = member.user_id() == routine.created_by_user_id;
    if is_owner || member.role() >= Role::Admin {
        return Ok(());
    }
    let problem = format!("Only the routine's owner or an admin may {act}");
    Err(ErrorCode::ManagerRequired.because(problem))
}

pub(super) fn require_manager(member: &Member, routine: &Record, act: &str) -> ApiResult<()> {
    member.require(Permission::Board)?;
    require_managing_user(member, routine, act)
}

/// No agent gets a webhook's secret, because with it a run could start a chain of wakes of its own, or write from
/// outside its containment. A secret outlasts its holder's access, so on a private routine it takes a manager.
pub(super) fn require_may_set_webhooks(member: &Member, routine: &Record) -> ApiResult<()> {
    member.require(Permission::Board)?;
    if routine.visibility.is_private() {
        require_managing_user(member, routine, "set up a private routine's webhooks")?;
    }
    Ok(())
}
