//! The operation table, a file per subject.
//!
//! This crate and `foldback-http` both compile these files, each with its own meaning for
//! `subjects!` and `operations!`.

subjects! {
    accounts,
    companies,
    projects,
    issues,
    documents,
    task_records,
    oversight,
    overview,
    agents,
    approvals,
    runs,
    costs,
    plugins,
    chat,
}
