//! The script, WASM, styles and images that cargo-leptos built, embedded in the binary.

use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

#[derive(rust_embed::Embed)]
#[folder = "../target/site"]
#[allow_missing = true]
struct Assets;

pub fn respond(request: &Parts) -> Option<Response> {
    let file = Assets::get(request.uri.path().trim_start_matches('/'))?;
    let tag = format!("\"{}\"", hex::encode(&file.metadata.sha256_hash()[..12]));
    let unchanged = request.headers.get(header::IF_NONE_MATCH).is_some_and(|held| *held == tag);
    let headers = [
        (header::ETAG, tag),
        (header::CACHE_CONTROL, "no-cache".into()),
        (header::CONTENT_TYPE, file.metadata.mimetype().into()),
    ];
    Some(if unchanged {
        (StatusCode::NOT_MODIFIED, headers).into_response()
    } else {
        (headers, file.data).into_response()
    })
}
