//! Takes out of a reply what tells a model nothing.

use serde_json::Value;

/// Constants for Paperclip's clients, second names of other fields, and positions that only a page can draw.
const FILLER: [&str; 8] = [
    "assetId",
    "downloadPath",
    "executionRunId",
    "format",
    "goalIds",
    "grants",
    "highlights",
    "openPath",
];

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
            fields.retain(|name, value| !value.is_null() && !is_left_out(tool, name));
            for (name, value) in fields {
                if !FREE_FORM.contains(&name.as_str()) {
                    trim(tool, value);
                }
            }
        }
        _ => {}
    }
}

fn is_left_out(tool: &str, field: &str) -> bool {
    // An agent's instructions can fill a page by themselves.
    let is_listed_setting =
        tool == "list_agents" && ["adapterConfig", "runtimeConfig"].contains(&field);
    is_listed_setting || FILLER.contains(&field)
}
