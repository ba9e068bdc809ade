//! What the server and the browser say to each other. No I/O.
//!
//! An input can only be built from checked values, so the service never sees an oversized title or a
//! NUL, whether the call came over HTTP or from server-side rendering.

#[macro_use]
mod macros;

mod agent_edits;
mod agents;
mod approval_links;
mod approvals;
mod audit;
mod auth;
mod comments;
mod companies;
#[cfg(feature = "server")]
mod decode;
mod documents;
mod error;
mod issue_query;
mod issues;
mod keys;
mod members;
mod paging;
mod patch;
mod projects;
mod references;
mod relations;
mod revisions;
mod sharing;
mod text;
mod time;

pub use agent_edits::*;
pub use agents::*;
pub use approval_links::*;
pub use approvals::*;
pub use audit::*;
pub use auth::*;
pub use comments::*;
pub use companies::*;
#[cfg(feature = "server")]
pub use decode::*;
pub use documents::*;
pub use error::*;
pub use issue_query::*;
pub use issues::*;
pub use keys::*;
pub use macros::Choice;
pub use members::*;
pub use paging::*;
pub use patch::*;
pub use projects::*;
pub use references::*;
pub use relations::*;
pub use revisions::*;
pub use sharing::*;
pub use text::*;
pub use time::*;
