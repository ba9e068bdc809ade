//! Runs a tool's operation, and gives its reply in a form that fits a model.

use axum::body::to_bytes;
use axum::extract::Request;
use foldback_model::files::{Attachment, FilePart};
use foldback_model::{ApiError, ApiResult, JsonObject};
use rmcp::model::ContentBlock;
use serde_json::{Value, json};

use super::cutting::{self, Place};
use super::{arguments, trimming};
use crate::{Call, Operation};

/// Engines cut a result at 40 to 50 kB, and do not say how to get the rest.
const READ_BYTES: usize = 36_000;
/// The reply to a write mostly repeats what the model has just said.
const WRITE_BYTES: usize = 12_000;
/// What a page takes beside its items.
const PAGE_FRAME_BYTES: usize = 300;

const HOW_TO_GO_ON: &str = "This result is too long, and was cut. For the rest of a part, \
    repeat the call with the same arguments and that part's `more`.";
const ALL_IS_SAVED: &str = "Everything was saved, and only this reply was cut. \
    Do not repeat the call. A tool that reads the record gives all of it.";

pub(super) async fn of(
    call: &Call,
    operation: &Operation,
    mut given: JsonObject,
) -> ApiResult<Vec<ContentBlock>> {
    let only_reads = operation.route.method.is_safe();
    let more = if only_reads {
        take_more(&mut given)?
    } else {
        None
    };
    let fields = arguments::complete(call.caller()?, operation, given)?;

    if operation.route.name == "read_file" {
        return file_content(call, operation, fields).await;
    }
    let result = if let Some(place) = more {
        let reply = fetch(call, operation, fields).await?;
        fitted(place.rest_of(&reply)?, &place)
    } else if only_reads {
        let page = fetch_small(call, operation, fields).await?;
        fitted(page, &Place::default())
    } else {
        let mut reply = fetch(call, operation, fields).await?;
        if !cutting::fit(&mut reply, WRITE_BYTES, &Place::default()).is_empty() {
            reply = with_cut(json!({ "note": ALL_IS_SAVED }), reply);
        }
        reply
    };
    Ok(vec![ContentBlock::text(result.to_string())])
}

pub(super) fn of_error(error: &ApiError) -> Vec<ContentBlock> {
    let mut error = json!(error);
    if !cutting::fit(&mut error, READ_BYTES, &Place::default()).is_empty() {
        error = with_cut(
            json!({ "note": "This error is too long, and was cut." }),
            error,
        );
    }
    vec![ContentBlock::text(error.to_string())]
}

/// Some models send every argument, and leave those empty that they have no use for.
fn take_more(given: &mut JsonObject) -> ApiResult<Option<Place>> {
    match given.shift_remove("more") {
        Some(more) if !more.is_null() && more != "" => Place::parse(&more).map(Some),
        _ => Ok(None),
    }
}

/// The operation's reply, and the cursor of its next page.
async fn run(
    call: &Call,
    operation: &Operation,
    fields: JsonObject,
) -> ApiResult<(Value, Option<String>)> {
    let call = call.nested();
    let response = operation
        .run(call.clone(), fields, Request::default())
        .await?;
    let bytes = to_bytes(response.into_body(), usize::MAX).await;
    let bytes = bytes.map_err(ApiError::internal)?;
    let reply = serde_json::from_slice(&bytes).map_err(ApiError::internal)?;
    Ok((reply, call.next_cursor().cloned()))
}

/// Always an object, which says where the next page begins if there is one.
async fn fetch(call: &Call, operation: &Operation, fields: JsonObject) -> ApiResult<Value> {
    let offset = fields.get("offset").and_then(Value::as_u64).unwrap_or(0);
    let (mut reply, cursor) = run(call, operation, fields).await?;
    trimming::trim(operation.route.name, &mut reply);
    if reply.is_array() {
        reply = json!({ "items": reply });
    }
    if let Some(cursor) = cursor {
        reply["nextCursor"] = cursor.into();
    }
    if let Some(next) = next_offset(operation.route.name, &reply, offset) {
        reply["nextOffset"] = next.into();
    }
    Ok(reply)
}

