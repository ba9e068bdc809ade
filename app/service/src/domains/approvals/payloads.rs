//! What a free-form payload may hold.

use foldback_model::agents::SECRET_MASK;
use foldback_model::{ApiResult, ErrorCode, JsonObject, clipped};
use serde_json::{Value, json};

use crate::domains::agents::is_secret;

/// The board must see just what it approves, so a secret is refused rather than masked.
pub(super) fn checked(payload: JsonObject) -> ApiResult<Value> {
    let payload = Value::Object(payload);
    let Some(path) = find_secret("payload", &payload) else {
        return Ok(payload);
    };
    let problem = format!(
        "{} looks like a secret, and every reader of an approval sees its payload. \
         Leave it out, or describe it under another name.",
        path.join(".")
    );
    Err(ErrorCode::HoldsSecret
        .because(problem)
        .with_details(json!({ "path": path })))
}

/// The path to the first secret, starting with `name`.
fn find_secret(name: &str, value: &Value) -> Option<Vec<String>> {
    match value {
        // As a variable's value is written in an agent's settings.
        Value::Object(_) if value["type"] == "plain" && value["value"].is_string() => {
            find_secret(name, &value["value"])
        }
        Value::Object(fields) => {
            let mut path = fields
                .iter()
                .find_map(|(name, field)| find_secret(name, field))?;
            path.insert(0, clipped(name).to_string());
            Some(path)
        }
        Value::Array(items) => items.iter().find_map(|item| find_secret(name, item)),
        _ if value != SECRET_MASK && is_secret(name, value) => {
            Some(vec![clipped(name).to_string()])
        }
        _ => None,
    }
}
