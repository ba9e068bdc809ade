//! A permit's claims, and the checks that the server and the issuer both make.

use chrono::Utc;
use foldback_model::JsonObject;
use jsonwebtoken::jwk::JwkSet;
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

const TYPE: &str = "paperclip-inspection+jwt";
const ISSUER: &str = "paperclip-cloud";
const AUDIENCE: &str = "paperclip-customer-success/v1";
const LIFETIME_SECONDS: i64 = 60;
const CLOCK_SKEW_SECONDS: i64 = 5;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Claims {
    v: u8,
    iss: String,
    aud: String,
    /// The stack that it is for.
    pub sub: String,
    pub jti: String,
    iat: i64,
    exp: i64,
    binding_version: u64,
    pub grant_id: String,
    request_id: String,
    agent_id: String,
    key_id: String,
    run_id: String,
    pub query: JsonObject,
}

impl Claims {
    /// For a person at the command line, who has no agent and no run to name.
    pub fn new(stack_id: &str, grant_id: Uuid, key_id: &str, query: JsonObject) -> Self {
        let now = Utc::now().timestamp();
        let id = Uuid::new_v4().to_string();
        Self {
            v: 1,
            iss: ISSUER.into(),
            aud: AUDIENCE.into(),
            sub: stack_id.into(),
            jti: id.clone(),
            iat: now,
            exp: now + LIFETIME_SECONDS,
            binding_version: 1,
            grant_id: grant_id.to_string(),
            request_id: id,
            agent_id: "operator".into(),
            key_id: key_id.into(),
            run_id: "operator".into(),
            query,
        }
    }

    pub fn sign(&self, key: &EncodingKey) -> anyhow::Result<String> {
        let mut header = Header::new(Algorithm::EdDSA);
        header.typ = Some(TYPE.into());
        header.kid = Some(self.key_id.clone());
        Ok(jsonwebtoken::encode(&header, self, key)?)
    }

    pub fn verify(permit: &str, keys: &JwkSet) -> Result<Self, &'static str> {
        let key = signing_key_of(permit, keys)?;
        // Both are checked below, where each gets a message of its own.
        let mut validation = Validation::new(Algorithm::EdDSA);
        validation.validate_exp = false;
        validation.validate_aud = false;
        let Ok(token) = jsonwebtoken::decode::<Self>(permit, &key, &validation) else {
            return Err("The permit's signature or claims are not valid");
        };
        let claims = token.claims;
        let is_meant_for_us = claims.v == 1 && claims.iss == ISSUER && claims.aud == AUDIENCE;
        if !is_meant_for_us || claims.jti.is_empty() {
            return Err("The permit is of another version, issuer or audience");
        }
        if !claims.is_current() {
            return Err("The permit has expired, is not valid yet, or lasts more than a minute");
        }
        Ok(claims)
    }

    fn is_current(&self) -> bool {
        let now = Utc::now().timestamp();
        let has_begun = self.iat <= now + CLOCK_SKEW_SECONDS;
        let has_expired = self.exp <= now;
        let lifetime = self.exp.saturating_sub(self.iat);
        has_begun && !has_expired && (1..=LIFETIME_SECONDS).contains(&lifetime)
    }
}

/// The public key that the permit's header names.
fn signing_key_of(permit: &str, keys: &JwkSet) -> Result<DecodingKey, &'static str> {
    const NOT_A_PERMIT: &str = "This is not an inspection permit";
    const UNKNOWN_KEY: &str = "The permit names no known key";

    let header = jsonwebtoken::decode_header(permit).map_err(|_| NOT_A_PERMIT)?;
    if header.typ.as_deref() != Some(TYPE) || header.crit.is_some() {
        return Err(NOT_A_PERMIT);
    }
    let key_id = header.kid.ok_or(UNKNOWN_KEY)?;
    let key = keys.find(&key_id).ok_or(UNKNOWN_KEY)?;
    DecodingKey::from_jwk(key).map_err(|_| UNKNOWN_KEY)
}
