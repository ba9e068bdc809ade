//! What becomes of a run's wake when the run ends: it is done with, tried again, followed up, or kept for later.

use std::time::Duration;

use foldback_model::runs::{MAX_RETRIES, RunErrorCode, WakeReason, WakeSource};
use foldback_model::{ApiResult, CompanyId, RunId};
use sqlx::PgConnection;

use super::ending::{Ending, Outlook};
use super::enqueuing::Wake;
use super::{kept, restarting};
use crate::kernel::unfiltered::kept_wakes::{Lifting, Obstacle};
use crate::kernel::unfiltered::live_runs::{self, Aftermath, OverdueCause};

/// An agent that answers at once and works afterwards has this long to show it.
const FOLLOW_UP_DELAY: Duration = Duration::from_secs(5);

/// How long to wait after this attempt has failed.
pub(super) fn back_off(attempt: i32) -> Duration {
    Duration::from_secs(match attempt {
        0 => 5,
        1 => 30,
        _ => 180,
    })
}

pub(super) struct EndedRun<'a> {
    pub id: RunId,
    pub company_id: CompanyId,
    pub attempt: i32,
    pub was_running: bool,
    pub ending: &'a Ending,
    /// Why the server was about to stop it, if it ended by itself first.
    pub overdue_for: Option<OverdueCause>,
}

enum Next {
    Nothing,
    Retry(Option<Duration>),
    FollowUp,
    /// The run was not at fault, so this is no further attempt. The queue holds the new one for as long as it must.
    Repeat,
    RepeatOnceTrusted,
    RepeatWithinReach,
    /// A request for revision outlives the task that it was to be delivered on.
    RepeatWithoutTask,
    Keep(Obstacle),
}

/// Returns whether another run takes this one's place.
pub(super) async fn after(db: &mut PgConnection, run: EndedRun<'_>) -> ApiResult<bool> {
    let past = restarting::load(db, run.id).await?;
    let facts = live_runs::aftermath(db, run.id).await?;
    let mut wake = restarting::wake_of(&past);
    wake.attempt = run.attempt;
    let case = Case {
        run: &run,
        wake: &wake,
        facts: &facts,
    };
    let next = case.next();
    match next {
        Next::Nothing => return Ok(false),
        Next::Keep(obstacle) => return keep(db, &run, &wake, obstacle).await,
        Next::RepeatOnceTrusted => {
            restarting::repeat_once_trusted(db, wake).await?;
            return Ok(true);
        }
        Next::Retry(delay) => {
            wake.attempt += 1;
            wake.delay = delay;
        }
        Next::FollowUp => {
            wake.reason = WakeReason::IssueFollowUp;
            wake.source = WakeSource::Automation;
            wake.attempt = 0;
            wake.delay = Some(FOLLOW_UP_DELAY);
        }
        Next::Repeat => {}
        Next::RepeatWithinReach => restarting::narrow(db, &mut wake).await?,
        Next::RepeatWithoutTask => {
            wake.issue_id = None;
            wake.context.comments = None;
            restarting::narrow(db, &mut wake).await?;
            if wake.context.decision.is_none() {
                return Ok(false);
            }
        }
    }
    restarting::repeat(db, None, wake).await?;
    Ok(true)
}

async fn keep(
    db: &mut PgConnection,
    run: &EndedRun<'_>,
    wake: &Wake<'_>,
    obstacle: Obstacle,
) -> ApiResult<bool> {
    kept::keep(db, wake, obstacle).await?;
    if run.ending.error_code != Some(RunErrorCode::AccessLost) {
        return Ok(false);
    }
    // The work may have been shared again since the loss was noticed.
    let mut lifting = Lifting::of(Obstacle::Access);
    lifting.agent_id = Some(wake.agent_id);
    kept::lift(db, run.company_id, None, lifting).await
}

struct Case<'a> {
    run: &'a EndedRun<'a>,
    wake: &'a Wake<'a>,
    facts: &'a Aftermath,
}

