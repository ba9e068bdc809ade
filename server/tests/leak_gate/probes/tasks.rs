//! Reading, listing and changing tasks.

use foldback_testkit::json;

use super::{Probe, all, bare, on, probe};
use crate::disclosures::Disclosure::{BreakGlass, LockedStubs, RedactedRuns, RunsOfTask};

fn filters() -> Vec<Probe> {
    all![
        bare(),
        probe(json!({ "parentId": ["$task"] })),
        probe(json!({ "parentId": ["$open"], "sortField": "updated" })),
        probe(json!({ "descendantOf": ["$identifier"] })),
        probe(json!({ "descendantOf": ["$open"] })),
        probe(json!({ "projectId": ["$project"] })),
        probe(json!({ "assigneeAgentId": ["$agent"] })),
        probe(json!({ "visibility": ["private"] })),
        probe(json!({ "topLevel": true })),
        probe(json!({ "labelId": ["$label"], "due": ["overdue"], "sortField": "dueDate" })),
        probe(json!({ "goalId": ["$quiet_goal"], "dueTo": "2020-01-15" })),
        bare().for_each(
            "q",
            &[
                "$identifier",
                "$task",
                "plan",
                "HUSHcomment",
                "HUSHdocument"
            ]
        ),
    ]
}

/// The open tasks that have a hidden task at the other end of a blocker and of a mention.
fn on_tasks_with_stubs() -> Vec<Probe> {
    let probe = bare().shows(&["HUSHsibling"]).discloses(&[LockedStubs]);
    probe.for_each("id", &["$blocker", "$blocked"])
}

pub fn probes(name: &str) -> Vec<Probe> {
    all![reads(name), writes(name)]
}

fn reads(name: &str) -> Vec<Probe> {
    match name {
        "list_issues" => all![
            filters(),
            bare().shows(&["HUSHtitle", "HUSHdescription", "HUSHchild", "HUSHderived"])
        ],
        "count_issues" | "list_outline" => filters(),
        "list_own_assignments" => all![bare().shows(&["HUSHsibling"]).for_agents()],
        "get_issue" => all![
            probe(json!({ "html": true }))
                .shows(&["HUSHtitle", "HUSHdescription", "HUSHabout", "HUSHheading"])
                .on_task(),
            probe(json!({ "breakGlass": true }))
                .discloses(&[BreakGlass])
                .on_task(),
            on("$child").shows(&["HUSHtitle", "HUSHproject"]),
            on_tasks_with_stubs(),
            bare()
                .succeeds()
                .for_each("id", &["$open", "$lone", "$worked"]),
        ],
        "get_thread" => all![
            bare().shows(&["HUSHcomment", "HUSHwake"]).on_task(),
            probe(json!({ "id": "$task", "comment": "$comment" })).shows(&["HUSHcomment"]),
            probe(json!({ "id": "$open", "comment": "$comment" })).succeeds(),
            on("$worked")
                .shows(&["HUSHwake"])
                .discloses(&[RedactedRuns]),
            bare()
                .succeeds()
                .for_each("id", &["$child", "$published", "$lone"]),
        ],
        "get_task_page" | "get_task_sections" => all![
            on("$identifier").shows(&[
                "HUSHtitle",
                "HUSHfile",
                "HUSHprompt",
                "HUSHrequest",
                "HUSHwake"
            ]),
            on("$open").shows(&["HUSHtitle", "HUSHrequest", "4242"]),
            on("$child").shows(&["HUSHproject"]),
            on("$worked")
                .shows(&["HUSHwake"])
                .discloses(&[RedactedRuns, RunsOfTask]),
            on_tasks_with_stubs(),
        ],
        "list_related_issues" => all![
            probe(json!({ "kind": "inbound" })).succeeds().on_task(),
            probe(json!({ "id": "$blocker" }))
                .discloses(&[LockedStubs])
                .shows(&["HUSHsibling"])
                .for_each("kind", &["blocks", "inbound"]),
            probe(json!({ "id": "$blocked" }))
                .discloses(&[LockedStubs])
                .shows(&["HUSHsibling"])
                .for_each("kind", &["blocked_by", "outbound"]),
        ],
        "get_heartbeat_context" => all![
            probe(json!({ "id": "$task", "wakeCommentId": "$comment" })).shows(&[
                "HUSHcomment",
                "HUSHfile",
                "HUSHdocument",
                "HUSHproduct"
            ]),
            on("$child").shows(&["HUSHtitle", "HUSHreason"]),
            on_tasks_with_stubs(),
            probe(json!({ "id": "$open", "wakeCommentId": "$comment" })).refused_with(404),
            on("$open").succeeds(),
        ],
        "list_description_revisions" => all![
            bare().shows(&["HUSHearlier"]).on_task(),
            on("$published").shows(&["HUSHwithdrawn"]),
            on("$open").succeeds()
        ],
        _ => Vec::new(),
    }
}

fn writes(name: &str) -> Vec<Probe> {
    match name {
        "create_issue" => all![
            probe(json!({ "title": "x", "parentId": "$task" })),
            probe(json!({ "title": "x", "blockedByIssueIds": ["$open", "$identifier"] })),
            probe(json!({ "title": "x", "parentId": "$identifier", "visibility": "open" })),
            probe(json!({ "title": "x", "projectId": "$project", "assigneeUserId": "$unused" })),
            probe(json!({ "title": "x", "assigneeAgentId": "$pending_agent" })).refused_with(422),
            probe(json!({ "title": "x", "parentId": "$open", "description": "$identifier" }))
                .writes(),
        ],
        "create_subtask" => probe(json!({ "title": "x", "blockParentUntilDone": true })).on_task(),
        "update_issue" => all![
            probe(json!({ "id": "$task", "visibility": "open", "restoreHidden": true })),
            probe(json!({ "id": "$identifier", "assigneeUserId": "$member", "comment": "x" })),
            probe(json!({ "id": "$task", "status": "in_progress" })),
            probe(json!({ "id": "$task", "title": "x", "expectedDescriptionRevision": 1 })),
            probe(json!({ "id": "$task", "title": "" })).refused_with(400),
            probe(json!({ "id": "$open", "parentId": "$task" })),
            probe(json!({ "id": "$open", "blockedByIssueIds": ["$task"] })),
            probe(json!({ "id": "$open", "projectId": "$project" })),
            probe(json!({ "id": "$child", "parentId": "$identifier" })),
            probe(json!({ "id": "$child", "projectId": "$project" })),
            probe(json!({ "id": "$lone", "status": "done" })).writes(),
            probe(json!({ "id": "$open", "visibility": "private" })).writes(),
        ],
        "delete_issue" => all![bare().on_task(), on("$lone").writes().refused_with(409)],
        _ => Vec::new(),
    }
}
