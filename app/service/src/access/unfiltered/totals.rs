//! Company-wide totals. They count private work, and say nothing else of it.

use foldback_model::{AgentTotals, ApiResult, Dashboard, SidebarBadges, TaskTotals};
use sqlx::PgPool;

use crate::access::Member;

pub(crate) async fn dashboard(db: &PgPool, member: &Member) -> ApiResult<Dashboard> {
    let row = sqlx::query!(
        r#"SELECT (SELECT count(*) FROM approvals WHERE company_id = $1 AND status = 'pending') AS "approvals!", * FROM (
               SELECT count(*) FILTER (WHERE status IN ('active', 'idle')) AS "active!",
                   count(*) FILTER (WHERE status = 'running') AS "running!",
                   count(*) FILTER (WHERE status = 'paused') AS "paused!",
                   count(*) FILTER (WHERE status = 'error') AS "error!"
               FROM agents WHERE company_id = $1
           ) agents, (
               SELECT coalesce(sum(total) FILTER (WHERE status NOT IN ('done', 'cancelled')), 0)::bigint AS "open!",
                   coalesce(sum(total) FILTER (WHERE status = 'in_progress'), 0)::bigint AS "in_progress!",
                   coalesce(sum(total) FILTER (WHERE status = 'blocked'), 0)::bigint AS "blocked!",
                   coalesce(sum(total) FILTER (WHERE status = 'done'), 0)::bigint AS "done!"
               FROM issue_totals WHERE company_id = $1
           ) tasks"#,
        member.company_id(),
    )
    .fetch_one(db)
    .await?;
    Ok(Dashboard {
        company_id: member.company_id(),
        agents: AgentTotals { active: row.active, running: row.running, paused: row.paused, error: row.error },
        tasks: TaskTotals { open: row.open, in_progress: row.in_progress, blocked: row.blocked, done: row.done },
        pending_approvals: row.approvals,
    })
}

pub(crate) async fn badges(db: &PgPool, member: &Member) -> ApiResult<SidebarBadges> {
    let query = sqlx::query_as!(
        SidebarBadges,
        r#"SELECT approvals + interactions + failed_runs AS "inbox!", approvals AS "approvals!",
               failed_runs AS "failed_runs!", 0::bigint AS "join_requests!"
           FROM (SELECT count(*) FROM approvals WHERE company_id = $1 AND status = 'pending') a (approvals),
               (SELECT count(*) FROM interactions WHERE company_id = $1 AND status = 'pending') i (interactions),
               (SELECT count(*) FROM agents WHERE company_id = $1 AND status = 'error') f (failed_runs)"#,
        member.company_id(),
    );
    Ok(query.fetch_one(db).await?)
}
