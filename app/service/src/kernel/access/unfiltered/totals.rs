//! Company-wide totals. They count private work, and say nothing else about it.

use foldback_model::ApiResult;
use foldback_model::costs::utilization_percent;
use foldback_model::overview::{
    AgentTotals, BudgetTotals, CostTotals, Dashboard, RunDay, SidebarBadges, TaskTotals,
};
use sqlx::PgPool;

use crate::kernel::Member;

pub(crate) async fn dashboard(db: &PgPool, member: &Member) -> ApiResult<Dashboard> {
    let company_id = member.company_id();
    let totals = sqlx::query_file!(
        "src/kernel/access/unfiltered/dashboard.sql",
        company_id as _
    )
    .fetch_one(db)
    .await?;
    let run_activity = sqlx::query_file_as!(
        RunDay,
        "src/kernel/access/unfiltered/run_activity.sql",
        company_id as _
    )
    .fetch_all(db)
    .await?;
    Ok(Dashboard {
        company_id,
        run_activity,
        pending_approvals: totals.approvals,
        costs: CostTotals {
            month_spend_cents: totals.spent,
            month_budget_cents: totals.budget,
            month_utilization_percent: utilization_percent(totals.spent, totals.budget),
        },
        budgets: BudgetTotals {
            active_incidents: totals.incidents,
            paused_agents: totals.over_budget,
        },
        agents: AgentTotals {
            active: totals.active,
            running: totals.running,
            paused: totals.paused,
            error: totals.error,
        },
        tasks: TaskTotals {
            open: totals.open,
            in_progress: totals.in_progress,
            blocked: totals.blocked,
            done: totals.done,
        },
    })
}

pub(crate) async fn badges(db: &PgPool, member: &Member) -> ApiResult<SidebarBadges> {
    let pending = sqlx::query!(
        r#"SELECT
               (SELECT count(*) FROM approvals WHERE company_id = $1 AND status = 'pending') AS "approvals!",
               (
                   SELECT count(*) FROM interactions x JOIN issues i ON i.id = issue_id
                   WHERE x.company_id = $1 AND x.status = 'pending' AND i.status NOT IN ('done', 'cancelled')
               ) AS "interactions!",
               (SELECT count(*) FROM agents WHERE company_id = $1 AND status = 'error') AS "failed_runs!""#,
        member.company_id() as _,
    )
    .fetch_one(db)
    .await?;
    Ok(SidebarBadges {
        inbox: pending.approvals + pending.interactions + pending.failed_runs,
        approvals: pending.approvals,
        failed_runs: pending.failed_runs,
        paperclip: Default::default(),
    })
}
