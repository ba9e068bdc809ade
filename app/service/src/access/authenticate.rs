//! Turns a token into a [`Caller`]. Each request asks again, so a revocation holds at once.

use foldback_model::{ApiError, ApiResult, ErrorCode, Role, User};
use uuid::Uuid;

use super::caller::{ActingAgent, Caller, Credential, NamedRun, Visitor};
use crate::tokens::{self, BOARD_KEY_PREFIX, PLUGIN_TOKEN_PREFIX, RUN_TOKEN_PREFIX};

fn rejected() -> ApiError {
    ErrorCode::Unauthenticated.because("This key or session is unknown, expired or revoked")
}

impl Visitor {
    pub async fn with_key(&self, token: &str) -> ApiResult<Caller> {
        if token.starts_with(BOARD_KEY_PREFIX) {
            self.with_board_key(token).await
        } else if token.starts_with(RUN_TOKEN_PREFIX) {
            self.with_run_token(token).await
        } else if token.starts_with(PLUGIN_TOKEN_PREFIX) {
            Err(ErrorCode::Unauthenticated.because("A plugin's token works only under /api/plugin-host"))
        } else {
            self.with_agent_key(token).await
        }
    }

    pub async fn with_session(&self, token: &str) -> ApiResult<Caller> {
        let row = sqlx::query!(
            r#"SELECT s.id, s.expires_at, u.id AS user_id, u.name, u.email,
                   m.companies AS "companies!", m.roles AS "roles!: Vec<Role>"
               FROM sessions s JOIN users u ON u.id = s.user_id, roles_of(u.id) m
               WHERE s.token_hash = $1 AND s.expires_at > now()"#,
            tokens::digest(token),
        )
        .fetch_optional(&self.service.pool)
        .await?
        .ok_or_else(rejected)?;
        let user = User { id: row.user_id, name: row.name, email: row.email };
        let credential = Credential::Session { id: row.id, expires_at: row.expires_at };
        Ok(self.caller(credential, user, None, row.companies.into_iter().zip(row.roles).collect()))
    }

    async fn with_board_key(&self, token: &str) -> ApiResult<Caller> {
        let row = sqlx::query!(
            r#"SELECT k.id, use_is_unrecorded(k.last_used_at) AS "unrecorded!", u.id AS user_id, u.name, u.email,
                   m.companies AS "companies!", m.roles AS "roles!: Vec<Role>"
               FROM board_keys k JOIN users u ON u.id = k.user_id, roles_of(u.id) m
               WHERE k.token_hash = $1 AND k.revoked_at IS NULL AND (k.expires_at IS NULL OR k.expires_at > now())"#,
            tokens::digest(token),
        )
        .fetch_optional(&self.service.pool)
        .await?
        .ok_or_else(rejected)?;
        if row.unrecorded {
            sqlx::query!("UPDATE board_keys SET last_used_at = now() WHERE id = $1", row.id)
                .execute(&self.service.pool)
                .await?;
        }
        let user = User { id: row.user_id, name: row.name, email: row.email };
        Ok(self.caller(Credential::BoardKey(row.id), user, None, row.companies.into_iter().zip(row.roles).collect()))
    }

    async fn with_agent_key(&self, token: &str) -> ApiResult<Caller> {
        let row = sqlx::query!(
            r#"SELECT k.id, k.company_id, k.agent_id, use_is_unrecorded(k.last_used_at) AS "unrecorded!",
                   u.id AS user_id, u.name, u.email, m.role AS "role!", a.role AS "agent_role!",
                   a.can_create_agents AS "can_create_agents!", a.can_assign_tasks AS "can_assign_tasks!"
               FROM agent_keys k
               JOIN working_agents a ON a.id = k.agent_id
               JOIN active_memberships m ON m.company_id = k.company_id AND m.user_id = k.responsible_user_id
               JOIN users u ON u.id = k.responsible_user_id
               WHERE k.token_hash = $1 AND k.revoked_at IS NULL"#,
            tokens::digest(token),
        )
        .fetch_optional(&self.service.pool)
        .await?
        .ok_or_else(rejected)?;
        if row.unrecorded {
            sqlx::query!("UPDATE agent_keys SET last_used_at = now() WHERE id = $1", row.id)
                .execute(&self.service.pool)
                .await?;
        }
        let user = User { id: row.user_id, name: row.name, email: row.email };
        let agent = ActingAgent {
            id: row.agent_id,
            role: row.agent_role,
            can_create_agents: row.can_create_agents,
            can_assign_tasks: row.can_assign_tasks,
        };
        Ok(self.caller(Credential::AgentKey(row.id), user, Some(agent), vec![(row.company_id, row.role)]))
    }

    async fn with_run_token(&self, token: &str) -> ApiResult<Caller> {
        let row = sqlx::query!(
            r#"SELECT r.id, r.company_id, r.agent_id, r.working_on_id, u.id AS user_id, u.name, u.email, m.role AS "role!",
                   a.role AS "agent_role!", a.can_create_agents AS "can_create_agents!", a.can_assign_tasks AS "can_assign_tasks!"
               FROM runs r
               JOIN working_agents a ON a.id = r.agent_id
               JOIN acting_members m ON m.company_id = r.company_id AND m.user_id = r.responsible_user_id
               JOIN users u ON u.id = r.responsible_user_id
               WHERE r.token_hash = $1 AND r.status = 'running' AND r.lease_ends_at > now()"#,
            tokens::digest(token),
        )
        .fetch_optional(&self.service.pool)
        .await?
        .ok_or_else(|| ErrorCode::Unauthenticated.because("This run token is unknown, or its run has ended"))?;
        let user = User { id: row.user_id, name: row.name, email: row.email };
        let agent = ActingAgent {
            id: row.agent_id,
            role: row.agent_role,
            can_create_agents: row.can_create_agents,
            can_assign_tasks: row.can_assign_tasks,
        };
        let caller = self.caller(Credential::RunToken(row.id), user, Some(agent), vec![(row.company_id, row.role)]);
        Ok(Caller { run: Some(NamedRun { id: row.id, live: true }), current_issue: row.working_on_id, ..caller })
    }

    pub(super) fn caller(
        &self,
        credential: Credential,
        user: User,
        agent: Option<ActingAgent>,
        roles: Vec<(Uuid, Role)>,
    ) -> Caller {
        Caller {
            visitor: self.clone(),
            credential,
            user,
            agent,
            roles,
            current_issue: None,
            run: None,
            opened: Default::default(),
            deliberate: !matches!(credential, Credential::Session { .. }),
        }
    }
}
