//! Reads a multipart request into the file store.

use std::time::Duration;

use axum::extract::multipart::{Field, MultipartError};
use axum::extract::{DefaultBodyLimit, FromRequest, Multipart, Request};
use axum::response::Response;
use foldback_model::files::{Attachment, UploadAttachment, UploadDraft};
use foldback_model::{ApiError, ApiResult, CommentId, ErrorCode, clipped, last_chars};
use foldback_service::files::{self, Upload};
use futures::stream;
use headers::{ContentLength, HeaderMapExt};
use uuid::Uuid;

use crate::Call;
use crate::router::json;

/// Room for the boundaries and the other fields.
const FRAMING_BYTES: u64 = 64 << 10;
const MAX_NAME_CHARS: usize = 255;
const STALL: Duration = Duration::from_secs(60);

pub(super) async fn attachment(
    call: Call,
    input: UploadAttachment,
    request: Request,
) -> ApiResult<Response> {
    let upload = files::begin_attachment(call.caller()?, input).await?;
    store(upload, call, request).await
}

pub(super) async fn draft(call: Call, input: UploadDraft, request: Request) -> ApiResult<Response> {
    let upload = files::begin_draft(call.caller()?, input).await?;
    store(upload, call, request).await
}

pub(super) async fn image(call: Call, input: UploadDraft, request: Request) -> ApiResult<Response> {
    let upload = files::begin_image(call.caller()?, input).await?;
    store(upload, call, request).await
}

async fn store(mut upload: Upload, call: Call, request: Request) -> ApiResult<Response> {
    // A task of its own, because a client that hangs up would cancel this one before it had cleaned up.
    let stored = tokio::spawn(async move {
        let outcome = receive(&mut upload, &call, request).await;
        if outcome.is_err() {
            upload.discard().await?;
        }
        outcome
    });
    let attachment = stored.await.map_err(ApiError::internal)??;
    Ok(json(201, serde_json::json!(attachment).to_string()))
}

async fn receive(upload: &mut Upload, call: &Call, request: Request) -> ApiResult<Attachment> {
    let too_large = upload.too_large();
    let mut form = open_form(request, upload).await?;
    let mut comment_id = None;
    while let Some(mut field) = soon(form.next_field(), &too_large).await? {
        match field.name().unwrap_or_default() {
            "file" => receive_file(upload, field).await?,
            "issueCommentId" => {
                let text = soon(field.chunk(), &too_large).await?;
                comment_id = parse_comment_id(&text.unwrap_or_default())?;
            }
            // Paperclip's editor sends it with a draft.
            "namespace" => {}
            other => {
                let problem = "is not a field of this upload; send file";
                return Err(ApiError::invalid(&clipped(other), problem));
            }
        }
    }
    let caller = call.authenticate().await?;
    upload.finish(&caller, comment_id).await
}

async fn open_form(mut request: Request, upload: &mut Upload) -> ApiResult<Multipart> {
    let limit = upload.max_bytes() + FRAMING_BYTES;
    if let Some(ContentLength(announced)) = request.headers().typed_get()
        && announced > limit
    {
        return Err(upload.too_large());
    }
    DefaultBodyLimit::max(limit as usize).apply(&mut request);
    let problem = "The body must be multipart/form-data, with a field named file";
    let form = Multipart::from_request(request, &()).await;
    form.map_err(|_| ErrorCode::InvalidInput.because(problem))
}

async fn receive_file(upload: &mut Upload, mut field: Field<'_>) -> ApiResult<()> {
    let name = file_name(&field).parse();
    let name = name.map_err(|problem| ApiError::invalid("filename", problem))?;
    let content_type = content_type(&field);
    let too_large = upload.too_large();
    let chunks = stream::try_unfold(&mut field, |field| async {
        let chunk = soon(field.chunk(), &too_large).await?;
        Ok(chunk.map(|chunk| (chunk, field)))
    });
    upload.receive(name, content_type, Box::pin(chunks)).await
}

/// Without the folders that some clients send with it.
fn file_name(field: &Field<'_>) -> String {
    let path = field.file_name().unwrap_or_default();
    let name = path
        .rsplit(['/', '\\'])
        .find(|name| !name.trim().is_empty());
    // Browsers send a quote as %22.
    let name = name.unwrap_or("file").replace("%22", "\"");
    // Of a name that is too long, the end has the extension.
    last_chars(&name, MAX_NAME_CHARS).into()
}

fn content_type(field: &Field<'_>) -> String {
    match field.content_type().map(str::parse::<mime::Mime>) {
        Some(Ok(kind)) if kind.essence_str().len() < 256 => kind.essence_str().into(),
        _ => mime::APPLICATION_OCTET_STREAM.to_string(),
    }
}

fn parse_comment_id(text: &[u8]) -> ApiResult<Option<CommentId>> {
    let text = text.trim_ascii();
    if text.is_empty() {
        return Ok(None);
    }
    match Uuid::try_parse_ascii(text) {
        Ok(id) => Ok(Some(id.into())),
        Err(_) => Err(ApiError::invalid("issueCommentId", "must be a UUID")),
    }
}

/// Waits for the next part of the form, but not for ever.
async fn soon<T>(
    part: impl Future<Output = Result<T, MultipartError>>,
    too_large: &ApiError,
) -> ApiResult<T> {
    match tokio::time::timeout(STALL, part).await {
        Ok(Ok(part)) => Ok(part),
        Ok(Err(error)) if error.status() == 413 => Err(too_large.clone()),
        Ok(Err(error)) => Err(ErrorCode::InvalidInput.because(format!(
            "The upload is broken or cut off: {}",
            clipped(&error.body_text())
        ))),
        Err(_) => Err(ErrorCode::InvalidInput.because("The upload stalled for a minute")),
    }
}
