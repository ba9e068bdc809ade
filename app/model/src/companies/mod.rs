//! Companies and their members.

mod company;
mod members;

pub use company::*;
pub use members::*;
