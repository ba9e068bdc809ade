//! What plugins send and get. A plugin may leave out `companyId`, since it has only one.

use std::collections::BTreeMap;

use macro_rules_attribute::apply;

use crate::agents::{AgentRole, AgentStatus};
use crate::approvals::{ApprovalStatus, ApprovalType};
use crate::costs::{BudgetIncident, IssueCost};
use crate::issues::{Blocker, DocumentKey, DocumentSummary, Due, Issue, IssueStatus, Related};
use crate::messaging::MessageKind;
use crate::runs::Run;
use crate::{
    AgentId, ApprovalId, CompanyId, Cursor, Day, FileId, GoalId, IdempotencyKey, IssueId, IssueRef,
    JsonObject, LabelId, Limit, Line, Markdown, Offset, ProjectId, Prose, ReceiverId, Time,
};

#[apply(Input!)]
pub struct HostIssue {
    pub company_id: CompanyId,
    pub issue_id: IssueRef,
}

#[apply(Input!)]
pub struct HostPage {
    pub company_id: CompanyId,
    pub issue_id: IssueRef,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

#[apply(Input!)]
pub struct HostQuery {
    pub company_id: CompanyId,
    pub project_id: Option<ProjectId>,
    pub parent_id: Option<IssueRef>,
    pub assignee_agent_id: Option<AgentId>,
    pub status: Option<IssueStatus>,
    pub label_id: Option<LabelId>,
    pub goal_id: Option<GoalId>,
    /// Counted from today in UTC.
    pub due: Option<Due>,
    pub due_from: Option<Day>,
    pub due_to: Option<Day>,
    pub q: Option<Prose<500>>,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

#[apply(Input!)]
pub struct HostDocument {
    pub company_id: CompanyId,
    pub issue_id: IssueRef,
    pub key: DocumentKey,
}

#[apply(Input!)]
pub struct HostAttachment {
    pub company_id: CompanyId,
    pub attachment_id: FileId,
    /// Refuses a larger file. It cannot raise the limit of 16 MiB.
    pub max_bytes: Option<Offset>,
}

#[apply(Output!)]
pub struct FileContent {
    pub attachment_id: FileId,
    pub content_type: String,
    pub byte_size: i64,
    pub sha256: String,
    pub original_filename: String,
    pub content_base64: String,
}

// Not an `Input!`, because the fields of the update are checked as those of one.
#[apply(Output!)]
pub struct HostUpdate {
    pub company_id: CompanyId,
    pub issue_id: IssueRef,
    /// The fields of `update_issue`. They may also stand beside `issueId`.
    #[serde(default)]
    pub patch: JsonObject,
    #[serde(flatten)]
    pub fields: JsonObject,
}

#[apply(Input!)]
pub struct HostComment {
    pub company_id: CompanyId,
    pub issue_id: IssueRef,
    pub body: Markdown,
    pub idempotency_key: Option<IdempotencyKey>,
}

#[apply(Input!)]
pub struct HostBlockers {
    pub company_id: CompanyId,
    pub issue_id: IssueRef,
    /// Also taken as `blockedByIssueIds`.
    #[serde(alias = "blockedByIssueIds")]
    pub blocker_issue_ids: Vec<IssueRef>,
}

#[apply(Output!)]
#[derive(Default)]
pub struct BlockerEdges {
    pub blocked_by: Vec<Blocker>,
    /// The first 1,000.
    pub blocks: Vec<Related>,
    pub blocks_truncated: bool,
}

#[apply(Input!)]
pub struct HostSubtree {
    pub company_id: CompanyId,
    pub issue_id: IssueRef,
    /// Defaults to true.
    pub include_root: Option<bool>,
    #[serde(default)]
    pub include_relations: bool,
    #[serde(default)]
    pub include_documents: bool,
    #[serde(default)]
    pub include_active_runs: bool,
    #[serde(default)]
    pub include_assignees: bool,
}

/// Each map is keyed by task, or `assignees` by agent, and is there only if it was asked for.
#[apply(Output!)]
pub struct Subtree {
    pub root_issue_id: IssueId,
    pub company_id: CompanyId,
    pub issue_ids: Vec<IssueId>,
    pub issues: Vec<Issue>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub relations: Option<BTreeMap<IssueId, BlockerEdges>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub documents: Option<BTreeMap<IssueId, Vec<DocumentSummary>>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub active_runs: Option<BTreeMap<IssueId, Vec<Run>>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub assignees: Option<BTreeMap<AgentId, Assignee>>,
}

#[apply(Output!)]
pub struct Assignee {
    pub id: AgentId,
    pub name: String,
    pub role: AgentRole,
    pub title: Option<String>,
    pub status: AgentStatus,
}

#[apply(Input!)]
pub struct HostSummary {
    pub company_id: CompanyId,
    pub issue_id: IssueRef,
    /// Defaults to true.
    pub include_subtree: Option<bool>,
}

#[apply(Output!)]
pub struct OrchestrationSummary {
    pub issue_id: IssueId,
    pub company_id: CompanyId,
    pub subtree_issue_ids: Vec<IssueId>,
    pub relations: BTreeMap<IssueId, BlockerEdges>,
    pub approvals: Vec<ApprovalState>,
    /// The latest thousand.
    pub runs: Vec<Run>,
    pub costs: IssueCost,
    /// Those of the whole company.
    pub open_budget_incidents: Vec<BudgetIncident>,
}

#[apply(Output!)]
pub struct ApprovalState {
    pub id: ApprovalId,
    pub issue_id: IssueId,
    pub r#type: ApprovalType,
    pub status: ApprovalStatus,
    pub decided_at: Option<Time>,
    pub created_at: Time,
}

#[apply(Input!)]
pub struct Subscribe {
    pub company_id: CompanyId,
    pub url: Line<2000>,
    /// Defaults to all four.
    pub events: Option<Vec<MessageKind>>,
}

#[apply(Input!)]
pub struct Unsubscribe {
    pub company_id: CompanyId,
    pub id: ReceiverId,
}
