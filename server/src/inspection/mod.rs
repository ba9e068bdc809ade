//! Inspection permits: the server's check of them, and a small issuer.

mod gate;
mod issuer;
mod ledger;
mod permit;

pub use gate::InspectionFlags;
pub use issuer::Issuer;

const CONSUME_PATH: &str = "/v1/customer-success/permits/consume";
