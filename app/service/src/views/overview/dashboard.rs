//! The dashboard's two replies: the work that the reader can read, and the company's runs and spending.

use chrono::{Days, NaiveTime, Utc};
use foldback_model::companies::GetCompany;
use foldback_model::costs::{BudgetStatus, CostPeriod};
use foldback_model::issues::{IssueEdge, IssueStatus};
use foldback_model::overview::{
    DAYS_UNTIL_STALLED, DatedTask, GetAttention, Overview, Progress, Trends,
};
use foldback_model::runs::{ListRuns, Run, RunStatus};
use foldback_model::{ApiResult, IssueId, Limit, Time};
use sqlx::PgPool;

use super::get_attention;
use crate::domains::{costs, issues, runs};
use crate::kernel::{Caller, Member, Permission, unfiltered};

const ROWS_IN_A_LIST: i32 = 5;

pub async fn get_overview(caller: &Caller, input: GetCompany) -> ApiResult<Overview> {
    let member = caller.member(input.company_id, Permission::Person)?;
    let db = caller.pool();
    let week_start = Utc::now().date_naive() - Days::new(6);
    let since = week_start.and_time(NaiveTime::MIN).and_utc();
    let limit = Some(Limit::clamped(ROWS_IN_A_LIST));

    let first_waiting = GetAttention {
        limit,
        ..GetAttention::of(input.company_id)
    };
    let attention = get_attention(caller, first_waiting).await?;
    let running = ListRuns {
        status: vec![RunStatus::Running],
        limit,
        ..ListRuns::of(input.company_id)
    };
    let runs = runs::list_runs(caller, running).await?.items;
    let tasks_of_runs = tasks_of(db, &member, &runs).await?;
    let notable = notable_tasks(db, &member, since).await?;
    let (progress, done_this_week) = company_progress(db, &member, since).await?;
    Ok(Overview {
        attention,
        runs,
        tasks_of_runs,
        under_way: notable.under_way,
        finished: notable.finished,
        stalled: notable.stalled,
        week_start,
        done_this_week,
        progress,
    })
}

async fn tasks_of(db: &PgPool, member: &Member, runs: &[Run]) -> ApiResult<Vec<IssueEdge>> {
    let contents = runs.iter().filter_map(|run| run.content.as_ref());
    let ids: Vec<_> = contents.filter_map(|content| content.issue_id).collect();
    let mut edges = issues::readable_edges(db, member, &ids).await?;
    Ok(ids.iter().filter_map(|id| edges.remove(id)).collect())
}

#[derive(Default)]
struct NotableTasks {
    under_way: Vec<DatedTask>,
    finished: Vec<DatedTask>,
    stalled: Vec<DatedTask>,
}

async fn notable_tasks(db: &PgPool, member: &Member, since: Time) -> ApiResult<NotableTasks> {
    let rows = sqlx::query_file!(
        "src/views/overview/notable_tasks.sql",
        member.reader() as _,
        i64::from(ROWS_IN_A_LIST),
        since,
        DAYS_UNTIL_STALLED,
    )
    .fetch_all(db)
    .await?;
    let ids: Vec<_> = rows.iter().map(|row| row.id).collect();
    let mut edges = issues::readable_edges(db, member, &ids).await?;

    let mut notable = NotableTasks::default();
    for row in rows {
        let Some(issue) = edges.remove(&row.id) else {
            continue;
        };
        let list = match issue.status {
            _ if row.has_stalled => &mut notable.stalled,
            IssueStatus::Done => &mut notable.finished,
            _ => &mut notable.under_way,
        };
        list.push(DatedTask { issue, at: row.at });
    }
    notable.stalled.reverse();
    Ok(notable)
}

/// With the number of done tasks that have changed `since`.
async fn company_progress(db: &PgPool, member: &Member, since: Time) -> ApiResult<(Progress, i64)> {
    let rows = sqlx::query_file!(
        "src/views/overview/company_progress.sql",
        member.reader() as _,
        member.company_id() as _,
        since,
    )
    .fetch_all(db)
    .await?;
    let by_status = rows.iter().map(|row| (row.status, row.total)).collect();
    let done_lately = rows.iter().map(|row| row.done_lately).sum();
    Ok((Progress { by_status }, done_lately))
}

pub async fn get_trends(caller: &Caller, input: GetCompany) -> ApiResult<Trends> {
    let member = caller.member(input.company_id, Permission::Reader)?;
    let totals = unfiltered::dashboard(caller.pool(), &member).await?;
    let spending = costs::get_cost_summary(caller, CostPeriod::of(input.company_id)).await?;
    let mut strained_budgets = costs::get_budget_overview(caller, input).await?.policies;
    strained_budgets.retain(|budget| budget.status != BudgetStatus::Ok);
    Ok(Trends {
        agents: totals.agents,
        run_activity: totals.run_activity,
        spending,
        strained_budgets,
    })
}
