//! Finding work by its words. Ranks, counts and snippets come only from what the caller can read.

mod extract;
mod found;
mod named;
mod ranking;
mod scoring;
mod search;
mod snippets;

pub use extract::extract;
pub use search::search;
