//! Hiring an agent.

use foldback_model::{
    AdapterType, AgentRole, AgentStatus, ApiResult, Choice, ErrorCode, Hire, HireAgent, Note, Permissions, Subject,
};
use serde_json::json;
use uuid::Uuid;

use super::AgentRecord;
use crate::access::{Change, Lock, Member, Need, reasons};
use crate::idempotency::{self, Claim};
use crate::url_key::url_key;
use crate::{Caller, Created, approvals, companies};

pub async fn hire_agent(caller: &Caller, input: HireAgent) -> ApiResult<Created<Hire>> {
    let mut change = caller.change(input.company_id, Lock::Exclusive, Need::Writer).await?;
    let permissions = permissions_within_reach(&change.member, &input)?;
    let id =
        match idempotency::claim(&mut change.tx, caller, ("agent", input.company_id), &input.idempotency_key).await? {
            Claim::New(id) => id,
            Claim::Replay(id) => {
                let agent = AgentRecord::load(&mut change, id).await?.shown_to(&change.member);
                return Ok(Created::earlier(Hire { agent, approval: approvals::of_hire(&mut change, id).await? }));
            }
        };
    if input
        .adapter_config
        .as_ref()
        .is_some_and(|config| ["env", "headers"].iter().any(|key| config.contains_key(*key)))
    {
        return Err(ErrorCode::Unsupported.because("adapterConfig cannot hold secrets (env, headers)"));
    }
    if let Some(manager) = input.reports_to {
        reasons::require_active(&mut change, &Subject::Agent(manager), "reportsTo").await?;
    }
    let needs_approval =
        companies::load(&mut *change.tx, input.company_id).await?.require_board_approval_for_new_agents;
    let name = free_name(&mut change, &input.name).await?;
    let agent = sqlx::query_as!(
        AgentRecord,
        "INSERT INTO agents (id, company_id, name, url_key, role, title, icon, status, reports_to, capabilities,
             adapter_type, adapter_config, runtime_config, budget_monthly_cents, can_create_agents, can_assign_tasks, metadata)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17) RETURNING *",
        id,
        input.company_id,
        name,
        url_key(&name, "agent"),
        input.role.unwrap_or(AgentRole::General),
        input.title.as_deref(),
        input.icon.as_deref(),
        if needs_approval { AgentStatus::PendingApproval } else { AgentStatus::Idle },
        input.reports_to,
        input.capabilities.as_ref().and_then(Note::content),
        input.adapter_type.unwrap_or(AdapterType::Process).as_str(),
        json!(input.adapter_config.unwrap_or_default()),
        json!(input.runtime_config.unwrap_or_default()),
        input.budget_monthly_cents.map_or(0, |cents| cents.get()),
        permissions.can_create_agents,
        permissions.can_assign_tasks,
        input.metadata.map(Into::<serde_json::Value>::into),
    )
    .fetch_one(&mut *change.tx)
    .await?
    .shown_to(&change.member);
    change.audit("agent.hire_created", id, json!({}));
    let approval = if needs_approval { Some(approvals::request_hire(&mut change, &agent).await?) } else { None };
    change.commit().await?;
    Ok(Created::fresh(Hire { agent, approval }))
}

/// A hire never gets more than its requester holds.
fn permissions_within_reach(member: &Member, input: &HireAgent) -> ApiResult<Permissions> {
    let (asked, is_ceo) = (input.permissions.unwrap_or_default(), input.role == Some(AgentRole::Ceo));
    let may_assign = member.agent().is_none_or(|agent| agent.can_assign_tasks);
    if let Some(requester) = member.agent() {
        if !requester.can_create_agents {
            return Err(ErrorCode::Forbidden.because("This agent lacks canCreateAgents"));
        }
        if (is_ceo && requester.role != AgentRole::Ceo) || (asked.can_assign_tasks == Some(true) && !may_assign) {
            return Err(ErrorCode::Forbidden.because("A hire cannot get a role or permission that its requester lacks"));
        }
    }
    Ok(Permissions {
        can_create_agents: asked.can_create_agents.unwrap_or(is_ceo),
        can_assign_tasks: asked.can_assign_tasks.unwrap_or(may_assign),
    })
}

/// `QA`, or else `QA 2`, `QA 3`, …
async fn free_name(change: &mut Change, name: &str) -> ApiResult<String> {
    let taken = sqlx::query_scalar!(
        "SELECT url_key FROM agents WHERE company_id = $1 AND status <> 'terminated'",
        change.member.company_id(),
    )
    .fetch_all(&mut *change.tx)
    .await?;
    let taken: std::collections::HashSet<_> = taken.into_iter().collect();
    let mut names = [name.to_owned()].into_iter().chain((2..).map(|number| format!("{name} {number}")));
    Ok(names.find(|name| !taken.contains(&url_key(name, "agent"))).unwrap_or_default())
}

/// Gives a pending agent the outcome of its approval.
pub(crate) async fn settle_hire(change: &mut Change, agent_id: Uuid, approved: bool) -> ApiResult<()> {
    let status = if approved { AgentStatus::Idle } else { AgentStatus::Terminated };
    sqlx::query!("UPDATE agents SET status = $2, updated_at = now() WHERE id = $1", agent_id, status)
        .execute(&mut *change.tx)
        .await?;
    change.audit("agent.updated", agent_id, json!({ "fields": ["status"] }));
    Ok(())
}
