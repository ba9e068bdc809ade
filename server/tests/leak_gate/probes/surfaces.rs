use foldback_testkit::json;

use super::Probe::{self, Guarded, Shows};
use super::{and, in_company, on_task};

pub fn on_a_task(name: &str) -> Option<Vec<Probe>> {
    let shows = |markers| {
        and(
            on_task(json!({})),
            [Shows(json!({ "id": "$task" }), markers)],
        )
    };
    let from_both = |fields: &dyn Fn(&str) -> foldback_testkit::Value| {
        ["$task", "$open"].map(|id| Guarded(fields(id))).into()
    };
    Some(match name {
        "get_heartbeat_context" => vec![
            Shows(
                json!({ "id": "$task", "wakeCommentId": "$comment" }),
                &["MARKcomment", "MARKfile", "MARKdocument", "MARKproduct"],
            ),
            Shows(json!({ "id": "$child" }), &["MARKtitle", "MARKreason"]),
            Shows(json!({ "id": "$open" }), &["MARKsibling"]),
            Guarded(json!({ "id": "$open", "wakeCommentId": "$comment" })),
        ],
        "list_attachments" => shows(&["MARKfile"]),
        "delete_attachment" => ["$file", "$draft"]
            .map(|id| Guarded(json!({ "id": id })))
            .into(),
        "create_work_product" => {
            on_task(json!({ "type": "branch", "provider": "x", "title": "x" }))
        }
        "list_work_products" => shows(&["MARKproduct"]),
        "update_work_product" => vec![Guarded(json!({ "id": "$product", "url": "wrong" }))],
        "delete_work_product" => vec![Guarded(json!({ "id": "$product" }))],
        "create_interaction" => {
            on_task(json!({ "kind": "request_confirmation", "payload": { "prompt": "x" } }))
        }
        "list_interactions" => shows(&["MARKprompt"]),
        "accept_interaction" | "reject_interaction" | "cancel_interaction" => {
            from_both(&|id| json!({ "id": id, "interactionId": "$interaction" }))
        }
        "respond_to_interaction" => {
            from_both(&|id| json!({ "id": id, "interactionId": "$interaction", "answers": [] }))
        }
        "preview_tree_control" => and(
            on_task(json!({ "mode": "pause" })),
            [Shows(
                json!({ "id": "$open", "mode": "cancel" }),
                &["MARKsibling"],
            )],
        ),
        "get_tree_state" => and(
            on_task(json!({})),
            [Shows(json!({ "id": "$child" }), &["MARKreason"])],
        ),
        "create_tree_hold" => on_task(json!({ "mode": "cancel" })),
        "list_tree_holds" => and(
            shows(&["MARKreason"]),
            [Shows(
                json!({ "id": "$open", "includeMembers": true }),
                &["MARKtitle"],
            )],
        ),
        "get_tree_hold" => vec![
            Shows(
                json!({ "id": "$task", "holdId": "$hold" }),
                &["MARKreason", "MARKsibling"],
            ),
            Shows(json!({ "id": "$open", "holdId": "$wide" }), &["MARKtitle"]),
            Guarded(json!({ "id": "$child", "holdId": "$hold" })),
        ],
        "release_tree_hold" => from_both(&|id| json!({ "id": id, "holdId": "$hold" })),
        "list_issue_activity" => and(
            shows(&["MARKtitle"]),
            [Shows(json!({ "id": "$open" }), &["$approval"])],
        ),
        _ => return None,
    })
}

pub fn across_tasks(name: &str) -> Option<Vec<Probe>> {
    Some(match name {
        "search" => vec![
            Shows(
                in_company(json!({ "q": "mark" })),
                &[
                    "MARKtitle",
                    "MARKdescription",
                    "MARKcomment",
                    "MARKdocument",
                    "MARKproject",
                ],
            ),
            Shows(
                in_company(json!({ "q": "mark", "projectId": ["$project"] })),
                &["MARKtitle"],
            ),
            Shows(in_company(json!({ "q": "$identifier" })), &["MARKtitle"]),
            Shows(in_company(json!({ "q": "$slug" })), &["MARKproject"]),
        ],
        "extract" => {
            vec![Shows(
                in_company(json!({ "contains": "ark" })),
                &["MARKtitle", "MARKcomment", "MARKdocument"],
            )]
        }
        "get_attention" => {
            vec![Shows(
                in_company(json!({})),
                &["MARKrequest", "MARKprompt", "MARKsibling", "MARKerror"],
            )]
        }
        "list_activity" => vec![
            Shows(
                in_company(json!({ "limit": 1000 })),
                &["MARKtitle", "MARKproject", "MARKrequest", "$hire"],
            ),
            Shows(
                in_company(json!({ "entityId": "$identifier" })),
                &["MARKtitle"],
            ),
            Shows(
                in_company(json!({ "entityId": "$project" })),
                &["MARKproject"],
            ),
        ],
        "get_dashboard" | "get_sidebar_badges" => vec![Guarded(in_company(json!({})))],
        "list_status_cards" => vec![Shows(in_company(json!({})), &["MARKtitle"])],
        "get_status_card" | "dry_run_status_card" => {
            vec![Shows(json!({ "id": "$card" }), &["MARKtitle"])]
        }
        "create_status_card" => vec![Probe::Unrelated(in_company(
            json!({ "interestPrompt": "mark" }),
        ))],
        "update_status_card" | "set_status_card_query" => {
            vec![Probe::Unrelated(json!({ "id": "$card" }))]
        }
        "delete_status_card" => vec![Guarded(json!({ "id": "$unused" }))],
        _ => return None,
    })
}
