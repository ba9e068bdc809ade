//! Routines, their triggers and their firings.

use foldback_testkit::json;

use super::{Probe, all, bare, on, probe};

pub fn probes(name: &str) -> Vec<Probe> {
    match name {
        "create_routine" => all![
            probe(json!({ "title": "x", "parentIssueId": "$identifier" })),
            probe(json!({ "title": "x", "projectId": "$project" })),
            probe(json!({ "title": "x", "assigneeAgentId": "$pending_agent" })),
        ],
        "list_routines" => all![
            bare().shows(&["HUSHroutine", "HUSHrecurring", "HUSHnested", "HUSHfired"]),
            probe(json!({ "projectId": ["$project"] })).shows(&["HUSHrecurring"]),
        ],
        "preview_schedule" => all![probe(json!({ "cronExpression": "x" })).refused_with(400)],
        // The open routine's only task is hidden.
        "get_routine" => all![
            on("$own_routine").shows(&["HUSHtemplate", "HUSHhook"]),
            on("$project_routine").shows(&["HUSHrecurring"]),
            on("$nested_routine").shows(&["HUSHtitle"]),
            on("$open_routine").shows(&["HUSHfired"]),
        ],
        "list_routine_runs" => all![
            on("$nested_routine").shows(&["HUSHnested"]),
            on("$open_routine").shows(&["HUSHfired"]),
        ],
        "update_routine" => all![
            probe(json!({ "id": "$own_routine", "title": "x" })),
            probe(json!({ "id": "$open_routine", "parentIssueId": "$task" })),
        ],
        "take_over_routine" | "delete_routine" => all![on("$project_routine")],
        "run_routine" => all![
            on("$nested_routine"),
            probe(json!({ "id": "$open_routine", "projectId": "$project" })),
            // That its hidden task is unfinished must not change what a firing does.
            on("$open_routine").writes(),
        ],
        "create_routine_trigger" => all![probe(json!({ "id": "$own_routine", "kind": "webhook" }))],
        "update_routine_trigger" => all![probe(json!({ "id": "$trigger", "enabled": false }))],
        "delete_routine_trigger" | "rotate_routine_trigger_secret" => all![on("$trigger")],
        "fire_routine_webhook" => all![probe(json!({ "publicId": "$hook" })).refused_with(401)],
        // This open task's routine is hidden.
        "get_issue_routine" => all![on("$fired").shows(&["HUSHroutine"]), on("$turned")],
        _ => Vec::new(),
    }
}
