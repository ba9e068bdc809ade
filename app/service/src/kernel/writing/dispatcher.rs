//! The one place where events have consequences. It runs inside the transaction, so they commit with their cause or
//! not at all.
//!
//! The kernel knows no domain. It is handed one function, from `subscribers/mod.rs`, that calls each domain in turn.

use foldback_model::{ApiError, ApiResult, CompanyId, Event};
use futures::future::BoxFuture;

use super::audit::{self, Row};
use super::{Actor, Change, Transaction};
use crate::kernel::Member;

/// A subscriber may emit events of its own, which start another round. More rounds than this are a loop.
const MAX_ROUNDS: usize = 16;

/// Subscribers get events in batches, so that one statement can serve the thousands of tasks of a cascade.
pub(crate) type Subscribers =
    for<'a> fn(&'a mut Context<'_>, &'a [Event]) -> BoxFuture<'a, ApiResult<()>>;

pub(super) struct Emitted {
    pub company_id: CompanyId,
    pub actor: Actor,
    pub event: Event,
    pub logging: Logging,
}

/// How a logged event appears in the audit log.
#[derive(Clone, Copy)]
pub(super) enum Logging {
    OwnRow,
    /// Its row stands for this many events of its kind.
    Summary(usize),
    /// It is counted in another event's row.
    Counted,
}

pub(super) enum Source<'a> {
    Member(&'a mut Change),
    Server(&'a mut Transaction),
}

/// What a subscriber works with.
pub(crate) struct Context<'a> {
    source: Source<'a>,
    company_id: CompanyId,
}

impl Context<'_> {
    /// The company in which the events happened.
    pub fn company_id(&self) -> CompanyId {
        self.company_id
    }

    pub fn tx(&mut self) -> &mut Transaction {
        match &mut self.source {
            Source::Member(change) => &mut change.tx,
            Source::Server(tx) => tx,
        }
    }

    /// Whoever made the request, unless the server emitted the events.
    pub fn member(&self) -> Option<&Member> {
        match &self.source {
            Source::Member(change) => Some(&change.member),
            Source::Server(_) => None,
        }
    }

    /// For a subscriber that acts with the authority of whoever made the request.
    pub fn change(&mut self) -> ApiResult<&mut Change> {
        match &mut self.source {
            Source::Member(change) => Ok(change),
            Source::Server(_) => Err(ApiError::internal(
                "a subscriber needs a member, but the server emitted this event",
            )),
        }
    }
}

/// Tells the subscribers of every waiting event, and then writes the audit log in the order of emission.
pub(super) async fn dispatch(source: Source<'_>) -> ApiResult<()> {
    let Some(company_id) = source.first_company() else {
        return Ok(());
    };
    let mut context = Context { source, company_id };
    let mut rows = Vec::new();
    for _ in 0..MAX_ROUNDS {
        let waiting = std::mem::take(&mut context.tx().events);
        if waiting.is_empty() {
            return audit::write(context.tx(), rows).await;
        }
        for emitted in &waiting {
            rows.extend(Row::of(emitted)?);
        }
        tell_subscribers(&mut context, waiting).await?;
    }
    Err(ApiError::internal("subscribers keep emitting events"))
}

/// One batch for each company. Only a change to an account spans more than one.
async fn tell_subscribers(context: &mut Context<'_>, waiting: Vec<Emitted>) -> ApiResult<()> {
    let subscribers = context.tx().subscribers;
    let mut waiting = waiting.into_iter().peekable();
    while let Some(first) = waiting.next() {
        let mut batch = vec![first.event];
        while let Some(next) = waiting.next_if(|next| next.company_id == first.company_id) {
            batch.push(next.event);
        }
        context.company_id = first.company_id;
        subscribers(context, &batch).await?;
    }
    Ok(())
}

impl Source<'_> {
    fn first_company(&self) -> Option<CompanyId> {
        let waiting = match self {
            Self::Member(change) => &change.tx.events,
            Self::Server(tx) => &tx.events,
        };
        waiting.first().map(|emitted| emitted.company_id)
    }
}
