//! Compresses pages and JSON replies. The site's own files are compressed when they are built.

use axum::Router;
use axum::extract::Request;
use axum::http::{Extensions, HeaderMap, StatusCode, Version, header};
use axum::middleware::map_request;
use tower_http::CompressionLevel;
use tower_http::compression::CompressionLayer;
use tower_http::compression::predicate::{Predicate, SizeAbove};

/// A smaller reply fits in one packet as it is.
const SMALLEST: u16 = 1024;

pub fn compress(router: Router) -> Router {
    let layer = CompressionLayer::new()
        .quality(CompressionLevel::Fastest)
        .compress_when(SizeAbove::new(SMALLEST).and(is_page_or_json));
    router.layer(layer).layer(map_request(exempt_other_sites))
}

fn is_page_or_json(_: StatusCode, _: Version, headers: &HeaderMap, _: &Extensions) -> bool {
    // A download is sent as it was stored, so that its ranges hold.
    if headers.contains_key(header::ACCEPT_RANGES) {
        return false;
    }
    headers.get(header::CONTENT_TYPE).is_some_and(|kind| {
        let kind = kind.as_bytes();
        kind.starts_with(b"text/html") || kind.starts_with(b"application/json")
    })
}

/// Another site could put a guess into an address, and tell from the compressed size whether the page holds it too.
async fn exempt_other_sites(mut request: Request) -> Request {
    let source = request.headers().get("sec-fetch-site");
    if source.is_some_and(|source| source == "cross-site" || source == "same-site") {
        request.headers_mut().remove(header::ACCEPT_ENCODING);
    }
    request
}
