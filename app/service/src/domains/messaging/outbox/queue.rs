//! Taking messages from the outbox, one at a time for each receiver, and recording what became of them.

use std::time::Duration;

use foldback_model::messaging::{DELIVERY_LEASE, DeliveryStatus, MessageKind, ReceiverKind};
use foldback_model::{
    ApiResult, CommentId, CompanyId, DeliveryId, IssueId, ReceiverId, RunId, Time,
};
use url::Url;

use crate::domains::messaging::credentials;
use crate::kernel::{Service, outbound};

/// The wait after each failed attempt, in seconds. After the last, the message has failed.
const BACKOFF: [u64; 8] = [5, 30, 300, 1_800, 7_200, 18_000, 36_000, 86_400];
/// Being asked to wait is not a failure, but it cannot go on for ever.
const MAX_ATTEMPTS: i32 = 100;
const MIN_PAUSE: Duration = Duration::from_secs(1);
const MAX_PAUSE: Duration = Duration::from_secs(3_600);

/// One message, leased together with its receiver.
pub struct Attempt {
    /// The same at every attempt.
    pub id: DeliveryId,
    pub kind: MessageKind,
    pub receiver_kind: ReceiverKind,
    pub created_at: Time,
    pub(super) service: Service,
    pub(super) company_id: CompanyId,
    pub(super) receiver_id: ReceiverId,
    pub(super) channel: Option<String>,
    pub(super) recipient_user_id: Option<String>,
    pub(super) issue_id: Option<IssueId>,
    pub(super) comment_id: Option<CommentId>,
    pub(super) run_id: Option<RunId>,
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

/// What an outcome means for its message.
struct Settlement {
    status: DeliveryStatus,
    problem: Option<String>,
    /// Set if the attempt counts as a failure, and another follows.
    retry_after: Option<Duration>,
}

impl Settlement {
    fn new(status: DeliveryStatus, problem: impl Into<String>) -> Self {
        Self {
            status,
            problem: Some(problem.into()),
            retry_after: None,
        }
    }
}

/// The next message that is due. Its receiver is leased until [`Attempt::settle`].
pub async fn claim(service: &Service) -> ApiResult<Option<Attempt>> {
    let row = sqlx::query_file!(
        "src/domains/messaging/outbox/claim.sql",
        DELIVERY_LEASE.as_secs_f64()
    )
    .fetch_optional(&service.pool)
    .await?;
    Ok(row.map(|row| Attempt {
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
        let may_be_private = outbound::may_be_private(&url, &self.service.settings)?;
        Ok((url, may_be_private))
    }

    /// Slack's bot token, or the webhook's signing secret.
    pub fn secret(&self) -> Result<String, String> {
        let secret = credentials::open(
            &self.service.settings,
            self.receiver_id,
            &self.sealed_secret,
        );
        secret.ok_or_else(|| {
            "The receiver's secret was encrypted with another key than this server's".into()
        })
    }

    /// Records the outcome, and frees the receiver after `pause`, or after the pause that it has asked for.
    pub async fn settle(self, outcome: Outcome, pause: Duration) -> ApiResult<()> {
        let pause = match outcome {
            Outcome::Throttled(asked) => asked.clamp(MIN_PAUSE, MAX_PAUSE),
            _ => pause,
        };
        let disables_receiver = outcome == Outcome::Gone;
        let settlement = self.settlement(outcome);
        // A code that went astray proves nothing.
        let voids_code =
            self.kind == MessageKind::LinkCode && settlement.status == DeliveryStatus::Failed;
        let user_with_void_code = if voids_code {
            self.recipient_user_id
        } else {
            None
        };
        sqlx::query_file!(
            "src/domains/messaging/outbox/settle.sql",
            self.id as _,
            self.receiver_id as _,
            pause.as_secs_f64(),
            disables_receiver,
            settlement.status,
            settlement.problem,
            settlement.retry_after.map(|wait| wait.as_secs_f64()),
            user_with_void_code,
        )
        .execute(&self.service.pool)
        .await?;
        Ok(())
    }

    fn settlement(&self, outcome: Outcome) -> Settlement {
        match outcome {
            Outcome::Sent => Settlement {
                status: DeliveryStatus::Sent,
                problem: None,
                retry_after: None,
            },
            Outcome::Withheld(why) => Settlement::new(DeliveryStatus::Withheld, why),
            Outcome::Postponed(why) => match self.backoff() {
                Some(wait) => Settlement {
                    status: DeliveryStatus::Pending,
                    problem: Some(why),
                    retry_after: Some(wait),
                },
                None => Settlement::new(DeliveryStatus::Failed, why),
            },
            Outcome::Throttled(asked) => {
                let why = format!("The receiver asked for a pause of {} s", asked.as_secs());
                if self.attempts < MAX_ATTEMPTS {
                    Settlement::new(DeliveryStatus::Pending, why)
                } else {
                    Settlement::new(DeliveryStatus::Failed, why)
                }
            }
            Outcome::Failed(why) => Settlement::new(DeliveryStatus::Failed, why),
            Outcome::Gone => Settlement::new(
                DeliveryStatus::Failed,
                "The receiver answered 410 Gone, and was disabled",
            ),
        }
    }

    /// None once the message has failed too often.
    fn backoff(&self) -> Option<Duration> {
        let failures = usize::try_from(self.failures).ok()?;
        let seconds = BACKOFF.get(failures)?;
        Some(Duration::from_secs(*seconds))
    }
}

/// Queues the digests that are due. Several servers may call it at once.
pub async fn queue_digests(service: &Service) -> ApiResult<()> {
    sqlx::query_file!("src/domains/messaging/outbox/queue_digests.sql")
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
