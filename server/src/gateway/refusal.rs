//! The gateway's own errors, in the form that the provider's clients can show.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use foldback_model::ApiError;
use foldback_model::connections::Provider;
use serde_json::json;

#[derive(Debug)]
pub(super) struct Refusal {
    status: StatusCode,
    message: String,
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self {
            status,
            message: message.into(),
        }
    }

    /// For a run that has ended. No client tries again after this status.
    pub fn forbidden(message: impl Into<String>) -> Self {
        Self::new(StatusCode::FORBIDDEN, message)
    }

    pub fn run_ended() -> Self {
        Self::forbidden("This run has ended")
    }

    pub fn into_response(self, provider: Provider) -> Response {
        let message = self.message;
        let code = self.status.as_u16();
        let (kind, google_status) = match code {
            401 => ("authentication_error", "UNAUTHENTICATED"),
            403 => ("permission_error", "PERMISSION_DENIED"),
            404 => ("not_found_error", "NOT_FOUND"),
            413 => ("request_too_large", "INVALID_ARGUMENT"),
            500.. => ("api_error", "UNAVAILABLE"),
            _ => ("invalid_request_error", "INVALID_ARGUMENT"),
        };
        let body = match provider {
            Provider::Anthropic => {
                json!({ "type": "error", "error": { "type": kind, "message": message } })
            }
            Provider::Openai => json!({ "error": { "type": kind, "message": message } }),
            Provider::Gemini => {
                json!({ "error": { "code": code, "status": google_status, "message": message } })
            }
        };
        (self.status, Json(body)).into_response()
    }
}

impl From<ApiError> for Refusal {
    fn from(error: ApiError) -> Self {
        let status = StatusCode::from_u16(error.status());
        Self::new(status.unwrap_or(StatusCode::BAD_GATEWAY), error.error)
    }
}
