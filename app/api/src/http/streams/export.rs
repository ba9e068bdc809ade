//! Streams the training export.

use axum::body::Body;
use axum::extract::Request;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use foldback_model::{ApiResult, GetCompany};
use foldback_service::runs::TrainingExport;
use futures::stream;

use crate::http::Call;

pub(super) async fn training_data(call: Call, input: GetCompany, _: Request) -> ApiResult<Response> {
    let export = TrainingExport::of(call.caller()?, input.company_id)?;
    // An error breaks the connection off, so that a short export never looks complete.
    let lines = stream::try_unfold((export, call), |(mut export, call)| async move {
        let lines = export.next(&call.authenticate_again().await?).await?;
        ApiResult::Ok(lines.map(|lines| (lines, (export, call))))
    });
    let headers = [
        (header::CONTENT_TYPE, "application/x-ndjson"),
        (header::CONTENT_DISPOSITION, "attachment; filename=\"tasks.jsonl\""),
        (header::CACHE_CONTROL, "no-store"),
    ];
    Ok((headers, Body::from_stream(lines)).into_response())
}
