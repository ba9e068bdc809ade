//! The settings that switch inspection on, and the server's side of a permit.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use clap::builder::BoolishValueParser;
use foldback_http::{PERMIT_HEADER, Permits};
use foldback_model::JsonObject;
use futures::future::BoxFuture;
use jsonwebtoken::jwk::{Jwk, JwkSet};
use jsonwebtoken::{AlgorithmFamily, DecodingKey};
use url::{Host, Url};

use super::CONSUME_PATH;
use super::permit::Claims;
use crate::addresses::parse_origin;
use crate::outbound::unchecked_client;

const CONSUME_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct InspectionFlags {
    /// Let signed permits read everything in a company, private work included
    #[arg(long, env = "PAPERCLIP_CUSTOMER_SUCCESS_INSPECTION_ENABLED", value_parser = BoolishValueParser::new())]
    inspection_enabled: bool,
    /// The issuer's public keys, as a JSON Web Key Set
    #[arg(
        long,
        env = "PAPERCLIP_CUSTOMER_SUCCESS_INSPECTION_JWKS",
        value_name = "JSON"
    )]
    inspection_jwks: Option<String>,
    /// Where the issuer consumes permits: HTTPS, or loopback
    #[arg(
        long,
        env = "PAPERCLIP_CUSTOMER_SUCCESS_CLOUD_ORIGIN",
        value_name = "URL"
    )]
    inspection_origin: Option<String>,
    /// What permits call this server
    #[arg(long, env = "PAPERCLIP_CLOUD_STACK_ID", value_name = "ID")]
    stack_id: Option<String>,
}

struct Gate {
    keys: JwkSet,
    stack_id: String,
    consume_url: Url,
    client: reqwest::Client,
}

impl InspectionFlags {
    pub fn permits(&self) -> anyhow::Result<Option<Arc<dyn Permits>>> {
        if !self.inspection_enabled {
            return Ok(None);
        }
        let keys = required_setting(
            "PAPERCLIP_CUSTOMER_SUCCESS_INSPECTION_JWKS",
            &self.inspection_jwks,
            parse_keys,
        )?;
        let stack_id = required_setting("PAPERCLIP_CLOUD_STACK_ID", &self.stack_id, |id| {
            Ok(id.into())
        })?;
        let consume_url = required_setting(
            "PAPERCLIP_CUSTOMER_SUCCESS_CLOUD_ORIGIN",
            &self.inspection_origin,
            parse_issuer,
        )?;
        let gate = Gate {
            keys,
            stack_id,
            client: unchecked_client(&consume_url)?
                .timeout(CONSUME_TIMEOUT)
                .build()?,
            consume_url,
        };
        tracing::warn!("inspection is enabled: whoever holds a permit reads private work");
        Ok(Some(Arc::new(gate)))
    }
}

fn required_setting<T>(
    name: &str,
    text: &Option<String>,
    parse: impl FnOnce(&str) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    let text = text.as_deref().unwrap_or_default().trim();
    ensure!(
        !text.is_empty(),
        "inspection is enabled, so {name} must be set"
    );
    parse(text).context(name.to_owned())
}

fn parse_keys(text: &str) -> anyhow::Result<JwkSet> {
    let set: JwkSet = serde_json::from_str(text)?;
    let is_usable = !set.keys.is_empty() && set.keys.iter().all(is_named_ed25519_key);
    ensure!(is_usable, "expected Ed25519 keys, each with a kid");
    Ok(set)
}

fn is_named_ed25519_key(jwk: &Jwk) -> bool {
    let Ok(key) = DecodingKey::from_jwk(jwk) else {
        return false;
    };
    let has_32_bytes = key.try_get_as_bytes().is_ok_and(|bytes| bytes.len() == 32);
    jwk.common.key_id.is_some() && key.family() == AlgorithmFamily::Ed && has_32_bytes
}

fn parse_issuer(text: &str) -> anyhow::Result<Url> {
    let url = Url::parse(&(parse_origin(text)? + CONSUME_PATH))?;
    let loopback = match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        other => other == Some(Host::Domain("localhost")),
    };
    ensure!(
        url.scheme() == "https" || loopback,
        "expected HTTPS, or a loopback address"
    );
    Ok(url)
}

impl Permits for Gate {
    fn redeem<'a>(
        &'a self,
        permit: &'a str,
        query: &'a JsonObject,
    ) -> BoxFuture<'a, Result<(), String>> {
        Box::pin(async move {
            let claims = Claims::verify(permit, &self.keys)?;
            if claims.sub != self.stack_id {
                return Err("The permit is for another server".into());
            }
            if claims.query != *query {
                return Err("The body must be the permit's query".into());
            }
            let request = self
                .client
                .post(self.consume_url.clone())
                .header(PERMIT_HEADER, permit)
                .json(&JsonObject::new());
            let Ok(response) = request.send().await else {
                return Err("The permit's issuer cannot be reached".into());
            };
            if !response.status().is_success() {
                return Err("The permit's issuer has refused it".into());
            }
            tracing::info!(grant = ?claims.grant_id, permit = ?claims.jti, "inspection permit used");
            Ok(())
        })
    }
}
