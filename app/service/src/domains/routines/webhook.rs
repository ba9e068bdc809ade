//! Fires a routine for a request from outside, which has no caller and proves itself with the webhook's secret.

use bytes::Bytes;
use chrono::{DateTime, TimeDelta};
use foldback_model::routines::{
    FiringSource, FiringStatus, RoutineStatus, SigningMode, WebhookReceipt,
};
use foldback_model::{ApiResult, CompanyId, ErrorCode, FiringId, RoutineId, Time, TriggerId};
use serde_json::{Value, json};
use sqlx::{PgConnection, PgExecutor};

use super::fire::Occasion;
use super::signature::{self, Proof};
use super::{payload, record, unattended};
use crate::kernel::{Lock, Service, Transaction, Visitor, cpu, tokens};

/// For each routine.
const MAX_PER_MINUTE: i64 = 60;

pub struct WebhookRequest {
    pub public_id: String,
    pub proof: Proof,
    /// `Idempotency-Key`, or else `X-GitHub-Delivery`.
    pub delivery_id: Option<String>,
    /// GitHub sends one when the webhook is set up.
    pub is_ping: bool,
    /// Whether its `Content-Type` says so.
    pub is_json: bool,
    pub body: Bytes,
}

struct Webhook {
    id: TriggerId,
    company_id: CompanyId,
    routine_id: RoutineId,
    enabled: bool,
    sealed_secret: String,
    signing_mode: SigningMode,
    replay_window_sec: i32,
    now: Time,
}

impl Webhook {
    fn window(&self) -> TimeDelta {
        TimeDelta::seconds(self.replay_window_sec.into())
    }
}

/// None for a ping, which fires nothing.
pub async fn receive_webhook(
    visitor: &Visitor,
    request: WebhookRequest,
) -> ApiResult<Option<WebhookReceipt>> {
    let service = &visitor.service;
    // A stranger does not get to wait for the company's lock.
    let (webhook, _) = authenticate(service, &service.pool, &request).await?;
    if request.is_ping {
        return Ok(None);
    }
    let payload = payload::quote(parse(&request).await?).await?;

    let mut tx = Transaction::locked(service, webhook.company_id, Lock::Shared).await?;
    record::lock_row(&mut tx, webhook.routine_id).await?;
    // Its secret may have been replaced meanwhile.
    let (webhook, signature) = authenticate(service, &mut *tx, &request).await?;
    let occasion = Occasion {
        payload,
        delivery_digest: request.delivery_id.as_deref().map(tokens::digest),
        signature_digest: signature.map(|bytes| tokens::digest(&hex::encode(bytes))),
        ..Occasion::new(FiringSource::Webhook, Some(webhook.id))
    };
    if let Some(earlier_id) = earlier_firing(&mut tx, &webhook, &occasion).await? {
        tx.discard().await?;
        return receipt(service, earlier_id).await.map(Some);
    }
    let routine = record::load(&mut tx, webhook.routine_id).await?;
    if !webhook.enabled || routine.status != RoutineStatus::Active {
        let problem = "This webhook is switched off, or its routine is not active";
        return Err(ErrorCode::RoutineNotActive.because(problem));
    }
    require_within_rate(&mut tx, routine.id).await?;
    Box::pin(unattended::fire(tx, &routine, &occasion)).await?;
    receipt(service, occasion.id).await.map(Some)
}

/// Also returns the request's signature, if its mode has one.
async fn authenticate(
    service: &Service,
    db: impl PgExecutor<'_>,
    request: &WebhookRequest,
) -> ApiResult<(Webhook, Option<Vec<u8>>)> {
    let webhook = sqlx::query_as!(
        Webhook,
        r#"SELECT id AS "id!: _", company_id AS "company_id!: _", routine_id AS "routine_id!: _", enabled,
               sealed_secret AS "sealed_secret!", signing_mode AS "signing_mode!: _",
               replay_window_sec AS "replay_window_sec!", clock_timestamp() AS "now!"
           FROM routine_triggers WHERE public_id = $1"#,
        request.public_id.trim().to_ascii_lowercase(),
    )
    .fetch_optional(db)
    .await?
    .ok_or_else(signature::refusal)?;
    let secret = signature::open_secret(&service.settings, webhook.id, &webhook.sealed_secret);
    let secret = secret.ok_or_else(signature::refusal)?;
    let proof = &request.proof;
    let signature = proof.verify(webhook.signing_mode, &secret, &request.body)?;
    if webhook.signing_mode == SigningMode::HmacSha256 {
        proof.require_recent(webhook.now, webhook.window())?;
    }
    Ok((webhook, signature))
}

