//! Streams the exports. An error breaks the connection off, so that a short export never looks complete.

use axum::body::Body;
use axum::extract::Request;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use foldback_model::{ApiResult, ExportReview, GetCompany, ReviewFormat};
use foldback_service::oversight::ReviewExport;
use foldback_service::runs::TrainingExport;
use futures::stream;

use crate::Call;

pub(super) async fn training_data(
    call: Call,
    input: GetCompany,
    _: Request,
) -> ApiResult<Response> {
    let export = TrainingExport::of(call.caller()?, input.company_id)?;
    let lines = stream::try_unfold((export, call), |(mut export, call)| async move {
        let lines = export.next(&call.authenticate_again().await?).await?;
        ApiResult::Ok(lines.map(|lines| (lines, (export, call))))
    });
    Ok(download(
        "tasks.jsonl",
        "application/x-ndjson",
        Body::from_stream(lines),
    ))
}

pub(super) async fn access_review(
    call: Call,
    input: ExportReview,
    _: Request,
) -> ApiResult<Response> {
    let export = ReviewExport::of(call.caller()?, input).await?;
    let name = format!("access-review.{}", export.format);
    let content_type = if export.format == ReviewFormat::Csv {
        "text/csv; charset=utf-8"
    } else {
        "application/json"
    };
    let pieces = stream::try_unfold((export, call), |(mut export, call)| async move {
        let piece = export.next(&call.authenticate_again().await?).await?;
        ApiResult::Ok(piece.map(|piece| (piece, (export, call))))
    });
    Ok(download(&name, content_type, Body::from_stream(pieces)))
}

fn download(name: &str, content_type: &str, body: Body) -> Response {
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (
            header::CONTENT_DISPOSITION,
            &format!("attachment; filename=\"{name}\""),
        ),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (headers, body).into_response()
}
