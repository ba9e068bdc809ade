//! What looks across tasks: search, feeds, totals, status cards and the export.

use foldback_testkit::json;

use super::{Probe, all, bare, on, probe};
use crate::disclosures::Disclosure::{RedactedRuns, Totals};

fn on_hidden_cards(probe: Probe) -> Vec<Probe> {
    probe.for_each("id", &["$own_card", "$shared_card"])
}

pub fn probes(name: &str) -> Vec<Probe> {
    match name {
        "search" => all![
            probe(json!({ "q": "hush" })).shows(&[
                "HUSHtitle",
                "HUSHdescription",
                "HUSHcomment",
                "HUSHdocument",
                "HUSHfile",
                "HUSHproject"
            ]),
            probe(json!({ "q": "hush", "scope": "files" })).shows(&["HUSHfile"]),
            // Open and hidden work both match, so ranks and facets are compared.
            probe(json!({ "q": "plan" })).shows(&["HUSHtitle", "HUSHlate"]),
            probe(json!({ "q": "hush", "projectId": ["$project"] })).shows(&["HUSHtitle"]),
            probe(json!({ "q": "$identifier" })).shows(&["HUSHtitle"]),
            probe(json!({ "q": "$project_key" })).shows(&["HUSHproject"]),
            probe(json!({ "q": "$pending_key" })).shows(&["HUSHagent"]),
        ],
        "extract" => all![
            probe(json!({ "contains": "ush" })).shows(&[
                "HUSHtitle",
                "HUSHcomment",
                "HUSHdocument",
                "HUSHfile"
            ]),
            probe(json!({ "contains": "plan" })).shows(&["HUSHlate"]),
        ],
        "get_attention" => all![bare().shows(&[
            "HUSHrequest",
            "HUSHprompt",
            "HUSHsibling",
            "HUSHerror",
            "agent_changed"
        ])],
        "list_activity" => all![
            probe(json!({ "limit": 1000 })).shows(&[
                "HUSHtitle",
                "HUSHproject",
                "HUSHrequest",
                "HUSHcard",
                "$hire",
                "$pending_agent"
            ]),
            bare().for_each("entityType", &["issue", "project", "approval", "agent"]),
            bare().for_each(
                "entityId",
                &[
                    "$identifier",
                    "$project",
                    "$pending_agent",
                    "$own_card",
                    "$leftover_approval"
                ]
            ),
            probe(json!({ "agentId": "$agent" })).succeeds(),
        ],
        "list_issue_activity" => all![
            bare().shows(&["HUSHtitle"]).on_task(),
            on("$open").shows(&["$approval"]),
            bare()
                .succeeds()
                .for_each("id", &["$child", "$lone", "$blocker", "$worked"]),
        ],
        "get_dashboard" | "get_sidebar_badges" => all![bare().discloses(&[Totals])],
        "get_overview" => all![bare().shows(&["HUSHsibling"]).discloses(&[RedactedRuns])],
        "get_trends" => all![bare().discloses(&[Totals])],
        "list_costs_by_model" => all![bare().shows(&["HUSHmodel", "4242"])],
        "list_costs_by_project" => all![bare().shows(&["HUSHproject", "4242"])],
        "list_costs_by_issue" => all![
            bare().shows(&["HUSHtitle", "4242"]),
            // The hidden task costs the most, and must not take up a place.
            probe(json!({ "limit": 1 })).shows(&["HUSHtitle"]),
        ],
        "list_project_progress" => {
            all![probe(json!({ "includeArchived": true })).shows(&["HUSHproject", "HUSHabout"])]
        }
        // The second project is open, and its only task is hidden.
        "get_project_progress" => all![
            bare().shows(&["HUSHproject"]).on_project(),
            on("$second_project")
        ],
        "list_status_cards" => all![bare().shows(&["HUSHcard", "HUSHwatch"])],
        "get_status_card" | "dry_run_status_card" => {
            all![on_hidden_cards(bare()), on("$card").shows(&["HUSHnested"])]
        }
        "create_status_card" => all![
            probe(json!({ "interestPrompt": "plan" }))
                .writes()
                .shows(&["HUSHlate"]),
            probe(json!({
                "interestPrompt": "x",
                "queries": [{ "parentId": ["$task"] }],
                "shared": true,
            }))
            .writes()
            .shows(&["HUSHsibling"]),
        ],
        "update_status_card" | "set_status_card_query" | "delete_status_card" => {
            all![on_hidden_cards(bare()), on("$card").writes()]
        }
        "export_training_data" => all![bare().shows(&[
            "HUSHtitle",
            "HUSHcomment",
            "HUSHrequest",
            "HUSHprompt",
            "HUSHwake"
        ])],
        _ => Vec::new(),
    }
}
