//! A caller's standing in one company.

use foldback_model::{ApiError, ApiResult, ErrorCode, Role, Subject};
use sqlx::{Postgres, QueryBuilder};
use uuid::Uuid;

use super::caller::{ActingAgent, NamedRun};
use crate::audit::Actor;

/// What an operation asks of its caller. An agent has the role of the user whom it acts for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Need {
    /// Any role; agents too.
    Reader,
    /// Any role; no agents.
    Person,
    /// Any role but viewer; agents too.
    Writer,
    /// Any role but viewer; no agents.
    Board,
    /// Owner or admin; no agents.
    Admin,
}

#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub(super) company_id: Uuid,
    pub(super) user_id: String,
    pub(super) role: Role,
    pub(super) agent: Option<ActingAgent>,
    pub(super) run: Option<NamedRun>,
}

/// Paperclip's command line matches this wording.
pub(super) fn board_required() -> ApiError {
    ErrorCode::BoardRequired.because("Board access required")
}

impl Member {
    pub fn company_id(&self) -> Uuid {
        self.company_id
    }

    /// The calling user, or the one whom the calling agent acts for.
    pub fn user_id(&self) -> &str {
        &self.user_id
    }

    pub fn role(&self) -> Role {
        self.role
    }

    pub fn agent(&self) -> Option<ActingAgent> {
        self.agent
    }

    pub fn agent_id(&self) -> Option<Uuid> {
        self.agent.map(|agent| agent.id)
    }

    pub fn run_id(&self) -> Option<Uuid> {
        self.run.map(|run| run.id)
    }

    pub fn live_run_id(&self) -> Option<Uuid> {
        self.run.and_then(NamedRun::live_id)
    }

    /// The calling user; none when an agent calls.
    pub fn person_id(&self) -> Option<&str> {
        self.agent.is_none().then_some(&self.user_id)
    }

    pub fn subject(&self) -> Subject {
        self.agent_id()
            .map_or_else(|| Subject::User(self.user_id.clone()), Subject::Agent)
    }

    /// Whether the caller added what this agent, if any, added for this user. A person answers for what their agents
    /// added. An agent does only while it acts for the same person, because any board member can make a key for it.
    pub fn added(&self, agent_id: Option<Uuid>, user_id: Option<&str>) -> bool {
        user_id == Some(self.user_id()) && (self.agent.is_none() || self.agent_id() == agent_id)
    }

    pub fn actor(&self) -> Actor<'_> {
        match self.agent_id() {
            Some(id) => Actor::Agent(id, &self.user_id),
            None if self.is_outsider() => Actor::Plugin(&self.user_id),
            None => Actor::User(&self.user_id),
        }
    }

    /// Whether the caller is a plugin, or an agent that a plugin woke.
    pub fn is_outsider(&self) -> bool {
        super::is_plugin(&self.user_id)
    }

    pub fn require(&self, need: Need) -> ApiResult<()> {
        match need {
            Need::Person | Need::Board | Need::Admin
                if self.agent.is_some() || self.is_outsider() =>
            {
                Err(board_required())
            }
            Need::Admin if self.role < Role::Admin => {
                Err(ErrorCode::AdminRequired.because("Only an owner or an admin may do this"))
            }
            Need::Writer | Need::Board if self.role < Role::Member => Err(ErrorCode::ReadOnly
                .because("A viewer, and an agent that acts for one, can only read")),
            _ => Ok(()),
        }
    }

    /// Whether the user manages work that they can read, given whether they own it or the private work above it.
    pub(super) fn user_manages(&self, owns: bool) -> bool {
        self.role >= Role::Admin || (owns && self.role >= Role::Member && !self.is_outsider())
    }

    /// Appends one of the predicate's relations, such as `readable_issues`, as this member sees it.
    pub fn push_relation(&self, query: &mut QueryBuilder<Postgres>, relation: &'static str) {
        query.push(relation).push("(").push_bind(self.company_id);
        query
            .push(", ")
            .push_bind(&self.user_id)
            .push(", ")
            .push_bind(self.agent_id())
            .push(")");
    }

    /// Appends the predicate itself: a relation with one row if this member reads what has these scopes, or none.
    pub fn push_predicate(&self, query: &mut QueryBuilder<Postgres>, scopes: &'static str) {
        query
            .push(format_args!("shows({scopes}, "))
            .push_bind(&self.user_id)
            .push(", ");
        match self.agent_id() {
            Some(agent_id) => query.push_bind(agent_id).push(")"),
            // Bound, a null halves the estimated cost, and PostgreSQL would plan every call anew to get it.
            None => query.push("NULL)"),
        };
    }
}
