//! Sends a file from a workspace. An agent wrote it, so a browser saves it and never shows it.

use axum::body::Body;
use axum::extract::Request;
use axum::http::header;
use axum::response::Response;
use foldback_model::runs::GetWorkspaceFile;
use foldback_model::{ApiError, ApiResult};
use foldback_service::runs::WorkspaceDownload;
use futures::stream;

use super::download::{NO_SCRIPTS, named_disposition};
use crate::Call;

pub(super) async fn send(call: Call, input: GetWorkspaceFile, _: Request) -> ApiResult<Response> {
    let file = WorkspaceDownload::open(call.caller()?, input).await?;
    let response = Response::builder()
        .header(header::CONTENT_TYPE, "application/octet-stream")
        .header(
            header::CONTENT_DISPOSITION,
            named_disposition("attachment", &file.name),
        )
        .header(header::CONTENT_LENGTH, file.byte_size)
        .header(header::CACHE_CONTROL, "no-store")
        .header(header::X_CONTENT_TYPE_OPTIONS, "nosniff")
        .header(header::CONTENT_SECURITY_POLICY, NO_SCRIPTS);
    let pieces = stream::try_unfold((file, call), |(mut file, call)| async move {
        let caller = call.authenticate().await?;
        let piece = file.next(&caller).await?;
        ApiResult::Ok(piece.map(|piece| (piece, (file, call))))
    });
    response
        .body(Body::from_stream(pieces))
        .map_err(ApiError::internal)
}
