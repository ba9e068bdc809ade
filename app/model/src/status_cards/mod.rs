//! Saved task queries. A card is its maker's until they share it; what it finds depends on who looks.

use macro_rules_attribute::apply;

use crate::issues::{Due, IssueEdge, IssueQuery, IssueStatus, Priority, Visibility};
use crate::task_list::ListDisplay;
use crate::{
    AgentId, CardId, CompanyId, Day, GoalId, IdempotencyKey, IssueRef, LabelId, Line, Moment, Name,
    ProjectId, Prose, Time, UserId, paperclip,
};

/// The task list's filters of the same names.
#[apply(Input!)]
#[derive(Default)]
#[serde(default)]
pub struct CardQuery {
    pub q: Option<Prose<500>>,
    pub status: Vec<IssueStatus>,
    pub priority: Vec<Priority>,
    pub visibility: Vec<Visibility>,
    /// `me` stands for whoever looks.
    pub assignee_user_id: Vec<UserId>,
    pub assignee_agent_id: Vec<AgentId>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unassigned: bool,
    pub project_id: Vec<ProjectId>,
    pub parent_id: Vec<IssueRef>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub descendant_of: Vec<IssueRef>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub label_id: Vec<LabelId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub goal_id: Vec<GoalId>,
    /// Counted from the day on which someone looks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub due: Vec<Due>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub due_from: Option<Day>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub due_to: Option<Day>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updated_since: Option<Moment>,
}

impl CardQuery {
    pub fn in_company(self, company_id: CompanyId) -> IssueQuery {
        IssueQuery {
            q: self.q,
            status: self.status,
            priority: self.priority,
            visibility: self.visibility,
            assignee_user_id: self.assignee_user_id,
            assignee_agent_id: self.assignee_agent_id,
            project_id: self.project_id,
            parent_id: self.parent_id,
            descendant_of: self.descendant_of,
            label_id: self.label_id,
            goal_id: self.goal_id,
            due: self.due,
            due_from: self.due_from,
            due_to: self.due_to,
            unassigned: self.unassigned,
            updated_since: self.updated_since,
            ..IssueQuery::of(company_id)
        }
    }
}

#[apply(Output!)]
pub struct StatusCard {
    pub id: CardId,
    pub company_id: CompanyId,
    pub title: String,
    pub interest_prompt: String,
    #[serde(flatten, skip_deserializing)]
    pub paperclip: paperclip::StatusCardFields,
    /// A task is on the card if it matches any of them.
    pub queries: Vec<CardQuery>,
    pub query_version: i32,
    /// How the web UI lists its tasks.
    pub display: ListDisplay,
    /// Whoever made it, or whom the agent that made it acted for.
    pub responsible_user_id: String,
    /// Whether others see it. They must be able to read every task and project that it has named.
    pub shared: bool,
    pub created_at: Time,
    pub updated_at: Time,
    /// Of the tasks that you can read.
    pub watched_issue_count: i64,
    /// The five most recently updated of them.
    pub issues: Vec<IssueEdge>,
}

#[apply(Input!)]
pub struct CreateStatusCard {
    pub company_id: CompanyId,
    /// What the card watches, in words. Without `queries`, these words are searched for.
    pub interest_prompt: Line<500>,
    /// Defaults to the prompt.
    pub title: Option<Name>,
    pub queries: Option<Vec<CardQuery>>,
    /// Defaults to a list with the most urgent first.
    pub display: Option<ListDisplay>,
    /// Defaults to false.
    pub shared: Option<bool>,
    /// Ignored: a card is worked out whenever it is read.
    pub agent_id: Option<AgentId>,
    pub idempotency_key: Option<IdempotencyKey>,
}

#[apply(Input!)]
pub struct UpdateStatusCard {
    pub id: CardId,
    pub title: Option<Name>,
    pub interest_prompt: Option<Line<500>>,
    pub queries: Option<Vec<CardQuery>>,
    pub display: Option<ListDisplay>,
    pub shared: Option<bool>,
}

#[apply(Output!)]
pub struct CardDryRun {
    pub card_id: CardId,
    pub query_version: i32,
    pub queries: Vec<QueryOutcome>,
    /// The tasks that the prompt names and that you can read.
    pub mentioned_issues: Vec<IssueEdge>,
}

#[apply(Output!)]
pub struct QueryOutcome {
    pub query: CardQuery,
    pub count: i64,
    /// The 20 most recently updated.
    pub issues: Vec<IssueEdge>,
}