/// A body that does not claim to be JSON, and is not, is taken as one string.
async fn parse(request: &WebhookRequest) -> ApiResult<Value> {
    let body = request.body.clone();
    let is_json = request.is_json;
    cpu::run(body.len(), move || {
        let Ok(text) = str::from_utf8(&body) else {
            return Err(ErrorCode::InvalidInput.because("The body is not valid UTF-8"));
        };
        let text = text.trim_start_matches('\u{feff}').trim();
        match serde_json::from_str::<Value>(text) {
            Ok(payload) => Ok(payload),
            Err(error) if is_json && !text.is_empty() => {
                Err(ErrorCode::InvalidJson.because(format!("The body is not JSON: {error}")))
            }
            Err(_) => Ok(json_in_form(text).unwrap_or_else(|| text.into())),
        }
    })
    .await?
}

/// Unless it is told otherwise, GitHub sends its JSON as the only field of a form.
fn json_in_form(text: &str) -> Option<Value> {
    if !text.starts_with("payload=") || text.contains('&') {
        return None;
    }
    let (_, json) = url::form_urlencoded::parse(text.as_bytes()).next()?;
    serde_json::from_str(&json).ok()
}

/// The firing that this request caused when it was first sent.
async fn earlier_firing(
    db: &mut PgConnection,
    webhook: &Webhook,
    occasion: &Occasion,
) -> ApiResult<Option<FiringId>> {
    // GitHub's mode signs no time, so two events with the same body have the same signature.
    let is_timed = webhook.signing_mode == SigningMode::HmacSha256;
    let signature_counts_since = match &occasion.delivery_digest {
        _ if is_timed => Some(DateTime::UNIX_EPOCH),
        None => Some(webhook.now - webhook.window()),
        Some(_) => None,
    };
    let earlier = sqlx::query!(
        r#"SELECT id AS "id!: FiringId", (delivery_digest = $2) IS TRUE AS "is_redelivery!" FROM routine_firings
           WHERE trigger_id = $1 AND (delivery_digest = $2 OR (signature_digest = $3 AND created_at > $4))
           ORDER BY 2 DESC LIMIT 1"#,
        webhook.id as _,
        occasion.delivery_digest,
        occasion.signature_digest,
        signature_counts_since,
    )
    .fetch_optional(db)
    .await?;
    match earlier {
        Some(earlier) if is_timed && !earlier.is_redelivery => {
            let problem = "This signed request has been received already";
            Err(ErrorCode::AlreadyExists.because(problem))
        }
        earlier => Ok(earlier.map(|earlier| earlier.id)),
    }
}

async fn require_within_rate(db: &mut PgConnection, routine_id: RoutineId) -> ApiResult<()> {
    let recent = sqlx::query_scalar!(
        r#"SELECT count(*) AS "count!" FROM routine_firings
           WHERE routine_id = $1 AND created_at > now() - interval '1 minute' AND source = 'webhook'"#,
        routine_id as _,
    );
    if recent.fetch_one(db).await? < MAX_PER_MINUTE {
        return Ok(());
    }
    let problem = format!("Webhooks may fire a routine {MAX_PER_MINUTE} times a minute");
    let refusal = ErrorCode::RateLimited.because(problem);
    Err(refusal.with_details(json!({ "retryAfterSeconds": 60 })))
}

/// A failure is an error, so that the sender knows to send the payload again.
async fn receipt(service: &Service, id: FiringId) -> ApiResult<WebhookReceipt> {
    let receipt = sqlx::query_as!(
        WebhookReceipt,
        r#"SELECT id AS "id!: _", routine_id AS "routine_id!: _", trigger_id AS "trigger_id?: _",
               source AS "source!: _", status AS "status!: _", issue_id AS "linked_issue_id?: _",
               coalesced_into_id AS "coalesced_into_run_id?: _", created_at AS triggered_at
           FROM routine_firings WHERE id = $1"#,
        id as _,
    )
    .fetch_optional(&service.pool)
    .await?
    .ok_or_else(signature::refusal)?;
    if receipt.status == FiringStatus::Failed {
        let problem = "The routine could not make its task. Its page says why.";
        return Err(ErrorCode::FiringFailed.because(problem));
    }
    Ok(receipt)
}
