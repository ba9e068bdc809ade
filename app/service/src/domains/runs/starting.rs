//! Takes one run off the queue, while other writers go on.
//!
//! Until the run's row is locked, a wake can still coalesce into it. Until the budgets are locked, a cost report can
//! still reach one. Until its workspace is locked, that can still gain restrictions. But these locks must come after
//! the write to the run's task, which depends on whether the run starts. So a start makes a plan, takes its locks in
//! order, and then checks that the plan still stands.

use std::collections::BTreeSet;

use foldback_model::runs::{Reach, RunEventKind, RunStatus, WakeReason};
use foldback_model::{ApiResult, Event, RunId};
use serde_json::json;

use super::folders::{self, RunWorkspace};
use super::queue::{Claimed, LEASE};
use super::refusal::Refusal;
use super::{AcpLaunch, Launch, agent_status, briefing, homes, kept, launch, records, workspaces};
use crate::domains::agents::AgentRecord;
use crate::domains::issues::store::status::{self as task_status, StartingRun};
use crate::kernel::unfiltered::live_runs::{self, QueuedRun};
use crate::kernel::{Actor, PartLock, Service, Transaction, tokens};

pub(super) enum Outcome {
    Started(Box<Claimed>),
    /// It was refused, or now waits for a workspace.
    SetAside,
    /// Another transaction has changed the facts, so this one must be discarded.
    Overtaken,
}

#[derive(PartialEq)]
struct Plan {
    run: QueuedRun,
    step: Step,
}

#[derive(PartialEq)]
enum Step {
    Refuse(Refusal),
    /// For this other run to leave the workspace.
    WaitFor(RunId),
    /// Only a local agent with a task can have a workspace.
    Start(Option<RunWorkspace>),
}

/// Needs the locks of the queue, the run and the run's task.
pub(super) async fn try_to_start(
    service: &Service,
    tx: &mut Transaction,
    run_id: RunId,
) -> ApiResult<Outcome> {
    let Some(plan) = make_plan(tx, run_id).await? else {
        return Ok(Outcome::Overtaken);
    };
    if let Step::Start(workspace) = &plan.step {
        check_out_own_task(tx, &plan.run).await?;
        lock_run_row(tx, run_id).await?;
        tx.take(PartLock::Budgets(plan.run.company_id)).await?;
        agent_status::run_started(tx, plan.run.agent_id).await?;
        if let Some(id) = workspace.as_ref().and_then(|choice| choice.id) {
            tx.take(PartLock::Workspace(id)).await?;
        }
    } else {
        lock_run_row(tx, run_id).await?;
    }
    let confirmed = make_plan(tx, run_id).await?;
    if confirmed.as_ref() != Some(&plan) {
        return Ok(Outcome::Overtaken);
    }

    match plan.step {
        Step::Refuse(refusal) => {
            refusal.apply(tx, &plan.run).await?;
            Ok(Outcome::SetAside)
        }
        Step::WaitFor(other_id) => {
            wait_for(tx, run_id, other_id).await?;
            Ok(Outcome::SetAside)
        }
        Step::Start(workspace) => {
            let claimed = start(service, tx, &plan.run, workspace).await?;
            Ok(Outcome::Started(Box::new(claimed)))
        }
    }
}

/// None if the run is no longer queued, or no longer due.
async fn make_plan(tx: &mut Transaction, run_id: RunId) -> ApiResult<Option<Plan>> {
    let Some(run) = live_runs::queued(tx, run_id).await? else {
        return Ok(None);
    };
    if run.must_wait {
        return Ok(None);
    }
    let step = next_step(tx, &run).await?;
    Ok(Some(Plan { run, step }))
}

async fn next_step(tx: &mut Transaction, run: &QueuedRun) -> ApiResult<Step> {
    if let Some(refusal) = Refusal::of(run) {
        return Ok(Step::Refuse(refusal));
    }
    if !run.is_process {
        return Ok(Step::Start(None));
    }
    let workspace = folders::choose(tx, run.id).await?;
    match workspace.as_ref().and_then(|choice| choice.blocking_run_id) {
        Some(other_id) => Ok(Step::WaitFor(other_id)),
        None => Ok(Step::Start(workspace)),
    }
}

/// A task that is the agent's own and ready for work is checked out at the start, so that the agent need not do it.
async fn check_out_own_task(tx: &mut Transaction, run: &QueuedRun) -> ApiResult<()> {
    let Some(issue_id) = run.issue_id else {
        return Ok(());
    };
    let starting = StartingRun {
        run_id: run.id,
        issue_id,
        agent_id: run.agent_id,
        responsible_user_id: &run.user_id,
        blockers_resolved: WakeReason::from_text(&run.wake_reason)
            == WakeReason::IssueBlockersResolved,
    };
    if task_status::start_for_run(tx, starting).await? {
        let actor = Actor::Agent(run.agent_id, run.user_id.clone());
        tx.emit(
            run.company_id,
            actor,
            Event::IssueCheckedOut { id: issue_id },
        );
    }
    Ok(())
}

