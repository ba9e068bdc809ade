//! Chat, model connections, plugins and inspection.

use foldback_testkit::json;

use super::{Probe, all, bare, on, probe};
use crate::disclosures::Disclosure::{Deliveries, RunsOfTask};

pub fn probes(name: &str) -> Vec<Probe> {
    all![chat(name), models(name), plugins(name), plugin_host(name)]
}

fn chat(name: &str) -> Vec<Probe> {
    let on_open_task = probe(json!({ "id": "$worked", "channelId": "$channel" }));
    match name {
        "publish" => all![
            probe(json!({ "channelId": "$channel" })).on_task(),
            on_open_task
                .clone()
                .refused_with(404)
                .for_each("commentId", &["$comment"]),
            on_open_task.for_each("runId", &["$task_reader_run", "$run"]),
        ],
        "list_publications" => all![on("$task").shows(&["ACM-101"]), on("$open").succeeds()],
        "list_deliveries" => all![bare().shows(&["ACM-101"]).discloses(&[Deliveries])],
        "list_receivers" => all![bare().succeeds()],
        "create_receiver" => {
            all![probe(json!({ "kind": "slack", "name": "x", "token": "x" })).writes()]
        }
        "update_receiver" | "unlink_identity" | "delete_receiver" => all![on("$receiver").writes()],
        "add_channel" | "put_channel" | "link_identity" => {
            all![probe(json!({ "id": "$receiver", "address": "x" })).writes()]
        }
        "confirm_identity" => all![
            probe(json!({ "id": "$receiver", "code": "x" }))
                .writes()
                .refused_with(422)
        ],
        "send_digest" | "delete_channel" => all![on("$channel").writes()],
        "retry_delivery" => all![on("$unused").refused_with(404)],
        _ => Vec::new(),
    }
}

fn models(name: &str) -> Vec<Probe> {
    match name {
        "list_model_connections" => all![bare().succeeds()],
        "create_model_connection" => {
            all![probe(json!({ "name": "x", "provider": "anthropic", "apiKey": "x" })).writes()]
        }
        "update_model_connection" => {
            all![probe(json!({ "id": "$connection", "name": "x" })).writes()]
        }
        "replace_model_connection" => {
            all![probe(json!({ "id": "$connection", "apiKey": "x" })).writes()]
        }
        "delete_model_connection" => all![on("$connection").writes()],
        _ => Vec::new(),
    }
}

fn plugins(name: &str) -> Vec<Probe> {
    match name {
        "list_plugins" => all![bare().succeeds()],
        "register_plugin" => all![probe(json!({ "name": "x", "capabilities": [] })).writes()],
        "update_plugin" | "rotate_plugin_token" => all![on("$plugin").writes()],
        // It is off here. A server that takes permits is tested with the real binary.
        "inspect" => all![
            probe(json!({ "operation": "list", "resource": "tasks", "companyId": "$company" }))
                .refused_with(403),
        ],
        _ => Vec::new(),
    }
}

fn on_hidden_tasks(probe: Probe) -> Vec<Probe> {
    probe.for_each("issueId", &["$task", "$identifier", "$child"])
}

/// A plugin gets no locked stubs, so the tasks that have some are compared too.
fn on_all_tasks(probe: Probe) -> Vec<Probe> {
    let open_tasks = ["$open", "$blocker", "$blocked", "$worked"];
    all![
        on_hidden_tasks(probe.clone()),
        probe.for_each("issueId", &open_tasks)
    ]
}

/// The plugin itself is the control: it must succeed with open work in place of the hidden.
fn plugin_host(name: &str) -> Vec<Probe> {
    let call = |input| probe(input).succeeds();
    match name {
        "host_list_issues" => all![
            call(json!({})),
            call(json!({ "parentId": "$task" })),
            call(json!({ "projectId": "$project" })),
            call(json!({ "q": "$identifier" })),
        ],
        "host_get_issue"
        | "host_list_comments"
        | "host_list_attachments"
        | "host_list_interactions"
        | "host_list_documents"
        | "host_get_relations" => on_all_tasks(call(json!({}))),
        "host_get_orchestration_summary" => all![
            on_hidden_tasks(call(json!({}))),
            call(json!({})).for_each("issueId", &["$open", "$blocker", "$blocked"]),
            call(json!({ "issueId": "$worked" })).discloses(&[RunsOfTask]),
        ],
        "host_get_subtree" => on_all_tasks(call(json!({
            "includeRelations": true,
            "includeDocuments": true,
            "includeActiveRuns": true,
            "includeAssignees": true,
        }))),
        "host_get_document" => on_hidden_tasks(call(json!({ "key": "plan" }))),
        "host_get_attachment_content" => {
            call(json!({})).for_each("attachmentId", &["$file", "$draft", "$response"])
        }
        "host_create_issue" => all![
            call(json!({ "title": "x", "parentId": "$task" })),
            call(json!({ "title": "x", "projectId": "$project" })),
        ],
        "host_update_issue" => all![
            on_hidden_tasks(call(json!({ "patch": { "visibility": "open" } }))),
            call(json!({ "issueId": "$last", "parentId": "$task" })),
        ],
        "host_create_comment" => on_hidden_tasks(call(json!({ "body": "x" }))),
        "host_set_blocked_by" | "host_add_blockers" | "host_remove_blockers" => all![
            on_hidden_tasks(call(json!({ "blockerIssueIds": [] }))),
            call(json!({ "issueId": "$last", "blockerIssueIds": ["$task"] })),
            call(json!({ "issueId": "$blocked", "blockerIssueIds": ["$last"] })).writes(),
        ],
        "host_subscribe" => all![call(json!({ "url": "https://hooks.invalid/x" })).writes()],
        "host_list_webhooks" => all![call(json!({}))],
        "host_unsubscribe" => all![on("$receiver").refused_with(404)],
        _ => Vec::new(),
    }
}
