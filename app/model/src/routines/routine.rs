//! A routine: the task that it makes, and what it does when firings pile up or are missed.

use macro_rules_attribute::apply;

use super::{Firing, NewSchedule, Trigger};
use crate::issues::{IssueEdge, Priority, Visibility};
use crate::{
    AgentId, CompanyId, Cursor, GoalId, IdempotencyKey, IssueId, IssueRef, Limit, Name, Offset,
    Patch, ProjectId, Prose, RoutineId, Time, paperclip,
};

/// Shorter than a task's description, which must also hold a payload.
pub type Instructions = Prose<40_000>;

choice! {
    RoutineStatus in "routine_status" {
        Active = "active" "Active",
        Paused = "paused" "Paused",
        Archived = "archived" "Archived",
    }
}

choice! {
    /// What a firing does while an earlier firing's task is unfinished.
    ConcurrencyPolicy in "concurrency_policy" {
        CoalesceIfActive = "coalesce_if_active" "Add to that task",
        AlwaysEnqueue = "always_enqueue" "Make another task",
        SkipIfActive = "skip_if_active" "Skip this time",
    }
}

choice! {
    /// What becomes of the times that passed while no server ran.
    CatchUpPolicy in "catch_up_policy" {
        SkipMissed = "skip_missed" "Skip them",
        EnqueueMissedWithCap = "enqueue_missed_with_cap" "Make up for the last 25",
    }
}

#[apply(Output!)]
pub struct Routine {
    pub id: RoutineId,
    pub company_id: CompanyId,
    pub title: String,
    pub description: Option<String>,
    pub assignee_agent_id: Option<AgentId>,
    pub project_id: Option<ProjectId>,
    pub parent_issue_id: Option<IssueId>,
    /// The goal of its tasks.
    pub goal_id: Option<GoalId>,
    pub priority: Priority,
    pub status: RoutineStatus,
    pub concurrency_policy: ConcurrencyPolicy,
    pub catch_up_policy: CatchUpPolicy,
    /// Also `private` while it names private work, or has named some.
    pub visibility: Visibility,
    /// Counts the edits of the fields above.
    pub revision: i32,
    /// Its owner: whoever made it, or whom the agent that made it acted for.
    pub created_by_user_id: String,
    pub created_by_agent_id: Option<AgentId>,
    /// Whom its schedules and webhooks act for: whoever last changed it, or its agent's steering.
    pub responsible_user_id: String,
    pub last_triggered_at: Option<Time>,
    /// Why its latest firing failed, until it is changed or one succeeds.
    pub failure_reason: Option<String>,
    #[serde(flatten, skip_deserializing)]
    pub paperclip: paperclip::RoutineFields,
    pub created_at: Time,
    pub updated_at: Time,
}

/// A row of the list.
#[apply(Output!)]
pub struct RoutineSummary {
    #[serde(flatten)]
    pub routine: Routine,
    pub triggers: Vec<Trigger>,
    pub last_run: Option<Firing>,
    /// Its newest unfinished task that you can read.
    pub active_issue: Option<IssueEdge>,
}

#[apply(Output!)]
pub struct RoutineDetail {
    #[serde(flatten)]
    pub routine: Routine,
    pub description_html: Option<String>,
    /// Each of these three is null if the routine names none, or if that has been deleted.
    pub project: Option<RoutineProject>,
    pub assignee: Option<RoutineAgent>,
    pub parent_issue: Option<IssueEdge>,
    pub triggers: Vec<Trigger>,
    /// The latest 25 firings, newest first.
    pub recent_runs: Vec<Firing>,
    /// Its newest unfinished task that you can read.
    pub active_issue: Option<IssueEdge>,
    /// Who can read it, as a sentence.
    pub audience: String,
    /// Whether you may edit, pause and fire it.
    pub can_edit: bool,
    /// Whether you may also delete it, change who can read it, and give it a project or a parent. On a private routine,
    /// it also takes this to change its agent or webhooks.
    pub can_manage: bool,
}

