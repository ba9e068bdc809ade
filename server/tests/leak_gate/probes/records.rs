//! What hangs off a task: comments, documents, files, work products, interactions and holds.

use foldback_testkit::json;

use super::{Probe, all, bare, on, probe};
use crate::disclosures::Disclosure::RunsOfTask;

pub fn probes(name: &str) -> Vec<Probe> {
    all![
        comments(name),
        documents(name),
        files(name),
        interactions(name),
        holds(name)
    ]
}

/// A hidden record, under its own task and under an open one that it does not belong to.
fn under_both_tasks(probe: Probe) -> Vec<Probe> {
    all![
        probe.clone().on_task(),
        probe.refused_with(404).for_each("id", &["$open"])
    ]
}

fn comments(name: &str) -> Vec<Probe> {
    match name {
        "add_comment" => all![
            probe(json!({ "body": "x" })).on_task(),
            probe(json!({ "body": "" })).refused_with(400).on_task(),
            probe(json!({ "id": "$open", "body": "$identifier ![](/api/assets/$file/content)" }))
                .writes(),
        ],
        "list_comments" => all![
            probe(json!({ "id": "$identifier", "html": true })).shows(&["HUSHcomment"]),
            probe(json!({ "id": "$open", "after": "$comment" })).refused_with(404),
            bare()
                .succeeds()
                .for_each("id", &["$open", "$child", "$worked", "$blocker"]),
        ],
        "get_comment" => {
            under_both_tasks(probe(json!({ "commentId": "$comment" })).shows(&["HUSHcomment"]))
        }
        "update_comment" => under_both_tasks(probe(
            json!({ "commentId": "$comment", "body": "x", "expectedRevision": 1 }),
        )),
        "tick_checklist" => all![
            probe(json!({ "index": 0, "ticked": true, "expectedRevision": 1 })).on_task(),
            under_both_tasks(probe(
                json!({ "commentId": "$comment", "index": 0, "ticked": true, "expectedRevision": 1 })
            )),
        ],
        "delete_comment" => under_both_tasks(probe(json!({ "commentId": "$comment" }))),
        "render_markdown" => {
            all![probe(json!({ "text": "$identifier /approvals/$approval" })).succeeds()]
        }
        _ => Vec::new(),
    }
}

fn documents(name: &str) -> Vec<Probe> {
    let plan = probe(json!({ "key": "plan" }));
    match name {
        "put_document" => all![
            probe(json!({ "key": "plan", "body": "x" })).on_task(),
            probe(json!({ "key": "new", "body": "x" })).on_task(),
        ],
        "list_documents" => bare().shows(&["HUSHheading", "HUSHdocument"]).on_task(),
        "get_document" => plan.shows(&["HUSHheading", "HUSHdocument"]).on_task(),
        "delete_document" => plan.on_task(),
        "list_document_revisions" => plan.shows(&["HUSHdocument", "HUSHsummary"]).on_task(),
        "restore_document_revision" => {
            under_both_tasks(probe(json!({ "key": "plan", "revisionId": "$version" })))
        }
        _ => Vec::new(),
    }
}

fn files(name: &str) -> Vec<Probe> {
    match name {
        "upload_attachment" => bare().on_task(),
        "upload_draft" | "upload_image" => all![bare().writes()],
        "add_file" => all![
            probe(json!({ "name": "x.txt", "text": "x" })).on_task(),
            probe(json!({ "name": "x.txt" })).on_task(),
            probe(json!({ "id": "$open", "name": "x.txt", "text": "x" })).writes(),
        ],
        "read_file" => all![
            on("$file").shows(&["HUSHbytes"]),
            on("$draft").shows(&["HUSHpixels"]),
            on("$response").shows(&["HUSHresponse"]),
            // The refusal of an offset names the file's size.
            probe(json!({ "id": "$file", "offset": 1_000_000 })),
        ],
        "download_attachment" | "download_asset" => all![
            on("$file").shows(&["HUSHbytes"]),
            on("$draft").shows(&["HUSHpixels"]),
            on("$response").shows(&["HUSHresponse"]),
        ],
        "list_attachments" => bare().shows(&["HUSHfile"]).on_task(),
        "delete_attachment" => bare().for_each("id", &["$file", "$draft"]),
        "create_work_product" => {
            probe(json!({ "type": "branch", "provider": "x", "title": "x" })).on_task()
        }
        "list_work_products" => bare().shows(&["HUSHproduct"]).on_task(),
        "update_work_product" => all![probe(json!({ "id": "$product", "url": "wrong" }))],
        "delete_work_product" => all![on("$product")],
        _ => Vec::new(),
    }
}

fn interactions(name: &str) -> Vec<Probe> {
    match name {
        "create_interaction" => {
            probe(json!({ "kind": "request_confirmation", "payload": { "prompt": "x" } })).on_task()
        }
        "list_interactions" => bare().shows(&["HUSHprompt"]).on_task(),
        "accept_interaction" | "reject_interaction" | "cancel_interaction" => {
            under_both_tasks(probe(json!({ "interactionId": "$interaction" })))
        }
        "respond_to_interaction" => under_both_tasks(probe(
            json!({ "interactionId": "$interaction", "answers": [] }),
        )),
        _ => Vec::new(),
    }
}

fn holds(name: &str) -> Vec<Probe> {
    match name {
        "preview_tree_control" => all![
            probe(json!({ "mode": "pause" })).on_task(),
            probe(json!({ "id": "$open", "mode": "cancel" })).shows(&["HUSHsibling"]),
            probe(json!({ "id": "$worked", "mode": "pause" }))
                .shows(&["$task_reader_run"])
                .discloses(&[RunsOfTask]),
        ],
        "get_tree_state" => all![bare().on_task(), on("$child").shows(&["HUSHreason"])],
        "create_tree_hold" => all![
            probe(json!({ "mode": "cancel" })).on_task(),
            probe(json!({ "id": "$open", "mode": "cancel" }))
                .writes()
                .shows(&["HUSHsibling"]),
        ],
        "list_tree_holds" => all![
            bare().shows(&["HUSHreason"]).on_task(),
            probe(json!({ "id": "$open", "includeMembers": true })).shows(&["HUSHtitle"]),
        ],
        "get_tree_hold" => all![
            probe(json!({ "id": "$task", "holdId": "$hold" }))
                .shows(&["HUSHreason", "HUSHsibling"]),
            probe(json!({ "id": "$open", "holdId": "$open_hold" })).shows(&["HUSHtitle"]),
            probe(json!({ "id": "$child", "holdId": "$hold" })).refused_with(404),
        ],
        "release_tree_hold" => under_both_tasks(probe(json!({ "holdId": "$hold" }))),
        _ => Vec::new(),
    }
}
