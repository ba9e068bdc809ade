//! The bin: deleted tasks, documents and files, until they are restored or purged.
//!
//! A delete copies its rows into `bin_rows` and then really deletes them, so nothing outside this domain can meet them.
//! `migrations/schema/24_bin.sql` says what is copied, and `24_bin_access.sql` who can see it.

mod contents;
mod cycles;
mod entry;
mod list;
mod purge;
mod restore;
mod rows;
mod subscriber;
mod tasks;

pub use list::list_bin;
pub use purge::{purge_expired, purge_from_bin};
pub use restore::{restore_from_bin, restore_issue};
pub(crate) use subscriber::on_events;

const NOUN: &str = "Bin entry";
