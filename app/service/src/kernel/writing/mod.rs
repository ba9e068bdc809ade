//! How anything is written: a transaction takes its company's lock, emits events, and commits through the dispatcher.

pub(crate) mod audit;
mod change;
mod containment;
mod dispatcher;
mod lock;
mod part_lock;
mod targets;
mod transaction;

pub(crate) use audit::Actor;
pub(crate) use change::Change;
pub(crate) use containment::would_disclose;
pub(crate) use dispatcher::{Act, Context, Subscribers};
pub(crate) use lock::{BusyCompanies, Lock, LockQueues};
pub(crate) use part_lock::PartLock;
pub(crate) use transaction::Transaction;
