//! Reading the ledger.

use foldback_model::{
    AgentConfig, ApiError, ApiResult, ConfigDiff, ConfigRevision, DiffConfig, ListRevisions,
    RevisionPath, RevisionSource, Time,
};
use futures::{StreamExt, TryStreamExt};
use serde_json::{Value, json};
use sqlx::PgExecutor;
use uuid::Uuid;

use super::{AgentRecord, authority, diff, secrets};
use crate::access::Member;
use crate::paging::Window;
use crate::{Caller, Page};

/// A reason may quote private work, so it is for those who can read the run, or the hire, that it came from.
macro_rules! select_revisions {
    ($rest:literal) => {
        concat!(
            "SELECT r.id, r.company_id, agent_id, revision_number, source, changed_by_agent_id, changed_by_user_id,
                 on_behalf_of_user_id, run_id, rolled_back_from_revision_id, before_snapshot, after_snapshot, r.created_at,
                 CASE WHEN shown THEN reason END AS reason, CASE WHEN shown THEN hire.id END AS hire_approval_id
             FROM agent_config_revisions r LEFT JOIN approvals hire ON hired_agent_id = agent_id AND source IN ('create', 'resubmit'),
                 LATERAL (SELECT reason IS NOT NULL AND needs_are_met(run_id, $2, $3) AND needs_are_met(hire.id, $2, $3) OFFSET 0) access (shown)
             WHERE r.company_id = $1 AND agent_id = $4 ",
            $rest
        )
    };
}

/// With its secrets encrypted.
#[derive(sqlx::FromRow)]
pub(super) struct StoredRevision {
    pub id: Uuid,
    company_id: Uuid,
    agent_id: Uuid,
    revision_number: i32,
    source: RevisionSource,
    reason: Option<String>,
    changed_by_agent_id: Option<Uuid>,
    changed_by_user_id: Option<String>,
    on_behalf_of_user_id: Option<String>,
    run_id: Option<Uuid>,
    hire_approval_id: Option<Uuid>,
    rolled_back_from_revision_id: Option<Uuid>,
    before_snapshot: Value,
    after_snapshot: Value,
    created_at: Time,
}

fn no_such_revision() -> ApiError {
    ApiError::not_found("Revision")
}

impl StoredRevision {
    pub async fn find(
        db: impl PgExecutor<'_>,
        member: &Member,
        agent: &AgentRecord,
        id: Uuid,
    ) -> ApiResult<Self> {
        let query = sqlx::query_as(select_revisions!("AND r.id = $5"))
            .bind(agent.company_id)
            .bind(member.user_id())
            .bind(member.agent_id())
            .bind(agent.id)
            .bind(id);
        query.fetch_optional(db).await?.ok_or_else(no_such_revision)
    }

    /// What a rollback to this revision makes of the agent. It leaves permissions alone.
    pub fn restored(&self, agent: &AgentRecord) -> ApiResult<AgentConfig> {
        let snapshot =
            serde_json::from_value(self.after_snapshot.clone()).map_err(ApiError::internal)?;
        Ok(AgentConfig {
            permissions: agent.config.permissions,
            ..snapshot
        })
    }

    fn shown(self) -> ConfigRevision {
        let before = self.before_snapshot;
        let after = self.after_snapshot;
        ConfigRevision {
            id: self.id,
            company_id: self.company_id,
            agent_id: self.agent_id,
            revision_number: self.revision_number,
            source: self.source,
            reason: self.reason,
            run_id: self.run_id,
            hire_approval_id: self.hire_approval_id,
            created_by_agent_id: self.changed_by_agent_id,
            created_by_user_id: self.changed_by_user_id,
            on_behalf_of_user_id: self.on_behalf_of_user_id,
            rolled_back_from_revision_id: self.rolled_back_from_revision_id,
            changed_keys: diff::changed_keys(&before, &after),
            changed_paths: diff::changes(&before, &after)
                .iter()
                .map(|change| change.path.join("."))
                .collect(),
            before_config: secrets::masked_snapshot(before),
            after_config: secrets::masked_snapshot(after),
            created_at: self.created_at,
        }
    }
}

pub async fn list_config_revisions(
    caller: &Caller,
    input: ListRevisions,
) -> ApiResult<Page<ConfigRevision>> {
    let (member, agent) = AgentRecord::resolve(caller, &input.id, input.company_id).await?;
    authority::require_insight(&member, agent.id)?;
    let window = Window::new(input.limit, input.offset, &input.cursor, i32::MAX)?;
    // Numbers have no gaps, so a page is a range of them, however far back it lies.
    let newest =
        i64::from(agent.revision_number.min(window.after.saturating_sub(1))) - window.offset;
    let revisions = sqlx::query_as(select_revisions!(
        "AND revision_number BETWEEN $5 AND $6 ORDER BY revision_number DESC"
    ))
    .bind(agent.company_id)
    .bind(member.user_id())
    .bind(member.agent_id())
    .bind(agent.id)
    .bind(newest - window.fetch + 1)
    .bind(newest)
    .fetch(caller.pool())
    .map_ok(StoredRevision::shown)
    .boxed();
    window
        .bounded_page(revisions, |revision| revision.revision_number)
        .await
}

pub async fn get_config_revision(
    caller: &Caller,
    input: RevisionPath,
) -> ApiResult<ConfigRevision> {
    Ok(find(caller, &input).await?.1.shown())
}

pub async fn preview_rollback(caller: &Caller, input: RevisionPath) -> ApiResult<ConfigDiff> {
    let (agent, revision) = find(caller, &input).await?;
    let restored = json!(revision.restored(&agent)?);
    let changes = diff::detailed_changes(&json!(agent.config), &restored).await?;
    Ok(ConfigDiff {
        from: agent.revision_number,
        to: revision.revision_number,
        changes,
    })
}

async fn find(caller: &Caller, path: &RevisionPath) -> ApiResult<(AgentRecord, StoredRevision)> {
    let (member, agent) = AgentRecord::resolve(caller, &path.id, path.company_id).await?;
    let revision = StoredRevision::find(caller.pool(), &member, &agent, path.revision_id).await?;
    authority::require_insight(&member, agent.id)?;
    Ok((agent, revision))
}

pub async fn diff_config(caller: &Caller, input: DiffConfig) -> ApiResult<ConfigDiff> {
    let (member, agent) = AgentRecord::resolve(caller, &input.id, input.company_id).await?;
    authority::require_insight(&member, agent.id)?;
    let to = input
        .to
        .map_or(agent.revision_number, |number| number.get());
    let from = input.from.map_or((to - 1).max(0), |number| number.get());
    let before = snapshot(caller, &agent, from).await?;
    let after = snapshot(caller, &agent, to).await?;
    Ok(ConfigDiff {
        from,
        to,
        changes: diff::detailed_changes(&before, &after).await?,
    })
}

async fn snapshot(caller: &Caller, agent: &AgentRecord, number: i32) -> ApiResult<Value> {
    let query = sqlx::query_scalar!(
        "SELECT after_snapshot FROM agent_config_revisions WHERE company_id = $1 AND agent_id = $2 AND revision_number = $3",
        agent.company_id,
        agent.id,
        number,
    );
    query
        .fetch_optional(caller.pool())
        .await?
        .or((number == 0).then(|| json!({})))
        .ok_or_else(no_such_revision)
}
