//! The principal behind a request.

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::sync::{Arc, Mutex};

use foldback_model::{
    AgentRole, ApiError, ApiResult, ErrorCode, IssueRef, PrivacyMode, Role, Time, User,
};
use sqlx::PgPool;
use uuid::Uuid;

use super::member::{Member, Need, board_required};
use crate::{Service, Settings};

/// Whoever is at the other end, before any credential is checked.
#[derive(Clone)]
pub struct Visitor {
    pub service: Service,
    pub address: IpAddr,
}

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Credential {
    Session {
        id: Uuid,
        expires_at: Time,
    },
    BoardKey(Uuid),
    AgentKey(Uuid),
    RunToken(Uuid),
    PluginToken(Uuid),
    /// The server reads in the name of a message's audience.
    Delivery(Uuid),
}

impl Credential {
    pub fn id(self) -> Uuid {
        let (Self::Session { id, .. }
        | Self::BoardKey(id)
        | Self::AgentKey(id)
        | Self::RunToken(id)
        | Self::PluginToken(id)
        | Self::Delivery(id)) = self;
        id
    }
}

/// The run that an agent calls from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NamedRun {
    pub id: Uuid,
    /// Whether it is running, for this agent and this user. Otherwise it is only the agent's word, for the ledger.
    pub live: bool,
}

impl NamedRun {
    pub fn live_id(self) -> Option<Uuid> {
        self.live.then_some(self.id)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ActingAgent {
    pub id: Uuid,
    pub role: AgentRole,
    pub can_create_agents: bool,
    pub can_assign_tasks: bool,
}

/// A user, or an agent together with the user whom it acts for. It lasts for one request.
#[derive(Clone)]
pub struct Caller {
    pub(super) visitor: Visitor,
    pub(super) credential: Credential,
    pub(super) user: User,
    pub(super) agent: Option<ActingAgent>,
    /// In the order joined. An agent has only its own company.
    pub(super) roles: Vec<(Uuid, Role)>,
    pub(super) current_issue: Option<Uuid>,
    pub(super) run: Option<NamedRun>,
    /// False while a link or another site could have made the request in the caller's name.
    pub(super) deliberate: bool,
    /// The work that a handle was made on, until [`Self::served`] takes note of it.
    pub(super) opened: Arc<Mutex<BTreeSet<Uuid>>>,
}

impl Caller {
    pub fn user_id(&self) -> &str {
        &self.user.id
    }

    pub fn agent_id(&self) -> Option<Uuid> {
        self.agent.map(|agent| agent.id)
    }

    pub fn credential(&self) -> Credential {
        self.credential
    }

    /// Acts from within a task, as a run does, so that the model test can hand tasks off without one.
    pub async fn working_on(mut self, issue: &IssueRef) -> ApiResult<Self> {
        self.current_issue = Some(self.issue(issue).await?.id);
        Ok(self)
    }

    /// Takes note of the run that an agent says it is in. It grants nothing but checkout.
    pub async fn in_run(self, id: Uuid) -> ApiResult<Self> {
        match self.credential {
            Credential::RunToken(own) if own != id => Err(ErrorCode::AgentJwtRunIdMismatch
                .because("X-Paperclip-Run-Id names another run than the token does")),
            Credential::AgentKey(_) => {
                let live = sqlx::query_scalar!(
                    "SELECT working_on_id FROM runs WHERE id = $1 AND agent_id = $2 AND responsible_user_id = $3 AND status = 'running'",
                    id,
                    self.agent_id(),
                    self.user.id,
                );
                let live = live.fetch_optional(self.pool()).await?;
                Ok(Self {
                    run: Some(NamedRun {
                        id,
                        live: live.is_some(),
                    }),
                    current_issue: live.flatten(),
                    ..self
                })
            }
            _ => Ok(self),
        }
    }

    pub(crate) fn live_run_id(&self) -> Option<Uuid> {
        self.run.and_then(NamedRun::live_id)
    }

    /// The caller's company, if they have just one.
    pub fn sole_company(&self) -> Option<Uuid> {
        if let [(only, _)] = self.roles[..] {
            Some(only)
        } else {
            None
        }
    }

    /// Vouches that a request with a session came from a script of our own pages.
    pub fn on_own_page(self) -> Self {
        Self {
            deliberate: true,
            ..self
        }
    }

    pub(crate) fn current_issue(&self) -> Option<Uuid> {
        self.current_issue
    }

    pub(crate) fn visitor(&self) -> &Visitor {
        &self.visitor
    }

    pub(crate) fn service(&self) -> &Service {
        &self.visitor.service
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.visitor.service.settings
    }

    pub(crate) fn privacy_mode(&self) -> PrivacyMode {
        self.settings().privacy_mode
    }

    pub(crate) fn pool(&self) -> &PgPool {
        &self.visitor.service.pool
    }

    /// The calling user, unless an agent is calling for them.
    pub(crate) fn person(&self) -> ApiResult<&User> {
        if self.agent.is_some() {
            Err(board_required())
        } else {
            Ok(&self.user)
        }
    }

    pub(crate) fn roles(&self) -> &[(Uuid, Role)] {
        &self.roles
    }

    /// The caller's companies, or the one among them that a request narrows them to.
    pub(crate) fn company_ids(&self, only: Option<Uuid>) -> Vec<Uuid> {
        self.roles
            .iter()
            .map(|(id, _)| *id)
            .filter(|id| only.is_none_or(|only| only == *id))
            .collect()
    }

    /// The caller's standing in the company of a `noun`. If they have none, it is the `noun` that is missing.
    pub(crate) fn member_holding(&self, company_id: Option<Uuid>, noun: &str) -> ApiResult<Member> {
        self.member(company_id.unwrap_or_default(), Need::Reader)
            .map_err(|_| ApiError::not_found(noun))
    }

    pub(crate) fn member(&self, company_id: Uuid, need: Need) -> ApiResult<Member> {
        let (_, role) = self
            .roles
            .iter()
            .find(|(id, _)| *id == company_id)
            .ok_or_else(not_a_member)?;
        let member = Member {
            company_id,
            user_id: self.user.id.clone(),
            role: *role,
            agent: self.agent,
            run: self.run,
        };
        member.require(need)?;
        Ok(member)
    }
}

/// The same whether or not the company exists.
pub(super) fn not_a_member() -> ApiError {
    ErrorCode::Forbidden.because("You are not a member of this company")
}
