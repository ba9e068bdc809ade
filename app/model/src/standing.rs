//! Where an agent's unfinished task stands: it has a run, it waits for something named, or a person is told.

use macro_rules_attribute::apply;
use uuid::Uuid;

use crate::{IssueId, RunId, Time};

choice! {
    StandingKind {
        Closed = "closed" "Closed",
        NoAgent = "no_agent" "Not assigned to an agent",
        Running = "running" "Running",
        Queued = "queued" "Queued",
        Hold = "hold" "Paused",
        Backlog = "backlog" "In the backlog",
        Question = "question" "Waits for an answer",
        Approval = "approval" "Waits for an approval",
        Subtasks = "subtasks" "Waits for subtasks",
        Blockers = "blockers" "Waits for blockers",
        AgentPaused = "agent_paused" "Agent paused",
        AgentBudget = "agent_budget" "Agent over budget",
        CompanyBudget = "company_budget" "Company over budget",
        AgentChanged = "agent_changed" "Agent changed",
        Timer = "timer" "Waits for the timer",
        Elsewhere = "elsewhere" "Agent works elsewhere",
        Message = "message" "Waits for a message",
        Stalled = "stalled" "Stalled",
    }
}

choice! {
    /// Why nothing will happen on a task until a person acts.
    StallCause {
        Answered = "answered" "Answered",
        Review = "review" "Ready for review",
        Blocked = "blocked" "Blocked",
        Failed = "failed" "Failed",
        Silent = "silent" "Said nothing",
        Unfinished = "unfinished" "Left unfinished",
        NotStarted = "not_started" "Not started",
        Cancelled = "cancelled" "Cancelled",
        Stopped = "stopped" "Stopped",
        WakeLimit = "wake_limit" "Wake limit",
        AccessLost = "access_lost" "Access lost",
        Revision = "revision" "Revision not made",
        IdleSubtasks = "idle_subtasks" "Idle subtasks",
        IdleBlockers = "idle_blockers" "Idle blockers",
        CannotStart = "cannot_start" "Cannot start",
        AgentCannotRead = "agent_cannot_read" "Cannot read",
        AgentTerminated = "agent_terminated" "Agent terminated",
    }
}

#[apply(Output!)]
pub struct Standing {
    pub issue_id: IssueId,
    pub kind: StandingKind,
    /// Set if `kind` is `stalled`.
    pub cause: Option<StallCause>,
    /// The same in a sentence or two.
    pub summary: String,
    /// The run, the agent, the approval, or the first few of the tasks that the summary speaks of.
    pub links: Vec<StandingLink>,
    /// The run that is under way or queued, or for a stall the latest one, if you can read it.
    pub run_id: Option<RunId>,
    /// The time before which a queued run does not start.
    pub not_before: Option<Time>,
    /// Whom a stall waits for. Only its managers learn that of a private task, unless it is you or its responsible user.
    pub waits_for_user_id: Option<String>,
    /// Whether you can wake its agent with `POST /issues/{id}/try-again`.
    pub can_try_again: bool,
}

#[apply(Output!)]
pub struct StandingLink {
    /// Of a run, a task, an approval or an agent.
    pub id: Uuid,
    pub label: String,
    pub href: String,
}
