//! Loads what a page shows, keeps it current, and saves what people do.

#[macro_use]
mod records;

mod any_data;
mod changes;
mod first_load;
mod loaded;
mod loader;
mod query;
mod refresher;
mod save;
mod scope;

pub use changes::{Change, Changes, Entity, on_change, provide_changes, use_changes};
pub use first_load::{RpcCodec, ShellResource, server_resource};
pub use loaded::{Loaded, part};
pub use query::{Query, use_query};
pub use records::{Records, Shows};
pub use refresher::{Refresher, use_refresher};
pub use save::{Save, use_command, use_draft_save, use_save};

const IN_BROWSER: bool = cfg!(feature = "hydrate");
