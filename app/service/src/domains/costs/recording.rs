//! Storing a cost, whether an agent reported it or the model gateway measured it.

use chrono::Utc;
use foldback_model::{
    AgentId, ApiResult, CompanyId, CostEventId, IssueId, MAX_COST_CENTS, ProjectId, RunId, Time,
};
use sqlx::PgConnection;

use super::stops;
use crate::kernel::Transaction;

/// The same as for the names in a report.
const MAX_NAME_CHARS: usize = 200;

/// One call that went through the model gateway.
pub(crate) struct ModelCall<'a> {
    pub company_id: CompanyId,
    pub agent_id: AgentId,
    pub run_id: RunId,
    pub issue_id: Option<IssueId>,
    pub provider: &'a str,
    pub model: &'a str,
    /// None if the call has no price.
    pub cost_cents: Option<f64>,
    /// Without the cached ones.
    pub input_tokens: i64,
    pub cached_input_tokens: i64,
    pub output_tokens: i64,
}

/// The transaction holds the company's shared lock. The run may have ended, so a cancelled run's last call counts.
///
/// It writes no audit row. A run may make hundreds of calls, none of which is anyone's decision, and the cost event
/// is the record of each.
pub(crate) async fn record_model_call(tx: &mut Transaction, call: ModelCall<'_>) -> ApiResult<()> {
    // The figures come from the provider, and one that is absurd must not lose the rest of the record.
    let cost_cents = call.cost_cents.filter(|cents| !cents.is_nan());
    let cost = NewCost {
        id: CostEventId::random(),
        company_id: call.company_id,
        agent_id: call.agent_id,
        issue_id: call.issue_id,
        project_id: None,
        run_id: Some(call.run_id),
        reported_by_run_id: None,
        provider: &as_name(call.provider),
        model: &as_name(call.model),
        cost_cents: cost_cents.map(|cents| cents.clamp(0.0, MAX_COST_CENTS)),
        input_tokens: as_count(call.input_tokens),
        cached_input_tokens: as_count(call.cached_input_tokens),
        output_tokens: as_count(call.output_tokens),
        occurred_at: Utc::now(),
    };
    store(tx, &cost).await?;
    stops::update_after_spending(tx, call.company_id, call.agent_id).await
}

fn as_name(text: &str) -> String {
    let printable = text.trim().chars().filter(|letter| !letter.is_control());
    printable.take(MAX_NAME_CHARS).collect()
}

fn as_count(tokens: i64) -> i32 {
    i32::try_from(tokens.max(0)).unwrap_or(i32::MAX)
}

pub(super) struct NewCost<'a> {
    pub id: CostEventId,
    pub company_id: CompanyId,
    pub agent_id: AgentId,
    pub issue_id: Option<IssueId>,
    pub project_id: Option<ProjectId>,
    pub run_id: Option<RunId>,
    /// A run may report for another. The two names are as private as the run that chose them.
    pub reported_by_run_id: Option<RunId>,
    pub provider: &'a str,
    pub model: &'a str,
    pub cost_cents: Option<f64>,
    pub input_tokens: i32,
    pub cached_input_tokens: i32,
    pub output_tokens: i32,
    pub occurred_at: Time,
}

pub(super) async fn store(db: &mut PgConnection, cost: &NewCost<'_>) -> ApiResult<()> {
    sqlx::query_file!(
        "src/domains/costs/insert_cost.sql",
        cost.id as _,
        cost.company_id as _,
        cost.agent_id as _,
        cost.issue_id as _,
        cost.project_id as _,
        cost.run_id as _,
        cost.reported_by_run_id as _,
        cost.provider,
        cost.model,
        cost.cost_cents,
        cost.input_tokens,
        cost.cached_input_tokens,
        cost.output_tokens,
        cost.occurred_at,
    )
    .execute(&mut *db)
    .await?;
    notify_sockets(db, cost.company_id).await
}

/// Every member sees the company's totals move, including those who cannot see this cost.
async fn notify_sockets(db: &mut PgConnection, company_id: CompanyId) -> ApiResult<()> {
    sqlx::query!(
        "SELECT FROM pg_notify('foldback', json_build_object('Spent', $1::uuid)::text)",
        company_id as _,
    )
    .execute(db)
    .await?;
    Ok(())
}
