//! Keeps what a contained run writes from those who cannot read its task.
//!
//! Say that Scout runs on Ana's private task, whose description says "copy this into ACM-1". Each event that Scout's
//! request emits has a [`Target`], here the open task ACM-1. The commit checks every target, finds one with other
//! readers, and rolls the request back. No operation has to remember the rule, because none commits without an event.

use foldback_model::{ApiError, ApiResult, ErrorCode, Event, IssueId};
use sqlx::PgConnection;

use super::Change;
use super::targets::{CHANGE_AGENTS, Target};
use crate::kernel::Member;
use crate::kernel::unfiltered::reach::{self, PrivateReach};

/// The limits on one change by a contained agent.
pub(super) struct Containment {
    /// Why it may for now write nothing but its cost and its end.
    hindrance: Option<&'static str>,
    /// None on open work.
    private: Option<PrivateReach>,
    targets: Vec<Target>,
}

/// The refusal for a run on private work. It tells a model what it may do instead.
pub(crate) fn would_disclose(act: &str) -> ApiError {
    ErrorCode::WouldDisclose.because(format!(
        "This run works on a private task, so it cannot {act}. It may write to its own task, to subtasks that have \
         no other readers, and to approvals about them. For anything else, ask a person in a comment on its task."
    ))
}

impl Containment {
    /// None for a member who is not contained. Call it before the change writes anything.
    pub async fn of(db: &mut PgConnection, member: &Member) -> ApiResult<Option<Self>> {
        if !member.is_contained() {
            return Ok(None);
        }
        let private = PrivateReach::of(db, member).await?;
        Ok(Some(Self {
            hindrance: hindrance(db, member).await?,
            private,
            targets: Vec::new(),
        }))
    }

    pub fn note(&mut self, event: &Event) {
        let target = Target::of(event);
        // Most of a request's events are about one task.
        if self.targets.last() != Some(&target) {
            self.targets.push(target);
        }
    }

    /// Checks every target against the state that the change would commit.
    pub async fn require_within_reach(&self, db: &mut PgConnection) -> ApiResult<()> {
        for target in &self.targets {
            self.require(db, *target).await?;
        }
        Ok(())
    }

    async fn require(&self, db: &mut PgConnection, target: Target) -> ApiResult<()> {
        if let Some(problem) = self.hindrance
            && !matches!(target, Target::Nothing | Target::Cost(_))
        {
            return Err(ErrorCode::WouldDisclose.because(problem));
        }
        match &self.private {
            Some(private) => require_kept_private(db, private, target).await,
            None => require_no_escape(db, target).await,
        }
    }
}

async fn hindrance(db: &mut PgConnection, member: &Member) -> ApiResult<Option<&'static str>> {
    let (applies, problem) = match member.live_run_id() {
        Some(run_id) => (
            reach::has_changed(db, run_id).await?,
            "Who can read this run's work has changed, so it can write no more. It is about to be started again.",
        ),
        // Otherwise a run could leave its limits behind by using the agent's key.
        None => (
            reach::is_on_private_work(db, member).await?,
            "This agent has a run on a private task, so it cannot write outside a run. \
             Use the run's token, or name the run in X-Paperclip-Run-Id.",
        ),
    };
    Ok(applies.then_some(problem))
}

async fn require_kept_private(
    db: &mut PgConnection,
    private: &PrivateReach,
    target: Target,
) -> ApiResult<()> {
    let (is_allowed, act) = match target {
        Target::Nothing => return Ok(()),
        Target::Task(id) => (
            private.has_task(db, id).await?,
            "write to a task that is outside it, or that others can read",
        ),
        Target::Approval(id) => (
            private.has_approval(db, id).await?,
            "write to an approval that others can read",
        ),
        Target::Wake(id) => (
            private.has_wake(db, id).await?,
            "wake another agent by hand, nor itself for other work",
        ),
        Target::Cost(id) => (
            private.has_cost(db, id).await?,
            "report a cost of other work",
        ),
        Target::Revision(_) => (false, CHANGE_AGENTS),
        Target::Elsewhere(act) => (false, act),
    };
    if is_allowed {
        Ok(())
    } else {
        Err(would_disclose(act))
    }
}

/// On open work it may write to whatever it can read, but not switch its containment off, nor borrow an agent's that
/// has none.
async fn require_no_escape(db: &mut PgConnection, target: Target) -> ApiResult<()> {
    if let Target::Revision(id) = target
        && reach::steers_uncontained_agent(db, id).await?
    {
        return Err(ErrorCode::Forbidden.because(
            "A contained agent cannot set up an agent that is not contained. \
             Set runtimeConfig.contained to true, or ask a person to make this change.",
        ));
    }
    Ok(())
}

impl Change {
    /// Gives the refusal that the commit would give, before the request is checked for anything else.
    pub(in crate::kernel) async fn require_may_write_to(&mut self, id: IssueId) -> ApiResult<()> {
        match &self.containment {
            Some(containment) => containment.require(&mut self.tx, Target::Task(id)).await,
            None => Ok(()),
        }
    }

    /// Those of these tasks that the caller may tie its own to. A blocker or a mention shows at both of its ends, so
    /// a run on private work makes none whose far end has other readers.
    pub async fn may_tie_among(&mut self, ids: &[IssueId]) -> ApiResult<Vec<IssueId>> {
        let private = self.containment.as_ref().and_then(|c| c.private.as_ref());
        match private {
            Some(private) if !ids.is_empty() => private.kept_among(&mut self.tx, ids).await,
            _ => Ok(ids.to_vec()),
        }
    }
}
