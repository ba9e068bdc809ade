//! An agent as stored, and as each caller may see it.

use foldback_model::agents::{Agent, AgentConfig, AgentStatus, PauseReason};
use foldback_model::{AgentId, ApiError, ApiResult, CompanyId, ErrorCode, KeyRef, Time};
use serde_json::json;
use sqlx::PgExecutor;

use super::{authority, secrets, unused_settings};
use crate::kernel::{Caller, Change, Lock, Member, Permission};

/// Returns an [`AgentRecord`] for each row `agents`. It is used like the macros in `kernel/columns.rs`.
macro_rules! query_agents {
    ($before:literal, $after:literal, $($parameters:tt)*) => {
        sqlx::query!(
            $before + r#"
                id AS "id!: foldback_model::AgentId",
                company_id AS "company_id!: foldback_model::CompanyId",
                url_key AS "url_key!",
                status AS "status!",
                config_of(agents) AS "config!: sqlx::types::Json<foldback_model::agents::AgentConfig>",
                revision_number AS "revision_number!",
                (
                    SELECT coalesce(sum(cost_cents), 0)::float8 FROM this_months_costs c
                    WHERE c.company_id = agents.company_id AND c.agent_id = agents.id
                ) AS "spent_monthly_cents!: foldback_model::Money",
                has_unmetered_this_month(agents.company_id, agents.id) AS "has_unmetered!",
                pause_reason AS "pause_reason?: foldback_model::agents::PauseReason",
                (SELECT max(created_at) FROM runs WHERE agent_id = agents.id) AS "last_heartbeat_at?",
                created_at AS "created_at!",
                updated_at AS "updated_at!"
            "# + $after,
            $($parameters)*
        )
        .map(|row| AgentRecord {
            id: row.id,
            company_id: row.company_id,
            url_key: row.url_key,
            status: row.status,
            config: row.config.0,
            revision_number: row.revision_number,
            spent_monthly_cents: row.spent_monthly_cents,
            has_unmetered: row.has_unmetered,
            pause_reason: row.pause_reason,
            last_heartbeat_at: row.last_heartbeat_at,
            created_at: row.created_at,
            updated_at: row.updated_at,
        })
    };
}

/// Holds encrypted secrets, so it is not `Serialize`: it leaves through [`Self::shown_to`].
pub(crate) struct AgentRecord {
    pub id: AgentId,
    pub company_id: CompanyId,
    pub url_key: String,
    pub status: AgentStatus,
    pub config: AgentConfig,
    pub revision_number: i32,
    pub spent_monthly_cents: foldback_model::Money,
    pub has_unmetered: bool,
    pub pause_reason: Option<PauseReason>,
    pub last_heartbeat_at: Option<Time>,
    pub created_at: Time,
    pub updated_at: Time,
}

impl AgentRecord {
    /// Finds an agent by its id or URL key, in one of the caller's companies or in any of them.
    pub async fn resolve(
        caller: &Caller,
        reference: &KeyRef,
        company_id: Option<CompanyId>,
    ) -> ApiResult<(Member, Self)> {
        let readers = caller.readers(company_id);
        let url_keys = reference.url_keys();
        let query = query_agents!(
            "SELECT",
            "FROM (SELECT a.* FROM unnest($1::reader[]) r, readable_agents(r) a) agents
             WHERE id = $2 OR (url_key = ANY ($3) AND status <> 'terminated') LIMIT 2",
            &readers as _,
            reference.id(),
            &url_keys,
        );
        let mut matches = query.fetch_all(caller.pool()).await?;
        let agent = matches.pop().ok_or_else(|| ApiError::not_found("Agent"))?;
        if !matches.is_empty() {
            let problem = "Several agents have this urlKey; add companyId, or use the agent's id";
            return Err(ErrorCode::Ambiguous.because(problem));
        }
        caller.note_opened(agent.id);
        let member = caller.member(agent.company_id, Permission::Reader)?;
        Ok((member, agent))
    }

    /// Begins a write to an agent. These run one at a time, which is what keeps revision numbers consecutive.
    pub async fn change(
        caller: &Caller,
        reference: &KeyRef,
        company_id: Option<CompanyId>,
    ) -> ApiResult<(Change, Self)> {
        let (_, found) = Self::resolve(caller, reference, company_id).await?;
        let mut change = caller
            .change(found.company_id, Lock::Exclusive, Permission::Writer)
            .await?;
        let agent = Self::load(&mut change, found.id).await?;
        Ok((change, agent))
    }

    pub async fn load(change: &mut Change, id: AgentId) -> ApiResult<Self> {
        let query = query_agents!(
            "SELECT",
            "FROM readable_agents($1) agents WHERE id = $2",
            change.member.reader() as _,
            id as _,
        );
        let found = query.fetch_optional(&mut *change.tx).await?;
        found.ok_or_else(|| ApiError::not_found("Agent"))
    }

    /// For the server's own work.
    pub async fn by_id(db: impl PgExecutor<'_>, id: AgentId) -> ApiResult<Self> {
        let query = query_agents!("SELECT", "FROM agents WHERE id = $1", id as _);
        Ok(query.fetch_one(db).await?)
    }

    /// Ends a change, which may have changed nothing, and returns the agent as it then stands.
    pub async fn finish(self, mut change: Change) -> ApiResult<Agent> {
        // A new budget may pause or resume the agent.
        change.dispatch().await?;
        let stored = Self::load(&mut change, self.id).await?;
        let agent = stored.shown_to(&change.member);
        if change.has_logged_event() {
            change.commit().await?;
        } else {
            change.discard().await?;
        }
        Ok(agent)
    }

    pub fn is_paused_by_budget(&self) -> bool {
        self.pause_reason == Some(PauseReason::Budget)
    }

    pub fn masked_config(&self) -> AgentConfig {
        let mut config = self.config.clone();
        secrets::mask_config(&mut config);
        config
    }

    pub fn shown_to(self, member: &Member) -> Agent {
        let mut config = self.config;
        if authority::has_insight(member, self.id) {
            secrets::mask_config(&mut config);
        } else {
            config.adapter_config = json!({});
            config.runtime_config = json!({});
        }
        Agent {
            id: self.id,
            company_id: self.company_id,
            url_key: self.url_key,
            status: self.status,
            config_warnings: unused_settings::warnings(&config),
            config,
            revision_number: self.revision_number,
            spent_monthly_cents: self.spent_monthly_cents,
            has_unmetered: self.has_unmetered,
            pause_reason: self.pause_reason,
            last_heartbeat_at: self.last_heartbeat_at,
            created_at: self.created_at,
            updated_at: self.updated_at,
        }
    }
}
