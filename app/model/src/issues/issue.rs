//! Tasks, which the API calls issues.

use chrono::NaiveDate;
use macro_rules_attribute::apply;

use crate::goals::Goal;
use crate::holds::TreeState;
use crate::issues::{BlockerAttention, Document, DocumentSummary, Relations, WorkProduct};
use crate::labels::Label;
use crate::projects::Project;
use crate::{
    AgentId, CompanyId, Cursor, GoalId, IssueId, IssueRef, LabelId, Limit, Offset, ProjectId,
    RunId, Subject, Time, Title,
};

/// How many levels tasks may nest, the top one included.
pub const MAX_DEPTH: i32 = 64;

/// How many labels one task may have.
pub const MAX_TASK_LABELS: usize = 100;

choice! {
    IssueStatus in "issue_status" {
        Backlog = "backlog" "Backlog",
        Todo = "todo" "To do",
        InProgress = "in_progress" "In progress",
        InReview = "in_review" "In review",
        Blocked = "blocked" "Blocked",
        Done = "done" "Done",
        Cancelled = "cancelled" "Cancelled",
    }
}

impl IssueStatus {
    pub fn is_closed(self) -> bool {
        matches!(self, Self::Done | Self::Cancelled)
    }
}

choice! {
    Priority in "issue_priority" {
        Critical = "critical" "Critical",
        High = "high" "High",
        Medium = "medium" "Medium",
        Low = "low" "Low",
    }
}

choice! {
    Visibility in "visibility" {
        Open = "open" "Open",
        Private = "private" "Private",
    }
}

impl Visibility {
    pub fn is_private(self) -> bool {
        self == Self::Private
    }
}

#[apply(Output!)]
#[cfg_attr(feature = "server", derive(sqlx::FromRow))]
pub struct Issue {
    pub id: IssueId,
    pub company_id: CompanyId,
    pub identifier: String,
    pub issue_number: i32,
    pub title: String,
    pub description: Option<String>,
    /// True in a list when the description was cut to 1,200 characters.
    #[cfg_attr(feature = "server", sqlx(default))]
    pub description_truncated: bool,
    /// Rises with each change of the title or the description.
    pub description_revision: i32,
    pub status: IssueStatus,
    pub priority: Priority,
    pub visibility: Visibility,
    /// True while it is a conversation with an agent, which task lists leave out.
    pub is_conversation: bool,
    pub project_id: Option<ProjectId>,
    pub parent_id: Option<IssueId>,
    pub goal_id: Option<GoalId>,
    /// In the order in which they were added.
    pub label_ids: Vec<LabelId>,
    /// The labels that `labelIds` names.
    // The browser has the company's labels already, so it does not parse these.
    #[serde(skip_deserializing)]
    #[cfg_attr(feature = "server", sqlx(skip))]
    pub labels: Vec<Label>,
    /// A day, which is the same in every time zone.
    pub due_date: Option<NaiveDate>,
    pub assignee_user_id: Option<String>,
    pub assignee_agent_id: Option<AgentId>,
    pub responsible_user_id: Option<String>,
    pub created_by_user_id: Option<String>,
    pub created_by_agent_id: Option<AgentId>,
    /// The run that has it checked out.
    pub checkout_run_id: Option<RunId>,
    /// The same as `checkoutRunId`.
    pub execution_run_id: Option<RunId>,
    /// The run that created it.
    pub origin_run_id: Option<RunId>,
    pub started_at: Option<Time>,
    pub completed_at: Option<Time>,
    pub cancelled_at: Option<Time>,
    pub created_at: Time,
    pub updated_at: Time,
}

impl Issue {
    /// `ACM`, of `ACM-7`.
    pub fn prefix(&self) -> &str {
        self.identifier.split('-').next().unwrap_or_default()
    }

    pub fn assignee(&self) -> Option<Subject> {
        Subject::either(self.assignee_user_id.as_deref(), self.assignee_agent_id)
    }

    pub fn creator(&self) -> Option<Subject> {
        Subject::either(self.created_by_user_id.as_deref(), self.created_by_agent_id)
    }
}

/// Another task, as a task refers to it.
#[apply(Output!)]
#[cfg_attr(feature = "server", derive(sqlx::FromRow))]
pub struct IssueEdge {
    pub id: IssueId,
    pub identifier: String,
    pub title: String,
    pub status: IssueStatus,
    pub priority: Priority,
    pub visibility: Visibility,
    pub assignee_user_id: Option<String>,
    pub assignee_agent_id: Option<AgentId>,
}

#[apply(Output!)]
pub struct IssueDetail {
    #[serde(flatten)]
    pub issue: Issue,
    /// The parent first, ending before the first one that you cannot read.
    pub ancestors: Vec<IssueEdge>,
    /// Null if there is none or you cannot read it.
    pub project: Option<Project>,
    pub goal: Option<Goal>,
    #[serde(flatten)]
    pub relations: Relations,
    pub blocker_attention: BlockerAttention,
    pub document_summaries: Vec<DocumentSummary>,
    /// The document `plan`.
    pub plan_document: Option<Document>,
    pub work_products: Vec<WorkProduct>,
    pub tree_control: TreeState,
    /// Whether you may share, publish, move or delete it.
    pub can_manage: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description_html: Option<String>,
}

#[apply(Input!)]
pub struct GetIssue {
    pub id: IssueRef,
    /// Adds `descriptionHtml`: the description, rendered and sanitised.
    #[serde(default)]
    pub html: bool,
    /// Lets an admin read a task that is not shared with them. It leaves an audit row and a notice on the task.
    #[serde(default)]
    pub break_glass: bool,
    /// Why the glass is broken, for the notice.
    pub reason: Option<Title>,
}

impl GetIssue {
    pub fn of(id: IssueRef) -> Self {
        Self {
            id,
            html: false,
            break_glass: false,
            reason: None,
        }
    }
}

/// Names one task.
#[apply(Input!)]
pub struct IssuePath {
    pub id: IssueRef,
}

impl From<IssueId> for IssuePath {
    fn from(id: IssueId) -> Self {
        Self { id: id.into() }
    }
}

/// A page of something that hangs off one task.
#[apply(Input!)]
pub struct ListOnIssue {
    pub id: IssueRef,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

impl ListOnIssue {
    pub fn first(limit: i32, id: IssueId) -> Self {
        Self {
            id: id.into(),
            limit: Some(Limit::clamped(limit)),
            offset: None,
            cursor: None,
        }
    }
}
