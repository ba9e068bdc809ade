//! Connections as they are stored, and as members see them.

use std::collections::HashMap;

use foldback_model::companies::GetCompany;
use foldback_model::connections::{ModelConnection, ModelPrice, Provider};
use foldback_model::{AgentId, ApiError, ApiResult, CompanyId, ConnectionId, ErrorCode, Time};
use sqlx::PgConnection;
use sqlx::types::Json;

use super::opening;
use crate::domains::agents::has_insight;
use crate::kernel::{Caller, Change, Lock, Member, Permission, Settings};

const NOUN: &str = "Model connection";

pub(super) struct Stored {
    pub id: ConnectionId,
    pub name: String,
    pub provider: Provider,
    pub base_url: String,
    pub sealed_key: Option<String>,
    pub subscription: bool,
    pub prices: Json<Vec<ModelPrice>>,
    pub replaced_by_id: Option<ConnectionId>,
    pub created_at: Time,
}

pub async fn list_model_connections(
    caller: &Caller,
    input: GetCompany,
) -> ApiResult<Vec<ModelConnection>> {
    let member = caller.member(input.company_id, Permission::Reader)?;
    if member.agent().is_some_and(|agent| !agent.can_create_agents) {
        return Err(ErrorCode::Forbidden.because("This agent lacks canCreateAgents"));
    }
    let mut db = caller.pool().acquire().await?;
    load(&mut db, caller.settings(), &member, None).await
}

/// Begins an admin's change in the connection's company.
pub(super) async fn change_connection(
    caller: &Caller,
    id: ConnectionId,
) -> ApiResult<(Change, ModelConnection)> {
    let company_id = sqlx::query_scalar!(
        "SELECT company_id FROM model_connections WHERE id = $1",
        id as _,
    )
    .fetch_optional(caller.pool())
    .await?;
    let mut change = caller
        .change_holding(company_id, NOUN, Lock::Exclusive, Permission::Admin)
        .await?;
    let connection = find(caller, &mut change, id).await?;
    Ok((change, connection))
}

pub(super) async fn find(
    caller: &Caller,
    change: &mut Change,
    id: ConnectionId,
) -> ApiResult<ModelConnection> {
    let mut found = load(&mut change.tx, caller.settings(), &change.member, Some(id)).await?;
    found.pop().ok_or_else(|| ApiError::not_found(NOUN))
}

/// The connections of a company, or `only` one of them.
pub(super) async fn stored(
    db: &mut PgConnection,
    company_id: CompanyId,
    only: Option<ConnectionId>,
) -> ApiResult<Vec<Stored>> {
    let query = sqlx::query_as!(
        Stored,
        r#"SELECT id, name, provider, base_url, sealed_key, subscription, prices AS "prices: Json<Vec<ModelPrice>>",
               replaced_by_id AS "replaced_by_id: ConnectionId", created_at
           FROM model_connections WHERE company_id = $1 AND id = coalesce($2, id) ORDER BY created_at"#,
        company_id as _,
        only as _,
    );
    Ok(query.fetch_all(db).await?)
}

async fn load(
    db: &mut PgConnection,
    settings: &Settings,
    member: &Member,
    only: Option<ConnectionId>,
) -> ApiResult<Vec<ModelConnection>> {
    let mut agents = agents_by_connection(db, member).await?;
    let mut connections = Vec::new();
    for row in stored(db, member.company_id(), only).await? {
        let problem = opening::opened(&row, settings).err();
        connections.push(ModelConnection {
            id: row.id,
            company_id: member.company_id(),
            name: row.name,
            provider: row.provider,
            base_url: row.base_url,
            has_key: row.sealed_key.is_some(),
            subscription: row.subscription,
            prices: row.prices.0,
            agent_ids: agents.remove(&row.id).unwrap_or_default(),
            replaced_by_id: row.replaced_by_id,
            problem,
            created_at: row.created_at,
        });
    }
    Ok(connections)
}

/// Working agents only. A hire that awaits approval may be private, and cannot be changed.
async fn agents_by_connection(
    db: &mut PgConnection,
    member: &Member,
) -> ApiResult<HashMap<ConnectionId, Vec<AgentId>>> {
    let agents = sqlx::query!(
        r#"SELECT a.id AS "id!: AgentId", adapter_config ->> 'connectionId' AS "connection_id!"
           FROM agents a JOIN working_agents USING (id)
           WHERE a.company_id = $1 AND adapter_config ->> 'connectionId' IS NOT NULL ORDER BY a.name, a.id"#,
        member.company_id() as _,
    )
    .fetch_all(db)
    .await?;
    let mut by_connection = HashMap::<ConnectionId, Vec<AgentId>>::new();
    for agent in agents {
        if let Ok(id) = agent.connection_id.trim().parse()
            && has_insight(member, agent.id)
        {
            by_connection.entry(id).or_default().push(agent.id);
        }
    }
    Ok(by_connection)
}
