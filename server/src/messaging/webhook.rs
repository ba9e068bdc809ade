//! Webhooks, signed as the Standard Webhooks specification says.

use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::Utc;
use foldback_service::messaging::outbox::{Attempt, Message, Outcome};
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
    let address_field = if message.is_direct {
        "recipient"
    } else {
        "channel"
    };
    let body = json!({
        "type": attempt.kind,
        "timestamp": attempt.created_at,
        "text": message.text,
        "url": link,
        "data": message.data,
        address_field: message.address,
    });
    let body = body.to_string();
    let id = format!("msg_{}", attempt.id.uuid().simple());
    let timestamp = Utc::now().timestamp();
    let Some(signature) = sign(secret, &format!("{id}.{timestamp}.{body}")) else {
        return Err(Outcome::Failed("The signing secret is damaged".into()));
    };
    let request = client
        .post(url.clone())
        .header("webhook-id", id)
        .header("webhook-timestamp", timestamp)
        .header("webhook-signature", signature)
        .header(CONTENT_TYPE, "application/json")
        .body(body);
    Ok(request)
}

fn sign(secret: &str, content: &str) -> Option<String> {
    let encoded_key = secret.strip_prefix("whsec_")?;
    let key = BASE64_STANDARD.decode(encoded_key).ok()?;
    let mut mac = Hmac::<Sha256>::new_from_slice(&key).ok()?;
    mac.update(content.as_bytes());
    let signature = BASE64_STANDARD.encode(mac.finalize().into_bytes());
    Some(format!("v1,{signature}"))
}
