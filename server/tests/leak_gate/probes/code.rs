//! Repositories, branches and pushes.

use foldback_testkit::json;

use super::{Probe, all, bare, on, probe};

pub fn probes(name: &str) -> Vec<Probe> {
    all![repositories(name), branches(name)]
}

fn repositories(name: &str) -> Vec<Probe> {
    match name {
        "get_repository" => all![
            bare().shows(&["HUSHremote"]).on_project(),
            on("$open_project").shows(&["website.git"]),
            on("$second_project").succeeds(),
        ],
        // The address is refused before any remote is asked.
        "save_repository" => all![
            probe(json!({ "url": "no address" })).on_project(),
            probe(json!({ "id": "$open_project", "url": "no address" })).refused_with(400),
        ],
        "remove_repository" => all![bare().on_project(), on("$open_project").writes()],
        _ => Vec::new(),
    }
}

/// `$workspace` is that of the open task `$worked`, and is hidden only for what a run there has read.
fn branches(name: &str) -> Vec<Probe> {
    let with_branch = bare().shows(&["HUSHbranch", "HUSHcommit", "HUSHuncommitted", "HUSHpush"]);
    match name {
        "list_issue_branches" => all![
            with_branch.clone().on_task(),
            with_branch.for_each("id", &["$worked"]),
            // Some outsiders can read the child, whose tree has a branch.
            bare().succeeds().for_each("id", &["$open", "$child"]),
        ],
        "get_branch" => with_branch.for_each("id", &["$workspace"]),
        "get_branch_diff" => all![
            on("$workspace").shows(&["HUSHpath", "HUSHline"]),
            probe(json!({ "id": "$workspace", "path": "HUSHpath" })).shows(&["HUSHline"]),
        ],
        // The branch's newest commit, and another.
        "push_branch" => on("$workspace").for_each("commit", &[&"1".repeat(40), &"2".repeat(40)]),
        _ => Vec::new(),
    }
}
