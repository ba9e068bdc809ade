//! Approvals as Foldback's own pages show them.

use macro_rules_attribute::apply;

use crate::agents::FieldChange;
use crate::approvals::{
    Approval, ApprovalComment, ApprovalRevision, ApprovalStatus, ApprovalType, LinkedIssue,
};
use crate::issues::Visibility;
use crate::{
    AgentId, ApprovalId, CompanyId, IssueId, IssueRef, Limit, Offset, Prose, Subject, Time,
};

/// How many comments an approval's page holds.
pub const APPROVAL_COMMENTS_SHOWN: i32 = 50;

#[apply(Input!)]
pub struct GetApprovalPage {
    pub id: ApprovalId,
    /// How many comments to skip. Without it, the reply holds the latest.
    pub comments_from: Option<Offset>,
}

#[apply(Output!)]
pub struct ApprovalPageData {
    pub approval: Approval,
    /// The fields of the payload that hold prose, with the summary first.
    pub texts: Vec<RenderedField>,
    pub decision_note_html: Option<String>,
    /// Null if it has been submitted only once.
    pub resubmission: Option<Resubmission>,
    /// Newest first.
    pub revisions: Vec<ApprovalRevision>,
    pub issues: Vec<LinkedIssue>,
    /// Oldest first, each with its `bodyHtml`.
    pub comments: Vec<ApprovalComment>,
    /// How many comments come before those in `comments`.
    pub comments_from: i32,
    pub comment_count: i32,
    /// Whether you may answer it while it is undecided.
    pub can_decide: bool,
    /// Whether you may withdraw it, and rewrite it when it is sent back.
    pub can_rewrite: bool,
}

#[apply(Output!)]
pub struct RenderedField {
    /// The field's name in the payload.
    pub field: String,
    pub html: String,
}

/// The latest time that an approval was put before the board again.
#[apply(Output!)]
pub struct Resubmission {
    pub resubmitted_at: Time,
    /// Who had sent it back.
    pub reviewer_user_id: Option<String>,
    /// What they had asked for.
    pub note_html: Option<String>,
    /// From the submission before. Empty if it came back as it was.
    pub changes: Vec<FieldChange>,
}

#[apply(Input!)]
pub struct SearchApprovals {
    pub company_id: CompanyId,
    /// Words that must all occur in the title.
    pub q: Option<Prose<500>>,
    #[serde(default)]
    pub status: Vec<ApprovalStatus>,
    /// Leaves out those that are linked to this task.
    pub not_linked_to: Option<IssueRef>,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
}

impl SearchApprovals {
    pub fn of(company_id: CompanyId) -> Self {
        Self {
            company_id,
            q: None,
            status: Vec::new(),
            not_linked_to: None,
            limit: None,
            offset: None,
        }
    }
}

/// What a list or a picker shows of an approval. It has no payload, so it stays small.
#[apply(Output!)]
pub struct ApprovalSummary {
    pub id: ApprovalId,
    pub r#type: ApprovalType,
    pub status: ApprovalStatus,
    pub visibility: Visibility,
    pub title: String,
    pub requested_by_agent_id: Option<AgentId>,
    pub requested_by_user_id: Option<String>,
    pub responsible_user_id: Option<String>,
    /// The first three linked tasks that you can read.
    pub issue_ids: Vec<IssueId>,
    /// Of the same tasks.
    pub issue_identifiers: Vec<String>,
    /// How many linked tasks you can read.
    pub issue_count: i64,
    pub created_at: Time,
}

impl ApprovalSummary {
    pub fn requester(&self) -> Option<Subject> {
        Subject::either(
            self.requested_by_user_id.as_deref(),
            self.requested_by_agent_id,
        )
    }
}
