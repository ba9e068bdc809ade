//! Takes out of a reply what tells a model nothing.

use foldback_model::JsonObject;
use serde_json::{Value, json};

/// Constants for Paperclip's clients, second names of other fields, and positions that only a page can draw.
const FILLER: [&str; 7] = [
    "assetId",
    "downloadPath",
    "executionRunId",
    "format",
    "grants",
    "highlights",
    "openPath",
];

/// Lists that are empty on most records.
const LEFT_OUT_IF_EMPTY: [&str; 2] = ["goalIds", "labels"];

/// These hold whatever their writer sent, in which any name and any null may matter.
const FREE_FORM: [&str; 5] = [
    "adapterConfig",
    "metadata",
    "payload",
    "result",
    "runtimeConfig",
];

pub(super) fn trim(tool: &str, reply: &mut Value) {
    match reply {
        Value::Array(items) => items.iter_mut().for_each(|item| trim(tool, item)),
        Value::Object(fields) => {
            shorten_labels(fields);
            fields.retain(|name, value| !is_blank(name, value) && !is_left_out(tool, name));
            for (name, value) in fields {
                if !FREE_FORM.contains(&name.as_str()) {
                    trim(tool, value);
                }
            }
        }
        _ => {}
    }
}

/// A task names its labels once, each by its id and name.
fn shorten_labels(task: &mut JsonObject) {
    let Some(Value::Array(labels)) = task.get_mut("labels") else {
        return;
    };
    for label in labels {
        *label = json!({ "id": label["id"], "name": label["name"] });
    }
    task.shift_remove("labelIds");
}

fn is_blank(field: &str, value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Array(items) => items.is_empty() && LEFT_OUT_IF_EMPTY.contains(&field),
        _ => false,
    }
}

fn is_left_out(tool: &str, field: &str) -> bool {
    // An agent's instructions can fill a page by themselves.
    let is_listed_setting =
        tool == "list_agents" && ["adapterConfig", "runtimeConfig"].contains(&field);
    is_listed_setting || FILLER.contains(&field)
}
