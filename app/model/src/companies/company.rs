//! Companies.

use macro_rules_attribute::apply;

use crate::{Cents, CompanyId, IdempotencyKey, Money, Name, Note, Patch, Time, paperclip};

#[apply(Output!)]
pub struct Company {
    pub id: CompanyId,
    pub name: String,
    pub description: Option<String>,
    #[serde(flatten, skip_deserializing)]
    pub paperclip: paperclip::CompanyFields,
    pub issue_prefix: String,
    pub budget_monthly_cents: i32,
    pub spent_monthly_cents: Money,
    pub require_board_approval_for_new_agents: bool,
    pub created_at: Time,
    pub updated_at: Time,
}

#[apply(Input!)]
pub struct CreateCompany {
    pub name: Name,
    pub description: Option<Note>,
    pub budget_monthly_cents: Option<Cents>,
    pub idempotency_key: Option<IdempotencyKey>,
}

#[apply(Input!)]
pub struct ListCompanies {}

#[apply(Input!)]
pub struct GetCompany {
    pub company_id: CompanyId,
}

#[apply(Input!)]
pub struct UpdateCompany {
    pub company_id: CompanyId,
    pub name: Option<Name>,
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub description: Patch<Note>,
    pub budget_monthly_cents: Option<Cents>,
    pub require_board_approval_for_new_agents: Option<bool>,
}

impl UpdateCompany {
    pub fn of(company_id: CompanyId) -> Self {
        Self {
            company_id,
            name: None,
            description: Patch::Keep,
            budget_monthly_cents: None,
            require_board_approval_for_new_agents: None,
        }
    }
}

choice! {
    /// `shadow` and `off` let every member read every task. Writing and managing are enforced in all three.
    PrivacyMode {
        Enforce = "enforce" "Enforced",
        Shadow = "shadow" "Shadow",
        Off = "off" "Off",
    }
}
