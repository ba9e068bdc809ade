//! An agent's own report of what it has spent.

use chrono::{Days, Utc};
use foldback_model::costs::{CostEvent, ReportCost};
use foldback_model::{
    ApiError, ApiResult, CostEventId, ErrorCode, Event, IssueId, Money, Offset, RunId,
};

use super::recording::{self, NewCost};
use crate::domains::agents::AgentRecord;
use crate::kernel::idempotency::{self, Claim};
use crate::kernel::{Caller, Change, Created, Lock, Permission};

pub async fn report_cost(caller: &Caller, input: ReportCost) -> ApiResult<Created<CostEvent>> {
    let occurred_at = input.occurred_at.map_or(Utc::now(), |moment| moment.0);
    if occurred_at > Utc::now() + Days::new(1) {
        return Err(ApiError::invalid("occurredAt", "must not be in the future"));
    }
    // Even a viewer's run spends money.
    let permission = if caller.live_run_id().is_some() {
        Permission::Reader
    } else {
        Permission::Writer
    };
    let mut change = caller
        .change(input.company_id, Lock::Shared, permission)
        .await?;
    let agent_id = AgentRecord::load(&mut change, input.agent_id).await?.id;
    let spent_on = resolve_work(&mut change, caller, &input).await?;
    if caller.agent_id().is_some_and(|id| id != agent_id) {
        return Err(ErrorCode::Forbidden.because("An agent reports only its own costs"));
    }

    let key_scope = ("cost", Some(agent_id.uuid()));
    let claim = idempotency::claim(
        &mut change.tx,
        caller,
        key_scope,
        &input.idempotency_key,
        &input,
    )
    .await?;
    let id = match claim {
        Claim::New(id) => id,
        Claim::Replay(id) => {
            let earlier = find(&mut change, id).await?;
            change.discard().await?;
            return Ok(Created::earlier(earlier));
        }
    };
    let cost = NewCost {
        id,
        company_id: input.company_id,
        agent_id,
        issue_id: spent_on.issue_id,
        project_id: input.project_id,
        run_id: spent_on.run_id,
        reported_by_run_id: caller.live_run_id(),
        provider: &input.provider,
        model: &input.model,
        cost_cents: Some(input.cost_cents.get().cents()),
        input_tokens: input.input_tokens.map_or(0, Offset::get),
        cached_input_tokens: input.cached_input_tokens.map_or(0, Offset::get),
        output_tokens: input.output_tokens.map_or(0, Offset::get),
        occurred_at,
    };
    recording::store(&mut change.tx, &cost).await?;
    let event = find(&mut change, id).await?;
    change.emit(Event::CostReported { id, agent_id });
    change.commit().await?;
    Ok(Created::fresh(event))
}

/// What the money was spent on.
struct Work {
    issue_id: Option<IssueId>,
    run_id: Option<RunId>,
}

/// The caller must be able to read all that the report names. What it leaves out comes from the run.
async fn resolve_work(change: &mut Change, caller: &Caller, input: &ReportCost) -> ApiResult<Work> {
    let mut work = Work {
        issue_id: caller.current_issue(),
        run_id: caller.live_run_id(),
    };
    if let Some(reference) = &input.issue_id {
        let issue = change.issue(reference).await?;
        work.issue_id = Some(issue.id);
    }
    if let Some(id) = input.project_id {
        change.project(id).await?;
    }
    if let Some(id) = input.heartbeat_run_id
        && work.run_id != Some(id)
    {
        let run = change.member.run(&mut *change.tx, id).await?;
        if run.agent_id != input.agent_id {
            return Err(
                ErrorCode::Unsupported.because("heartbeatRunId must name a run of this agent")
            );
        }
        let issue_of_run = run.content.as_ref().and_then(|content| content.issue_id);
        work.issue_id = work.issue_id.or(issue_of_run);
        work.run_id = Some(id);
    }
    Ok(work)
}

async fn find(change: &mut Change, id: CostEventId) -> ApiResult<CostEvent> {
    let event = sqlx::query_as!(
        CostEvent,
        r#"SELECT id, company_id, agent_id, issue_id, project_id, heartbeat_run_id, provider, model,
               cost_cents::float8 AS "cost_cents!: Money", input_tokens, cached_input_tokens, output_tokens,
               occurred_at, created_at
           FROM cost_events WHERE id = $1"#,
        id as _
    );
    Ok(event.fetch_one(&mut *change.tx).await?)
}
