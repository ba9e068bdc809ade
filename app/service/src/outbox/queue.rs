//! Taking messages from the outbox, one at a time for each receiver, and recording what became of them.

use std::time::Duration;

use foldback_model::{ApiResult, DeliveryStatus, MessageKind, ReceiverKind, Time};
use url::Url;
use uuid::Uuid;

use crate::chat::receivers::SECRET_NAME;
use crate::{Service, outbound};

/// After this, a message whose sender has vanished is taken again.
const LEASE: Duration = Duration::from_secs(30);
/// The wait after each failed attempt, in seconds. After the last, the message has failed.
const BACKOFF: [u64; 8] = [5, 30, 300, 1_800, 7_200, 18_000, 36_000, 86_400];
/// Being asked to wait is not a failure, but it cannot go on for ever.
const MAX_ATTEMPTS: i32 = 100;
const MAX_PAUSE: Duration = Duration::from_secs(3_600);

/// One message, leased together with its receiver.
pub struct Attempt {
    /// The same at every attempt.
    pub id: Uuid,
    pub kind: MessageKind,
    pub receiver_kind: ReceiverKind,
    pub created_at: Time,
    pub(super) service: Service,
    pub(super) company_id: Uuid,
    pub(super) receiver_id: Uuid,
    pub(super) channel: Option<String>,
    pub(super) recipient_user_id: Option<String>,
    pub(super) issue_id: Option<Uuid>,
    pub(super) comment_id: Option<Uuid>,
    pub(super) run_id: Option<Uuid>,
    pub(super) since: Option<Time>,
    attempts: i32,
    failures: i32,
    url: String,
    sealed_secret: String,
}

/// No text in here may come from the message, or from a reply that could quote it.
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub enum Outcome {
    Sent,
    Withheld(&'static str),
    /// Worth another attempt.
    Postponed(String),
    /// The receiver wants nothing at all for this long.
    Throttled(Duration),
    Failed(String),
    /// The receiver wants nothing ever again.
    Gone,
}

pub async fn claim(service: &Service) -> ApiResult<Option<Attempt>> {
    let row = sqlx::query!(
        r#"WITH next AS (
               SELECT d.id FROM receivers r, LATERAL (
                   SELECT id, due_at FROM deliveries WHERE receiver_id = r.id AND status = 'pending' AND due_at <= now() ORDER BY due_at LIMIT 1
               ) d
               WHERE r.free_at <= now() AND r.id IN (SELECT id FROM live_receivers) ORDER BY d.due_at LIMIT 1 FOR NO KEY UPDATE OF r SKIP LOCKED
           ), taken AS (
               UPDATE deliveries SET attempts = attempts + 1 WHERE id = (TABLE next) AND status = 'pending' AND due_at <= now() RETURNING *
           )
           UPDATE receivers r SET free_at = now() + make_interval(secs => $1) FROM taken d WHERE r.id = d.receiver_id
           RETURNING d.id, d.company_id, d.receiver_id, d.kind, d.recipient_user_id, d.issue_id, d.comment_id, d.run_id, d.since, d.attempts, d.failures, d.created_at,
               r.kind AS receiver_kind, r.url, r.sealed_secret, (SELECT address FROM channels WHERE id = d.channel_id) AS channel"#,
        LEASE.as_secs_f64(),
    );
    Ok(row.fetch_optional(&service.pool).await?.map(|row| Attempt {
        id: row.id,
        kind: row.kind,
        receiver_kind: row.receiver_kind,
        created_at: row.created_at,
        service: service.clone(),
        company_id: row.company_id,
        receiver_id: row.receiver_id,
        channel: row.channel,
        recipient_user_id: row.recipient_user_id,
        issue_id: row.issue_id,
        comment_id: row.comment_id,
        run_id: row.run_id,
        since: row.since,
        attempts: row.attempts,
        failures: row.failures,
        url: row.url,
        sealed_secret: row.sealed_secret,
    }))
}

impl Attempt {
    /// The receiver's URL, and whether it may lead to a private address.
    pub fn target(&self) -> Result<(Url, bool), String> {
        let url = Url::parse(&self.url).map_err(|problem| problem.to_string())?;
        outbound::may_be_private(&url, &self.service.settings)
            .map(|may_be_private| (url, may_be_private))
    }

