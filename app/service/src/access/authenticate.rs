//! Turns a token into a [`Caller`]. Each request asks again, so a revocation holds at once.

use std::collections::HashMap;

use foldback_model::{AgentRole, ApiError, ApiResult, ErrorCode, Role, Time, User};
use sqlx::PgPool;
use uuid::Uuid;

use super::caller::{ActingAgent, Caller, Credential, NamedRun, Visitor};
use crate::tokens::{self, BOARD_KEY_PREFIX, PLUGIN_TOKEN_PREFIX, RUN_TOKEN_PREFIX};

/// The kind is part of the text, so that PostgreSQL plans only its branch of the view.
macro_rules! by_token {
    ($kind:literal) => {
        concat!(
            "SELECT * FROM credentials WHERE kind = '",
            $kind,
            "' AND token_hash = $1"
        )
    };
}

/// A row of the view `credentials`.
#[derive(Clone, sqlx::FromRow)]
pub(crate) struct Holder {
    id: Uuid,
    expires_at: Option<Time>,
    use_is_unrecorded: bool,
    user_id: String,
    name: String,
    email: String,
    companies: Vec<Uuid>,
    roles: Vec<Role>,
    agent_id: Option<Uuid>,
    agent_role: Option<AgentRole>,
    can_create_agents: bool,
    can_assign_tasks: bool,
    working_on_id: Option<Uuid>,
}

/// The holder of each of these credentials that is live.
pub(crate) async fn holders(db: PgPool, ids: Vec<Uuid>) -> ApiResult<Vec<Option<Holder>>> {
    let live = sqlx::query_as::<_, Holder>(
        "SELECT * FROM credentials WHERE id = ANY ($1) AND token_hash IS NOT NULL",
    )
    .bind(&ids);
    let live: HashMap<_, _> = live
        .fetch_all(&db)
        .await?
        .into_iter()
        .map(|holder| (holder.id, holder))
        .collect();
    Ok(ids.iter().map(|id| live.get(id).cloned()).collect())
}

fn rejected() -> ApiError {
    ErrorCode::Unauthenticated.because("This key or session is unknown, expired or revoked")
}

impl Visitor {
    pub async fn with_key(&self, token: &str) -> ApiResult<Caller> {
        if token.starts_with(PLUGIN_TOKEN_PREFIX) {
            return Err(ErrorCode::Unauthenticated
                .because("A plugin's token works only under /api/plugin-host"));
        }
        if token.starts_with(RUN_TOKEN_PREFIX) {
            let ended = || {
                ErrorCode::Unauthenticated
                    .because("This run token is unknown, or its run has ended")
            };
            let holder = self
                .holder(by_token!("run_token"), token)
                .await?
                .ok_or_else(ended)?;
            return Ok(self.holding(Credential::RunToken(holder.id), holder));
        }
        let (find, note_use, credential): (_, _, fn(_) -> _) =
            if token.starts_with(BOARD_KEY_PREFIX) {
                (
                    by_token!("board_key"),
                    "UPDATE board_keys SET last_used_at = now() WHERE id = $1",
                    Credential::BoardKey,
                )
            } else {
                (
                    by_token!("agent_key"),
                    "UPDATE agent_keys SET last_used_at = now() WHERE id = $1",
                    Credential::AgentKey,
                )
            };
        let holder = self.holder(find, token).await?.ok_or_else(rejected)?;
        if holder.use_is_unrecorded {
            // Only logged, so that reading goes on while the database cannot write.
            drop(
                sqlx::query(note_use)
                    .bind(holder.id)
                    .execute(&self.service.pool)
                    .await
                    .map_err(ApiError::from),
            );
        }
        Ok(self.holding(credential(holder.id), holder))
    }

    pub async fn with_session(&self, token: &str) -> ApiResult<Caller> {
        let holder = self
            .holder(by_token!("session"), token)
            .await?
            .ok_or_else(rejected)?;
        Ok(self.holding(
            Credential::Session {
                id: holder.id,
                expires_at: holder.expires_at.ok_or_else(rejected)?,
            },
            holder,
        ))
    }

    async fn holder(&self, sql: &'static str, token: &str) -> ApiResult<Option<Holder>> {
        Ok(sqlx::query_as(sql)
            .bind(tokens::digest(token))
            .fetch_optional(&self.service.pool)
            .await?)
    }

    fn holding(&self, credential: Credential, holder: Holder) -> Caller {
        let Holder {
            can_create_agents,
            can_assign_tasks,
            ..
        } = holder;
        let agent = holder.agent_id.zip(holder.agent_role);
        let agent = agent.map(|(id, role)| ActingAgent {
            id,
            role,
            can_create_agents,
            can_assign_tasks,
        });
        let user = User {
            id: holder.user_id,
            name: holder.name,
            email: holder.email,
        };
        Caller {
            run: matches!(credential, Credential::RunToken(_)).then_some(NamedRun {
                id: holder.id,
                live: true,
            }),
            current_issue: holder.working_on_id,
            ..self.caller(
                credential,
                user,
                agent,
                holder.companies.into_iter().zip(holder.roles).collect(),
            )
        }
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

impl Caller {
    /// For a request that lasts: its credential may have ended meanwhile, or its roles changed.
    pub async fn again(&self) -> ApiResult<Self> {
        let holder = self
            .service()
            .holders
            .ask(self.credential.id())
            .await?
            .ok_or_else(rejected)?;
        let caller = Self {
            deliberate: self.deliberate,
            ..self.visitor.holding(self.credential, holder)
        };
        match self.run {
            Some(run) => caller.in_run(run.id).await,
            None => Ok(caller),
        }
    }
}
