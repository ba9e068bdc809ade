//! JSON to an input, with an error that names the field at fault.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{ApiError, ApiResult, JsonObject, first_chars};

const MAX_QUOTED_CHARS: usize = 600;

/// `within` is the field that holds these, or empty for a whole request.
pub fn decode<T: DeserializeOwned>(within: &str, fields: JsonObject) -> ApiResult<T> {
    serde_path_to_error::deserialize(Value::Object(fields)).map_err(|error| {
        let path = clipped(&error.path().to_string());
        let problem = error.inner().to_string();
        let missing = problem
            .strip_prefix("missing field `")
            .map(|rest| rest.trim_end_matches('`'));
        let mut parts = vec![within, path.trim_matches('.'), missing.unwrap_or_default()];
        parts.retain(|part| !part.is_empty());
        let field = parts.join(".");
        match missing {
            Some(_) => ApiError::invalid(&field, "is required"),
            None => ApiError::invalid(&field, clipped(&problem)),
        }
    })
}

/// Errors quote the caller's input, which may be huge.
pub fn clipped(text: &str) -> String {
    first_chars(text, MAX_QUOTED_CHARS).to_owned()
}
