//! Gathers an operation's input from the path, the query, the body and the headers.

use std::time::Duration;

use axum::body::{Body, to_bytes};
use axum::extract::{FromRequestParts, RawPathParams};
use axum::http::request::Parts;
use foldback_model::{ApiError, ApiResult, ErrorCode, JsonObject, clipped};
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::Value;

use super::Operation;

pub(super) const MAX_BODY_BYTES: usize = 2 << 20;
const MAX_NESTING: usize = 32;
const BODY_TIMEOUT: Duration = Duration::from_secs(60);

/// Clients send these, and a write that has no use for one ignores it.
pub const IGNORED_FIELDS: &[&str] = &[
    "allowDuplicate",
    "biller",
    "billingCode",
    "billingType",
    "costStatus",
    "forceFreshSession",
    "goalId",
    "goalIds",
    "healthStatus",
    "idempotencyKey",
    "interrupt",
    "labelIds",
    "refreshPolicy",
    "releasePolicy",
    "requestDepth",
    "requestedCompanyId",
    "resume",
    "workMode",
];

pub(super) async fn fields(
    operation: &Operation,
    request: &mut Parts,
    body: Body,
) -> ApiResult<JsonObject> {
    let mut given = if request.method.is_safe() {
        Vec::new()
    } else {
        from_body(body).await?
    };
    let query = from_query(operation, request)?;
    // A list that left out a filter would look complete, so nothing is ignored on a read.
    let ignored = |name: &str| {
        !operation.route.method.is_safe()
            && operation.field(name).is_none()
            && IGNORED_FIELDS.contains(&name)
    };
    // A link to the next page overrules the cursor in the body that is sent to it again.
    let overruled = |name: &str| name == "cursor" && query.iter().any(|(name, _)| name == "cursor");
    given.retain(|(name, _)| !ignored(name) && !overruled(name));
    given.extend(query);
    let path = RawPathParams::from_request_parts(request, &())
        .await
        .map_err(|_| not_utf8("path"))?;
    given.extend(
        path.iter()
            .map(|(name, value)| (name.to_owned(), value.into())),
    );
    if let Some(key) = request
        .headers
        .get("idempotency-key")
        .filter(|_| operation.field("idempotencyKey").is_some())
    {
        let key = str::from_utf8(key.as_bytes()).map_err(|_| not_utf8("Idempotency-Key header"))?;
        given.push(("idempotencyKey".into(), key.into()));
    }
    let mut fields = JsonObject::new();
    for (name, value) in given {
        if fields
            .insert(name.clone(), value.clone())
            .is_some_and(|earlier| earlier != value && !earlier.is_null())
        {
            return Err(ApiError::invalid(
                &clipped(&name),
                "is given twice, with different values",
            ));
        }
    }
    storable(fields)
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
    type Value = Vec<(String, Value)>;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

async fn from_body(body: Body) -> ApiResult<Vec<(String, Value)>> {
    let bytes = tokio::time::timeout(BODY_TIMEOUT, to_bytes(body, MAX_BODY_BYTES))
        .await
        .map_err(|_| ErrorCode::InvalidInput.because("The body did not arrive within a minute"))?
        .map_err(|_| ErrorCode::TooLarge.because("The body is larger than 2 MiB"))?;
    let text = str::from_utf8(&bytes)
        .map_err(|_| not_utf8("body"))?
        .trim_start_matches('\u{feff}');
    if text.trim().is_empty() {
        return Ok(Vec::new());
    }
    let mut json = serde_json::Deserializer::from_str(text);
    json.deserialize_map(Entries)
        .and_then(|entries| json.end().map(|()| entries))
        .map_err(|error| {
            let problem = error
                .to_string()
                .replace("recursion limit exceeded", "it is nested too deeply");
            ErrorCode::InvalidJson.because(format!(
                "The body is not a JSON object: {}",
                clipped(&problem)
            ))
        })
}

/// Gives each parameter the JSON type that the input's schema expects. An empty one counts as absent.
fn from_query(operation: &Operation, request: &Parts) -> ApiResult<Vec<(String, Value)>> {
    let query = request.uri.query().unwrap_or_default();
    percent_encoding::percent_decode_str(query)
        .decode_utf8()
        .map_err(|_| not_utf8("query"))?;
    let mut scalars = Vec::new();
    let mut lists = JsonObject::new();
    for (name, text) in form_urlencoded::parse(query.as_bytes()) {
        if !request.method.is_safe() && !["companyId", "cursor"].contains(&&*name) {
            return Err(ApiError::invalid(
                &clipped(&name),
                "is not a query parameter of this route",
            ));
        }
        let types = operation
            .field(&name)
            .map(|schema| schema["type"].to_string());
        let expects = |kind| types.as_ref().is_some_and(|types| types.contains(kind));
        let text = text.trim();
        if text.is_empty() && types.is_some() {
            continue;
        }
        if !expects("array") {
            let typed = (expects("integer") || expects("boolean"))
                .then(|| text.to_lowercase().parse().ok())
                .flatten();
            scalars.push((name.into(), typed.unwrap_or_else(|| text.into())));
        } else if let Value::Array(list) = lists.entry(name).or_insert(Value::Array(Vec::new())) {
            list.extend(
                text.split(',')
                    .map(str::trim)
                    .filter(|item| !item.is_empty())
                    .map(Value::from),
            );
        }
    }
    scalars.extend(lists);
    Ok(scalars)
}

/// Free-form JSON has no type of its own to refuse these.
fn check_storable(value: &Value, depth: usize) -> Result<(), String> {
    let no_nul = |text: &str| {
        if text.contains('\0') {
            Err("must not contain NUL (U+0000)".into())
        } else {
            Ok(())
        }
    };
    match value {
        _ if depth > MAX_NESTING => {
            Err(format!("must be nested at most {MAX_NESTING} levels deep"))
        }
        Value::String(text) => no_nul(text),
        Value::Array(items) => items
            .iter()
            .try_for_each(|item| check_storable(item, depth + 1)),
        Value::Object(fields) => fields
            .iter()
            .try_for_each(|(name, item)| no_nul(name).and(check_storable(item, depth + 1))),
        _ => Ok(()),
    }
}