    /// Slack's bot token, or the webhook's signing secret.
    pub fn secret(&self) -> Result<String, String> {
        let secret = self
            .service
            .settings
            .secret_key
            .as_ref()
            .and_then(|key| key.open(self.receiver_id, SECRET_NAME, &self.sealed_secret));
        secret.ok_or_else(|| {
            "The receiver's secret was encrypted with another key than this server's".into()
        })
    }

    /// Frees the receiver after `pause`, or later if it has asked for that.
    pub async fn settle(self, outcome: Outcome, pause: Duration) -> ApiResult<()> {
        let backoff = usize::try_from(self.failures)
            .ok()
            .and_then(|failures| BACKOFF.get(failures))
            .copied()
            .map(Duration::from_secs);
        let gone = outcome == Outcome::Gone;
        let mut pause = pause;
        let (status, problem, wait) = match outcome {
            Outcome::Sent => (DeliveryStatus::Sent, None, None),
            Outcome::Withheld(why) => (DeliveryStatus::Withheld, Some(why.into()), None),
            Outcome::Postponed(why) if backoff.is_some() => {
                (DeliveryStatus::Pending, Some(why), backoff)
            }
            Outcome::Postponed(why) | Outcome::Failed(why) => {
                (DeliveryStatus::Failed, Some(why), None)
            }
            Outcome::Throttled(asked) => {
                pause = asked.clamp(Duration::from_secs(1), MAX_PAUSE);
                let status = if self.attempts < MAX_ATTEMPTS {
                    DeliveryStatus::Pending
                } else {
                    DeliveryStatus::Failed
                };
                (
                    status,
                    Some(format!(
                        "The receiver asked for a pause of {} s",
                        asked.as_secs()
                    )),
                    None,
                )
            }
            Outcome::Gone => (
                DeliveryStatus::Failed,
                Some("The receiver answered 410 Gone, and was disabled".into()),
                None,
            ),
        };
        sqlx::query!(
            "WITH freed AS (
                 UPDATE receivers SET free_at = now() + make_interval(secs => $3), enabled = enabled AND NOT $4 WHERE id = $2 RETURNING id
             ), voided AS (
                 UPDATE chat_identities SET code_hash = NULL WHERE receiver_id = $2 AND user_id = $8
             )
             UPDATE deliveries SET failures = failures + ($7::float8 IS NOT NULL)::integer, status = $5, problem = $6, due_at = coalesce(now() + make_interval(secs => $7), due_at)
             WHERE id = $1 AND receiver_id = (TABLE freed)",
            self.id,
            self.receiver_id,
            pause.as_secs_f64(),
            gone,
            status,
            problem,
            wait.map(|wait| wait.as_secs_f64()),
            // A code that went astray proves nothing.
            self.recipient_user_id.filter(|_| self.kind == MessageKind::LinkCode && status == DeliveryStatus::Failed),
        )
        .execute(&self.service.pool)
        .await?;
        Ok(())
    }
}

/// Every server may do it at once.
pub async fn queue_digests(service: &Service) -> ApiResult<()> {
    sqlx::query!(
        "WITH due AS (SELECT id, digested_at FROM channels WHERE next_digest_at <= now() FOR NO KEY UPDATE SKIP LOCKED), moved AS (
             UPDATE channels c SET digested_at = now(), next_digest_at = next_digest(digest, digest_hour) FROM due WHERE c.id = due.id
             RETURNING company_id, receiver_id, c.id, due.digested_at
         )
         INSERT INTO deliveries (company_id, receiver_id, channel_id, since, kind)
         SELECT *, 'digest' FROM moved WHERE receiver_id IN (SELECT id FROM live_receivers)"
    )
    .execute(&service.pool)
    .await?;
    Ok(())
}

/// Gives up on messages that have waited for three days, and forgets the others after thirty.
pub async fn prune(service: &Service) -> ApiResult<()> {
    sqlx::query!(
        "WITH stale AS (
             UPDATE deliveries SET status = 'failed', problem = 'It waited three days for its receiver'
             WHERE status = 'pending' AND due_at < now() - interval '3 days'
         )
         DELETE FROM deliveries WHERE status <> 'pending' AND created_at < now() - interval '30 days'"
    )
    .execute(&service.pool)
    .await?;
    Ok(())
}
