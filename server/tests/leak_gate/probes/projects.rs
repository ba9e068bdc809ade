//! Projects and their members.

use foldback_testkit::json;

use super::{Probe, all, bare, on, probe};

pub fn probes(name: &str) -> Vec<Probe> {
    match name {
        "create_project" => all![
            // A hidden project's name must not seem taken.
            probe(json!({ "name": "$project_key" })).writes(),
            probe(json!({ "name": "x", "leadAgentId": "$pending_agent" })).refused_with(422),
        ],
        "list_projects" => {
            all![probe(json!({ "includeArchived": true })).shows(&["HUSHproject", "HUSHabout"])]
        }
        "get_project" => all![
            bare().shows(&["HUSHproject"]).on_project(),
            on("$second_project").succeeds()
        ],
        "update_project" => all![
            probe(json!({ "visibility": "open", "restoreHidden": true })).on_project(),
            probe(json!({ "leadAgentId": "$unused" })).on_project(),
            probe(json!({ "id": "$open_project", "visibility": "private" })).writes(),
        ],
        // The second project's only task is hidden.
        "delete_project" => all![
            bare().on_project(),
            on("$second_project").writes().refused_with(409)
        ],
        "list_project_members" => bare().on_project(),
        "add_project_member" => {
            probe(json!({ "subjectType": "user", "subjectId": "$member" })).on_project()
        }
        "remove_project_member" => probe(json!({ "memberId": "$membership" })).on_project(),
        _ => Vec::new(),
    }
}
