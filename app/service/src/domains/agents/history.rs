//! Reading the ledger.

use foldback_model::agents::{
    AgentConfig, ConfigDiff, ConfigRevision, DiffConfig, ListRevisions, RevisionPath,
    RevisionSource,
};
use foldback_model::{
    AgentId, ApiError, ApiResult, ApprovalId, CompanyId, ConfigRevisionId, RunId, Time,
};
use futures::TryStreamExt;
use serde::Deserialize;
use serde_json::{Value, json};
use sqlx::PgExecutor;

use super::{AgentRecord, authority, diff, secrets};
use crate::kernel::paging::Window;
use crate::kernel::{Caller, Member, Page};

/// Takes the rest of the WHERE clause, and then the reader, the company, the agent and any further parameters.
///
/// A reason may quote private work, so it is shown only to those who can read the run, or the hire, that it came from.
macro_rules! query_revisions {
    ($rest:literal, $($parameters:tt)*) => {
        sqlx::query_as!(
            StoredRevision,
            r#"SELECT r.id AS "id!", r.company_id AS "company_id!", agent_id AS "agent_id!",
                   revision_number AS "revision_number!", source AS "source!", changed_by_agent_id, changed_by_user_id,
                   on_behalf_of_user_id, run_id, rolled_back_from_revision_id, r.created_at AS "created_at!",
                   (
                       SELECT restored.revision_number FROM agent_config_revisions restored
                       WHERE restored.company_id = r.company_id AND restored.id = r.rolled_back_from_revision_id
                   ) AS "rolled_back_from_revision_number?",
                   before_snapshot AS "before_snapshot!", after_snapshot AS "after_snapshot!",
                   CASE WHEN shown THEN reason END AS reason,
                   CASE WHEN shown THEN hire.id END AS "hire_approval_id: ApprovalId"
               FROM agent_config_revisions r
               LEFT JOIN approvals hire ON hired_agent_id = agent_id AND source IN ('create', 'resubmit'),
               LATERAL (
                   SELECT reason IS NOT NULL AND meets_restrictions($1, run_id) AND meets_restrictions($1, hire.id)
                   OFFSET 0
               ) access (shown)
               WHERE r.company_id = $2 AND agent_id = $3 "# + $rest,
            $($parameters)*
        )
    };
}

/// With its secrets encrypted.
pub(super) struct StoredRevision {
    pub id: ConfigRevisionId,
    company_id: CompanyId,
    agent_id: AgentId,
    revision_number: i32,
    source: RevisionSource,
    reason: Option<String>,
    changed_by_agent_id: Option<AgentId>,
    changed_by_user_id: Option<String>,
    on_behalf_of_user_id: Option<String>,
    run_id: Option<RunId>,
    hire_approval_id: Option<ApprovalId>,
    rolled_back_from_revision_id: Option<ConfigRevisionId>,
    rolled_back_from_revision_number: Option<i32>,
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
        id: ConfigRevisionId,
    ) -> ApiResult<Self> {
        let query = query_revisions!(
            "AND r.id = $4",
            member.reader() as _,
            agent.company_id as _,
            agent.id as _,
            id as _,
        );
        query.fetch_optional(db).await?.ok_or_else(no_such_revision)
    }

    /// What a rollback to this revision makes of the agent. It leaves permissions alone.
    pub fn restored(&self, agent: &AgentRecord) -> ApiResult<AgentConfig> {
        let snapshot =
            AgentConfig::deserialize(&self.after_snapshot).map_err(ApiError::internal)?;
        Ok(AgentConfig {
            permissions: agent.config.permissions,
            ..snapshot
        })
    }

    fn masked(self) -> ConfigRevision {
        let before = self.before_snapshot;
        let after = self.after_snapshot;
        let changes = diff::changes(&before, &after);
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
            rolled_back_from_revision_number: self.rolled_back_from_revision_number,
            changed_keys: diff::changed_keys(&before, &after),
            changed_paths: changes.iter().map(|change| change.path.join(".")).collect(),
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
    let start = agent.revision_number.min(window.after.saturating_sub(1));
    let newest = i64::from(start) - window.offset;
    let oldest = newest - window.fetch + 1;
    let query = query_revisions!(
        "AND revision_number BETWEEN $4::bigint AND $5::bigint ORDER BY revision_number DESC",
        member.reader() as _,
        agent.company_id as _,
        agent.id as _,
        oldest,
        newest,
    );
    let revisions = query.fetch(caller.pool()).map_ok(StoredRevision::masked);
    window
        .bounded_page(revisions, |revision| revision.revision_number)
        .await
}

pub async fn get_config_revision(
    caller: &Caller,
    input: RevisionPath,
) -> ApiResult<ConfigRevision> {
    let (_, revision) = open_revision(caller, &input).await?;
    Ok(revision.masked())
}

pub async fn preview_rollback(caller: &Caller, input: RevisionPath) -> ApiResult<ConfigDiff> {
    let (agent, revision) = open_revision(caller, &input).await?;
    let restored = revision.restored(&agent)?;
    let changes = diff::detailed_changes(&json!(agent.config), &json!(restored)).await?;
    Ok(ConfigDiff {
        from: agent.revision_number,
        to: revision.revision_number,
        changes,
    })
}

async fn open_revision(
    caller: &Caller,
    path: &RevisionPath,
) -> ApiResult<(AgentRecord, StoredRevision)> {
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
    let changes = diff::detailed_changes(&before, &after).await?;
    Ok(ConfigDiff { from, to, changes })
}

/// Revision 0 stands for no configuration at all.
async fn snapshot(caller: &Caller, agent: &AgentRecord, number: i32) -> ApiResult<Value> {
    let stored = sqlx::query_scalar!(
        "SELECT after_snapshot FROM agent_config_revisions
         WHERE company_id = $1 AND agent_id = $2 AND revision_number = $3",
        agent.company_id as _,
        agent.id as _,
        number,
    )
    .fetch_optional(caller.pool())
    .await?;
    match stored {
        Some(snapshot) => Ok(snapshot),
        None if number == 0 => Ok(json!({})),
        None => Err(no_such_revision()),
    }
}
