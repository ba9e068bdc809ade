//! Streams the exports. An error breaks the connection off, so that a short export never looks complete.

use axum::body::Body;
use axum::extract::Request;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use foldback_model::ApiResult;
use foldback_model::companies::GetCompany;
use foldback_model::oversight::{ExportReview, ReviewFormat};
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
        let caller = call.authenticate().await?;
        let lines = export.next(&caller).await?;
        ApiResult::Ok(lines.map(|lines| (lines, (export, call))))
    });
    let body = Body::from_stream(lines);
    Ok(download("tasks.jsonl", "application/x-ndjson", body))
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
        let caller = call.authenticate().await?;
        let piece = export.next(&caller).await?;
        ApiResult::Ok(piece.map(|piece| (piece, (export, call))))
    });
    Ok(download(&name, content_type, Body::from_stream(pieces)))
}

fn download(name: &str, content_type: &str, body: Body) -> Response {
    let disposition = format!("attachment; filename=\"{name}\"");
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (header::CONTENT_DISPOSITION, &disposition),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (headers, body).into_response()
}
