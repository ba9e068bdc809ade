//! Creating and changing a task.

use macro_rules_attribute::apply;

use crate::agents::RevisionNumber;
use crate::issues::{Comment, Issue, IssueStatus, Priority, Visibility};
use crate::{
    AgentId, BatchId, CompanyId, Day, GoalId, IdempotencyKey, IssueId, IssueRef, JsonObject,
    LabelId, Markdown, Patch, ProjectId, Title, UserId,
};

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
    /// Defaults to the parent's goal, or else to the project's first; `null` means none.
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub goal_id: Patch<GoalId>,
    /// At most 100.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label_ids: Option<Vec<LabelId>>,
    /// A day, such as `2030-01-31`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub due_date: Option<Day>,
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
            goal_id: Patch::Keep,
            label_ids: None,
            due_date: None,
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
    /// Defaults to the parent's goal, or else to the project's first; `null` means none.
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub goal_id: Patch<GoalId>,
    /// At most 100.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label_ids: Option<Vec<LabelId>>,
    /// A day, such as `2030-01-31`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub due_date: Option<Day>,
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
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub goal_id: Patch<GoalId>,
    /// Replaces the labels, of which a task has at most 100.
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub label_ids: Patch<Vec<LabelId>>,
    /// Adds these labels, and keeps the others.
    pub add_label_ids: Option<Vec<LabelId>>,
    /// Removes those of these labels that the task has.
    pub remove_label_ids: Option<Vec<LabelId>>,
    /// A day, such as `2030-01-31`.
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub due_date: Patch<Day>,
    /// Replaces the blockers. A locked one that you leave out goes only if you manage the task.
    pub blocked_by_issue_ids: Option<Vec<IssueRef>>,
    /// A comment to add with the change.
    pub comment: Option<Markdown>,
    /// True moves a done or cancelled task back to `todo`.
    pub reopen: Option<bool>,
    /// Any UUID. Send the same one with each request of a bulk edit, and people are notified of them as one.
    pub batch_id: Option<BatchId>,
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
            goal_id: Patch::Keep,
            label_ids: Patch::Keep,
            add_label_ids: None,
            remove_label_ids: None,
            due_date: Patch::Keep,
            blocked_by_issue_ids: None,
            comment: None,
            reopen: None,
            batch_id: None,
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
