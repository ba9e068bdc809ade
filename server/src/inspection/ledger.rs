//! The issuer's folder: its key, its grants, the permits that were used, and the trail.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use chrono::Utc;
use ed25519_dalek::pkcs8::{EncodePrivateKey, KeypairBytes};
use foldback_model::{CompanyId, JsonObject, Time};
use jsonwebtoken::jwk::{Jwk, JwkSet, ThumbprintHash};
use jsonwebtoken::{Algorithm, EncodingKey};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::permit::Claims;

const UNKNOWN_GRANT: &str = "the grant is unknown or revoked";

/// Permission to inspect one company on one server, for a while.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Grant {
    pub id: Uuid,
    pub stack_id: String,
    pub company_id: CompanyId,
    pub reason: String,
    pub expires_at: Time,
}

#[derive(Clone)]
pub struct Ledger(PathBuf);

impl Ledger {
    pub fn open(data_dir: &Path) -> anyhow::Result<Self> {
        let folder = data_dir.join("inspection");
        for part in ["grants", "used"] {
            crate::files::make_private_folder(&folder.join(part))
                .with_context(|| format!("cannot use {}", folder.display()))?;
        }
        Ok(Self(folder))
    }

    /// False if the file was there already.
    fn create(&self, name: &str, content: &[u8]) -> io::Result<bool> {
        let path = self.0.join(name);
        let mut file = match File::options()
            .write(true)
            .create_new(true)
            .mode(0o600)
            .open(&path)
        {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => return Ok(false),
            opened => opened?,
        };
        file.write_all(content)?;
        file.sync_all()?;
        let folder = path.parent().unwrap_or(&self.0);
        File::open(folder)?.sync_all()?;
        Ok(true)
    }

    fn record(&self, event: &str, mut entry: Value) -> io::Result<()> {
        entry["at"] = json!(Utc::now());
        entry["event"] = json!(event);
        let mut trail = File::options()
            .create(true)
            .append(true)
            .mode(0o600)
            .open(self.0.join("trail.jsonl"))?;
        trail.write_all(format!("{entry}\n").as_bytes())?;
        trail.sync_data()
    }

    /// Keeps the key that is there.
    pub fn make_key(&self) -> anyhow::Result<()> {
        let mut pair = KeypairBytes {
            secret_key: [0; 32],
            public_key: None,
        };
        getrandom::fill(&mut pair.secret_key)?;
        let der = pair
            .to_pkcs8_der()
            .map_err(|problem| anyhow!("{problem}"))?;
        self.create("key.der", der.as_bytes())?;
        Ok(())
    }

    fn key(&self) -> anyhow::Result<(EncodingKey, Jwk)> {
        let der = fs::read(self.0.join("key.der"))
            .context("there is no key; make one with `foldback inspection key`")?;
        let key = EncodingKey::from_ed_der(&der);
        let mut public =
            Jwk::from_encoding_key(&key, Algorithm::EdDSA).context("key.der is damaged")?;
        public.common.key_id = Some(public.thumbprint(ThumbprintHash::SHA256)?);
        Ok((key, public))
    }

    pub fn public_keys(&self) -> anyhow::Result<JwkSet> {
        let (_, public) = self.key()?;
        Ok(JwkSet { keys: vec![public] })
    }

    pub fn grant(&self, grant: &Grant) -> anyhow::Result<()> {
        self.record("granted", json!({ "grant": grant }))?;
        let name = format!("grants/{}.json", grant.id);
        self.create(&name, &serde_json::to_vec(grant)?)?;
        Ok(())
    }

    pub fn revoke(&self, id: Uuid) -> anyhow::Result<()> {
        fs::remove_file(self.0.join(format!("grants/{id}.json")))
            .with_context(|| format!("there is no grant {id}"))?;
        File::open(self.0.join("grants"))?.sync_all()?;
        Ok(self.record("revoked", json!({ "grantId": id }))?)
    }

    fn live_grant(&self, id: Uuid, query: &JsonObject) -> anyhow::Result<Grant> {
        let text = fs::read(self.0.join(format!("grants/{id}.json")))
            .map_err(|_| anyhow!(UNKNOWN_GRANT))?;
        let grant: Grant = serde_json::from_slice(&text)?;
        ensure!(grant.expires_at > Utc::now(), "the grant has expired");
        let company_id = query
            .get("companyId")
            .and_then(|id| id.as_str()?.parse().ok());
        ensure!(
            company_id == Some(grant.company_id),
            "the query's companyId is not the grant's"
        );
        Ok(grant)
    }

    pub fn sign(&self, grant_id: Uuid, query: JsonObject) -> anyhow::Result<String> {
        let (key, public) = self.key()?;
        let grant = self.live_grant(grant_id, &query)?;
        let key_id = public.common.key_id.unwrap_or_default();
        Claims::new(&grant.stack_id, grant.id, &key_id, query).sign(&key)
    }

    /// Succeeds once for each permit, and only after the trail has it. What we did not sign stays out of the trail.
    pub fn consume(&self, permit: &str) -> anyhow::Result<()> {
        let claims = Claims::verify(permit, &self.public_keys()?).map_err(|why| anyhow!(why))?;
        let verdict = self.spend(&claims);
        let refusal = verdict.as_ref().err().map(ToString::to_string);
        let entry = json!({
            "grantId": claims.grant_id,
            "permitId": claims.jti,
            "query": claims.query,
            "reason": refusal,
        });
        let event = if verdict.is_ok() {
            "consumed"
        } else {
            "refused"
        };
        self.record(event, entry)?;
        verdict
    }

    fn spend(&self, claims: &Claims) -> anyhow::Result<()> {
        let Ok(grant_id) = claims.grant_id.parse() else {
            bail!(UNKNOWN_GRANT);
        };
        let grant = self.live_grant(grant_id, &claims.query)?;
        ensure!(
            grant.stack_id == claims.sub,
            "the grant is for another server"
        );
        let marker = format!("used/{}", hex::encode(Sha256::digest(&claims.jti)));
        let is_first_use = self.create(&marker, b"")?;
        ensure!(is_first_use, "the permit has been used");
        Ok(())
    }
}
