//! Who reports to whom.

use std::collections::{HashMap, HashSet};

use foldback_model::agents::{GetOrg, Manager, OrgNode, RosterEntry};
use foldback_model::{AgentId, ApiResult, ErrorCode, Subject};
use sqlx::PgExecutor;

use crate::kernel::{Caller, Change, Permission, reasons};

pub(crate) const MAX_LEVELS: i32 = 32;

/// Each manager's direct reports. Those under `None` stand at the top.
type Teams = HashMap<Option<AgentId>, Vec<OrgNode>>;

/// An agent whose manager was terminated stands at the top.
pub async fn get_org(caller: &Caller, input: GetOrg) -> ApiResult<Vec<OrgNode>> {
    let member = caller.member(input.company_id, Permission::Reader)?;
    let agents = sqlx::query!(
        r#"SELECT id AS "id!: AgentId", name AS "name!", role AS "role!", title, status AS "status!",
               reports_to AS "reports_to: AgentId"
           FROM readable_agents($1) WHERE status <> 'terminated' ORDER BY created_at, id"#,
        member.reader() as _,
    )
    .fetch_all(caller.pool())
    .await?;
    let present: HashSet<_> = agents.iter().map(|agent| agent.id).collect();
    let mut teams = Teams::new();
    for agent in agents {
        let manager_id = agent.reports_to.filter(|id| present.contains(id));
        let node = OrgNode {
            id: agent.id,
            name: agent.name,
            role: agent.role,
            title: agent.title,
            status: agent.status,
            reports: Vec::new(),
        };
        teams.entry(manager_id).or_default().push(node);
    }
    Ok(take_team(None, &mut teams))
}

fn take_team(manager_id: Option<AgentId>, teams: &mut Teams) -> Vec<OrgNode> {
    let mut team = teams.remove(&manager_id).unwrap_or_default();
    for node in &mut team {
        node.reports = take_team(Some(node.id), teams);
    }
    team
}

pub async fn get_roster(caller: &Caller, input: GetOrg) -> ApiResult<Vec<RosterEntry>> {
    let member = caller.member(input.company_id, Permission::Reader)?;
    let query = sqlx::query_as!(
        RosterEntry,
        r#"SELECT id AS "id!: AgentId", name AS "name!", role AS "role!", title, status AS "status!",
               reports_to AS "reports_to: AgentId", revision_number AS "revision_number!",
               budget_monthly_cents AS "budget_monthly_cents!",
               (
                   SELECT coalesce(sum(cost_cents), 0)::float8 FROM this_months_costs c
                   WHERE c.company_id = a.company_id AND c.agent_id = a.id
               ) AS "spent_monthly_cents!: foldback_model::Money",
               has_unmetered_this_month(a.company_id, a.id) AS "has_unmetered!",
               (SELECT max(created_at) FROM runs WHERE agent_id = a.id) AS "last_run_at?",
               coalesce(acp ->> 'engine', acp ->> 'command') AS engine, acp ->> 'model' AS model
           FROM readable_agents($1) a,
               LATERAL (SELECT CASE WHEN adapter_type = 'acp' AND $2 THEN adapter_config END) settings (acp)
           ORDER BY created_at, id"#,
        member.reader() as _,
        member.agent_id().is_none(),
    );
    Ok(query.fetch_all(caller.pool()).await?)
}

/// This manager, then theirs, and so on. It ends below the first who is terminated.
pub(crate) async fn chain_of_command(
    db: impl PgExecutor<'_>,
    manager_id: Option<AgentId>,
) -> ApiResult<Vec<Manager>> {
    let query = sqlx::query_as!(
        Manager,
        r#"WITH RECURSIVE chain AS (
               SELECT id, name, role, title, reports_to, 1 AS step FROM agents WHERE id = $1 AND status <> 'terminated'
               UNION ALL
               SELECT a.id, a.name, a.role, a.title, a.reports_to, step + 1
               FROM chain JOIN agents a ON a.id = chain.reports_to WHERE a.status <> 'terminated'
           )
           SELECT id AS "id!: AgentId", name AS "name!", role AS "role!", title FROM chain ORDER BY step"#,
        manager_id as _,
    );
    Ok(query.fetch_all(db).await?)
}

/// Checks that the agent, with everyone below it, can report to this manager.
pub(super) async fn require_room_under(
    change: &mut Change,
    agent_id: AgentId,
    manager_id: AgentId,
) -> ApiResult<()> {
    reasons::require_active(change, &Subject::Agent(manager_id), "reportsTo").await?;
    let above = chain_of_command(&mut *change.tx, Some(manager_id)).await?;
    if above.iter().any(|manager| manager.id == agent_id) {
        return Err(ErrorCode::Cycle.because("That would make this agent its own manager"));
    }
    let team_levels = sqlx::query_scalar!(
        r#"WITH RECURSIVE team (id, level) AS (
               SELECT $1::uuid, 1
               UNION ALL SELECT a.id, level + 1 FROM team JOIN agents a ON a.reports_to = team.id
               WHERE a.company_id = $2 AND a.status <> 'terminated'
           )
           SELECT max(level) AS "levels!" FROM team"#,
        agent_id as _,
        change.company_id() as _,
    )
    .fetch_one(&mut *change.tx)
    .await?;
    if above.len() as i32 + team_levels > MAX_LEVELS {
        let problem = format!("The org chart is at most {MAX_LEVELS} levels deep");
        return Err(ErrorCode::TooDeep.because(problem));
    }
    Ok(())
}
