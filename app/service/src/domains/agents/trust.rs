//! Any board member may edit any agent, so an edit must not hand them other people's secrets.
//!
//! Olivia shares a task with an agent. She is that reason's *sponsor*, and from then on trusts the agent's *steering*
//! as it stood. When Maya points the agent at another URL, the reason is suspended until Olivia confirms the change or
//! rolls it back. Olivia's own changes need no confirming, but they do not vouch for Maya's.

use foldback_model::agents::{AgentTrust, ConfirmTrust, GetTrust, SteeringChange};
use foldback_model::{AgentId, ApiError, ApiResult, ErrorCode, Event, GrantId};
use serde_json::json;
use sqlx::{PgConnection, PgExecutor};

use super::{AgentRecord, diff};
use crate::kernel::sponsors::{self, Among};
use crate::kernel::{Caller, Change, Lock, Member, Permission, ReadableIssue};

pub async fn get_agent_trust(caller: &Caller, input: GetTrust) -> ApiResult<AgentTrust> {
    let (member, agent) = AgentRecord::resolve(caller, &input.id, input.company_id).await?;
    let issue = match &input.issue_id {
        Some(reference) => Some(caller.issue(reference).await?),
        None => None,
    };
    member.require(Permission::Person)?;
    let mut db = caller.pool().acquire().await?;
    let mut trust = trust_in(&mut db, &member, agent.id).await?;
    if let Some(issue) = issue {
        issue.managed()?;
        let changer_id = trust.last_change.user_id.as_deref();
        let can_read = user_can_read(&mut db, changer_id, &issue).await?;
        trust.last_changer_can_read = Some(can_read);
    }
    Ok(trust)
}

async fn user_can_read(
    db: &mut PgConnection,
    user_id: Option<&str>,
    issue: &ReadableIssue,
) -> ApiResult<bool> {
    let query = sqlx::query_scalar!(
        r#"SELECT EXISTS (
               SELECT FROM active_memberships, can_read(as_reader(company_id, user_id, NULL), $3)
               WHERE company_id = $1 AND user_id = $2
           ) AS "can_read!""#,
        issue.company_id as _,
        user_id,
        issue.scopes() as _,
    );
    Ok(query.fetch_one(db).await?)
}

pub async fn trust_agent(caller: &Caller, input: ConfirmTrust) -> ApiResult<AgentTrust> {
    let (_, agent) = AgentRecord::resolve(caller, &input.id, input.company_id).await?;
    let mut change = caller
        .change(agent.company_id, Lock::Exclusive, Permission::Board)
        .await?;
    let revision_number = input.revision_number.get();
    require_present_steering(&mut change, agent.id, revision_number).await?;
    sponsors::replace_absent(&mut change, Among::OfAgent(agent.id)).await?;

    let adopted = managed_suspensions(&mut change.tx, &change.member, agent.id).await?;
    let confirmed = sqlx::query_file!(
        "src/domains/agents/confirm_trust.sql",
        agent.id as _,
        caller.user_id(),
        &adopted as _,
    )
    .execute(&mut *change.tx)
    .await?;
    let trust = trust_in(&mut change.tx, &change.member, agent.id).await?;
    if confirmed.rows_affected() == 0 {
        change.discard().await?;
        return Ok(trust);
    }
    change.emit(Event::AgentTrusted {
        id: agent.id,
        revision_number,
    });
    change.commit().await?;
    Ok(trust)
}

/// Nobody may confirm a change that they have not seen.
async fn require_present_steering(
    change: &mut Change,
    agent_id: AgentId,
    seen_revision: i32,
) -> ApiResult<()> {
    let agent = sqlx::query!(
        r#"SELECT a.revision_number, steering_of(after_snapshot) = steering_of(config_of(a)) AS "is_unchanged!"
           FROM agents a JOIN agent_config_revisions r ON r.company_id = a.company_id AND r.agent_id = a.id
           WHERE a.id = $1 AND r.revision_number = $2"#,
        agent_id as _,
        seen_revision,
    )
    .fetch_optional(&mut *change.tx)
    .await?
    .ok_or_else(|| ApiError::not_found("Revision"))?;
    if agent.is_unchanged {
        return Ok(());
    }
    let problem = "This agent has changed again; look at the new change first";
    let details = json!({ "currentRevision": agent.revision_number });
    Err(ErrorCode::StaleRevision
        .because(problem)
        .with_details(details))
}

/// The agent's suspended reasons on work that the member manages.
async fn managed_suspensions(
    db: &mut PgConnection,
    member: &Member,
    agent_id: AgentId,
) -> ApiResult<Vec<GrantId>> {
    let query = sqlx::query_scalar!(
        r#"WITH suspended AS MATERIALIZED (SELECT id, scope_id FROM suspended_reasons WHERE agent_id = $1)
           SELECT id AS "id!: GrantId" FROM suspended
           WHERE scope_id IN (SELECT id FROM managed_scopes($2, ARRAY(SELECT scope_id FROM suspended)))"#,
        agent_id as _,
        member.reader() as _,
    );
    Ok(query.fetch_all(db).await?)
}

pub(crate) async fn trust_in(
    db: &mut PgConnection,
    member: &Member,
    agent_id: AgentId,
) -> ApiResult<AgentTrust> {
    let managed = managed_suspensions(db, member, agent_id).await?;
    let state = sqlx::query_file!(
        "src/domains/agents/trust_state.sql",
        agent_id as _,
        member.user_id(),
        &managed as _,
    )
    .fetch_one(&mut *db)
    .await?;
    let last_change = last_steering_changes(db, &[agent_id])
        .await?
        .pop()
        .ok_or_else(|| ApiError::internal("an agent has no revision"))?;
    let changes = match &state.trusted_steering {
        Some(trusted) => diff::detailed_changes(trusted, &state.steering).await?,
        None => Vec::new(),
    };
    Ok(AgentTrust {
        agent_id,
        revision_number: state.revision_number,
        first_use: state.first_use,
        suspended: state.trusted_steering.is_some(),
        changes,
        trusted_revision_id: state.trusted_revision_id,
        last_change,
        last_changer_can_read: None,
    })
}

pub(crate) async fn last_steering_changes(
    db: impl PgExecutor<'_>,
    agent_ids: &[AgentId],
) -> ApiResult<Vec<SteeringChange>> {
    let query = sqlx::query_as!(
        SteeringChange,
        r#"SELECT a.id AS agent_id, last.revision_number AS "revision_number!", user_id,
               changed_by_agent_id AS "changed_by_agent_id: AgentId", last.created_at AS "created_at!"
           FROM agents a, LATERAL (
               SELECT * FROM agent_changes WHERE agent_id = a.id AND of_steering ORDER BY created_at DESC LIMIT 1
           ) last
           WHERE a.id = ANY ($1) ORDER BY a.created_at, a.id"#,
        agent_ids as _,
    );
    Ok(query.fetch_all(db).await?)
}
