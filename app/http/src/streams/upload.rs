//! Reads a multipart request into the file store.

use std::time::Duration;

use axum::extract::{DefaultBodyLimit, FromRequest, Multipart, Request};
use axum::http::header;
use axum::response::Response;
use foldback_model::{
    ApiError, ApiResult, Attachment, ErrorCode, UploadAttachment, UploadImage, clipped, last_chars,
};
use foldback_service::files::{self, Upload};
use futures::stream;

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
    store(
        files::begin_attachment(call.caller()?, input).await?,
        call,
        request,
    )
    .await
}

pub(super) async fn image(call: Call, input: UploadImage, request: Request) -> ApiResult<Response> {
    store(
        files::begin_image(call.caller()?, input).await?,
        call,
        request,
    )
    .await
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

async fn receive(upload: &mut Upload, call: &Call, mut request: Request) -> ApiResult<Attachment> {
    let limit = upload.max_bytes() + FRAMING_BYTES;
    let too_large = upload.too_large();
    let announced = request
        .headers()
        .get(header::CONTENT_LENGTH)
        .and_then(|length| length.to_str().ok()?.parse::<u64>().ok());
    if announced.is_some_and(|length| length > limit) {
        return Err(too_large);
    }
    DefaultBodyLimit::max(limit as usize).apply(&mut request);
    let mut form = Multipart::from_request(request, &()).await.map_err(|_| {
        ErrorCode::InvalidInput
            .because("The body must be multipart/form-data, with a field named file")
    })?;
    let mut comment_id = None;
    while let Some(mut field) = soon(form.next_field(), &too_large).await? {
        match field.name().unwrap_or_default() {
            "file" => {
                let name = field.file_name().and_then(|path| {
                    path.rsplit(['/', '\\'])
                        .find(|name| !name.trim().is_empty())
                });
                // Browsers send a quote as %22. Of a name that is too long, the end has the extension.
                let name = name.unwrap_or("file").replace("%22", "\"");
                let name = last_chars(&name, MAX_NAME_CHARS)
                    .parse()
                    .map_err(|problem| ApiError::invalid("filename", problem))?;
                let kind = field
                    .content_type()
                    .and_then(|kind| kind.parse::<mime::Mime>().ok());
                let kind = kind
                    .filter(|kind| kind.essence_str().len() < 256)
                    .unwrap_or(mime::APPLICATION_OCTET_STREAM);
                let chunks = stream::try_unfold(&mut field, |field| async {
                    Ok(soon(field.chunk(), &too_large)
                        .await?
                        .map(|chunk| (chunk, field)))
                });
                upload
                    .receive(name, kind.essence_str().into(), Box::pin(chunks))
                    .await?;
            }
            "issueCommentId" => {
                let text = soon(field.chunk(), &too_large).await?.unwrap_or_default();
                let id = (!text.trim_ascii().is_empty())
                    .then(|| uuid::Uuid::try_parse_ascii(text.trim_ascii()));
                comment_id = id
                    .transpose()
                    .map_err(|_| ApiError::invalid("issueCommentId", "must be a UUID"))?;
            }
            // Paperclip's editor sends it with a draft.
            "namespace" => {}
            other => {
                return Err(ApiError::invalid(
                    &clipped(other),
                    "is not a field of this upload; send file",
                ));
            }
        }
    }
    upload
        .finish(&call.authenticate_again().await?, comment_id)
        .await
}

async fn soon<T>(
    part: impl Future<Output = Result<T, axum::extract::multipart::MultipartError>>,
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
