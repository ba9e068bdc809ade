//! The links between tasks and approvals.

use macro_rules_attribute::apply;

use crate::approvals::Approval;
use crate::issues::Issue;
use crate::{ApprovalId, Cursor, IssueRef, Limit, Offset, Time};

choice! {
    /// Tells readers what the two have to do with each other. It enforces nothing.
    Relationship in "link_relationship" {
        Context = "context" "Context",
        Source = "source" "Source of the request",
        Blocks = "blocks" "Task waits for it",
        FollowUp = "follow_up" "Follow-up",
    }
}

#[apply(Output!)]
pub struct LinkedApproval {
    #[serde(flatten)]
    pub approval: Approval,
    pub relationship: Relationship,
    pub linked_at: Time,
}

#[apply(Output!)]
pub struct LinkedIssue {
    #[serde(flatten)]
    pub issue: Issue,
    pub relationship: Relationship,
    pub linked_at: Time,
}

#[apply(Input!)]
pub struct LinkApproval {
    pub id: IssueRef,
    pub approval_id: ApprovalId,
    /// A new link defaults to `context`; an existing one keeps its own.
    pub relationship: Option<Relationship>,
}

#[apply(Input!)]
pub struct UnlinkApproval {
    pub id: IssueRef,
    pub approval_id: ApprovalId,
}

#[apply(Input!)]
pub struct ListIssueApprovals {
    pub id: IssueRef,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

#[apply(Input!)]
pub struct ListApprovalIssues {
    pub id: ApprovalId,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

impl ListApprovalIssues {
    pub fn of(id: ApprovalId) -> Self {
        Self {
            id,
            limit: None,
            offset: None,
            cursor: None,
        }
    }
}
