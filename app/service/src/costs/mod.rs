//! What agents spend. Company-wide figures count private work, and name nothing but agents and days.

pub(crate) mod budgets;

pub use budgets::{
    get_budget_overview, resolve_budget_incident, set_agent_budget, set_company_budget,
};
use chrono::{Datelike, Days, Months, NaiveDate, Utc};
use foldback_model::{
    AgentCost, ApiError, ApiResult, CostEvent, CostPeriod, CostSummary, DailyCost, ErrorCode,
    IssueCost, IssuePath, Offset, ReportCost, utilization_percent,
};
use serde_json::json;
use sqlx::PgPool;
use uuid::Uuid;

use crate::access::{Lock, Need, ReadableIssue};
use crate::agents::AgentRecord;
use crate::idempotency::{self, Claim};
use crate::{Caller, Created, companies, issues};

pub async fn report_cost(caller: &Caller, input: ReportCost) -> ApiResult<Created<CostEvent>> {
    let occurred_at = input.occurred_at.map_or(Utc::now(), |moment| moment.0);
    if occurred_at > Utc::now() + Days::new(1) {
        return Err(ApiError::invalid("occurredAt", "must not be in the future"));
    }
    // Even a viewer's run spends money.
    let need = if caller.live_run_id().is_some() {
        Need::Reader
    } else {
        Need::Writer
    };
    let mut change = caller
        .change(input.company_id, Lock::Exclusive, need)
        .await?;
    let agent = AgentRecord::load(&mut change, input.agent_id).await?;
    let (mut issue_id, mut run_id) = (caller.current_issue(), caller.live_run_id());
    if let Some(reference) = &input.issue_id {
        issue_id = Some(change.issue(reference).await?.id);
    }
    if let Some(id) = input.project_id {
        change.project(id).await?;
    }
    if let Some(id) = input.heartbeat_run_id.filter(|id| Some(*id) != run_id) {
        let run = change.member.run(&mut *change.tx, id).await?;
        if run.agent_id != agent.id {
            return Err(
                ErrorCode::Unsupported.because("heartbeatRunId must name a run of this agent")
            );
        }
        (issue_id, run_id) = (
            issue_id.or(run.content.as_ref().and_then(|content| content.issue_id)),
            Some(id),
        );
    }
    if caller.agent_id().is_some_and(|id| id != agent.id) {
        return Err(ErrorCode::Forbidden.because("An agent reports only its own costs"));
    }
    let id = match idempotency::claim(
        &mut change.tx,
        caller,
        ("cost", agent.id),
        &input.idempotency_key,
        &input,
    )
    .await?
    {
        Claim::New(id) => id,
        Claim::Replay(id) => {
            let earlier = sqlx::query_as!(CostEvent, "SELECT * FROM cost_events WHERE id = $1", id);
            return Ok(Created::earlier(earlier.fetch_one(&mut *change.tx).await?));
        }
    };
    let [input_tokens, cached_tokens, output_tokens] = [
        input.input_tokens,
        input.cached_input_tokens,
        input.output_tokens,
    ]
    .map(|tokens| tokens.map_or(0, Offset::get));
    let event = sqlx::query_as!(
        CostEvent,
        "WITH summed AS (
             INSERT INTO daily_costs AS d VALUES ($2, ($13::timestamptz AT TIME ZONE 'UTC')::date, $3, $9::integer, $10::integer, $11::integer, $12::integer)
             ON CONFLICT (company_id, day, agent_id) DO UPDATE SET cost_cents = d.cost_cents + $9, input_tokens = d.input_tokens + $10,
                 cached_input_tokens = d.cached_input_tokens + $11, output_tokens = d.output_tokens + $12
         )
         INSERT INTO cost_events VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13) RETURNING *",
        id,
        input.company_id,
        agent.id,
        issue_id,
        input.project_id,
        run_id,
        &*input.provider,
        &*input.model,
        input.cost_cents.get(),
        input_tokens,
        cached_tokens,
        output_tokens,
        occurred_at,
    )
    .fetch_one(&mut *change.tx)
    .await?;
    sqlx::query!(
        "SELECT FROM pg_notify('foldback', json_build_object('Spent', $1::uuid)::text)",
        input.company_id
    )
    .execute(&mut *change.tx)
    .await?;
    change.audit("cost.reported", id, json!({ "agentId": agent.id }));
    budgets::stop_overspending(&mut change, Some(&agent)).await?;
    change.commit().await?;
    Ok(Created::fresh(event))
}

