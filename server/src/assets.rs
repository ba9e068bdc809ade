//! The script, WASM, styles and images that cargo-leptos built, embedded in the binary.

use std::sync::LazyLock;

use axum::http::request::Parts;
use axum::http::{HeaderValue, header};
use axum::response::{IntoResponse, Response};
use sha2::{Digest, Sha256};

#[derive(rust_embed::Embed)]
#[folder = "../target/site"]
#[allow_missing = true]
struct Assets;

/// Where this build's script, WASM and styles are served. Its name changes with them, so they can be cached for good.
pub static PACKAGE: LazyLock<String> = LazyLock::new(|| {
    let hashes = Vec::from_iter(
        Assets::iter()
            .filter_map(|name| Assets::get(&name))
            .flat_map(|file| file.metadata.sha256_hash()),
    );
    format!("pkg/{}", hex::encode(&Sha256::digest(hashes)[..8]))
});

const ENCODINGS: [(&str, &str); 2] = [("br", "br"), ("gzip", "gz")];

pub fn has_site() -> bool {
    Assets::get("pkg/foldback.wasm").is_some()
}

pub fn respond(request: &Parts) -> Option<Response> {
    let path = request.uri.path().trim_start_matches('/');
    let (name, caching) = match path.strip_prefix(&*PACKAGE) {
        // Leptos asks for `_bg.wasm` when it was compiled without .cargo/config.toml, as by `cargo install`.
        Some(file) => (
            format!("pkg{}", file.replace("_bg.wasm", ".wasm")),
            "public, max-age=31536000, immutable",
        ),
        None => (path.into(), "public, max-age=3600"),
    };
    let plain = Assets::get(&name)?;
    let headers = [
        (header::CACHE_CONTROL, caching),
        (header::CONTENT_TYPE, plain.metadata.mimetype()),
        (header::VARY, "accept-encoding"),
    ];
    let packed = ENCODINGS
        .iter()
        .filter(|(encoding, _)| accepts(request, encoding));
    let packed = packed
        .filter_map(|(encoding, extension)| {
            Some((encoding, Assets::get(&format!("{name}.{extension}"))?))
        })
        .next();
    Some(match packed {
        Some((encoding, file)) => (
            headers,
            [(header::CONTENT_ENCODING, HeaderValue::from_static(encoding))],
            file.data,
        )
            .into_response(),
        None => (headers, plain.data.clone()).into_response(),
    })
}

fn accepts(request: &Parts, encoding: &str) -> bool {
    let offers = request
        .headers
        .get(header::ACCEPT_ENCODING)
        .and_then(|offers| offers.to_str().ok())
        .unwrap_or_default();
    offers
        .split(',')
        .map(|offer| offer.split_once(";q=").unwrap_or((offer, "1")))
        .any(|(name, weight)| {
            name.trim().eq_ignore_ascii_case(encoding)
                && weight
                    .trim()
                    .parse::<f32>()
                    .is_ok_and(|weight| weight > 0.0)
        })
}
