//! The principal behind a request.

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::sync::{Arc, Mutex};

use foldback_model::{AgentRole, ApiResult, ErrorCode, IssueRef, PrivacyMode, Role, Time, User};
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
pub enum Credential {
    Session { id: Uuid, expires_at: Time },
    BoardKey(Uuid),
    AgentKey(Uuid),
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
    pub(super) run_id: Option<Uuid>,
    /// False while a link or another site could have made the request in the caller's name.
    pub(super) deliberate: bool,
    /// The private work that a handle was made on, until [`Self::served`] takes note of it.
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

    /// Acts from within a task, so that the tasks created next are handed off from it.
    pub async fn working_on(mut self, issue: &IssueRef) -> ApiResult<Self> {
        self.current_issue = Some(self.issue(issue).await?.id);
        Ok(self)
    }

    /// Names the run that an agent says it is in, for the record. It grants nothing.
    pub fn in_run(self, run_id: Uuid) -> Self {
        Self { run_id: self.agent.map(|_| run_id), ..self }
    }

    /// Vouches that a request with a session came from a script of our own pages.
    pub fn on_own_page(self) -> Self {
        Self { deliberate: true, ..self }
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
        if self.agent.is_some() { Err(board_required()) } else { Ok(&self.user) }
    }

    pub(crate) fn roles(&self) -> &[(Uuid, Role)] {
        &self.roles
    }

    /// The caller's companies, or the one among them that a request narrows them to.
    pub(crate) fn company_ids(&self, only: Option<Uuid>) -> Vec<Uuid> {
        self.roles.iter().map(|(id, _)| *id).filter(|id| only.is_none_or(|only| only == *id)).collect()
    }

    pub(crate) fn member(&self, company_id: Uuid, need: Need) -> ApiResult<Member> {
        let (_, role) = self.roles.iter().find(|(id, _)| *id == company_id).ok_or_else(not_a_member)?;
        let member =
            Member { company_id, user_id: self.user.id.clone(), role: *role, agent: self.agent, run_id: self.run_id };
        member.require(need)?;
        Ok(member)
    }
}

/// The same whether or not the company exists.
pub(super) fn not_a_member() -> foldback_model::ApiError {
    ErrorCode::Forbidden.because("You are not a member of this company")
}
