//! A person's answer to a stall: wake the agent once more.

use foldback_model::issues::IssuePath;
use foldback_model::runs::RunStatus;
use foldback_model::standing::{Standing, StandingKind};
use foldback_model::{ApiResult, ErrorCode, RunId};

use super::load_standing;
use crate::domains::runs;
use crate::kernel::{Caller, Change, Lock, Permission};

/// The task's row is locked, so of two presses at once the second finds the first one's run, and changes nothing.
pub async fn try_again(caller: &Caller, input: IssuePath) -> ApiResult<Standing> {
    let (mut change, issue) = caller.change_issue(&input.id, Lock::Shared).await?;
    change.member.require(Permission::Board)?;
    let standing = load_standing(&mut change.tx, &issue).await?;
    if matches!(standing.kind, StandingKind::Queued | StandingKind::Running) {
        change.discard().await?;
        return Ok(standing);
    }
    let (true, Some(agent_id)) = (standing.can_try_again, issue.assignee_agent_id) else {
        let problem = format!("Trying again would not help. {}", standing.summary);
        return Err(ErrorCode::CannotTryAgain.because(problem));
    };

    let earlier = unanswered(&mut change, standing.run_id).await?;
    runs::try_again(&mut change, agent_id, issue.id, earlier).await?;
    let standing = load_standing(&mut change.tx, &issue).await?;
    change.commit().await?;
    Ok(standing)
}

/// The latest run, unless it succeeded: its agent has then heard what it was woken for, and must not act on it twice.
async fn unanswered(change: &mut Change, run_id: Option<RunId>) -> ApiResult<Option<RunId>> {
    let Some(run_id) = run_id else {
        return Ok(None);
    };
    let run = change.member.find_run(&mut *change.tx, run_id).await?;
    Ok((run.status != RunStatus::Succeeded).then_some(run_id))
}
