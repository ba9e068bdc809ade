//! The socket that tells a client what has changed.

mod frame;

use macro_rules_attribute::apply;
use uuid::Uuid;

use crate::{CompanyId, Token};

pub use frame::*;

/// How many ids a socket may watch.
pub const MAX_WATCHED: usize = 2000;

#[apply(Input!)]
pub struct OpenSocket {
    pub company_id: CompanyId,
    /// A key, for a client that cannot send `Authorization`.
    pub token: Option<Token>,
}

/// What a client may send: the records that it shows. It gets `access.lost` when it no longer reads one.
#[apply(Input!)]
pub struct Watch {
    pub watch: Vec<Uuid>,
}
