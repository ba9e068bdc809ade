//! Waking, cancelling and finishing on request.

use std::collections::BTreeSet;

use foldback_model::runs::{
    FinishRun, Run, RunErrorCode, RunStatus, Verdict, WakeAgent, WakeContext, WakeReason,
    WakeSource, Woken,
};
use foldback_model::{
    AgentId, ApiError, ApiResult, ErrorCode, Event, IssueId, IssueRef, JsonObject, Note,
    RecordPath, RunId, json_value,
};
use serde_json::Value;

use super::ending::{self, Ending, Outlook};
use super::enqueuing::{self, Wake};
use super::{answering, kept, launch, restarting};
use crate::domains::agents::{self, AgentRecord};
use crate::kernel::idempotency::{self, Claim};
use crate::kernel::{Caller, Change, Lock, Permission, restrictions};

const MAX_PAYLOAD_BYTES: usize = 64 << 10;

pub async fn wake_agent(caller: &Caller, input: WakeAgent) -> ApiResult<Woken> {
    if json_value(&input.payload)?.to_string().len() > MAX_PAYLOAD_BYTES {
        return Err(ApiError::invalid("payload", "must be at most 64 KiB"));
    }
    let (_, agent) = AgentRecord::resolve(caller, &input.id, input.company_id).await?;
    let mut change = caller
        .change(agent.company_id, Lock::Shared, Permission::Reader)
        .await?;
    let issue_id = match task_named_in(input.payload.as_ref())? {
        Some(reference) => Some(change.issue(&reference).await?.id),
        None => None,
    };
    change.member.require(Permission::Writer)?;
    agents::require_insight(&change.member, agent.id)?;

    let key = &input.idempotency_key;
    let key_scope = ("wake", Some(agent.id.uuid()));
    let claim = idempotency::claim(&mut change.tx, caller, key_scope, key, &input).await?;
    if let Claim::Replay(id) = claim {
        let run = change.member.find_run(&mut *change.tx, id).await?;
        change.discard().await?;
        return Ok(Woken::Queued(Box::new(run)));
    }
    require_wakeable(&mut change, agent.id, issue_id).await?;
    if agent.config.runtime_config["heartbeat"]["wakeOnDemand"] == false {
        change.discard().await?;
        return Ok(Woken::Skipped {
            status: "skipped".into(),
            reason: "heartbeat.wakeOnDemand.disabled".into(),
        });
    }

    let mut wake = Wake::new(agent.id, caller.user_id(), issue_id, reason_of(&input));
    wake.source = input.source.unwrap_or(WakeSource::OnDemand);
    wake.trigger_detail = input.trigger_detail.as_deref().unwrap_or("manual");
    wake.context = WakeContext {
        payload: input.payload.clone(),
        ..WakeContext::default()
    };
    let id = enqueuing::enqueue(&mut change.tx, Some(&change.member), wake).await?;
    // The payload and the reason may quote whatever the calling run has read.
    let calling_run = change.member.live_run_id().map(RunId::uuid);
    restrictions::add_to_run(&mut change.tx, id, calling_run.as_slice()).await?;
    // The wake may have joined a run that was queued already.
    let digest = idempotency::digest(caller, key_scope, key);
    idempotency::redirect(&mut change.tx, digest, id.uuid()).await?;

    change.emit(Event::RunRequested {
        id,
        agent_id: agent.id,
    });
    let run = change.member.find_run(&mut *change.tx, id).await?;
    change.commit().await?;
    Ok(Woken::Queued(Box::new(run)))
}

pub use wake_agent as invoke_heartbeat;

/// Wakes the agent of a task that has stalled, for the caller. The run is told as much of the wake of `earlier` as it
/// can read. The caller must be able to read that run.
pub(crate) async fn try_again(
    change: &mut Change,
    agent_id: AgentId,
    issue_id: IssueId,
    earlier: Option<RunId>,
) -> ApiResult<RunId> {
    require_wakeable(change, agent_id, Some(issue_id)).await?;
    let user_id = change.member.user_id().to_owned();
    let mut wake = Wake::new(agent_id, &user_id, Some(issue_id), WakeReason::OnDemand);
    wake.source = WakeSource::OnDemand;
    wake.trigger_detail = "manual";
    if let Some(earlier_id) = earlier {
        let past = restarting::load(&mut change.tx, earlier_id).await?;
        let reason = WakeReason::from_text(&past.reason);
        if reason != WakeReason::IssueFollowUp {
            wake.reason = reason;
        }
        wake.context = past.context.0;
        wake.earlier_run_id = earlier;
        // One person's order does not run with another's access.
        if past.user_id != user_id {
            restarting::drop_own_words(&mut wake);
        }
        restarting::narrow(&mut change.tx, &mut wake).await?;
        kept::forget_repeated(&mut change.tx, earlier_id, &wake.context).await?;
    }
    let id = restarting::repeat(&mut change.tx, Some(&change.member), wake).await?;
    change.emit(Event::RunRequested { id, agent_id });
    Ok(id)
}

