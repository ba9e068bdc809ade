//! Gathers an operation's input from the path, the query, the body and the headers.

use std::collections::BTreeMap;
use std::time::Duration;

use axum::body::{Body, to_bytes};
use axum::extract::{FromRequestParts, RawPathParams};
use axum::http::Method;
use axum::http::request::Parts;
use foldback_model::{ApiError, ApiResult, ErrorCode, JsonObject, clipped};
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::Value;

use super::paperclip::{is_ignored_by, is_unused_routine_setting};
use super::{IGNORED_FIELDS, Operation};

pub(super) const MAX_BODY_BYTES: usize = 2 << 20;
const MAX_NESTING: usize = 32;
const BODY_TIMEOUT: Duration = Duration::from_secs(60);

/// Names and values as they were sent. A name may occur twice.
type Given = Vec<(String, Value)>;

pub(super) async fn fields(
    operation: &Operation,
    request: &mut Parts,
    body: Body,
) -> ApiResult<JsonObject> {
    let mut given = Given::new();
    if !request.method.is_safe() {
        given = from_body(body).await?;
        given.retain(|(name, _)| !is_ignored(operation, name));
        if operation.route.tag == "routines" {
            given.retain(|(name, value)| !is_unused_routine_setting(name, value));
        }
    }

    let query = from_query(operation, request)?;
    // A link to the next page overrules the cursor in the body that is sent to it again.
    if query.iter().any(|(name, _)| name == "cursor") {
        given.retain(|(name, _)| name != "cursor");
    }
    given.extend(query);

    let path = RawPathParams::from_request_parts(request, &()).await;
    for (name, value) in &path.map_err(|_| not_utf8("path"))? {
        given.push((name.into(), value.into()));
    }

    if operation.field("idempotencyKey").is_some()
        && let Some(key) = request.headers.get("idempotency-key")
    {
        let key = str::from_utf8(key.as_bytes()).map_err(|_| not_utf8("Idempotency-Key header"))?;
        given.push(("idempotencyKey".into(), key.into()));
    }
    storable(merge(given)?)
}

/// A list that left out a filter would look complete, so nothing is ignored on a read.
fn is_ignored(operation: &Operation, name: &str) -> bool {
    let is_write = !operation.route.method.is_safe();
    let is_listed = IGNORED_FIELDS.contains(&name) || is_ignored_by(operation.route.name, name);
    is_write && operation.field(name).is_none() && is_listed
}

fn merge(given: Given) -> ApiResult<JsonObject> {
    let mut fields = JsonObject::new();
    for (name, value) in given {
        if let Some(earlier) = fields.get(&name)
            && !earlier.is_null()
            && *earlier != value
        {
            let problem = "is given twice, with different values";
            return Err(ApiError::invalid(&clipped(&name), problem));
        }
        fields.insert(name, value);
    }
    Ok(fields)
}

pub(super) fn storable(fields: JsonObject) -> ApiResult<JsonObject> {
    for (name, value) in &fields {
        check_storable(value, 1).map_err(|problem| ApiError::invalid(&clipped(name), problem))?;
    }
    Ok(fields)
}

fn not_utf8(part: &str) -> ApiError {
    ErrorCode::InvalidInput.because(format!("The {part} is not valid UTF-8"))
}

/// Reads an object's entries one by one, where a map would drop the first of two with one name.
struct Entries;

impl<'de> Visitor<'de> for Entries {
    type Value = Given;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

async fn from_body(body: Body) -> ApiResult<Given> {
    let bytes = tokio::time::timeout(BODY_TIMEOUT, to_bytes(body, MAX_BODY_BYTES))
        .await
        .map_err(|_| ErrorCode::InvalidInput.because("The body did not arrive within a minute"))?
        .map_err(|_| ErrorCode::TooLarge.because("The body is larger than 2 MiB"))?;
    let text = str::from_utf8(&bytes).map_err(|_| not_utf8("body"))?;
    let text = text.trim_start_matches('\u{feff}');
    if text.trim().is_empty() {
        return Ok(Given::new());
    }
    let mut json = serde_json::Deserializer::from_str(text);
    let entries = json.deserialize_map(Entries).map_err(not_an_object)?;
    json.end().map_err(not_an_object)?;
    Ok(entries)
}

fn not_an_object(error: serde_json::Error) -> ApiError {
    let cause = error.to_string();
    let cause = cause.replace("recursion limit exceeded", "it is nested too deeply");
    let problem = format!("The body is not a JSON object: {}", clipped(&cause));
    ErrorCode::InvalidJson.because(problem)
}

/// Gives each parameter the JSON type that the input's schema expects. An empty one counts as absent.
fn from_query(operation: &Operation, request: &Parts) -> ApiResult<Given> {
    let query = request.uri.query().unwrap_or_default();
    percent_encoding::percent_decode_str(query)
        .decode_utf8()
        .map_err(|_| not_utf8("query"))?;
    let mut given = Given::new();
    let mut lists: BTreeMap<String, Vec<Value>> = BTreeMap::new();
    let has_body = !request.method.is_safe() && request.method != Method::DELETE;
    for (name, text) in form_urlencoded::parse(query.as_bytes()) {
        if has_body && name != "companyId" && name != "cursor" {
            let problem = "is not a query parameter of this route";
            return Err(ApiError::invalid(&clipped(&name), problem));
        }
        let text = text.trim();
        let Some(schema) = operation.field(&name) else {
            // The input's type refuses it, by name.
            given.push((name.into(), text.into()));
            continue;
        };
        if text.is_empty() {
            continue;
        }
        let types = schema["type"].to_string();
        if types.contains("array") {
            let items = text
                .split(',')
                .map(str::trim)
                .filter(|item| !item.is_empty());
            lists
                .entry(name.into())
                .or_default()
                .extend(items.map(Value::from));
        } else if types.contains("integer") || types.contains("boolean") {
            let value = text.to_lowercase().parse().unwrap_or_else(|_| text.into());
            given.push((name.into(), value));
        } else {
            given.push((name.into(), text.into()));
        }
    }
    for (name, items) in lists {
        given.push((name, items.into()));
    }
    Ok(given)
}

/// Free-form JSON has no type of its own to refuse these.
fn check_storable(value: &Value, depth: usize) -> Result<(), String> {
    if depth > MAX_NESTING {
        return Err(format!("must be nested at most {MAX_NESTING} levels deep"));
    }
    match value {
        Value::String(text) => refuse_nul(text)?,
        Value::Array(items) => {
            for item in items {
                check_storable(item, depth + 1)?;
            }
        }
        Value::Object(fields) => {
            for (name, item) in fields {
                refuse_nul(name)?;
                check_storable(item, depth + 1)?;
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
    Ok(())
}

fn refuse_nul(text: &str) -> Result<(), String> {
    if text.contains('\0') {
        return Err("must not contain NUL (U+0000)".into());
    }
    Ok(())
}
