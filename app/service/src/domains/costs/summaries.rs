//! Spending added up by day, by agent and over a task's tree.

use chrono::{Datelike, Months, NaiveTime, Utc};
use foldback_model::costs::{
    AgentCost, CostPeriod, CostSummary, DailyCost, IssueCost, utilization_percent,
};
use foldback_model::issues::IssuePath;
use foldback_model::runs::Usage;
use foldback_model::{AgentId, ApiResult, DayOrMoment, IssueId, Money, Time};
use sqlx::PgPool;

use crate::domains::{companies, issues};
use crate::kernel::{Caller, Permission, ReadableIssue};

const SMALL_TREE: usize = 100;

/// The period's first instant, and the first one after it. An end that is not given is that of a month.
pub(super) fn bounds(from: Option<DayOrMoment>, to: Option<DayOrMoment>) -> (Time, Time) {
    let last = to.map_or(Utc::now(), DayOrMoment::start);
    let first_day = last.date_naive().with_day(1).unwrap_or_default();
    let month = first_day.and_time(NaiveTime::MIN).and_utc();
    let since = from.map_or(month, DayOrMoment::start);
    let until = to.map_or(month + Months::new(1), DayOrMoment::end);
    (since, until)
}

pub async fn get_cost_summary(caller: &Caller, input: CostPeriod) -> ApiResult<CostSummary> {
    let member = caller.member(input.company_id, Permission::Reader)?;
    let company = companies::load(caller.pool(), member.company_id()).await?;
    let (since, until) = bounds(input.from, input.to);
    let rows = sqlx::query!(
        r#"SELECT day AS "date!", sum(cost_cents)::float8 AS "cost_cents!: Money", bool_or(has_unmetered) AS "has_unmetered!",
               (sum(sum(cost_cents)) OVER ())::float8 AS "total!: Money"
           FROM costs_between($1, $2, $3) GROUP BY day ORDER BY day"#,
        company.id as _,
        since,
        until,
    )
    .fetch_all(caller.pool())
    .await?;
    let spend_cents = rows.first().map_or(Money::ZERO, |row| row.total);
    let days = rows.iter().map(|row| DailyCost {
        date: row.date,
        cost_cents: row.cost_cents,
        has_unmetered: row.has_unmetered,
    });
    let budget_cents = company.budget_monthly_cents;
    Ok(CostSummary {
        company_id: company.id,
        spend_cents,
        has_unmetered: rows.iter().any(|row| row.has_unmetered),
        budget_cents,
        utilization_percent: utilization_percent(spend_cents, budget_cents),
        days: days.collect(),
    })
}

pub async fn list_costs_by_agent(caller: &Caller, input: CostPeriod) -> ApiResult<Vec<AgentCost>> {
    let member = caller.member(input.company_id, Permission::Reader)?;
    let (since, until) = bounds(input.from, input.to);
    let rows = sqlx::query!(
        r#"SELECT agent_id AS "agent_id!: AgentId", (SELECT name FROM agents WHERE id = agent_id) AS "agent_name!",
               sum(cost_cents)::float8 AS "cost_cents!: Money", bool_or(has_unmetered) AS "has_unmetered!",
               sum(input_tokens)::bigint AS "input_tokens!",
               sum(cached_input_tokens)::bigint AS "cached_input_tokens!",
               sum(output_tokens)::bigint AS "output_tokens!"
           FROM costs_between($1, $2, $3) GROUP BY agent_id ORDER BY sum(cost_cents) DESC, "agent_name!""#,
        member.company_id() as _,
        since,
        until,
    )
    .fetch_all(caller.pool())
    .await?;
    let costs = rows.into_iter().map(|row| AgentCost {
        usage: usage_of!(row),
        agent_id: row.agent_id,
        agent_name: row.agent_name,
    });
    Ok(costs.collect())
}

pub async fn get_issue_costs(caller: &Caller, input: IssuePath) -> ApiResult<IssueCost> {
    let issue = caller.issue(&input.id).await?;
    let tree = issues::readable_tree(caller.pool(), &issue, None).await?;
    of_tasks(caller.pool(), &issue, &tree).await
}

/// None if the tree is too large to add up each time that its page is drawn.
pub(crate) async fn of_small_tree(caller: &Caller, id: IssueId) -> ApiResult<Option<IssueCost>> {
    let issue = caller.issue(&id.into()).await?;
    let tree = issues::readable_tree(caller.pool(), &issue, Some(SMALL_TREE + 1)).await?;
    if tree.len() > SMALL_TREE {
        return Ok(None);
    }
    let costs = of_tasks(caller.pool(), &issue, &tree).await?;
    Ok(Some(costs))
}

pub(crate) async fn of_tasks(
    db: &PgPool,
    root: &ReadableIssue,
    readable_ids: &[IssueId],
) -> ApiResult<IssueCost> {
    let totals = sqlx::query_file!("src/domains/costs/task_costs.sql", readable_ids as _)
        .fetch_one(db)
        .await?;
    Ok(IssueCost {
        issue_id: root.id,
        issue_count: readable_ids.len() as i64,
        run_count: totals.run_count,
        runtime_ms: totals.runtime_ms,
        usage: usage_of!(totals),
    })
}
