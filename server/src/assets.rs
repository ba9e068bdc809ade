//! The script, WASM, styles and images that cargo-leptos built. A release embeds them, and a debug
//! build reads them from disk.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use axum::http::header;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use sha2::{Digest, Sha256};

#[derive(rust_embed::Embed)]
#[folder = "$SITE_FOLDER"]
#[allow_missing = true]
struct Assets;

/// Only these are served. From disk, `Assets::get` would also follow a path out of the site.
static NAMES: LazyLock<HashSet<Cow<str>>> = LazyLock::new(|| Assets::iter().collect());

/// Where this build's script, WASM and styles are served. Its name changes with them, so they can
/// be cached for good.
pub static PACKAGE: LazyLock<String> = LazyLock::new(|| {
    let mut hash = Sha256::new();
    let mut names = Vec::from_iter(NAMES.iter().filter(|name| name.starts_with("pkg/")));
    names.sort();
    for file in names.into_iter().filter_map(|name| Assets::get(name)) {
        hash.update(file.metadata.sha256_hash());
    }
    format!("pkg/{}", hex::encode(&hash.finalize()[..8]))
});

/// The files that hold each group of pages, without `.wasm`.
pub static PAGE_CODE: LazyLock<HashMap<String, Vec<String>>> = LazyLock::new(|| {
    let manifest = Assets::get("pkg/__wasm_split_manifest.json");
    let groups = manifest.and_then(|file| serde_json::from_slice(&file.data).ok());
    groups.unwrap_or_default()
});

/// The script that fetches those files. cargo-leptos names it.
pub const PAGE_CODE_LOADER: &str = "__wasm_split.______________________.js";

const FOR_GOOD: &str = "public, max-age=31536000, immutable";

/// Each with the extension of its files, best first.
const ENCODINGS: [(&str, &str); 2] = [("br", "br"), ("gzip", "gz")];

pub fn has_site() -> bool {
    NAMES.contains("pkg/foldback.wasm")
}

pub fn respond(request: &Parts) -> Option<Response> {
    let path = request.uri.path().trim_start_matches('/');
    let (name, caching) = match path.strip_prefix(&*PACKAGE) {
        Some(file) => (format!("pkg{file}"), FOR_GOOD),
        // A font's name holds its version.
        None if path.ends_with(".woff2") => (path.into(), FOR_GOOD),
        None => (path.into(), "public, max-age=3600"),
    };
    if !NAMES.contains(name.as_str()) {
        return None;
    }
    let content_type = mime_guess::from_path(&name).first_raw();
    let headers = [
        (header::CACHE_CONTROL, caching),
        (
            header::CONTENT_TYPE,
            content_type.unwrap_or("application/octet-stream"),
        ),
        (header::VARY, "accept-encoding"),
    ];
    for (encoding, extension) in ENCODINGS {
        if accepts(request, encoding)
            && let Some(file) = Assets::get(&format!("{name}.{extension}"))
        {
            let encoded = [(header::CONTENT_ENCODING, encoding)];
            return Some((headers, encoded, file.data).into_response());
        }
    }
    Some((headers, Assets::get(&name)?.data).into_response())
}

fn accepts(request: &Parts, encoding: &str) -> bool {
    let offers = request
        .headers
        .get(header::ACCEPT_ENCODING)
        .and_then(|offers| offers.to_str().ok())
        .unwrap_or_default();
    offers.split(',').any(|offer| {
        let (name, weight) = offer.split_once(";q=").unwrap_or((offer, "1"));
        let weight: f32 = weight.trim().parse().unwrap_or(0.0);
        name.trim().eq_ignore_ascii_case(encoding) && weight > 0.0
    })
}
