//! Tasks, which the API calls issues.

use macro_rules_attribute::apply;

use crate::agents::RevisionNumber;
use crate::holds::TreeState;
use crate::issues::{BlockerAttention, Comment, Document, DocumentSummary, Relations, WorkProduct};
use crate::projects::Project;
use crate::{
    AgentId, CompanyId, Cursor, IdempotencyKey, IssueId, IssueRef, JsonObject, Limit, Markdown,
    Offset, Patch, ProjectId, RunId, Subject, Time, Title, UserId,
};

/// How many levels tasks may nest, the top one included.
pub const MAX_DEPTH: i32 = 64;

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

#[apply(Input!)]
pub struct CreateIssue {
    pub company_id: CompanyId,
    pub title: Title,
    pub description: Option<Markdown>,
    /// Defaults to `todo` if the task is assigned, else to `backlog`.
    pub status: Option<IssueStatus>,
    pub priority: Option<Priority>,
    /// Defaults to `private` under a private parent or project, where `open` is refused.
    pub visibility: Option<Visibility>,
    pub parent_id: Option<IssueRef>,
    /// Defaults to the parent's project unless that is a personal one; `null` means none.
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub project_id: Patch<ProjectId>,
    pub assignee_user_id: Option<UserId>,
    pub assignee_agent_id: Option<AgentId>,
    /// Defaults to you, or to the person whom you act for.
    pub responsible_user_id: Option<UserId>,
    /// The tasks that it waits for.
    pub blocked_by_issue_ids: Option<Vec<IssueRef>>,
    pub idempotency_key: Option<IdempotencyKey>,
}

impl CreateIssue {
    pub fn titled(company_id: CompanyId, title: Title) -> Self {
        Self {
            company_id,
            title,
            description: None,
            status: None,
            priority: None,
            visibility: None,
            parent_id: None,
            project_id: Patch::Keep,
            assignee_user_id: None,
            assignee_agent_id: None,
            responsible_user_id: None,
            blocked_by_issue_ids: None,
            idempotency_key: None,
        }
    }
}

#[apply(Input!)]
pub struct CreateSubtask {
    /// The parent.
    pub id: IssueRef,
    pub title: Title,
    pub description: Option<Markdown>,
    /// Added to the description, as a list.
    pub acceptance_criteria: Option<Vec<Title>>,
    /// True makes the parent wait for it.
    pub block_parent_until_done: Option<bool>,
    pub status: Option<IssueStatus>,
    pub priority: Option<Priority>,
    pub visibility: Option<Visibility>,
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub project_id: Patch<ProjectId>,
    pub assignee_user_id: Option<UserId>,
    pub assignee_agent_id: Option<AgentId>,
    pub responsible_user_id: Option<UserId>,
    pub blocked_by_issue_ids: Option<Vec<IssueRef>>,
    pub idempotency_key: Option<IdempotencyKey>,
}

#[apply(Output!)]
pub struct CreatedIssue {
    #[serde(flatten)]
    pub issue: Issue,
    /// True when the idempotency key had been used, and this is the task that it made.
    pub deduplicated: bool,
    pub deduplication_reason: Option<String>,
}

#[apply(Input!)]
pub struct UpdateIssue {
    pub id: IssueRef,
    pub title: Option<Title>,
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub description: Patch<Markdown>,
    /// The `descriptionRevision` that you edited. It is 409 if someone has changed the title or description since.
    pub expected_description_revision: Option<RevisionNumber>,
    pub status: Option<IssueStatus>,
    pub priority: Option<Priority>,
    pub visibility: Option<Visibility>,
    /// With `visibility: "open"`, also opens the tasks that turned private with this one, where you manage them or
    /// nothing was written in them since.
    pub restore_hidden: Option<bool>,
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub parent_id: Patch<IssueRef>,
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub project_id: Patch<ProjectId>,
    /// Only `null`, which cuts the edge to the task whose run created this one.
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub handoff_from_id: Patch<()>,
    /// True lifts this task's seals, so that readers of the work above it read it too.
    pub inherit_access: Option<bool>,
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub assignee_user_id: Patch<UserId>,
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub assignee_agent_id: Patch<AgentId>,
    pub responsible_user_id: Option<UserId>,
    /// Replaces the blockers. A locked one that you leave out goes only if you manage the task.
    pub blocked_by_issue_ids: Option<Vec<IssueRef>>,
    /// A comment to add with the change.
    pub comment: Option<Markdown>,
    /// True moves a done or cancelled task back to `todo`.
    pub reopen: Option<bool>,
}

impl UpdateIssue {
    /// Changes nothing.
    pub fn of(id: IssueId) -> Self {
        Self {
            id: id.into(),
            title: None,
            description: Patch::Keep,
            expected_description_revision: None,
            status: None,
            priority: None,
            visibility: None,
            restore_hidden: None,
            parent_id: Patch::Keep,
            project_id: Patch::Keep,
            handoff_from_id: Patch::Keep,
            inherit_access: None,
            assignee_user_id: Patch::Keep,
            assignee_agent_id: Patch::Keep,
            responsible_user_id: None,
            blocked_by_issue_ids: None,
            comment: None,
            reopen: None,
        }
    }
}

#[apply(Output!)]
pub struct UpdatedIssue {
    #[serde(flatten)]
    pub issue: Issue,
    pub comment: Option<Comment>,
    /// `{from, to}` for each field that changed.
    pub changes: JsonObject,
}
