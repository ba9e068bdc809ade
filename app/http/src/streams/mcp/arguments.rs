//! Turns a tool's arguments into its operation's input, filling in what a model cannot know.

use foldback_model::{ApiResult, JsonObject};
use foldback_service::Caller;
use serde_json::{Value, json};

use crate::{Operation, decode};

pub(super) const PAGE_SIZE: u64 = 20;

/// These take `me` for the calling agent.
pub(super) const AGENT_FIELDS: [&str; 3] = ["agentId", "assigneeAgentId", "reportsTo"];

/// In a write, these take `none` for null, which not every provider's schemas can express.
pub(super) const CLEARED_FIELDS: [&str; 6] = [
    "assigneeAgentId",
    "assigneeUserId",
    "dueDate",
    "goalId",
    "parentId",
    "projectId",
];

pub(super) fn complete(
    caller: &Caller,
    operation: &Operation,
    mut fields: JsonObject,
) -> ApiResult<JsonObject> {
    for (name, value) in defaults(caller, operation) {
        let is_given = fields.get(name).is_some_and(|given| !given.is_null());
        if !is_given && !value.is_null() && operation.field(name).is_some() {
            fields.insert(name.into(), value);
        }
    }
    for (name, value) in &mut fields {
        match &mut *value {
            Value::Array(items) => {
                for item in items {
                    resolve_me(caller, name, item);
                }
            }
            single => resolve_me(caller, name, single),
        }
        let can_be_cleared =
            !operation.route.method.is_safe() && CLEARED_FIELDS.contains(&name.as_str());
        if can_be_cleared && is_word(value, "none") {
            *value = Value::Null;
        }
    }
    decode::storable(fields)
}

/// Null stands for no default.
fn defaults(caller: &Caller, operation: &Operation) -> Vec<(&'static str, Value)> {
    let mut defaults = vec![
        ("companyId", json!(caller.sole_company())),
        ("limit", json!(PAGE_SIZE)),
    ];
    if operation.route.name == "checkout_issue" {
        let not_begun = json!(["backlog", "todo", "blocked", "in_review"]);
        defaults.push(("agentId", json!(caller.agent_id())));
        defaults.push(("expectedStatuses", not_begun));
    }
    defaults
}

fn resolve_me(caller: &Caller, name: &str, value: &mut Value) {
    if AGENT_FIELDS.contains(&name)
        && is_word(value, "me")
        && let Some(id) = caller.agent_id()
    {
        *value = json!(id);
    }
}

fn is_word(value: &Value, word: &str) -> bool {
    let text = value.as_str().unwrap_or_default();
    text.trim().eq_ignore_ascii_case(word)
}