/// The first and the last day.
fn days(period: &CostPeriod) -> (NaiveDate, NaiveDate) {
    let to = period.to.map(|to| to.0.date_naive());
    let month = to
        .unwrap_or(Utc::now().date_naive())
        .with_day(1)
        .unwrap_or_default();
    (
        period.from.map_or(month, |from| from.0.date_naive()),
        to.unwrap_or(month + Months::new(1) - Days::new(1)),
    )
}

pub async fn get_cost_summary(caller: &Caller, input: CostPeriod) -> ApiResult<CostSummary> {
    let company = companies::load(
        caller.pool(),
        caller.member(input.company_id, Need::Reader)?.company_id(),
    )
    .await?;
    let (from, to) = days(&input);
    let days = sqlx::query_as!(
        DailyCost,
        r#"SELECT day AS date, sum(cost_cents)::bigint AS "cost_cents!" FROM daily_costs
           WHERE company_id = $1 AND day BETWEEN $2 AND $3 GROUP BY 1 ORDER BY 1"#,
        company.id,
        from,
        to,
    )
    .fetch_all(caller.pool())
    .await?;
    let (spend_cents, budget_cents) = (
        days.iter().map(|day| day.cost_cents).sum(),
        company.budget_monthly_cents,
    );
    Ok(CostSummary {
        company_id: company.id,
        spend_cents,
        budget_cents,
        utilization_percent: utilization_percent(spend_cents, budget_cents),
        days,
    })
}

pub async fn list_costs_by_agent(caller: &Caller, input: CostPeriod) -> ApiResult<Vec<AgentCost>> {
    let (member, (from, to)) = (caller.member(input.company_id, Need::Reader)?, days(&input));
    let costs = sqlx::query_as(concat!(
        "SELECT agent_id, (SELECT name FROM agents WHERE id = agent_id) AS agent_name, ",
        usage_columns!(),
        " FROM daily_costs WHERE company_id = $1 AND day BETWEEN $2 AND $3 GROUP BY 1 ORDER BY cost_cents DESC, agent_name"
    ));
    Ok(costs
        .bind(member.company_id())
        .bind(from)
        .bind(to)
        .fetch_all(caller.pool())
        .await?)
}

pub async fn get_issue_costs(caller: &Caller, input: IssuePath) -> ApiResult<IssueCost> {
    let issue = caller.issue(&input.id).await?;
    of_tasks(
        caller.pool(),
        &issue,
        &issues::readable_tree(caller.pool(), &issue).await?,
    )
    .await
}

pub(crate) async fn of_tasks(
    db: &PgPool,
    root: &ReadableIssue,
    readable_ids: &[Uuid],
) -> ApiResult<IssueCost> {
    let costs = sqlx::query_as(concat!(
        "SELECT $1 AS issue_id, cardinality($2::uuid[])::bigint AS issue_count, * FROM (
             SELECT count(*) AS run_count, coalesce(extract(epoch FROM sum(finished_at - started_at)) * 1000, 0)::bigint AS runtime_ms
             FROM runs WHERE issue_id = ANY ($2) AND started_at IS NOT NULL
         ) runs, (SELECT ",
        usage_columns!(),
        " FROM cost_events WHERE issue_id = ANY ($2)) usage"
    ));
    Ok(costs.bind(root.id).bind(readable_ids).fetch_one(db).await?)
}