#[apply(Output!)]
pub struct RoutineProject {
    pub id: ProjectId,
    pub name: String,
}

#[apply(Output!)]
pub struct RoutineAgent {
    pub id: AgentId,
    pub name: String,
}

/// The routine that made a task.
#[apply(Output!)]
pub struct RoutineLink {
    pub id: RoutineId,
    pub title: String,
}

#[apply(Input!)]
pub struct CreateRoutine {
    pub company_id: CompanyId,
    /// The title of the routine, and of each of its tasks.
    pub title: Name,
    pub description: Option<Instructions>,
    /// An agent may name only itself.
    pub assignee_agent_id: Option<AgentId>,
    /// Defaults to the parent's project.
    pub project_id: Option<ProjectId>,
    pub parent_issue_id: Option<IssueRef>,
    pub goal_id: Option<GoalId>,
    pub priority: Option<Priority>,
    /// Defaults to `active`.
    pub status: Option<RoutineStatus>,
    /// Defaults to `coalesce_if_active`.
    pub concurrency_policy: Option<ConcurrencyPolicy>,
    /// Defaults to `skip_missed`.
    pub catch_up_policy: Option<CatchUpPolicy>,
    /// Defaults to `private` under a private parent or project, where `open` is refused.
    pub visibility: Option<Visibility>,
    /// Its first trigger.
    pub schedule: Option<NewSchedule>,
    pub idempotency_key: Option<IdempotencyKey>,
}

impl CreateRoutine {
    pub fn titled(company_id: CompanyId, title: Name) -> Self {
        Self {
            company_id,
            title,
            description: None,
            assignee_agent_id: None,
            project_id: None,
            parent_issue_id: None,
            goal_id: None,
            priority: None,
            status: None,
            concurrency_policy: None,
            catch_up_policy: None,
            visibility: None,
            schedule: None,
            idempotency_key: None,
        }
    }
}

#[apply(Input!)]
pub struct UpdateRoutine {
    pub id: RoutineId,
    pub title: Option<Name>,
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub description: Patch<Instructions>,
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub assignee_agent_id: Patch<AgentId>,
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub project_id: Patch<ProjectId>,
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub parent_issue_id: Patch<IssueRef>,
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub goal_id: Patch<GoalId>,
    pub priority: Option<Priority>,
    pub status: Option<RoutineStatus>,
    pub concurrency_policy: Option<ConcurrencyPolicy>,
    pub catch_up_policy: Option<CatchUpPolicy>,
    pub visibility: Option<Visibility>,
    /// The `revision` that you started from. The edit is refused if there has been another since.
    pub expected_revision: Option<i32>,
}

impl UpdateRoutine {
    /// An edit that changes nothing yet.
    pub fn of(id: RoutineId) -> Self {
        Self {
            id,
            title: None,
            description: Patch::Keep,
            assignee_agent_id: Patch::Keep,
            project_id: Patch::Keep,
            parent_issue_id: Patch::Keep,
            goal_id: Patch::Keep,
            priority: None,
            status: None,
            concurrency_policy: None,
            catch_up_policy: None,
            visibility: None,
            expected_revision: None,
        }
    }
}

#[apply(Input!)]
pub struct ListRoutines {
    pub company_id: CompanyId,
    #[serde(default)]
    pub status: Vec<RoutineStatus>,
    #[serde(default)]
    pub assignee_agent_id: Vec<AgentId>,
    #[serde(default)]
    pub project_id: Vec<ProjectId>,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

impl ListRoutines {
    pub fn of(company_id: CompanyId) -> Self {
        Self {
            company_id,
            status: Vec::new(),
            assignee_agent_id: Vec::new(),
            project_id: Vec::new(),
            limit: None,
            offset: None,
            cursor: None,
        }
    }
}

#[apply(Input!)]
pub struct TakeOverRoutine {
    pub id: RoutineId,
    /// The `revision` that you read. It is refused if there has been another since.
    pub expected_revision: Option<i32>,
}
