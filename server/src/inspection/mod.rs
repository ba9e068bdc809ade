//! Inspection permits: the server's check of them, and a small issuer.

mod gate;
mod issuer;
mod ledger;
mod permit;
mod signatures;

pub use gate::InspectionFlags;
pub use issuer::Issuer;
pub use signatures::choose_signatures;

const CONSUME_PATH: &str = "/v1/customer-success/permits/consume";
