//! What the model gateway asks before a call, and records after it.
//!
//! A [`Meter`] admits a call by adding a row to `model_calls`, which reserves the most that the call can cost. The
//! [`OpenCall`] renews that row with what has been used so far, and at the end replaces it with a cost event. If its
//! server stops first, [`record_abandoned_calls`] does so.

mod admission;
mod open_call;
mod tokens;

pub use admission::{Admission, Demand, Meter};
pub use open_call::{OpenCall, record_abandoned_calls};
pub use tokens::Tokens;
