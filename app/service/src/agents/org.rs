//! Who reports to whom.

use std::collections::{HashMap, HashSet};

use foldback_model::{ApiResult, ErrorCode, GetOrg, Manager, OrgNode, Subject};
use sqlx::PgExecutor;
use uuid::Uuid;

use super::AgentRecord;
use crate::Caller;
use crate::access::{Change, Need, reasons};

pub(crate) const MAX_LEVELS: i32 = 32;

/// An agent whose manager was terminated stands at the top.
pub async fn get_org(caller: &Caller, input: GetOrg) -> ApiResult<Vec<OrgNode>> {
    let member = caller.member(input.company_id, Need::Reader)?;
    let agents = sqlx::query!(
        r#"SELECT id AS "id!", name AS "name!", role AS "role!", title, status AS "status!", reports_to
           FROM readable_agents($1, $2, $3) WHERE status <> 'terminated' ORDER BY created_at, id"#,
        member.company_id(),
        member.user_id(),
        member.agent_id(),
    )
    .fetch_all(caller.pool())
    .await?;
    let present: HashSet<_> = agents.iter().map(|agent| agent.id).collect();
    let mut teams: HashMap<_, Vec<_>> = HashMap::new();
    for row in agents {
        let node = OrgNode {
            id: row.id,
            name: row.name,
            role: row.role,
            title: row.title,
            status: row.status,
            reports: Vec::new(),
        };
        teams
            .entry(row.reports_to.filter(|manager| present.contains(manager)))
            .or_default()
            .push(node);
    }
    Ok(team_of(None, &mut teams))
}

fn team_of(manager: Option<Uuid>, teams: &mut HashMap<Option<Uuid>, Vec<OrgNode>>) -> Vec<OrgNode> {
    let team = teams.remove(&manager).unwrap_or_default();
    team.into_iter()
        .map(|node| OrgNode {
            reports: team_of(Some(node.id), teams),
            ..node
        })
        .collect()
}

pub(super) async fn chain_of_command(
    db: impl PgExecutor<'_>,
    agent: &AgentRecord,
) -> ApiResult<Vec<Manager>> {
    chain_from(db, agent.config.reports_to).await
}

async fn chain_from(db: impl PgExecutor<'_>, first: Option<Uuid>) -> ApiResult<Vec<Manager>> {
    let query = sqlx::query_as!(
        Manager,
        r#"WITH RECURSIVE chain AS (
               SELECT id, name, role, title, reports_to, 1 AS step FROM agents WHERE id = $1 AND status <> 'terminated'
               UNION ALL
               SELECT a.id, a.name, a.role, a.title, a.reports_to, step + 1
               FROM chain JOIN agents a ON a.id = chain.reports_to WHERE a.status <> 'terminated'
           )
           SELECT id AS "id!", name AS "name!", role AS "role!", title FROM chain ORDER BY step"#,
        first,
    );
    Ok(query.fetch_all(db).await?)
}

pub(super) async fn require_room_under(
    change: &mut Change,
    agent_id: Uuid,
    manager: Uuid,
) -> ApiResult<()> {
    reasons::require_active(change, &Subject::Agent(manager), "reportsTo").await?;
    let above = chain_from(&mut *change.tx, Some(manager)).await?;
    if above.iter().any(|manager| manager.id == agent_id) {
        return Err(ErrorCode::Cycle.because("reportsTo would make this agent its own manager"));
    }
    let levels = sqlx::query_scalar!(
        r#"WITH RECURSIVE team (id, level) AS (
               SELECT $1::uuid, 1
               UNION ALL SELECT a.id, level + 1 FROM team JOIN agents a ON a.reports_to = team.id
               WHERE a.company_id = $2 AND a.status <> 'terminated'
           )
           SELECT max(level) AS "levels!" FROM team"#,
        agent_id,
        change.member.company_id(),
    )
    .fetch_one(&mut *change.tx)
    .await?;
    if above.len() as i32 + levels > MAX_LEVELS {
        return Err(ErrorCode::TooDeep
            .because(format!("The org chart is at most {MAX_LEVELS} levels deep")));
    }
    Ok(())
}
