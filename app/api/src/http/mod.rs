//! Serves the operation table over HTTP.

mod call;
mod decode;
mod documents;
mod openapi;
mod operation;
mod outcome;
mod principal;
mod router;
mod streams;

pub use call::{Call, Site};
pub use decode::IGNORED_FIELDS;
pub use documents::{Document, documents};
pub use operation::{Operation, Route, Transport, operations};
pub(crate) use outcome::Outcome;
pub use principal::Gate;
pub(crate) use principal::{Principal, gate_of};
pub use router::{error_response, router};
pub use streams::{PERMIT_HEADER, Permits, streams, tools};
