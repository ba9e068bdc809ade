//! Turns an address, as people paste it, into the base that a call's own path is appended to.

use foldback_model::connections::Provider;
use foldback_model::{ApiError, ApiResult};
use url::Url;

/// Providers' examples often show a whole call.
const CALL_PATHS: [&str; 4] = ["/chat/completions", "/responses", "/messages", "/models"];
const OLLAMA_PORT: u16 = 11434;
const OLLAMA_OWN_PATHS: [&str; 3] = ["/api", "/api/chat", "/api/generate"];

/// The result holds the API's version, and has no slash at its end.
pub(super) fn base_url(provider: Provider, pasted: &str) -> ApiResult<Url> {
    let mut url = checked(pasted).map_err(|problem| ApiError::invalid("baseUrl", problem))?;
    let path = api_path(&url).to_owned();
    url.set_path(&path);
    if provider.is_own_url(url.as_str()) || has_version(provider, &path) {
        return Ok(url);
    }
    let version = match provider {
        Provider::Anthropic | Provider::Openai => "v1",
        Provider::Gemini => "v1beta",
    };
    url.set_path(&format!("{path}/{version}"));
    Ok(url)
}

fn checked(pasted: &str) -> Result<Url, String> {
    let scheme = pasted
        .split_once("://")
        .map(|(name, _)| name.to_lowercase());
    if !matches!(scheme.as_deref(), Some("http" | "https")) {
        return Err("must start with https:// or http://".into());
    }
    let url = Url::parse(pasted).map_err(|problem| format!("is not a URL: {problem}"))?;
    if url.authority().contains('@') {
        return Err("must hold no user or password; give the key in its own field".into());
    }
    if url.query().is_some() || url.fragment().is_some() {
        return Err("must have no query or fragment".into());
    }
    Ok(url)
}

/// The path at which the server's compatible API begins.
fn api_path(url: &Url) -> &str {
    let path = url.path().trim_end_matches('/');
    if url.port() == Some(OLLAMA_PORT) && OLLAMA_OWN_PATHS.contains(&path) {
        return "";
    }
    if url.host_str() == Some("openrouter.ai") && matches!(path, "" | "/v1") {
        return "/api";
    }
    let mut without_call = CALL_PATHS
        .iter()
        .filter_map(|call| path.strip_suffix(*call));
    without_call.next().unwrap_or(path)
}

fn has_version(provider: Provider, path: &str) -> bool {
    let last = path.rsplit('/').next().unwrap_or_default();
    match provider {
        Provider::Anthropic => last == "v1",
        Provider::Gemini => matches!(last, "v1" | "v1beta" | "v1alpha"),
        // Compatible servers put it anywhere, as in `/v1beta/openai` and `/api/paas/v4`.
        Provider::Openai => path.split('/').any(is_version),
    }
}

fn is_version(segment: &str) -> bool {
    matches!(segment.as_bytes(), [b'v' | b'V', b'0'..=b'9', ..])
}
