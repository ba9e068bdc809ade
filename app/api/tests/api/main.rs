//! The API, called as clients call it, on a database per test.
#![allow(clippy::unwrap_used, reason = "a test should stop where its set-up fails")]

mod accounts;
mod approval_links;
mod approvals;
mod authority;
mod bad_input;
mod break_glass;
mod comments;
mod documents;
mod hiring;
mod ledger;
mod lists;
mod members;
mod projects;
mod protocol;
mod races;
mod relations;
mod secrets;
mod sharing;
mod tasks;
mod transitions;
