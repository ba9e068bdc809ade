//! Labels and goals. Everyone can read them, and must learn nothing from them of the hidden work that has them.

use foldback_testkit::json;

use super::{Probe, all, bare, on, probe};

pub fn probes(name: &str) -> Vec<Probe> {
    match name {
        "list_labels" | "list_goals" => all![bare().succeeds()],
        "list_label_usage" | "get_goal_tree" => all![bare()],
        "create_label" => all![probe(json!({ "name": "Design" })).writes()],
        "update_label" => all![probe(json!({ "id": "$quiet_label", "name": "Law" })).writes()],
        "delete_label" => all![on("$quiet_label").writes()],
        "create_goal" => {
            all![probe(json!({ "title": "x", "ownerAgentId": "$pending_agent" })).refused_with(422)]
        }
        "get_goal" => all![on("$quiet_goal").succeeds()],
        "update_goal" => all![
            probe(json!({ "id": "$quiet_goal", "ownerAgentId": "$pending_agent" }))
                .refused_with(422)
        ],
        "delete_goal" => all![on("$quiet_goal").writes()],
        "get_goal_page" => bare()
            .shows(&["HUSHproject"])
            .for_each("id", &["$goal", "$quiet_goal"]),
        _ => Vec::new(),
    }
}
