//! Firing a routine by hand. It acts for the caller, so a run that does it continues its own chain of wakes.

use foldback_model::routines::{
    ConcurrencyPolicy, Firing, FiringSource, RoutineStatus, RunRoutine,
};
use foldback_model::{ApiError, ApiResult, ErrorCode, Subject};

use super::fire::{self, Occasion};
use super::record::{self, Record};
use super::{authority, firings, payload, triggers};
use crate::kernel::idempotency::{self, Claim};
use crate::kernel::{Caller, Change, Lock, reasons, restrictions};

pub async fn run_routine(caller: &Caller, input: RunRoutine) -> ApiResult<Firing> {
    let source = input.source.unwrap_or(FiringSource::Manual);
    if !matches!(source, FiringSource::Manual | FiringSource::Api) {
        return Err(ApiError::invalid("source", "must be manual or api"));
    }
    let payload = payload::quote(input.payload.clone().unwrap_or_default().into()).await?;
    let (mut change, routine) = record::change(caller, input.id, Lock::Shared).await?;
    let member = change.member.uncontained();
    let scope = ("routine run", Some(routine.id.uuid()));
    let key = &input.idempotency_key;
    let id = match idempotency::claim(&mut change.tx, caller, scope, key, &input).await? {
        Claim::New(id) => id,
        Claim::Replay(id) => {
            change.discard().await?;
            let member = caller.member_holding(Some(routine.company_id), record::NOUN)?;
            return firings::one(caller.pool(), &member, id).await;
        }
    };

    let mut routine = with_overrides(&mut change, routine, &input).await?;
    require_active(&mut change, &routine, &input).await?;
    // A private run's payload may quote private work, so it goes in a task of its own, which is private.
    if payload.is_some() && restrictions::private_run(&mut change).await?.is_some() {
        routine.concurrency_policy = ConcurrencyPolicy::AlwaysEnqueue;
    }
    let occasion = Occasion {
        id,
        payload,
        handoff_id: caller.current_issue(),
        ..Occasion::new(source, input.trigger_id)
    };
    Box::pin(fire::fire(&mut change, &routine, &occasion)).await?;
    change.commit().await?;
    firings::one(caller.pool(), &member, id).await
}

/// The routine as this one firing has it. Other work than usual does not join the usual task.
async fn with_overrides(
    change: &mut Change,
    mut routine: Record,
    input: &RunRoutine,
) -> ApiResult<Record> {
    let project_id = input.project_id.or(routine.project_id);
    let agent_id = input.assignee_agent_id.or(routine.assignee_agent_id);
    if project_id == routine.project_id && agent_id == routine.assignee_agent_id {
        return Ok(routine);
    }
    if let Some(id) = input.project_id {
        change.project(id).await?;
    }
    authority::require_editor(&change.member, agent_id)?;
    if routine.visibility.is_private() {
        let act = "fire a private routine for another agent or project";
        authority::require_managing_user(&change.member, &routine, act)?;
    }
    if let Some(id) = input.assignee_agent_id {
        reasons::require_active(change, &Subject::Agent(id), "assigneeAgentId").await?;
    }
    routine.project_id = project_id;
    routine.assignee_agent_id = agent_id;
    routine.concurrency_policy = ConcurrencyPolicy::AlwaysEnqueue;
    Ok(routine)
}

/// A paused routine may be fired by hand, to try it out.
async fn require_active(
    change: &mut Change,
    routine: &Record,
    input: &RunRoutine,
) -> ApiResult<()> {
    if routine.status == RoutineStatus::Archived {
        return Err(ErrorCode::RoutineNotActive.because("This routine is archived"));
    }
    let Some(trigger_id) = input.trigger_id else {
        return Ok(());
    };
    let trigger = triggers::find(&mut *change.tx, trigger_id).await?;
    let Some(trigger) = trigger.filter(|trigger| trigger.routine_id == routine.id) else {
        return Err(ApiError::not_found("Trigger"));
    };
    if !trigger.enabled {
        return Err(ErrorCode::RoutineNotActive.because("This trigger is switched off"));
    }
    Ok(())
}
