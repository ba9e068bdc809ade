//! The addresses that the gateway serves. Nothing else of a provider's API can be reached through it.

use axum::http::{Method, StatusCode, Uri};
use foldback_model::connections::Provider;

use super::protocol::Protocol;
use super::refusal::Refusal;

const VERSIONS: [&str; 3] = ["v1", "v1beta", "v1alpha"];
/// Anthropic's switch for new features, and Gemini's for server-sent events.
const PARAMETERS: [&str; 2] = ["beta=true", "alt=sse"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Action {
    Generate,
    /// Shortens a conversation, which is paid for like an answer.
    Compact,
    /// Counts a prompt's tokens, which is free.
    Count,
}

pub(super) struct Route {
    pub protocol: Protocol,
    pub action: Action,
    /// What follows the API's version, which the connection's URL holds.
    pub path: String,
    pub query: Option<&'static str>,
    /// Gemini names the model here, and the others in the body.
    pub model: Option<String>,
}

impl Route {
    pub fn of(provider: Provider, method: &Method, uri: &Uri) -> Result<Self, Refusal> {
        match Self::find(provider, uri) {
            Some(route) if method == Method::POST => Ok(route),
            _ => {
                let problem = "The gateway serves only model calls, in its connection's protocol";
                Err(Refusal::new(StatusCode::NOT_FOUND, problem))
            }
        }
    }

    fn find(provider: Provider, uri: &Uri) -> Option<Self> {
        let (version, path) = uri.path().strip_prefix('/')?.split_once('/')?;
        if !VERSIONS.contains(&version) {
            return None;
        }
        let mut model = None;
        let (protocol, action) = match (provider, path) {
            (Provider::Anthropic, "messages") => (Protocol::Messages, Action::Generate),
            (Provider::Anthropic, "messages/count_tokens") => (Protocol::Messages, Action::Count),
            (Provider::Openai, "responses") => (Protocol::Responses, Action::Generate),
            (Provider::Openai, "responses/compact") => (Protocol::Responses, Action::Compact),
            (Provider::Openai, "responses/input_tokens") => (Protocol::Responses, Action::Count),
            (Provider::Openai, "chat/completions") => (Protocol::Chat, Action::Generate),
            (Provider::Gemini, _) => {
                let (name, action) = gemini_call(path)?;
                model = Some(name.to_owned());
                (Protocol::Gemini, action)
            }
            _ => return None,
        };
        let query = uri.query().unwrap_or_default();
        let is_given = |parameter: &&str| query.split('&').any(|given| given == *parameter);
        Some(Self {
            protocol,
            action,
            path: path.to_owned(),
            query: PARAMETERS.into_iter().find(is_given),
            model,
        })
    }
}

/// Reads `models/NAME:METHOD`. The name can hold nothing that would lead to another path.
fn gemini_call(path: &str) -> Option<(&str, Action)> {
    let (name, method) = path.strip_prefix("models/")?.split_once(':')?;
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
    if !name.bytes().all(is_plain) {
        return None;
    }
    match method {
        "generateContent" | "streamGenerateContent" => Some((name, Action::Generate)),
        "countTokens" => Some((name, Action::Count)),
        _ => None,
    }
}
