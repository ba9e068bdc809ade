//! What an operator asks of an installation as a whole: whether it is ready, whether it is sound, a copy of it,
//! the removal of old records, and a past for the sample company.

mod backdating;
mod checks;
mod probes;
mod retention;
mod snapshot;

pub use backdating::backdate_task;
pub use checks::{Finding, examine};
pub use probes::{get_health, get_readiness};
pub use retention::expire_idempotency_keys;
pub use snapshot::{Snapshot, StoredFile, analyze, current_schema, is_empty, setting_names};

pub use crate::migrations::latest_migration;
