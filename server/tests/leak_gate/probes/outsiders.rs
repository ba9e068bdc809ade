use foldback_testkit::{Value, json};

use super::Probe::{self, Guarded, Shows, Unrelated};
use super::{and, in_company, merged, on_task};

/// The private task by id and by identifier, and the child that others are granted.
fn hosted(fields: Value) -> Vec<Probe> {
    ["$task", "$identifier", "$child"]
        .map(|id| Guarded(in_company(merged(&fields, "issueId", id))))
        .into()
}

/// The open task too, which has private work under it, beside it and in its runs.
fn hosted_read(fields: Value) -> Vec<Probe> {
    and(
        hosted(fields.clone()),
        [Guarded(in_company(merged(&fields, "issueId", "$open")))],
    )
}

pub fn of_plugin_host(name: &str) -> Option<Vec<Probe>> {
    let guarded = |fields: Value| Guarded(in_company(fields));
    Some(match name {
        "host_list_issues" => [
            json!({}),
            json!({ "parentId": "$task" }),
            json!({ "projectId": "$project" }),
            json!({ "q": "$identifier" }),
        ]
        .map(guarded)
        .into(),
        "host_get_issue"
        | "host_list_comments"
        | "host_list_attachments"
        | "host_list_interactions"
        | "host_list_documents"
        | "host_get_relations"
        | "host_get_orchestration_summary" => hosted_read(json!({})),
        "host_get_document" => hosted(json!({ "key": "plan" })),
        "host_get_attachment_content" => ["$file", "$draft", "$response"]
            .map(|id| guarded(json!({ "attachmentId": id })))
            .into(),
        "host_get_subtree" => hosted_read(
            json!({ "includeRelations": true, "includeDocuments": true, "includeActiveRuns": true, "includeAssignees": true }),
        ),
        "host_create_issue" => [
            json!({ "title": "x", "parentId": "$task" }),
            json!({ "title": "x", "projectId": "$project" }),
        ]
        .map(guarded)
        .into(),
        "host_update_issue" => and(
            hosted(json!({ "patch": { "visibility": "open" } })),
            [guarded(json!({ "issueId": "$open", "parentId": "$task" }))],
        ),
        "host_create_comment" => hosted(json!({ "body": "x" })),
        "host_set_blocked_by" | "host_add_blockers" | "host_remove_blockers" => and(
            hosted(json!({ "blockerIssueIds": [] })),
            [guarded(
                json!({ "issueId": "$open", "blockerIssueIds": ["$task"] }),
            )],
        ),
        "host_subscribe" => vec![Unrelated(in_company(
            json!({ "url": "https://hooks.invalid/x" }),
        ))],
        "host_list_webhooks" => vec![guarded(json!({}))],
        "host_unsubscribe" => vec![guarded(json!({ "id": "$receiver" }))],
        _ => return None,
    })
}

pub fn of_integrations(name: &str) -> Option<Vec<Probe>> {
    let unrelated = |input: Value| vec![Unrelated(input)];
    Some(match name {
        "publish" => and(
            on_task(json!({ "channelId": "$channel" })),
            [
                ("commentId", "$comment"),
                ("runId", "$run"),
                ("runId", "$spill"),
            ]
            .map(|(field, id)| {
                Guarded(merged(
                    &json!({ "id": "$open", "channelId": "$channel" }),
                    field,
                    id,
                ))
            }),
        ),
        "list_publications" => vec![Shows(json!({ "id": "$task" }), &["ACM-2"])],
        "list_deliveries" | "list_receivers" | "list_plugins" => {
            vec![Guarded(in_company(json!({})))]
        }
        "register_plugin" => unrelated(in_company(json!({ "name": "x", "capabilities": [] }))),
        "create_receiver" => unrelated(in_company(
            json!({ "kind": "slack", "name": "x", "token": "x" }),
        )),
        "update_plugin"
        | "rotate_plugin_token"
        | "delete_receiver"
        | "delete_channel"
        | "retry_delivery" => unrelated(json!({ "id": "$unused" })),
        "update_receiver" | "unlink_identity" => unrelated(json!({ "id": "$receiver" })),
        "put_channel" | "link_identity" => unrelated(json!({ "id": "$receiver", "address": "x" })),
        "confirm_identity" => unrelated(json!({ "id": "$receiver", "code": "x" })),
        "send_digest" => unrelated(json!({ "id": "$channel" })),
        _ => return None,
    })
}
