//! Waking, cancelling and finishing on request.

use foldback_model::{
    ApiError, ApiResult, ErrorCode, FinishRun, IssueRef, Note, RecordPath, Run, RunStatus, Verdict,
    WakeAgent, WakeSource, Woken,
};
use serde_json::{Value, json};

use super::ending::{self, Ending};
use super::wakes::{self, Wake};
use crate::Caller;
use crate::access::{Lock, Need, needs};
use crate::agents::{self, AgentRecord};
use crate::idempotency::{self, Claim};

const MAX_PAYLOAD_BYTES: usize = 64 << 10;

pub async fn wake_agent(caller: &Caller, input: WakeAgent) -> ApiResult<Woken> {
    let payload = input.payload.clone().map(Value::Object).unwrap_or_default();
    if payload.to_string().len() > MAX_PAYLOAD_BYTES {
        return Err(ApiError::invalid("payload", "must be at most 64 KiB"));
    }
    let named = ["issueId", "taskId"]
        .into_iter()
        .find(|field| !payload[field].is_null());
    let task = named.map(|field| {
        payload[field]
            .as_str()
            .unwrap_or_default()
            .parse::<IssueRef>()
            .map_err(|problem| ApiError::invalid(&format!("payload.{field}"), problem))
    });
    let (_, agent) = AgentRecord::resolve(caller, &input.id, input.company_id).await?;
    let mut change = caller
        .change(agent.company_id, Lock::Shared, Need::Reader)
        .await?;
    let issue_id = match task.transpose()? {
        Some(reference) => Some(change.issue(&reference).await?.id),
        None => None,
    };
    change.member.require(Need::Writer)?;
    agents::require_insight(&change.member, agent.id)?;
    let claim = idempotency::claim(
        &mut change.tx,
        caller,
        ("wake", agent.id),
        &input.idempotency_key,
        &input,
    )
    .await?;
    if let Claim::Replay(id) = claim {
        return Ok(Woken::Queued(Box::new(
            change.member.find_run(&mut *change.tx, id).await?,
        )));
    }
    let state = sqlx::query!(
        r#"SELECT EXISTS (SELECT FROM runnable_agents WHERE id = $1) AS "runnable!",
               EXISTS (SELECT FROM held_issues WHERE issue_id = $2 AND mode = 'pause') AS "paused!""#,
        agent.id,
        issue_id,
    )
    .fetch_one(&mut *change.tx)
    .await?;
    if !state.runnable {
        return Err(ErrorCode::AgentNotActive
            .because("This agent is paused, over budget, not yet approved, or terminated"));
    }
    if state.paused {
        return Err(ErrorCode::IssuePaused.because("This task is paused; resume it first"));
    }
    if agent.config.runtime_config["heartbeat"]["wakeOnDemand"] == false {
        return Ok(Woken::Skipped {
            status: "skipped".into(),
            reason: "heartbeat.wakeOnDemand.disabled".into(),
        });
    }

    // That reason lifts limits, so only the server gives it.
    let reason = input
        .reason
        .as_deref()
        .filter(|reason| *reason != wakes::BLOCKERS_RESOLVED);
    let wake = Wake {
        source: input.source.unwrap_or(WakeSource::OnDemand),
        trigger_detail: input.trigger_detail.as_deref().unwrap_or("manual"),
        context: if payload.is_null() {
            json!({})
        } else {
            json!({ "payload": payload })
        },
        ..Wake::new(
            agent.id,
            caller.user_id(),
            issue_id,
            reason.unwrap_or("on_demand"),
        )
    };
    let id = wakes::enqueue(&mut change.tx, Some(&change.member), wake).await?;
    // The payload and the reason may quote whatever the calling run has read.
    needs::add_to_run(&mut change.tx, id, change.member.live_run_id().as_slice()).await?;
    idempotency::redirect(
        &mut change.tx,
        idempotency::digest(caller, ("wake", agent.id), &input.idempotency_key),
        id,
    )
    .await?;
    change.audit("run.requested", id, json!({ "agentId": agent.id }));
    let run = change.member.find_run(&mut *change.tx, id).await?;
    change.commit().await?;
    Ok(Woken::Queued(Box::new(run)))
}

pub use wake_agent as invoke_heartbeat;

/// Cancelling a run that has ended changes nothing.
pub async fn cancel_run(caller: &Caller, input: RecordPath) -> ApiResult<Run> {
    let mut change = caller
        .change(
            caller.run(input.id).await?.company_id,
            Lock::Exclusive,
            Need::Board,
        )
        .await?;
    change.member.run(&mut *change.tx, input.id).await?;
    let why = format!("Cancelled by {}", caller.person()?.name);
    if ending::end(
        &mut change.tx,
        input.id,
        &Ending::because(RunStatus::Cancelled, "cancelled", why),
    )
    .await?
    {
        change.audit("run.cancelled", input.id, json!({}));
    }
    let run = change.member.find_run(&mut *change.tx, input.id).await?;
    change.commit().await?;
    Ok(run)
}

/// A run can end itself even after losing access to its task.
pub async fn finish_run(caller: &Caller, input: FinishRun) -> ApiResult<Run> {
    if caller.live_run_id() != Some(input.id) {
        caller.run(input.id).await?;
        return Err(ErrorCode::Forbidden.because("Only a run itself reports that it has finished"));
    }
    let mut change = caller
        .change(caller.company_ids(None)[0], Lock::Exclusive, Need::Reader)
        .await?;
    let agent = AgentRecord::load(&mut change, caller.agent_id().unwrap_or_default()).await?;
    let secrets = caller
        .settings()
        .launch
        .secrets_of(&agent, caller.settings());
    let mut ending = match input.status {
        Some(Verdict::Failed) => {
            let why = input
                .error
                .as_ref()
                .and_then(Note::content)
                .unwrap_or("The agent reported a failure");
            Ending::because(
                RunStatus::Failed,
                "adapter_failed",
                super::launch::masked(why, &secrets),
            )
        }
        _ => Ending::success(),
    };
    ending.result = input
        .result_json
        .map(|result| super::launch::masked_json(Value::Object(result), &secrets));
    if ending::end(&mut change.tx, input.id, &ending).await? {
        change.audit("run.finished", input.id, json!({ "status": ending.status }));
    }
    let run = change.member.find_run(&mut *change.tx, input.id).await?;
    change.commit().await?;
    Ok(run)
}
