//! Why a queued run must not start.

use foldback_model::runs::{RunErrorCode, WakeReason, WakeSource};
use foldback_model::{ApiResult, Event};

use super::ending::{self, Ending};
use crate::domains::issues;
use crate::kernel::unfiltered::live_runs::QueuedRun;
use crate::kernel::{Actor, Transaction};

/// How far agents may go in waking each other before a person must act again.
const MAX_CHAIN_DEPTH: i32 = 16;
const MAX_CHAIN_RUNS: i64 = 200;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Refusal {
    TaskHeld,
    Obsolete,
    UserLeft,
    NoAccess,
    ChainTooLong,
    /// Its wake may quote work that a contained run on its task cannot read.
    BeyondReach,
}

impl Refusal {
    /// None if the run may start.
    pub fn of(run: &QueuedRun) -> Option<Self> {
        if run.task_is_held {
            Some(Self::TaskHeld)
        } else if is_obsolete(run) {
            Some(Self::Obsolete)
        } else if !run.user_is_member {
            Some(Self::UserLeft)
        } else if !run.can_read {
            Some(Self::NoAccess)
        } else if run.chain_depth > MAX_CHAIN_DEPTH || run.started_in_chain >= MAX_CHAIN_RUNS {
            Some(Self::ChainTooLong)
        } else if !run.is_within_reach {
            Some(Self::BeyondReach)
        } else {
            None
        }
    }

    /// Cancels the run. Unless the task itself shows why, or another run takes its place, a notice on the task says so.
    pub async fn apply(self, tx: &mut Transaction, run: &QueuedRun) -> ApiResult<()> {
        let why = self.explanation(run);
        let is_evident = matches!(self, Self::TaskHeld | Self::Obsolete | Self::BeyondReach);
        if !is_evident && let Some(id) = run.issue_id {
            let body = format!("A run did not start. {why}.");
            let comment_id = issues::post_notice(tx, id, "Run not started", &body).await?;
            tx.emit(
                run.company_id,
                Actor::Server,
                Event::RunRefused { id, comment_id },
            );
        }
        ending::end(tx, run.id, &Ending::cancelled(self.code(), why)).await?;
        Ok(())
    }

    fn code(self) -> RunErrorCode {
        match self {
            Self::TaskHeld => RunErrorCode::IssueHeld,
            Self::Obsolete => RunErrorCode::WakeObsolete,
            Self::UserLeft => RunErrorCode::ResponsibleUserLeft,
            Self::NoAccess => RunErrorCode::IssueNotReadable,
            Self::ChainTooLong => RunErrorCode::WakeLimit,
            Self::BeyondReach => RunErrorCode::ReachChanged,
        }
    }

    fn explanation(self, run: &QueuedRun) -> String {
        let agent = &run.agent_name;
        let user = &run.user_name;
        match self {
            Self::TaskHeld => "The task was paused or cancelled".into(),
            Self::Obsolete if run.task_awaits_agent => {
                "The task has moved on, so it needs no follow-up".into()
            }
            Self::Obsolete => "The task was closed or reassigned before the run could start".into(),
            Self::UserLeft => format!("{agent} was to act for {user}, who is no longer a member"),
            Self::NoAccess => {
                format!(
                    "{agent} was to act for {user}, and the two do not both have access to this work"
                )
            }
            Self::BeyondReach => {
                format!(
                    "This wake may quote work beyond the reach of {agent}, which is woken again without that"
                )
            }
            Self::ChainTooLong => {
                format!(
                    "Agents have woken each other too many times in a row; {agent} waits until a person acts"
                )
            }
        }
    }
}

/// Whether the run has nothing to tell its agent but that a task is ready, and that is no longer so.
fn is_obsolete(run: &QueuedRun) -> bool {
    let is_about_readiness = WakeReason::from_text(&run.wake_reason).is_about_readiness();
    let has_other_news = run.source == WakeSource::OnDemand || run.has_context;
    run.is_needless_follow_up || (is_about_readiness && !has_other_news && !run.task_awaits_agent)
}
