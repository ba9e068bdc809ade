//! Webhooks, signed as the Standard Webhooks specification says.

use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::Utc;
use foldback_service::outbox::{Attempt, Message, Outcome};
use hmac::{Hmac, KeyInit, Mac};
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, RequestBuilder};
use serde_json::json;
use sha2::Sha256;
use url::Url;

pub fn request(
    client: &Client,
    url: &Url,
    secret: &str,
    attempt: &Attempt,
    message: &Message,
    link: Option<String>,
) -> Result<RequestBuilder, Outcome> {
    let mut body = json!({ "type": attempt.kind, "timestamp": attempt.created_at, "text": message.text, "url": link, "data": message.data });
    body[if message.is_direct {
        "recipient"
    } else {
        "channel"
    }] = json!(message.address);
    let id = format!("msg_{}", attempt.id.simple());
    let timestamp = Utc::now().timestamp();
    let body = body.to_string();
    let signature = sign(secret, &format!("{id}.{timestamp}.{body}"))
        .ok_or(Outcome::Failed("The signing secret is damaged".into()))?;
    let request = client
        .post(url.clone())
        .header("webhook-id", id)
        .header("webhook-timestamp", timestamp);
    Ok(request
        .header("webhook-signature", signature)
        .header(CONTENT_TYPE, "application/json")
        .body(body))
}

fn sign(secret: &str, content: &str) -> Option<String> {
    let key = BASE64_STANDARD
        .decode(secret.strip_prefix("whsec_")?)
        .ok()?;
    let mac = Hmac::<Sha256>::new_from_slice(&key)
        .ok()?
        .chain_update(content);
    Some(format!(
        "v1,{}",
        BASE64_STANDARD.encode(mac.finalize().into_bytes())
    ))
}
