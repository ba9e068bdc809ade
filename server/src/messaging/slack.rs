//! Slack's `chat.postMessage`.

use foldback_model::first_chars;
use foldback_service::messaging::outbox::{Message, Outcome};
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, RequestBuilder, Response};
use serde_json::{Value, json};
use url::Url;

/// Slack advises at most 4,000 characters, and splits or cuts a longer message. The rest is for the link.
const MAX_TEXT_CHARS: usize = 3_500;
const MAX_REPLY_BYTES: usize = 1 << 20;
const TRANSIENT_ERRORS: [&str; 8] = [
    "fatal_error",
    "internal_error",
    "org_login_required",
    "rate_limited",
    "ratelimited",
    "request_timeout",
    "service_unavailable",
    "team_added_to_org",
];

pub fn request(
    client: &Client,
    base: &Url,
    token: &str,
    message: &Message,
    link: Option<String>,
) -> RequestBuilder {
    let link = link.map(|link| format!("\n<{link}>")).unwrap_or_default();
    let body = json!({
        "channel": message.address,
        "text": escaped(&message.text) + &link,
        "mrkdwn": false,
        "parse": "none",
        "link_names": false,
        "unfurl_links": false,
        "unfurl_media": false,
    });
    let url = format!("{}/chat.postMessage", base.as_str().trim_end_matches('/'));
    client
        .post(url)
        .bearer_auth(token)
        .header(CONTENT_TYPE, "application/json; charset=utf-8")
        .body(body.to_string())
}

/// Slack's mentions and links all begin with `<`.
fn escaped(text: &str) -> String {
    let escaped = text
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;");
    let start = first_chars(&escaped, MAX_TEXT_CHARS);
    if start.len() == escaped.len() {
        return escaped;
    }
    // The cut may have fallen inside an escape.
    let start = match start.rsplit_once('&') {
        Some((before, escape)) if !escape.contains(';') => before,
        _ => start,
    };
    format!("{start}…")
}

/// Slack answers 200 to a refusal too.
pub async fn check_reply(response: Response, is_direct: bool) -> Result<(), Outcome> {
    let pause = crate::retry_after::asked_wait(response.headers());
    let reply = read_json(response).await?;
    if reply["ok"] == true {
        // Slack also takes a channel's name where it takes a member's id. Only a link code can get this far.
        let conversation = reply["channel"].as_str().unwrap_or_default();
        if is_direct && conversation.starts_with(['C', 'G']) {
            let why = "That address is a channel's, not a member's";
            return Err(Outcome::Failed(why.into()));
        }
        return Ok(());
    }
    let Some(code) = error_code(&reply) else {
        let why = "The answer was not Slack's; check the receiver's URL";
        return Err(Outcome::Failed(why.into()));
    };
    let why = format!("Slack answered {code}");
    if !TRANSIENT_ERRORS.contains(&code) {
        return Err(Outcome::Failed(why));
    }
    match pause {
        Some(pause) => Err(Outcome::Throttled(pause)),
        None => Err(Outcome::Postponed(why)),
    }
}

/// Null if the reply is not JSON.
async fn read_json(mut response: Response) -> Result<Value, Outcome> {
    let mut body = Vec::new();
    let cut_off = |_| Outcome::Postponed("Slack's answer was cut off".into());
    while body.len() < MAX_REPLY_BYTES
        && let Some(chunk) = response.chunk().await.map_err(cut_off)?
    {
        body.extend(chunk);
    }
    Ok(serde_json::from_slice(&body).unwrap_or_default())
}

/// Only what looks like one of Slack's codes is kept, because anything else might quote the message.
fn error_code(reply: &Value) -> Option<&str> {
    let error = reply["error"].as_str()?;
    let is_code = error.len() <= 60 && error.chars().all(|c| c.is_ascii_lowercase() || c == '_');
    if is_code { Some(error) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_text_is_cut_between_entities() {
        assert_eq!(
            escaped(&format!("a{}", "&".repeat(9_000))),
            format!("a{}…", "&amp;".repeat(699))
        );
    }
}
