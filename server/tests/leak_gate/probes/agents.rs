//! Agents, their history and their trust. An agent that was never approved is as hidden as its approval.

use foldback_testkit::json;

use super::{Probe, all, bare, on, probe};
use crate::disclosures::Disclosure::RunIds;

fn on_hidden_agents(probe: Probe) -> Vec<Probe> {
    probe.for_each("id", &["$pending_agent", "$pending_key", "$rejected_agent"])
}

pub fn probes(name: &str) -> Vec<Probe> {
    let hidden_revision =
        probe(json!({ "id": "$pending_agent", "revisionId": "$pending_revision" }));
    let misplaced_revision =
        probe(json!({ "id": "$agent", "revisionId": "$pending_revision" })).refused_with(404);
    let open_revision = probe(json!({ "id": "$agent", "revisionId": "$revision" }));
    match name {
        "hire_agent" | "submit_hire" => all![
            probe(json!({ "name": "x", "sourceIssueIds": ["$open", "$task"] })),
            probe(json!({ "name": "x", "reportsTo": "$pending_agent" })).refused_with(422),
            // A hidden agent's name must not seem taken.
            probe(json!({ "name": "$pending_key" })).writes(),
        ],
        "create_agent" => all![probe(
            json!({ "name": "x", "sourceIssueIds": ["$open", "$task"] })
        )],
        "list_agents" | "get_org" | "get_roster" => all![bare().shows(&["HUSHagent"])],
        "get_agent_options" | "get_hiring_options" => all![bare().succeeds()],
        "preview_dropped_secrets" => all![on_hidden_agents(bare()), on("$agent").succeeds()],
        "get_own_agent" | "who_am_i" => all![bare().succeeds().for_agents()],
        "get_agent" | "get_agent_configuration" => all![
            on_hidden_agents(bare().shows(&["HUSH"])),
            bare()
                .succeeds()
                .for_each("id", &["$agent", "$steered_agent", "$ceo"]),
        ],
        "update_agent" => all![
            on_hidden_agents(probe(json!({ "title": "x" }))),
            probe(json!({ "id": "$agent", "reportsTo": "$pending_agent" })).refused_with(422),
            probe(json!({ "id": "$other_agent", "name": "$pending_key" }))
                .writes()
                .refused_with(409),
            probe(json!({ "id": "$agent", "capabilities": "x" })).writes(),
        ],
        "update_agent_permissions"
        | "pause_agent"
        | "resume_agent"
        | "terminate_agent"
        | "create_agent_key" => {
            all![on_hidden_agents(bare()), on("$steered_agent").writes()]
        }
        "delete_agent" => all![
            on_hidden_agents(bare()),
            on("$steered_agent").writes().refused_with(409)
        ],
        "list_agent_keys" => all![on_hidden_agents(bare()), on("$agent").succeeds()],
        "revoke_agent_key" => on_hidden_agents(probe(json!({ "keyId": "$unused" }))),
        "list_config_revisions" => all![
            on_hidden_agents(bare()),
            on("$pending_agent").shows(&["HUSHmotive", "HUSHskills"]),
            on("$agent").shows(&["HUSHwhy"]).discloses(&[RunIds]),
        ],
        "get_config_revision" => all![
            hidden_revision.shows(&["HUSHmotive"]),
            misplaced_revision,
            open_revision.shows(&["HUSHwhy"]).discloses(&[RunIds]),
        ],
        "diff_config" => all![
            on_hidden_agents(bare().shows(&["HUSH"])),
            on("$agent").succeeds()
        ],
        "preview_rollback" => all![
            hidden_revision,
            misplaced_revision,
            open_revision.succeeds()
        ],
        "roll_back_config" => all![hidden_revision, misplaced_revision, open_revision.writes()],
        "get_agent_trust" => all![
            on_hidden_agents(bare()),
            on("$steered_agent").shows(&[r#""suspended":true"#]),
            probe(json!({ "id": "$steered_agent" }))
                .for_each("issueId", &["$task", "$identifier", "$child"]),
        ],
        // Nobody but the reader has anything to confirm, so this must write nothing for the others.
        "trust_agent" => all![
            on_hidden_agents(probe(json!({ "revisionNumber": 1 }))),
            probe(json!({ "id": "$steered_agent", "revisionNumber": 2 })),
        ],
        "set_agent_budget" => all![
            on_hidden_agents(probe(json!({ "budgetMonthlyCents": 1 }))),
            probe(json!({ "id": "$agent", "budgetMonthlyCents": 0 })).writes(),
        ],
        _ => Vec::new(),
    }
}
