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
        (header.typ, header.kid) = (Some(TYPE.into()), Some(self.key_id.clone()));
        Ok(jsonwebtoken::encode(&header, self, key)?)
    }

    pub fn verify(permit: &str, keys: &JwkSet) -> Result<Self, &'static str> {
        let header = jsonwebtoken::decode_header(permit)
            .ok()
            .filter(|header| header.typ.as_deref() == Some(TYPE) && header.crit.is_none());
        let header = header.ok_or("This is not an inspection permit")?;
        let key = header
            .kid
            .and_then(|id| DecodingKey::from_jwk(keys.find(&id)?).ok())
            .ok_or("The permit names no known key")?;
        let mut validation = Validation::new(Algorithm::EdDSA);
        (validation.validate_exp, validation.validate_aud) = (false, false);
        let claims: Self = jsonwebtoken::decode(permit, &key, &validation)
            .map_err(|_| "The permit's signature or claims are not valid")?
            .claims;
        if (claims.v, &*claims.iss, &*claims.aud) != (1, ISSUER, AUDIENCE) || claims.jti.is_empty()
        {
            return Err("The permit is of another version, issuer or audience");
        }
        let now = Utc::now().timestamp();
        let lifetime = claims.exp.saturating_sub(claims.iat);
        if claims.exp <= now
            || claims.iat > now + CLOCK_SKEW_SECONDS
            || !(1..=LIFETIME_SECONDS).contains(&lifetime)
        {
            return Err("The permit has expired, is not valid yet, or lasts more than a minute");
        }
        Ok(claims)
    }
}
