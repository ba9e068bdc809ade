//! The one place where events have consequences. It runs inside the transaction, so they commit with their cause or
//! not at all.
//!
//! The kernel knows no domain. It is handed the [`Subscribers`] of `subscribers/mod.rs`, which call each domain in turn.

use foldback_model::{ApiError, ApiResult, CompanyId, Event, RunId};
use futures::future::BoxFuture;

use super::audit::{self, Row};
use super::{Actor, Change, Transaction};
use crate::kernel::Member;

/// A subscriber may emit events of its own, which start another round. More rounds than this are a loop.
const MAX_ROUNDS: usize = 16;

type Outcome<'a> = BoxFuture<'a, ApiResult<()>>;

#[derive(Clone, Copy)]
pub(crate) struct Subscribers {
    /// Gets events in batches, so that one statement can serve the thousands of tasks of a cascade.
    pub on_events: for<'a> fn(&'a mut Context<'_>, &'a [Event]) -> Outcome<'a>,
    /// Gets them all again, for a consequence that depends on the whole of an act and on the state that it leaves.
    /// It may not emit.
    pub before_commit: for<'a> fn(&'a mut Transaction, &'a Act) -> Outcome<'a>,
}

/// All that one actor has done to one company in a transaction.
#[derive(Clone)]
pub(crate) struct Act {
    pub company_id: CompanyId,
    pub actor: Actor,
    /// The run whose request it was.
    pub run_id: Option<RunId>,
    pub events: Vec<Event>,
}

pub(super) struct Emitted {
    pub company_id: CompanyId,
    pub actor: Actor,
    pub run_id: Option<RunId>,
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
    let on_events = context.tx().subscribers.on_events;
    for batch in waiting.chunk_by(|one, next| one.company_id == next.company_id) {
        let events = Vec::from_iter(batch.iter().map(|emitted| emitted.event.clone()));
        context.company_id = batch[0].company_id;
        on_events(context, &events).await?;
    }
    for emitted in waiting {
        add_to_its_act(&mut context.tx().acts, emitted);
    }
    Ok(())
}

fn add_to_its_act(acts: &mut Vec<Act>, emitted: Emitted) {
    let is_its_act =
        |act: &&mut Act| act.company_id == emitted.company_id && act.actor == emitted.actor;
    match acts.iter_mut().find(is_its_act) {
        Some(act) => act.events.push(emitted.event),
        None => acts.push(Act {
            company_id: emitted.company_id,
            actor: emitted.actor,
            run_id: emitted.run_id,
            events: vec![emitted.event],
        }),
    }
}

/// The last step of a transaction, after every event has been dispatched.
pub(super) async fn conclude(tx: &mut Transaction) -> ApiResult<()> {
    let before_commit = tx.subscribers.before_commit;
    for act in std::mem::take(&mut tx.acts) {
        before_commit(tx, &act).await?;
    }
    if !tx.events.is_empty() {
        return Err(ApiError::internal("an event was emitted too late"));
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
