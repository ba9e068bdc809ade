//! What agents spend. Company-wide figures count private work, and name nothing but agents and days.

pub(crate) mod budgets;
pub(crate) mod stops;

pub use budgets::{
    get_budget_overview, resolve_budget_incident, set_agent_budget, set_company_budget,
};
use chrono::{Datelike, Days, Months, NaiveTime, Utc};
use foldback_model::{
    AgentCost, ApiError, ApiResult, CostEvent, CostPeriod, CostSummary, DailyCost, DayOrMoment,
    ErrorCode, IssueCost, IssuePath, Offset, ReportCost, Time, utilization_percent,
};
use serde_json::json;
use sqlx::PgPool;
use uuid::Uuid;

use crate::access::{Lock, Need, ReadableIssue};
use crate::agents::AgentRecord;
use crate::idempotency::{self, Claim};
use crate::{Caller, Created, companies, issues};

const SMALL_TREE: usize = 100;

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
    let mut issue_id = caller.current_issue();
    let mut run_id = caller.live_run_id();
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
    stops::figures_changed(&mut change, Some(agent.id)).await?;
    stops::figures_changed(&mut change, None).await?;
    change.commit().await?;
    Ok(Created::fresh(event))
}

/// Its first instant, and the first one after it. An end that is not given is that of a month.
fn bounds(period: &CostPeriod) -> (Time, Time) {
    let last = period.to.map_or(Utc::now(), DayOrMoment::start);
    let first_day = last.date_naive().with_day(1).unwrap_or_default();
    let month = first_day.and_time(NaiveTime::MIN).and_utc();
    let since = period.from.map_or(month, DayOrMoment::start);
    let until = period.to.map_or(month + Months::new(1), DayOrMoment::end);
    (since, until)
}

pub async fn get_cost_summary(caller: &Caller, input: CostPeriod) -> ApiResult<CostSummary> {
    let company = companies::load(
        caller.pool(),
        caller.member(input.company_id, Need::Reader)?.company_id(),
    )
    .await?;
    let (since, until) = bounds(&input);
    let days = sqlx::query_as!(
        DailyCost,
        r#"SELECT day AS "date!", sum(cost_cents)::bigint AS "cost_cents!" FROM costs_between($1, $2, $3) GROUP BY 1 ORDER BY 1"#,
        company.id,
        since,
        until,
    )
    .fetch_all(caller.pool())
    .await?;
    let spend_cents = days.iter().map(|day| day.cost_cents).sum();
    let budget_cents = company.budget_monthly_cents;
    Ok(CostSummary {
        company_id: company.id,
        spend_cents,
        budget_cents,
        utilization_percent: utilization_percent(spend_cents, budget_cents),
        days,
    })
}

pub async fn list_costs_by_agent(caller: &Caller, input: CostPeriod) -> ApiResult<Vec<AgentCost>> {
    let member = caller.member(input.company_id, Need::Reader)?;
    let (since, until) = bounds(&input);
    let costs = sqlx::query_as(concat!(
        "SELECT agent_id, (SELECT name FROM agents WHERE id = agent_id) AS agent_name, ",
        usage_columns!(),
        " FROM costs_between($1, $2, $3) GROUP BY 1 ORDER BY cost_cents DESC, agent_name"
    ));
    Ok(costs
        .bind(member.company_id())
        .bind(since)
        .bind(until)
        .fetch_all(caller.pool())
        .await?)
}

pub async fn get_issue_costs(caller: &Caller, input: IssuePath) -> ApiResult<IssueCost> {
    let issue = caller.issue(&input.id).await?;
    let tree = issues::readable_tree(caller.pool(), &issue, None).await?;
    of_tasks(caller.pool(), &issue, &tree).await
}

/// None if the tree is too large to add up each time that its page is drawn.
pub(crate) async fn of_small_tree(caller: &Caller, id: Uuid) -> ApiResult<Option<IssueCost>> {
    let issue = caller.issue(&id.into()).await?;
    let tree = issues::readable_tree(caller.pool(), &issue, Some(SMALL_TREE + 1)).await?;
    if tree.len() > SMALL_TREE {
        return Ok(None);
    }
    of_tasks(caller.pool(), &issue, &tree).await.map(Some)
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
