//! The task list and the board.

use foldback_testkit::{Value, json};

use super::{Probe, all, probe};
use crate::disclosures::Disclosure::LockedStubs;

/// Each of these lists has hidden work in it, both flat and nested.
fn filters() -> Vec<Value> {
    let flat = [
        json!({}),
        json!({ "parentId": "$task" }),
        json!({ "parentId": "$open" }),
        json!({ "projectId": ["$project"] }),
        json!({ "assigneeAgentId": ["$agent"], "unassigned": true }),
        json!({ "visibility": ["private"] }),
        json!({ "q": "$identifier" }),
        json!({ "q": "HUSHcomment" }),
        json!({ "cardId": "$card" }),
        json!({ "cardId": "$own_card" }),
        json!({ "cardId": "$shared_card" }),
    ];
    let mut nested = flat.clone();
    for filter in &mut nested {
        filter["nested"] = true.into();
    }
    [flat, nested].concat()
}

/// A row names the hidden tasks that it waits for.
fn with_stubs(input: Value) -> Probe {
    probe(input).discloses(&[LockedStubs])
}

fn for_each_filter(input: &Value) -> Vec<Probe> {
    let mut probes = Vec::new();
    for filter in filters() {
        let mut input = input.clone();
        input["filter"] = filter;
        probes.push(with_stubs(input));
    }
    probes
}

pub fn probes(name: &str) -> Vec<Probe> {
    match name {
        "get_task_list" => all![
            for_each_filter(&json!({})),
            with_stubs(json!({ "limit": 1, "order": "updated" })),
            with_stubs(json!({ "limit": 1, "order": "due", "filter": { "goalId": ["$goal"] } })),
            with_stubs(json!({ "filter": { "labelId": ["$quiet_label"], "due": ["overdue"] } })),
            with_stubs(json!({})).shows(&["HUSHtitle", "HUSHsibling", "HUSHchild"]),
        ],
        "list_task_group" => all![
            with_stubs(json!({ "group": { "status": "blocked" } })).shows(&["HUSHsibling"]),
            with_stubs(json!({ "group": { "under": "$task" } })).shows(&["HUSHsibling"]),
            with_stubs(json!({ "group": { "under": "$open" }, "filter": { "nested": true } })),
            with_stubs(json!({ "group": "top", "filter": { "nested": true } })),
            with_stubs(json!({ "group": "top", "filter": { "cardId": "$own_card" } })),
        ],
        "check_tasks" => all![
            for_each_filter(&json!({ "ids": ["$task", "$sibling", "$open"], "edited": true })),
            probe(json!({ "ids": ["$task"] })).shows(&["HUSHtitle"]),
            probe(json!({ "ids": ["$child"] })).shows(&["HUSHtitle"]),
            probe(json!({ "ids": ["$open", "$lone"] })),
            probe(json!({ "ids": ["$blocker"], "edited": true })).shows(&["HUSHsibling"]),
            with_stubs(json!({ "ids": ["$blocked"] })).shows(&["HUSHsibling"]),
        ],
        _ => Vec::new(),
    }
}
