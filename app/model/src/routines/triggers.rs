//! What fires a routine.

use macro_rules_attribute::apply;

use crate::{Bounded, CompanyId, IdempotencyKey, Line, Patch, RoutineId, Time, TriggerId};

/// Five fields: minute, hour, day of the month, month and day of the week.
pub type CronExpression = Line<200>;
/// A name from the IANA database, such as `Europe/Berlin`.
pub type ZoneName = Line<100>;
pub type TriggerLabel = Line<120>;
pub type ReplayWindow = Bounded<30, 86_400>;

choice! {
    TriggerKind in "trigger_kind" {
        Schedule = "schedule" "Schedule",
        Webhook = "webhook" "Webhook",
        Api = "api" "API",
    }
}

choice! {
    /// How a webhook's sender proves that it has the secret.
    SigningMode in "signing_mode" {
        Bearer = "bearer" "Bearer token",
        HmacSha256 = "hmac_sha256" "Signature with a timestamp",
        GithubHmac = "github_hmac" "GitHub signature",
    }
}

#[apply(Output!)]
pub struct Trigger {
    pub id: TriggerId,
    pub company_id: CompanyId,
    pub routine_id: RoutineId,
    pub kind: TriggerKind,
    pub label: Option<String>,
    pub enabled: bool,
    pub cron_expression: Option<String>,
    pub timezone: Option<String>,
    /// Null while the trigger is off, or the routine is not active.
    pub next_run_at: Option<Time>,
    /// Only in a routine's detail: a schedule's next five times, from `nextRunAt` on.
    pub next_times: Vec<Time>,
    /// A webhook is fired at `/api/routine-triggers/public/{publicId}/fire`.
    pub public_id: Option<String>,
    pub signing_mode: Option<SigningMode>,
    pub replay_window_sec: Option<i32>,
    pub last_rotated_at: Option<Time>,
    pub last_fired_at: Option<Time>,
    pub created_at: Time,
    pub updated_at: Time,
}

#[apply(Output!)]
pub struct TriggerWithSecret {
    pub trigger: Trigger,
    /// Only for a webhook, and shown only this once.
    pub secret_material: Option<SecretMaterial>,
}

#[apply(Output!)]
pub struct SecretMaterial {
    pub webhook_url: String,
    pub webhook_secret: String,
}

#[apply(Input!)]
pub struct NewSchedule {
    pub cron_expression: CronExpression,
    /// Defaults to `UTC`.
    pub timezone: Option<ZoneName>,
}

#[apply(Input!)]
pub struct CreateTrigger {
    /// The routine.
    pub id: RoutineId,
    pub kind: TriggerKind,
    pub label: Option<TriggerLabel>,
    /// Defaults to true.
    pub enabled: Option<bool>,
    /// For a schedule.
    pub cron_expression: Option<CronExpression>,
    /// For a schedule. Defaults to `UTC`.
    pub timezone: Option<ZoneName>,
    /// For a webhook. Defaults to `bearer`.
    pub signing_mode: Option<SigningMode>,
    /// For a webhook: how far a signed timestamp may be from the server's time. Defaults to 300.
    pub replay_window_sec: Option<ReplayWindow>,
    pub idempotency_key: Option<IdempotencyKey>,
}

impl CreateTrigger {
    pub fn of(id: RoutineId, kind: TriggerKind) -> Self {
        Self {
            id,
            kind,
            label: None,
            enabled: None,
            cron_expression: None,
            timezone: None,
            signing_mode: None,
            replay_window_sec: None,
            idempotency_key: None,
        }
    }
}

#[apply(Input!)]
pub struct UpdateTrigger {
    pub id: TriggerId,
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub label: Patch<TriggerLabel>,
    pub enabled: Option<bool>,
    pub cron_expression: Option<CronExpression>,
    pub timezone: Option<ZoneName>,
    pub signing_mode: Option<SigningMode>,
    pub replay_window_sec: Option<ReplayWindow>,
}

impl UpdateTrigger {
    /// An edit that changes nothing yet.
    pub fn of(id: TriggerId) -> Self {
        Self {
            id,
            label: Patch::Keep,
            enabled: None,
            cron_expression: None,
            timezone: None,
            signing_mode: None,
            replay_window_sec: None,
        }
    }
}

#[apply(Input!)]
pub struct PreviewSchedule {
    pub company_id: CompanyId,
    pub cron_expression: CronExpression,
    /// Defaults to `UTC`.
    pub timezone: Option<ZoneName>,
}

#[apply(Output!)]
pub struct SchedulePreview {
    /// The expression and the zone as they would be stored.
    pub cron_expression: String,
    pub timezone: String,
    /// The expression in English.
    pub words: String,
    /// The next five.
    pub next_times: Vec<Time>,
}
