//! What Paperclip's clients send that Foldback has no use for. The fields that they expect in replies are in
//! `foldback_model::paperclip`.

use serde_json::{Value, json};

/// A write that has no use for one of these ignores it.
pub const IGNORED_FIELDS: &[&str] = &[
    "allowDuplicate",
    "biller",
    "billingCode",
    "billingType",
    "costStatus",
    "forceFreshSession",
    "healthStatus",
    "idempotencyKey",
    "interrupt",
    "refreshPolicy",
    "releasePolicy",
    "requestDepth",
    "requestedCompanyId",
    "resume",
    "workMode",
];

/// Whether only this operation ignores the field. A cost is booked to a task and a project, and not to a goal.
pub(crate) fn is_ignored_by(operation: &str, name: &str) -> bool {
    operation == "report_cost" && name == "goalId"
}

/// Whether this field of a write to a routine asks for nothing that Foldback lacks. One that does ask for something,
/// such as a variable, is refused by name, because the routine would not do what its author expects.
pub(crate) fn is_unused_routine_setting(name: &str, value: &Value) -> bool {
    match name {
        "activityGateScope" | "baseRevisionId" | "folderId" => true,
        "activityGatePolicy" => value.is_null() || *value == "always",
        "env"
        | "executionWorkspaceId"
        | "executionWorkspacePreference"
        | "executionWorkspaceSettings"
        | "projectWorkspaceId"
        | "variables" => [Value::Null, json!([]), json!({})].contains(value),
        _ => false,
    }
}