fn task_named_in(payload: Option<&JsonObject>) -> ApiResult<Option<IssueRef>> {
    let Some(payload) = payload else {
        return Ok(None);
    };
    for field in ["issueId", "taskId"] {
        let value = payload.get(field).unwrap_or(&Value::Null);
        if value.is_null() {
            continue;
        }
        return match value.as_str().unwrap_or_default().parse::<IssueRef>() {
            Ok(reference) => Ok(Some(reference)),
            Err(problem) => Err(ApiError::invalid(&format!("payload.{field}"), problem)),
        };
    }
    Ok(None)
}

fn reason_of(input: &WakeAgent) -> WakeReason {
    match input.reason.as_deref().map(WakeReason::from_text) {
        // These reasons lift limits or may be dropped, so only the server gives them.
        Some(
            WakeReason::IssueBlockersResolved
            | WakeReason::IssueChildrenCompleted
            | WakeReason::IssueFollowUp,
        )
        | None => WakeReason::OnDemand,
        Some(reason) => reason,
    }
}

async fn require_wakeable(
    change: &mut Change,
    agent_id: AgentId,
    issue_id: Option<IssueId>,
) -> ApiResult<()> {
    let state = sqlx::query!(
        r#"SELECT EXISTS (SELECT FROM runnable_agents WHERE id = $1) AS "agent_may_run!",
               EXISTS (SELECT FROM held_issues WHERE issue_id = $2 AND mode = 'pause') AS "task_is_paused!""#,
        agent_id as _,
        issue_id as _,
    )
    .fetch_one(&mut *change.tx)
    .await?;
    if !state.agent_may_run {
        let problem = "This agent is paused, over budget, not yet approved, or terminated";
        return Err(ErrorCode::AgentNotActive.because(problem));
    }
    if state.task_is_paused {
        return Err(ErrorCode::IssuePaused.because("This task is paused; resume it first"));
    }
    Ok(())
}

/// Cancelling a run that has ended changes nothing.
pub async fn cancel_run(caller: &Caller, input: RecordPath<RunId>) -> ApiResult<Run> {
    let id = input.id;
    let company_id = caller.run(id).await?.company_id;
    let mut change = caller
        .change_to_end_run(company_id, id, Permission::Board)
        .await?;
    // Access may have ended before the lock was taken.
    change.member.run(&mut *change.tx, id).await?;
    let why = format!("Cancelled by {}", caller.person()?.name);
    let ending = Ending::cancelled(RunErrorCode::Cancelled, why);
    end_and_commit(change, id, &ending, Event::RunCancelled { id }).await
}

/// A run can end itself even after losing access to its task.
pub async fn finish_run(caller: &Caller, input: FinishRun) -> ApiResult<Run> {
    let id = input.id;
    let is_itself = caller.live_run_id() == Some(id);
    let agent_id = match caller.agent_id() {
        Some(agent_id) if is_itself => agent_id,
        _ => {
            caller.run(id).await?;
            return Err(
                ErrorCode::Forbidden.because("Only a run itself reports that it has finished")
            );
        }
    };
    let agent = AgentRecord::by_id(caller.pool(), agent_id).await?;
    let secrets = launch::log_secrets(&agent, caller.settings(), BTreeSet::new());
    if let Some(summary) = summary_in(&input) {
        let answer = launch::masked(summary, &secrets);
        Box::pin(answering::post_answer(caller, id, &answer)).await?;
    }
    // An agent belongs to exactly one company.
    let company_id = caller.company_ids(None)[0];
    let change = caller
        .change_to_end_run(company_id, id, Permission::Reader)
        .await?;
    let ending = reported_ending(input, &secrets);
    let status = ending.status;
    end_and_commit(change, id, &ending, Event::RunFinished { id, status }).await
}

fn summary_in(report: &FinishRun) -> Option<&str> {
    if report.status == Some(Verdict::Failed) {
        return None;
    }
    report.result_json.as_ref()?.get("summary")?.as_str()
}

fn reported_ending(report: FinishRun, secrets: &[String]) -> Ending {
    let mut ending = Ending::success();
    if report.status == Some(Verdict::Failed) {
        let error = report.error.as_ref().and_then(Note::content);
        let why = launch::masked(error.unwrap_or("The agent reported a failure"), secrets);
        ending = Ending::because(RunStatus::Failed, RunErrorCode::AdapterFailed, why)
            .with_outlook(Outlook::Final);
    }
    if let Some(result) = report.result_json {
        ending.result = Some(launch::masked_json(Value::Object(result), secrets));
    }
    ending
}

/// Emits `event` unless the run had ended already. Returns the run as it then stands.
async fn end_and_commit(
    mut change: Change,
    id: RunId,
    ending: &Ending,
    event: Event,
) -> ApiResult<Run> {
    let was_live = ending::end(&mut change.tx, id, ending).await?;
    let run = change.member.find_run(&mut *change.tx, id).await?;
    if was_live {
        change.emit(event);
        change.commit().await?;
    } else {
        change.discard().await?;
    }
    Ok(run)
}
