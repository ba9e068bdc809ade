//! Sends a file so that no browser runs it as a page.

use axum::body::Body;
use axum::extract::Request;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::Response;
use foldback_model::files::{Attachment, GetFile};
use foldback_model::{ApiError, ApiResult, ErrorCode};
use foldback_service::files;
use headers::{ETag, HeaderMapExt, IfNoneMatch, IfRange};
use http_range_header::{ParsedRanges, RangeUnsatisfiableError, parse_range_header};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::router::set_header;
use crate::{Call, error_response};

/// Browsers show these and cannot run script from them. Anything else is saved.
const INLINE_TYPES: [&str; 10] = [
    "image/png",
    "image/jpeg",
    "image/gif",
    "image/webp",
    "image/avif",
    "video/mp4",
    "video/webm",
    "audio/mpeg",
    "audio/ogg",
    "text/plain",
];
const ESCAPED: AsciiSet = NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
pub(super) const NO_SCRIPTS: &str =
    "sandbox; default-src 'none'; media-src 'self'; style-src 'unsafe-inline'";

pub(super) async fn file(call: Call, input: GetFile, request: Request) -> ApiResult<Response> {
    let caller = call.caller()?;
    let file = files::open_file(caller, input.id).await?;
    let attachment = &file.attachment;
    caller.served("download_attachment", attachment).await?;

    let quoted_hash = format!("\"{}\"", attachment.sha256);
    let etag: ETag = quoted_hash.parse().map_err(ApiError::internal)?;
    let mut response = Response::builder()
        .header(header::ETAG, quoted_hash)
        .header(header::CACHE_CONTROL, "no-store");
    if is_held_already(request.headers(), &etag) {
        let response = response.status(StatusCode::NOT_MODIFIED);
        return response.body(Body::empty()).map_err(ApiError::internal);
    }

    let size = attachment.byte_size.cast_unsigned();
    let asked = asked_ranges(request.headers(), &etag);
    // RFC 9110 lets a server answer a malformed range, or several, with the whole file.
    let range = match asked.map(|ranges| ranges.validate(size)) {
        Some(Ok(ranges)) if ranges.len() == 1 && size > 0 => {
            Some(*ranges[0].start()..ranges[0].end() + 1)
        }
        Some(Err(RangeUnsatisfiableError::Unsatisfiable)) => return refuse_range(size),
        _ => None,
    };
    let mut length = size;
    if let Some(range) = &range {
        length = range.end - range.start;
        let part = format!("bytes {}-{}/{size}", range.start, range.end - 1);
        response = response.status(206).header(header::CONTENT_RANGE, part);
    }

    let must_save = input.download.is_some_and(|flag| flag != "0");
    let response = response
        .header(header::CONTENT_TYPE, safe_content_type(attachment))
        .header(
            header::CONTENT_DISPOSITION,
            disposition(attachment, must_save),
        )
        .header(header::CONTENT_LENGTH, length)
        .header(header::ACCEPT_RANGES, "bytes")
        .header(header::X_CONTENT_TYPE_OPTIONS, "nosniff")
        .header(header::CONTENT_SECURITY_POLICY, NO_SCRIPTS);
    let body = Body::from_stream(file.content(range).await?);
    response.body(body).map_err(ApiError::internal)
}

fn refuse_range(size: u64) -> ApiResult<Response> {
    let error = ErrorCode::RangeNotSatisfiable.because(format!("The file has {size} bytes"));
    let mut refusal = error_response(&error);
    set_header(
        &mut refusal,
        header::CONTENT_RANGE,
        &format!("bytes */{size}"),
    )?;
    Ok(refusal)
}

fn safe_content_type(attachment: &Attachment) -> &str {
    match attachment.content_type.as_str() {
        "text/plain" => "text/plain; charset=utf-8",
        // With nosniff, no page can then load the file as its script.
        script if script.contains("script") || script.contains("wasm") => {
            "application/octet-stream"
        }
        other => other,
    }
}

fn disposition(attachment: &Attachment, must_save: bool) -> String {
    let can_be_shown = INLINE_TYPES.contains(&attachment.content_type.as_str());
    let kind = if can_be_shown && !must_save {
        "inline"
    } else {
        "attachment"
    };
    named_disposition(kind, &attachment.original_filename)
}

/// `name` must hold no control characters.
pub(super) fn named_disposition(kind: &str, name: &str) -> String {
    let plain_name = name.replace(|c: char| !c.is_ascii() || "\"\\%".contains(c), "_");
    let escaped_name = utf8_percent_encode(name, &ESCAPED);
    format!("{kind}; filename=\"{plain_name}\"; filename*=UTF-8''{escaped_name}")
}

fn is_held_already(headers: &HeaderMap, etag: &ETag) -> bool {
    let held = headers.typed_get::<IfNoneMatch>();
    held.is_some_and(|held| !held.precondition_passes(etag))
}

/// None also if `If-Range` names anything but this file, because a part would not fit what the client has.
fn asked_ranges(headers: &HeaderMap, etag: &ETag) -> Option<ParsedRanges> {
    let condition = headers.typed_try_get::<IfRange>().ok()?;
    if condition.is_some_and(|condition| condition.is_modified(Some(etag), None)) {
        return None;
    }
    let text = headers.get(header::RANGE)?.to_str().ok()?;
    parse_range_header(text).ok()
}
