//! One firing of a routine. Paperclip calls it a routine's run, and so do the routes.

use macro_rules_attribute::apply;

use super::TriggerKind;
use crate::issues::IssueEdge;
use crate::{
    AgentId, CompanyId, Cursor, FiringId, IdempotencyKey, IssueId, JsonObject, Limit, Offset,
    ProjectId, RoutineId, Time, TriggerId,
};

choice! {
    FiringSource in "firing_source" {
        Schedule = "schedule" "Schedule",
        Manual = "manual" "By hand",
        Api = "api" "API",
        Webhook = "webhook" "Webhook",
    }
}

choice! {
    /// `completed` takes the place of `issue_created` once the task is done, for those who can read it.
    FiringStatus in "firing_status" {
        IssueCreated = "issue_created" "Made a task",
        Completed = "completed" "Done",
        Coalesced = "coalesced" "Joined an earlier task",
        Skipped = "skipped" "Skipped",
        Failed = "failed" "Failed",
    }
}

#[apply(Output!)]
pub struct Firing {
    pub id: FiringId,
    pub company_id: CompanyId,
    pub routine_id: RoutineId,
    pub trigger_id: Option<TriggerId>,
    /// Null once the trigger has been deleted.
    pub trigger: Option<FiringTrigger>,
    pub source: FiringSource,
    pub status: FiringStatus,
    /// Whom it acted for.
    pub responsible_user_id: String,
    /// The time of the schedule that it stands for.
    pub scheduled_for: Option<Time>,
    /// The task that it made, joined or was skipped for, if you can read that.
    pub linked_issue_id: Option<IssueId>,
    pub linked_issue: Option<IssueEdge>,
    /// The firing that made that task, if this one did not.
    pub coalesced_into_run_id: Option<FiringId>,
    /// Why it failed, or why a missed time was skipped.
    pub failure_reason: Option<String>,
    pub triggered_at: Time,
    /// The same as `triggeredAt`.
    pub created_at: Time,
}

#[apply(Output!)]
pub struct FiringTrigger {
    pub id: TriggerId,
    pub kind: TriggerKind,
    pub label: Option<String>,
}

/// What a webhook's sender is told. It holds no text.
#[apply(Output!)]
pub struct WebhookReceipt {
    pub id: FiringId,
    pub routine_id: RoutineId,
    pub trigger_id: Option<TriggerId>,
    pub source: FiringSource,
    pub status: FiringStatus,
    pub linked_issue_id: Option<IssueId>,
    pub coalesced_into_run_id: Option<FiringId>,
    pub triggered_at: Time,
}

#[apply(Input!)]
pub struct RunRoutine {
    pub id: RoutineId,
    /// One of its triggers, to note on the firing.
    pub trigger_id: Option<TriggerId>,
    /// `manual`, the default, or `api`.
    pub source: Option<FiringSource>,
    /// Quoted in the task, as a webhook's is.
    pub payload: Option<JsonObject>,
    /// Another project, for this firing only.
    pub project_id: Option<ProjectId>,
    /// Another agent, for this firing only.
    pub assignee_agent_id: Option<AgentId>,
    pub idempotency_key: Option<IdempotencyKey>,
}

impl RunRoutine {
    pub fn of(id: RoutineId) -> Self {
        Self {
            id,
            trigger_id: None,
            source: None,
            payload: None,
            project_id: None,
            assignee_agent_id: None,
            idempotency_key: None,
        }
    }
}

#[apply(Input!)]
pub struct ListFirings {
    /// The routine.
    pub id: RoutineId,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}
