//! An agent as stored, and as each caller may see it.

use foldback_model::{Agent, AgentRole, AgentStatus, ApiError, ApiResult, ErrorCode, KeyRef, Permissions, Time};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::Caller;
use crate::access::{Change, Member, Need};

pub(crate) struct AgentRecord {
    pub id: Uuid,
    pub company_id: Uuid,
    pub name: String,
    pub url_key: String,
    pub role: AgentRole,
    pub title: Option<String>,
    pub icon: Option<String>,
    pub status: AgentStatus,
    pub reports_to: Option<Uuid>,
    pub capabilities: Option<String>,
    pub adapter_type: String,
    pub adapter_config: Value,
    pub runtime_config: Value,
    pub budget_monthly_cents: i32,
    pub can_create_agents: bool,
    pub can_assign_tasks: bool,
    pub metadata: Option<Value>,
    pub created_at: Time,
    pub updated_at: Time,
}

impl AgentRecord {
    /// Among the caller's companies.
    pub async fn resolve(caller: &Caller, reference: &KeyRef, company_id: Option<Uuid>) -> ApiResult<(Member, Self)> {
        let mut matches = sqlx::query_as!(
            Self,
            "SELECT * FROM agents
             WHERE company_id = ANY ($1) AND (id = $2 OR (url_key = $3 AND status <> 'terminated')) LIMIT 2",
            &caller.company_ids(company_id),
            reference.id(),
            reference.url_key(),
        )
        .fetch_all(caller.pool())
        .await?;
        let agent = matches.pop().ok_or_else(|| ApiError::not_found("Agent"))?;
        if !matches.is_empty() {
            return Err(ErrorCode::Ambiguous.because("Several of your companies have this urlKey; add companyId"));
        }
        Ok((caller.member(agent.company_id, Need::Reader)?, agent))
    }

    pub async fn load(change: &mut Change, id: Uuid) -> ApiResult<Self> {
        let query = sqlx::query_as!(
            Self,
            "SELECT * FROM agents WHERE company_id = $1 AND id = $2",
            change.member.company_id(),
            id
        );
        query.fetch_optional(&mut *change.tx).await?.ok_or_else(|| ApiError::not_found("Agent"))
    }

    pub fn shown_to(self, member: &Member) -> Agent {
        let sees_config = member.agent().is_none_or(|agent| agent.id == self.id || agent.role == AgentRole::Ceo);
        let config = |config| if sees_config { config } else { json!({}) };
        Agent {
            id: self.id,
            company_id: self.company_id,
            name: self.name,
            url_key: self.url_key,
            role: self.role,
            title: self.title,
            icon: self.icon,
            status: self.status,
            reports_to: self.reports_to,
            capabilities: self.capabilities,
            adapter_type: self.adapter_type,
            adapter_config: config(self.adapter_config),
            runtime_config: config(self.runtime_config),
            budget_monthly_cents: self.budget_monthly_cents,
            permissions: Permissions {
                can_create_agents: self.can_create_agents,
                can_assign_tasks: self.can_assign_tasks,
            },
            metadata: self.metadata,
            created_at: self.created_at,
            updated_at: self.updated_at,
        }
    }
}
