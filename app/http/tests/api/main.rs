//! The API, called as clients call it, on a database per test.
#![allow(
    clippy::unwrap_used,
    reason = "a test should stop where its set-up fails"
)]

mod access_review;
mod accounts;
mod approval_links;
mod approvals;
mod attachments;
mod audit_chain;
mod authority;
mod bad_input;
mod break_glass;
mod budgets;
mod checkout;
mod comments;
mod costs;
mod documents;
mod hiding;
mod hiring;
mod kept_work;
mod ledger;
mod limits;
mod lists;
mod live;
mod long_lists;
mod members;
mod migrations;
mod openapi;
mod orphans;
mod outages;
mod oversight;
mod overview;
mod plugins;
mod privacy_modes;
mod projects;
mod protocol;
mod races;
mod relations;
mod removal;
mod restrictions;
mod retention;
mod run_locks;
mod run_privacy;
mod search;
mod search_words;
mod secrets;
mod sharing;
mod side_doors;
mod sign_in_links;
mod stalls;
mod stopping;
mod task_records;
mod tasks;
mod transitions;
mod tree_control;
mod trust;
mod wakes;
mod workspaces;
mod written_text;
