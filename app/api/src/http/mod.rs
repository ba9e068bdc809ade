//! Serves the operation table over HTTP.

mod call;
mod decode;
mod documents;
mod openapi;
mod operation;
mod router;
mod streams;

pub use call::{Call, Site};
pub(crate) use call::{Outcome, Principal, is_public};
pub use decode::IGNORED_FIELDS;
pub use documents::{Document, documents};
pub use operation::{Operation, Route, Transport, operations};
pub use router::{error_response, router};
pub use streams::{streams, tools};
