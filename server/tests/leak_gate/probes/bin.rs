//! The bin. The open task in it was deleted with a hidden subtask.

use foldback_testkit::json;

use super::{Probe, all, bare, on, probe};

const HIDDEN_ENTRIES: &[&str] = &["$binned_task", "$binned_document", "$binned_file"];

pub fn probes(name: &str) -> Vec<Probe> {
    match name {
        "list_bin" => all![
            bare().shows(&["HUSHbinned", "HUSHscrap", "HUSHjunk"]),
            probe(json!({ "issueId": "$binned_task" })).shows(&["HUSHbinned"]),
            probe(json!({ "issueId": "$sibling" })).shows(&["HUSHscrap"]),
        ],
        "restore_issue" => all![
            on("$binned_task"),
            on("$identifier"),
            on("$open_binned").writes(),
        ],
        "restore_from_bin" => bare().for_each("id", HIDDEN_ENTRIES),
        "purge_from_bin" => all![
            bare().for_each("id", HIDDEN_ENTRIES),
            on("$open_binned").writes(),
        ],
        // Its only subtask is hidden.
        "delete_issue" => all![probe(json!({ "id": "$lone", "includeSubtasks": true })).writes()],
        _ => Vec::new(),
    }
}
