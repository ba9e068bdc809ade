//! Reading the audit log, and proving that it is unchanged. The kernel writes it, from the events that writes emit.

mod chain;
mod log;

pub use chain::{Verdict, extend_chains, get_audit_head, verify_chains};
pub use log::list_audit_events;
