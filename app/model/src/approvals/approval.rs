//! Requests that wait for the board.

use macro_rules_attribute::apply;
use serde_json::Value;

use crate::approvals::Relationship;
use crate::{
    AgentId, ApprovalCommentId, ApprovalId, CompanyId, Cursor, IdempotencyKey, IssueRef,
    JsonObject, Limit, Markdown, Moment, Note, Offset, Subject, Time,
};

choice! {
    ApprovalType in "approval_type" {
        HireAgent = "hire_agent" "Hire an agent",
        ApproveCeoStrategy = "approve_ceo_strategy" "CEO strategy",
        BudgetOverrideRequired = "budget_override_required" "Budget override",
        RequestBoardApproval = "request_board_approval" "Board approval",
    }
}

choice! {
    ApprovalStatus in "approval_status" {
        Pending = "pending" "Pending",
        RevisionRequested = "revision_requested" "Revision requested",
        Approved = "approved" "Approved",
        Rejected = "rejected" "Rejected",
        Cancelled = "cancelled" "Cancelled",
    }
}

impl ApprovalStatus {
    pub fn is_undecided(self) -> bool {
        matches!(self, Self::Pending | Self::RevisionRequested)
    }
}

#[apply(Output!)]
pub struct Approval {
    pub id: ApprovalId,
    pub company_id: CompanyId,
    pub r#type: ApprovalType,
    pub status: ApprovalStatus,
    /// `private` while it needs private work.
    pub visibility: crate::issues::Visibility,
    pub payload: Value,
    pub requested_by_agent_id: Option<AgentId>,
    pub requested_by_user_id: Option<String>,
    /// The requesting user, or the one whom the requesting agent acted for.
    pub responsible_user_id: Option<String>,
    pub decision_note: Option<String>,
    pub decided_by_user_id: Option<String>,
    pub decided_at: Option<Time>,
    pub created_at: Time,
    pub updated_at: Time,
}

impl Approval {
    pub fn requester(&self) -> Option<Subject> {
        Subject::either(
            self.requested_by_user_id.as_deref(),
            self.requested_by_agent_id,
        )
    }
}

#[apply(Input!)]
pub struct CreateApproval {
    pub company_id: CompanyId,
    pub r#type: ApprovalType,
    /// For `hire_agent`, the fields of a hire. Otherwise free-form; `title` names the request in the UI.
    pub payload: JsonObject,
    /// A task to link. Only those who read every such task will read the approval.
    pub issue_id: Option<IssueRef>,
    pub issue_ids: Option<Vec<IssueRef>>,
    /// How those tasks relate to the approval. Defaults to `context`.
    pub relationship: Option<Relationship>,
    /// An agent may name only itself.
    pub requested_by_agent_id: Option<AgentId>,
    pub idempotency_key: Option<IdempotencyKey>,
}

#[apply(Input!)]
pub struct ListApprovals {
    pub company_id: CompanyId,
    #[serde(default)]
    pub status: Vec<ApprovalStatus>,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

impl ListApprovals {
    pub fn of(company_id: CompanyId) -> Self {
        Self {
            company_id,
            status: Vec::new(),
            limit: None,
            offset: None,
            cursor: None,
        }
    }
}

#[apply(Input!)]
pub struct ApprovalPath {
    pub id: ApprovalId,
}

#[apply(Input!)]
pub struct Decision {
    pub id: ApprovalId,
    pub decision_note: Option<Note>,
    /// The `updatedAt` that you read. Refuses the decision if the approval has changed since.
    pub expected_updated_at: Option<Moment>,
}

#[apply(Input!)]
pub struct ResubmitApproval {
    pub id: ApprovalId,
    /// Replaces the payload. For a hire, it holds the fields to change in the pending agent.
    pub payload: Option<JsonObject>,
}

/// A payload, and the note that it got, as they stood before either was replaced.
#[apply(Output!)]
pub struct ApprovalRevision {
    pub approval_id: ApprovalId,
    pub revision_number: i32,
    pub payload: Value,
    pub decision_note: Option<String>,
    pub decided_by_user_id: Option<String>,
    pub decided_at: Option<Time>,
    pub replaced_at: Time,
}

#[apply(Input!)]
pub struct ListApprovalRevisions {
    pub id: ApprovalId,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

impl ListApprovalRevisions {
    pub fn of(id: ApprovalId) -> Self {
        Self {
            id,
            limit: None,
            offset: None,
            cursor: None,
        }
    }
}

#[apply(Output!)]
pub struct ApprovalComment {
    pub id: ApprovalCommentId,
    pub company_id: CompanyId,
    pub approval_id: ApprovalId,
    pub body: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body_html: Option<String>,
    pub author_user_id: Option<String>,
    pub author_agent_id: Option<AgentId>,
    pub on_behalf_of_user_id: Option<String>,
    pub created_at: Time,
}

#[apply(Input!)]
pub struct AddApprovalComment {
    pub id: ApprovalId,
    pub body: Markdown,
    pub idempotency_key: Option<IdempotencyKey>,
}

#[apply(Input!)]
pub struct ListApprovalComments {
    pub id: ApprovalId,
    /// Adds `bodyHtml`: the body, rendered and sanitised.
    #[serde(default)]
    pub html: bool,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

impl ListApprovalComments {
    pub fn of(id: ApprovalId) -> Self {
        Self {
            id,
            html: false,
            limit: None,
            offset: None,
            cursor: None,
        }
    }
}
