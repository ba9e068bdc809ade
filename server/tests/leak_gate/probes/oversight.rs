use foldback_testkit::json;

use super::Probe::{self, Guarded, Shows};
use super::{and, in_company, merged, on_project, on_task};

pub fn of_oversight(name: &str) -> Option<Vec<Probe>> {
    let member = json!({ "subjectType": "user", "subjectId": "$member" });
    Some(match name {
        "preview_access" => [
            json!({ "id": "$task", "grant": member }),
            json!({ "id": "$identifier", "visibility": "open" }),
            json!({ "id": "$open", "visibility": "private" }),
            json!({ "id": "$open", "parentId": "$task" }),
            json!({ "id": "$child", "projectId": "$project", "parentId": "$task" }),
            json!({ "id": "$child", "parentId": null }),
            json!({ "id": "$child", "revokeGrantId": "$grant" }),
        ]
        .map(Guarded)
        .into(),
        "preview_project_access" => and(
            on_project(json!({ "visibility": "open" })),
            on_project(json!({ "removeMemberId": "$membership" })),
        ),
        "explain_access" => and(
            on_task(member),
            [Shows(
                json!({ "id": "$child", "subjectType": "agent", "subjectId": "$agent" }),
                &["MARKproject", "ACM-2"],
            )],
        ),
        "list_access_history" => and(
            on_task(json!({})),
            [Shows(json!({ "id": "$child" }), &["MARKproject", "ACM-2"])],
        ),
        "list_access_review" => vec![Shows(in_company(json!({})), &["MARKtitle", "MARKproject"])],
        "revoke_grants" => ["$grant", "$membership"]
            .map(|id| Guarded(in_company(json!({ "grantIds": [id] }))))
            .into(),
        "appoint_owner" => ["$task", "$identifier", "$project"]
            .map(|id| {
                Guarded(merged(
                    &in_company(json!({ "ids": [id] })),
                    "userId",
                    "$member",
                ))
            })
            .into(),
        "list_orphans" | "get_audit_head" => vec![Guarded(in_company(json!({})))],
        _ => return None,
    })
}
