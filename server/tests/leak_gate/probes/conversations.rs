//! Conversations with agents.

use foldback_testkit::json;

use super::{Probe, all, bare, on, probe};

pub fn probes(name: &str) -> Vec<Probe> {
    match name {
        "start_conversation" => all![
            probe(json!({ "agentId": "$pending_agent", "body": "x" })).refused_with(409),
            probe(json!({ "agentId": "$agent", "body": "About $identifier" })).writes(),
        ],
        "list_conversations" => all![
            bare().shows(&["HUSHasked"]),
            probe(json!({ "agentId": "$pending_agent" })).succeeds(),
        ],
        "list_agents_to_ask" => all![bare().shows(&["HUSHagent"])],
        "get_conversation" => all![
            on("$conversation").shows(&["HUSHasked"]),
            bare().refused_with(404).for_each("id", &["$task", "$open"]),
        ],
        "send_message" => all![
            probe(json!({ "id": "$conversation", "body": "x" })),
            probe(json!({ "id": "$conversation", "body": " " })),
            probe(json!({ "id": "$task", "body": "x" })).refused_with(404),
        ],
        "turn_into_task" => all![on("$conversation"), on("$task").refused_with(404)],
        "list_issues" | "count_issues" => all![probe(json!({ "includeConversations": true }))],
        "search" => all![probe(json!({ "q": "HUSHasked" })).shows(&["$conversation"])],
        _ => Vec::new(),
    }
}