impl Case<'_> {
    fn next(&self) -> Next {
        let code = self.run.ending.error_code;
        if self.facts.agent_is_terminated {
            return Next::Nothing;
        }
        if self.loses_revision_request() {
            return Next::RepeatWithoutTask;
        }
        if self.facts.task_is_deleted {
            return Next::Nothing;
        }
        let next = match code {
            Some(RunErrorCode::AgentChanged) => return Next::RepeatOnceTrusted,
            Some(RunErrorCode::ReachChanged) => return Next::RepeatWithinReach,
            _ if self.wake.reason == WakeReason::AgentTest => return Next::Nothing,
            // The timer fires again by itself.
            _ if self.wake.source == WakeSource::Timer => Next::Keep(Obstacle::GivenUp),
            None => self.after_success(),
            Some(code) => self.after_stop(code),
        };
        match next {
            Next::Keep(_) if code.is_none() => Next::Nothing,
            Next::Nothing | Next::Keep(_) => next,
            _ if self.facts.agent_takes_wakes => next,
            _ => Next::Keep(Obstacle::NotWakeable),
        }
    }

    fn after_success(&self) -> Next {
        let may_be_cut_short = self.facts.task_is_under_way || !self.facts.has_written;
        if may_be_cut_short && let Some(next) = self.as_if_stopped() {
            return next;
        }
        let is_silent = self.facts.task_is_left_idle && !self.facts.has_written;
        // An order may have been carried out in silence, and must not be given twice.
        let may_ask_again =
            self.wake.reason != WakeReason::IssueFollowUp && !restarting::has_order(self.wake);
        if is_silent && may_ask_again {
            return Next::FollowUp;
        }
        Next::Nothing
    }

    fn after_stop(&self, code: RunErrorCode) -> Next {
        use RunErrorCode::*;
        let is_held = self.facts.task_is_paused || self.facts.task_is_cancelled_by_hold;
        match code {
            IssueHeld if is_held => Next::Keep(Obstacle::Hold),
            // Its news was delivered by the run that it was to follow up.
            WakeObsolete if self.wake.reason == WakeReason::IssueFollowUp => Next::Nothing,
            _ if !self.is_still_wanted() => Next::Keep(Obstacle::GivenUp),
            // The hold is on another task that it had checked out, or is over already.
            IssueHeld if self.wake.issue_id.is_some() => Next::Repeat,
            AgentStopped | AgentChanged | ReachChanged => Next::Repeat,
            AccessLost | IssueNotReadable | ResponsibleUserLeft => Next::Keep(Obstacle::Access),
            WakeLimit => Next::Keep(Obstacle::WakeLimit),
            Cancelled | IssueClosed | IssueDeleted | IssueHeld | WakeObsolete => {
                Next::Keep(Obstacle::GivenUp)
            }
            AdapterFailed | McpFailed | ModelKeyRefused | ModelNotPriced | ModelUnreachable
            | RateLimited | ServerLost | ServerStopped | Timeout => self
                .as_if_stopped()
                .unwrap_or_else(|| self.after_failure(code)),
        }
    }

    fn after_failure(&self, code: RunErrorCode) -> Next {
        let attempt = self.run.attempt;
        match self.run.ending.outlook {
            Outlook::Final => Next::Keep(Obstacle::GivenUp),
            Outlook::NeedsSettings => Next::Keep(Obstacle::Settings),
            Outlook::MayPass if attempt < MAX_RETRIES => Next::Retry(match code {
                // A rate limit holds up all of the agent's runs, so this one needs no time of its own.
                RunErrorCode::ServerLost
                | RunErrorCode::ServerStopped
                | RunErrorCode::RateLimited => None,
                _ => Some(back_off(attempt)),
            }),
            // A connection that cannot be reached may be replaced.
            Outlook::MayPass if code == RunErrorCode::ModelUnreachable => {
                Next::Keep(Obstacle::Settings)
            }
            Outlook::MayPass => Next::Keep(Obstacle::GivenUp),
        }
    }

    /// A run whose token has stopped working often ends by itself before the server stops it.
    fn as_if_stopped(&self) -> Option<Next> {
        if !self.is_still_wanted() {
            return None;
        }
        match self.run.overdue_for? {
            OverdueCause::AgentChanged => Some(Next::RepeatOnceTrusted),
            OverdueCause::ReachChanged => Some(Next::RepeatWithinReach),
            _ => None,
        }
    }

    fn is_still_wanted(&self) -> bool {
        let was_reassigned = self.wake.issue_id.is_some()
            && self.wake.reason.is_for_assignee()
            && !self.facts.task_awaits_agent;
        !was_reassigned && !self.facts.task_closed_meanwhile
    }

    fn loses_revision_request(&self) -> bool {
        let is_task_gone = self.facts.task_is_deleted
            || self.facts.task_is_cancelled_by_hold
            || self.run.ending.error_code == Some(RunErrorCode::WakeObsolete);
        let is_untold = !self.run.was_running && self.wake.reason != WakeReason::IssueFollowUp;
        let is_by_choice = self.run.ending.error_code == Some(RunErrorCode::Cancelled);
        self.facts.agent_must_revise && is_untold && is_task_gone && !is_by_choice
    }
}