/// From here on, a wake waits for the commit. If it then finds the run started, it queues another.
async fn lock_run_row(tx: &mut Transaction, run_id: RunId) -> ApiResult<()> {
    sqlx::query!("SELECT FROM runs WHERE id = $1 FOR UPDATE", run_id as _)
        .execute(&mut **tx)
        .await?;
    Ok(())
}

async fn wait_for(tx: &mut Transaction, run_id: RunId, other_id: RunId) -> ApiResult<()> {
    sqlx::query!(
        "UPDATE runs SET waits_for_run_id = $2 WHERE id = $1",
        run_id as _,
        other_id as _
    )
    .execute(&mut **tx)
    .await?;
    Ok(())
}

async fn start(
    service: &Service,
    tx: &mut Transaction,
    run: &QueuedRun,
    workspace: Option<RunWorkspace>,
) -> ApiResult<Claimed> {
    let token = tokens::generate(tokens::RUN_TOKEN_PREFIX)?;
    let reach = mark_running(tx, run.id, &token).await?;

    let agent = AgentRecord::by_id(&mut **tx, run.agent_id).await?;
    let mut launch = resolve_launch(service, tx, run.id, &agent).await?;
    let (needs_folder, needs_home) = match &launch {
        Ok(Launch::Acp(acp)) => {
            note_engine(tx, run.id, acp).await?;
            (true, true)
        }
        Ok(Launch::Process(process)) => (process.folder.is_none(), reach != Reach::Uncontained),
        Ok(Launch::Http(_)) | Err(_) => (false, false),
    };
    let mut folder = None;
    let mut working_copy = None;
    let mut new_folder = None;
    let mut other_secrets = BTreeSet::from([token.clone()]);
    if needs_folder && let Some(choice) = workspace {
        if let Some(id) = choice.id {
            // The run may print a file in which an earlier one left its secrets.
            let left = workspaces::secrets_given_in(&mut **tx, &service.settings, id).await?;
            other_secrets.extend(left);
        }
        match folders::provide(service, tx, run.id, choice).await? {
            Ok(provided) => {
                folder = Some(provided.path);
                working_copy = provided.working_copy;
                new_folder = provided.why_new;
            }
            Err(why) => launch = Err(why),
        }
    }
    let mut home = None;
    if needs_home {
        home = Some(homes::provide(service, tx, run.id).await?);
    }
    let secrets = launch::log_secrets(&agent, &service.settings, other_secrets);
    kept::hand_over(tx, run.id).await?;
    let briefing = briefing::of(tx, run.id).await?;
    Ok(Claimed {
        id: run.id,
        agent_id: run.agent_id,
        user_id: run.user_id.clone(),
        issue_id: run.issue_id,
        reach,
        token,
        launch,
        briefing,
        workspace: folder,
        working_copy,
        new_folder,
        home,
        secrets,
        company_id: run.company_id,
        service: service.clone(),
    })
}

async fn mark_running(tx: &mut Transaction, run_id: RunId, token: &str) -> ApiResult<Reach> {
    let reach = sqlx::query_scalar!(
        "UPDATE runs r SET status = 'running', started_at = clock_timestamp(), token_hash = $2,
             lease_ends_at = clock_timestamp() + make_interval(secs => $3),
             adapter_type = a.adapter_type, agent_revision = a.revision_number, reach = reach_at_start(r)
         FROM agents a WHERE r.id = $1 AND a.id = r.agent_id RETURNING r.reach",
        run_id as _,
        tokens::digest(token),
        LEASE.as_secs_f64(),
    )
    .fetch_one(&mut **tx)
    .await?;
    records::note_status(&mut **tx, run_id, RunStatus::Running, None).await?;
    Ok(reach)
}

async fn note_engine(tx: &mut Transaction, run_id: RunId, acp: &AcpLaunch) -> ApiResult<()> {
    let connection_id = acp.connection.as_ref().map(|connection| connection.id);
    sqlx::query!(
        "UPDATE runs SET engine = $2, connection_id = $3, model = $4 WHERE id = $1",
        run_id as _,
        acp.name,
        connection_id as _,
        acp.model,
    )
    .execute(&mut **tx)
    .await?;
    Ok(())
}

/// What to start, or why nothing can be started. Warnings go to the run's events.
async fn resolve_launch(
    service: &Service,
    tx: &mut Transaction,
    run_id: RunId,
    agent: &AgentRecord,
) -> ApiResult<Result<Launch, String>> {
    let mut warnings = Vec::new();
    let launch = launch::resolve(tx, agent, &service.settings, &mut warnings).await?;
    if launch.is_ok() {
        for warning in warnings {
            let kind = RunEventKind::Warning;
            records::note(&mut **tx, run_id, kind, &warning, json!({})).await?;
        }
    }
    Ok(launch)
}
