//! Goals, which say what projects and tasks are for. Everyone in the company can read them.

use macro_rules_attribute::apply;

use crate::overview::{Progress, ProjectProgress};
use crate::{
    AgentId, CompanyId, Cursor, GoalId, IdempotencyKey, Limit, Name, Note, Offset, Patch, Subject,
    Time, UserId,
};

/// How many goals a company may have.
pub const MAX_GOALS: usize = 1000;

/// How many levels the tree of goals may have.
pub const MAX_GOAL_DEPTH: usize = 8;

/// How many goals one project may serve.
pub const MAX_PROJECT_GOALS: usize = 50;

choice! {
    /// Whose goal it is. It does not limit where the goal stands in the tree.
    GoalLevel in "goal_level" {
        Company = "company" "Company",
        Team = "team" "Team",
        Agent = "agent" "Agent",
        Task = "task" "Task",
    }
}

choice! {
    GoalStatus in "goal_status" {
        Planned = "planned" "Planned",
        Active = "active" "Active",
        Achieved = "achieved" "Achieved",
        Cancelled = "cancelled" "Cancelled",
    }
}

impl GoalStatus {
    pub fn is_closed(self) -> bool {
        matches!(self, Self::Achieved | Self::Cancelled)
    }
}

#[apply(Output!)]
pub struct Goal {
    pub id: GoalId,
    pub company_id: CompanyId,
    pub title: String,
    pub description: Option<String>,
    pub level: GoalLevel,
    pub status: GoalStatus,
    pub parent_id: Option<GoalId>,
    pub owner_agent_id: Option<AgentId>,
    pub owner_user_id: Option<String>,
    /// Whoever created it, or the person whom the creating agent acted for.
    pub created_by_user_id: Option<String>,
    pub created_by_agent_id: Option<AgentId>,
    pub created_at: Time,
    pub updated_at: Time,
}

impl Goal {
    pub fn owner(&self) -> Option<Subject> {
        Subject::either(self.owner_user_id.as_deref(), self.owner_agent_id)
    }
}

/// As much of a goal as a page needs to name it or to offer it.
#[apply(Output!)]
pub struct GoalEntry {
    pub id: GoalId,
    pub title: String,
    pub status: GoalStatus,
}

#[apply(Input!)]
pub struct CreateGoal {
    pub company_id: CompanyId,
    pub title: Name,
    pub description: Option<Note>,
    /// Defaults to `task`.
    pub level: Option<GoalLevel>,
    /// Defaults to `planned`.
    pub status: Option<GoalStatus>,
    pub parent_id: Option<GoalId>,
    /// A goal has at most one owner: an agent or a person.
    pub owner_agent_id: Option<AgentId>,
    pub owner_user_id: Option<UserId>,
    pub idempotency_key: Option<IdempotencyKey>,
}

#[apply(Input!)]
pub struct ListGoals {
    pub company_id: CompanyId,
    /// Defaults to 1,000.
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

#[apply(Input!)]
pub struct UpdateGoal {
    pub id: GoalId,
    pub title: Option<Name>,
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub description: Patch<Note>,
    pub level: Option<GoalLevel>,
    pub status: Option<GoalStatus>,
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub parent_id: Patch<GoalId>,
    /// Naming an owner of one kind replaces an owner of the other.
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub owner_agent_id: Patch<AgentId>,
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub owner_user_id: Patch<UserId>,
}

impl UpdateGoal {
    /// Changes nothing.
    pub fn of(id: GoalId) -> Self {
        Self {
            id,
            title: None,
            description: Patch::Keep,
            level: None,
            status: None,
            parent_id: Patch::Keep,
            owner_agent_id: Patch::Keep,
            owner_user_id: Patch::Keep,
        }
    }
}

/// A row of the tree of goals.
#[apply(Output!)]
pub struct GoalRow {
    pub id: GoalId,
    pub title: String,
    pub level: GoalLevel,
    pub status: GoalStatus,
    pub owner: Option<Subject>,
    /// How many goals of the list are above it.
    pub depth: usize,
    /// Of its own tasks and those of the goals below it.
    pub progress: Progress,
}

/// What a goal's page shows.
#[apply(Output!)]
pub struct GoalPageData {
    pub goal: Goal,
    pub description_html: Option<String>,
    /// Of its own tasks and those of the goals below it.
    pub progress: Progress,
    /// Its own tasks that you can read, cancelled ones included.
    pub task_count: i64,
    /// All the goals below it, each after its parent.
    pub subgoals: Vec<GoalRow>,
    /// Those that serve it, without their descriptions.
    pub projects: Vec<ProjectProgress>,
    /// Whether you may delete it.
    pub can_manage: bool,
}
