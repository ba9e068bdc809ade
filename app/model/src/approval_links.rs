//! The links between tasks and approvals.

use macro_rules_attribute::apply;
use uuid::Uuid;

use crate::{Approval, Cursor, Issue, IssueRef, Limit, Offset, Time};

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
#[cfg_attr(feature = "server", derive(sqlx::FromRow))]
pub struct LinkedApproval {
    #[serde(flatten)]
    #[cfg_attr(feature = "server", sqlx(flatten))]
    pub approval: Approval,
    pub relationship: Relationship,
    pub linked_at: Time,
}

#[apply(Output!)]
#[cfg_attr(feature = "server", derive(sqlx::FromRow))]
pub struct LinkedIssue {
    #[serde(flatten)]
    #[cfg_attr(feature = "server", sqlx(flatten))]
    pub issue: Issue,
    pub relationship: Relationship,
    pub linked_at: Time,
}

#[apply(Input!)]
pub struct LinkApproval {
    pub id: IssueRef,
    pub approval_id: Uuid,
    /// A new link defaults to `context`; an existing one keeps its own.
    pub relationship: Option<Relationship>,
}

#[apply(Input!)]
pub struct UnlinkApproval {
    pub id: IssueRef,
    pub approval_id: Uuid,
}

#[apply(Input!)]
pub struct ListIssueApprovals {
    pub id: IssueRef,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

#[apply(Input!)]
#[derive(Default)]
pub struct ListApprovalIssues {
    pub id: Uuid,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}
