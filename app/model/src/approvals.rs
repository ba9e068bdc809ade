//! Requests that wait for the board.

use macro_rules_attribute::apply;
use serde_json::Value;
use uuid::Uuid;

use crate::{Cursor, Limit, Note, Offset, Time};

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

#[apply(Output!)]
#[cfg_attr(feature = "server", derive(sqlx::FromRow))]
pub struct Approval {
    pub id: Uuid,
    pub company_id: Uuid,
    pub r#type: ApprovalType,
    pub status: ApprovalStatus,
    pub payload: Value,
    pub requested_by_agent_id: Option<Uuid>,
    pub requested_by_user_id: Option<String>,
    pub decision_note: Option<String>,
    pub decided_by_user_id: Option<String>,
    pub decided_at: Option<Time>,
    pub created_at: Time,
    pub updated_at: Time,
}

impl Approval {
    pub fn hired_agent_id(&self) -> Option<Uuid> {
        self.payload.get("agentId")?.as_str()?.parse().ok()
    }
}

#[apply(Input!)]
#[derive(Default)]
pub struct ListApprovals {
    pub company_id: Uuid,
    #[serde(default)]
    pub status: Vec<ApprovalStatus>,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

#[apply(Input!)]
pub struct GetApproval {
    pub id: Uuid,
}

#[apply(Input!)]
pub struct Decision {
    pub id: Uuid,
    pub decision_note: Option<Note>,
}