/// For the two lists that have no cursor.
fn next_offset(tool: &str, reply: &Value, offset: u64) -> Option<u64> {
    let after = |list: &str| Some(offset + reply[list].as_array()?.len() as u64);
    match tool {
        "search" if reply["hasMore"] == true => after("results"),
        "find_members" if after("members") < reply["total"].as_u64() => after("members"),
        _ => None,
    }
}

/// Asks again for fewer items if a page is too long, because only the operation can make the cursor that follows them.
async fn fetch_small(
    call: &Call,
    operation: &Operation,
    mut fields: JsonObject,
) -> ApiResult<Value> {
    let has_cursor = operation.field("cursor").is_some();
    loop {
        let page = fetch(call, operation, fields.clone()).await?;
        let items = page["items"].as_array().map_or(&[][..], Vec::as_slice);
        let fitting = cutting::fitting(items, READ_BYTES - PAGE_FRAME_BYTES).max(1);
        if !has_cursor || fitting >= items.len() {
            return Ok(page);
        }
        fields.insert("limit".into(), fitting.into());
    }
}

fn fitted(mut value: Value, place: &Place) -> Value {
    let parts = cutting::fit(&mut value, READ_BYTES, place);
    if !value.is_object() {
        value = json!({ "rest": value });
    }
    if parts.is_empty() {
        return value;
    }
    with_cut(json!({ "note": HOW_TO_GO_ON, "parts": parts }), value)
}

/// The note comes first, so that a model has seen it when it reads the rest.
fn with_cut(cut: Value, reply: Value) -> Value {
    let mut result = JsonObject::new();
    result.insert("cut".into(), cut);
    if let Value::Object(fields) = reply {
        result.extend(fields);
    }
    result.into()
}

/// A block about the file, and then its text or its picture as a block of its own, which needs no escapes.
async fn file_content(
    call: &Call,
    operation: &Operation,
    fields: JsonObject,
) -> ApiResult<Vec<ContentBlock>> {
    let (reply, _) = run(call, operation, fields).await?;
    let part: FilePart = serde_json::from_value(reply).map_err(ApiError::internal)?;
    let mut about = json!({
        "id": part.file.id,
        "originalFilename": part.file.original_filename,
        "contentType": part.file.content_type,
        "byteSize": part.file.byte_size,
        "contentPath": part.file.content_path,
    });
    if let Some(offset) = part.next_offset {
        about["nextOffset"] = offset.into();
        about["note"] = "The text goes on. Call again with this nextOffset as `offset`.".into();
    }
    let content = match (part.text, part.image) {
        // A provider may refuse an empty block.
        (Some(text), _) if text.is_empty() => None,
        (Some(text), _) => Some(ContentBlock::text(text)),
        (None, Some(image)) => Some(ContentBlock::image(image.base64, image.content_type)),
        (None, None) => {
            about["note"] = "This is neither UTF-8 text nor an image of up to 2 MiB. \
                Run the `download` command to save it in your working folder."
                .into();
            about["download"] = download_command(&part.file).into();
            None
        }
    };
    let about = ContentBlock::text(about.to_string());
    Ok([about].into_iter().chain(content).collect())
}

/// The uploader chose the name and a shell will read it, so only plain characters are kept. Part of the id comes
/// first, so that it replaces no file of the folder.
fn download_command(file: &Attachment) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    let name = file.original_filename.replace(|c| !is_plain(c), "_");
    let name = foldback_model::last_chars(&name, 100);
    let id = file.id.to_string();
    let path = &file.content_path;
    format!(
        "curl -fsS -H \"Authorization: Bearer $PAPERCLIP_API_KEY\" -o {id:.8}-{name} \"$PAPERCLIP_API_URL{path}\""
    )
}
