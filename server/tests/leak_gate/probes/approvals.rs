//! Approvals, and their links to tasks.

use foldback_testkit::json;

use super::{Probe, all, bare, on, probe};

fn on_hidden_approvals(probe: Probe) -> Vec<Probe> {
    probe.for_each("id", &["$approval", "$hire", "$leftover_approval"])
}

pub fn probes(name: &str) -> Vec<Probe> {
    match name {
        "create_approval" => all![
            probe(
                json!({ "type": "request_board_approval", "payload": {}, "issueIds": ["$open", "$task"] })
            ),
            probe(json!({ "type": "hire_agent", "payload": {}, "issueId": "$identifier" })),
            probe(
                json!({ "type": "request_board_approval", "payload": {}, "issueIds": ["$open"] })
            )
            .writes(),
        ],
        "list_approvals" => {
            all![bare().shows(&[
                "HUSHrequest",
                "HUSHnote",
                "HUSHskills",
                "HUSHleftover",
                "HUSHasked"
            ])]
        }
        "search_approvals" => all![
            bare().shows(&["HUSHrequest", "HUSHleftover", "ACM-101"]),
            probe(json!({ "q": "hush" })).shows(&["HUSHrequest"]),
            probe(json!({ "notLinkedTo": "$identifier" })),
            probe(json!({ "notLinkedTo": "$open" })),
        ],
        "get_approval_page" => all![
            on_hidden_approvals(bare().shows(&["HUSH"])),
            on("$approval").shows(&["HUSHrequest", "HUSHfirst", "HUSHobjection", "HUSHremark"]),
            on("$open_approval").shows(&["HUSHtitle"]),
        ],
        "get_approval" => all![
            on_hidden_approvals(bare().shows(&["HUSH"])),
            on("$open_approval").succeeds()
        ],
        "approve" | "reject" | "request_revision" => all![
            on_hidden_approvals(probe(json!({ "decisionNote": "x" }))),
            on("$open_approval").writes(),
        ],
        "withdraw_approval" => on_hidden_approvals(probe(json!({ "decisionNote": "x" }))),
        "resubmit_approval" => on_hidden_approvals(probe(json!({ "payload": { "name": "x" } }))),
        "list_approval_revisions" => all![
            on_hidden_approvals(bare()),
            on("$approval").shows(&["HUSHfirst", "HUSHobjection"]),
        ],
        "add_approval_comment" => on_hidden_approvals(probe(json!({ "body": "x" }))),
        "list_approval_comments" => all![
            probe(json!({ "id": "$approval", "html": true })).shows(&["HUSHremark"]),
            on("$leftover_approval").shows(&["HUSHafterwards"]),
        ],
        "list_approval_issues" => all![
            on_hidden_approvals(bare()),
            on("$open_approval").shows(&["HUSHtitle"])
        ],
        "list_issue_approvals" => all![bare().on_task(), on("$open").shows(&["HUSHrequest"])],
        "link_approval" | "unlink_approval" => all![
            probe(json!({ "id": "$task", "approvalId": "$open_approval" })),
            probe(json!({ "id": "$open", "approvalId": "$approval" })),
            probe(json!({ "id": "$child", "approvalId": "$hire" })),
            probe(json!({ "id": "$open", "approvalId": "$second_approval" })).writes(),
        ],
        _ => Vec::new(),
    }
}
