//! Adding, changing and deleting triggers. Whoever adds or changes one takes its routine over, unless they only stop it.

use foldback_model::routines::{
    CreateTrigger, ReplayWindow, SecretMaterial, SigningMode, Trigger, TriggerKind,
    TriggerWithSecret, UpdateTrigger,
};
use foldback_model::{
    ApiError, ApiResult, Done, ErrorCode, Event, RecordPath, RoutineId, TriggerId,
};

use super::record::{self, Record};
use super::schedule::Schedule;
use super::{authority, signature, triggers};
use crate::kernel::idempotency;
use crate::kernel::{Caller, Change, Lock, audit, restrictions, tokens};

const NOUN: &str = "Trigger";
const MAX_TRIGGERS: usize = 10;
const DEFAULT_REPLAY_WINDOW_SEC: i32 = 300;

/// A reply whose `webhookUrl` still lacks the server's origin.
pub struct WithWebhookPath(pub TriggerWithSecret);

pub async fn create_routine_trigger(
    caller: &Caller,
    input: CreateTrigger,
) -> ApiResult<WithWebhookPath> {
    let (mut change, routine) = record::change(caller, input.id, Lock::Exclusive).await?;
    let scope = ("routine trigger", Some(routine.id.uuid()));
    let key = &input.idempotency_key;
    let claim = idempotency::claim(&mut change.tx, caller, scope, key, &input).await?;
    let id: TriggerId = claim.unrepeatable()?;

    add(&mut change, &routine, id, &input).await?;
    let mut secret = None;
    if input.kind == TriggerKind::Webhook {
        secret = Some(signature::new_secret(&mut change.tx, caller.settings(), id).await?);
    }
    record::take_over(&mut change, routine.id).await?;
    let trigger = reload(&mut change, id).await?;
    change.commit().await?;
    Ok(with_secret(trigger, secret))
}

pub(super) async fn add(
    change: &mut Change,
    routine: &Record,
    id: TriggerId,
    input: &CreateTrigger,
) -> ApiResult<()> {
    let mut trigger = Trigger {
        id,
        company_id: routine.company_id,
        routine_id: routine.id,
        kind: input.kind,
        label: input.label.as_ref().map(ToString::to_string),
        enabled: input.enabled.unwrap_or(true),
        cron_expression: input.cron_expression.as_ref().map(ToString::to_string),
        timezone: input.timezone.as_ref().map(ToString::to_string),
        next_run_at: None,
        next_times: Vec::new(),
        public_id: None,
        signing_mode: input.signing_mode,
        replay_window_sec: input.replay_window_sec.map(ReplayWindow::get),
        last_rotated_at: None,
        last_fired_at: None,
        created_at: routine.updated_at,
        updated_at: routine.updated_at,
    };
    if input.kind == TriggerKind::Webhook {
        trigger.public_id = Some(tokens::generate("")?);
        trigger.signing_mode.get_or_insert(SigningMode::Bearer);
        let window = &mut trigger.replay_window_sec;
        window.get_or_insert(DEFAULT_REPLAY_WINDOW_SEC);
    }
    clean(&mut trigger)?;
    require_may_set(change, routine, &trigger)?;
    if trigger.label.is_some() {
        require_may_label(change).await?;
    }
    let others = triggers::of_routines(&mut *change.tx, &[routine.id]).await?;
    if others.len() >= MAX_TRIGGERS {
        let problem = format!("A routine has at most {MAX_TRIGGERS} triggers");
        return Err(ErrorCode::TooMany.because(problem));
    }
    save(change, &trigger).await?;
    triggers::restart_schedule(&mut change.tx, &trigger, routine.status).await?;
    change.emit(Event::TriggerCreated {
        id: routine.id,
        trigger_id: id,
    });
    Ok(())
}

pub async fn update_routine_trigger(caller: &Caller, input: UpdateTrigger) -> ApiResult<Trigger> {
    let (mut change, routine, before) = change_trigger(caller, input.id).await?;
    let mut next = edited(&before, &input);
    clean(&mut next)?;
    let fields = audit::field_names(&audit::differences(&before, &next));
    if fields.is_empty() {
        change.discard().await?;
        return Ok(before);
    }
    let only_stops = fields == ["enabled"] && !next.enabled;
    if !only_stops {
        require_may_set(&change, &routine, &next)?;
        record::take_over(&mut change, routine.id).await?;
    }
    if next.label != before.label {
        require_may_label(&mut change).await?;
    }
    save(&mut change, &next).await?;
    if fields != ["label"] {
        triggers::restart_schedule(&mut change.tx, &next, routine.status).await?;
    }
    let saved = reload(&mut change, next.id).await?;
    change.emit(Event::TriggerUpdated {
        id: routine.id,
        trigger_id: saved.id,
        fields,
    });
    change.commit().await?;
    Ok(saved)
}

fn edited(before: &Trigger, input: &UpdateTrigger) -> Trigger {
    let mut next = before.clone();
    let label = &input.label;
    label.apply(&mut next.label, |label| Some(label.to_string()));
    next.enabled = input.enabled.unwrap_or(next.enabled);
    if let Some(expression) = &input.cron_expression {
        next.cron_expression = Some(expression.to_string());
    }
    if let Some(zone) = &input.timezone {
        next.timezone = Some(zone.to_string());
    }
    next.signing_mode = input.signing_mode.or(next.signing_mode);
    if let Some(window) = input.replay_window_sec {
        next.replay_window_sec = Some(window.get());
    }
    next
}

pub async fn delete_routine_trigger(
    caller: &Caller,
    input: RecordPath<TriggerId>,
) -> ApiResult<Done> {
    let (mut change, routine, trigger) = change_trigger(caller, input.id).await?;
    if trigger.kind == TriggerKind::Webhook {
        authority::require_may_set_webhooks(&change.member, &routine)?;
    }
    sqlx::query!(
        "DELETE FROM routine_triggers WHERE id = $1",
        trigger.id as _
    )
    .execute(&mut *change.tx)
    .await?;
    change.emit(Event::TriggerDeleted {
        id: routine.id,
        trigger_id: trigger.id,
    });
    change.commit().await?;
    Ok(Done::OK)
}

pub async fn rotate_routine_trigger_secret(
    caller: &Caller,
    input: RecordPath<TriggerId>,
) -> ApiResult<WithWebhookPath> {
    let (mut change, routine, trigger) = change_trigger(caller, input.id).await?;
    authority::require_may_set_webhooks(&change.member, &routine)?;
    if trigger.kind != TriggerKind::Webhook {
        return Err(ErrorCode::Unsupported.because("Only a webhook has a secret"));
    }
    let secret = signature::new_secret(&mut change.tx, caller.settings(), trigger.id).await?;
    record::take_over(&mut change, routine.id).await?;
    let saved = reload(&mut change, trigger.id).await?;
    change.emit(Event::TriggerUpdated {
        id: routine.id,
        trigger_id: saved.id,
        fields: vec!["secret".into()],
    });
    change.commit().await?;
    Ok(with_secret(saved, Some(secret)))
}

/// Begins a write to a trigger. If its routine is hidden, it is the trigger that is missing.
async fn change_trigger(caller: &Caller, id: TriggerId) -> ApiResult<(Change, Record, Trigger)> {
    let found = triggers::find(caller.pool(), id).await?;
    let routine_id = found.map_or_else(RoutineId::random, |trigger| trigger.routine_id);
    let begun = record::change(caller, routine_id, Lock::Exclusive).await;
    let (mut change, routine) = begun.map_err(|error| error.about(NOUN))?;
    let trigger = reload(&mut change, id).await?;
    Ok((change, routine, trigger))
}

async fn reload(change: &mut Change, id: TriggerId) -> ApiResult<Trigger> {
    let trigger = triggers::find(&mut *change.tx, id).await?;
    trigger.ok_or_else(|| ApiError::not_found(NOUN))
}

/// Refuses the settings of another kind of trigger, and gives a schedule its usual spelling.
fn clean(trigger: &mut Trigger) -> ApiResult<()> {
    use TriggerKind::{Schedule as Timed, Webhook};

    let settings = [
        ("cronExpression", trigger.cron_expression.is_some(), Timed),
        ("timezone", trigger.timezone.is_some(), Timed),
        ("signingMode", trigger.signing_mode.is_some(), Webhook),
        (
            "replayWindowSec",
            trigger.replay_window_sec.is_some(),
            Webhook,
        ),
    ];
    for (field, is_set, kind) in settings {
        if is_set && trigger.kind != kind {
            return Err(ApiError::invalid(field, format!("is only for a {kind}")));
        }
    }
    if trigger.kind != Timed {
        return Ok(());
    }
    let Some(expression) = &trigger.cron_expression else {
        return Err(ApiError::invalid("cronExpression", "is required"));
    };
    let schedule = Schedule::checked(expression, trigger.timezone.as_deref())?;
    trigger.timezone = Some(schedule.zone_name().into());
    trigger.cron_expression = Some(schedule.expression);
    Ok(())
}

fn require_may_set(change: &Change, routine: &Record, trigger: &Trigger) -> ApiResult<()> {
    if trigger.kind == TriggerKind::Webhook {
        authority::require_may_set_webhooks(&change.member, routine)?;
    }
    if change.member.agent().is_some()
        && let Some(schedule) = triggers::schedule_of(trigger)
    {
        schedule.require_slow_enough_for_an_agent()?;
    }
    Ok(())
}

/// A label could quote what the run was served, and is not worth hiding the routine for.
async fn require_may_label(change: &mut Change) -> ApiResult<()> {
    restrictions::require_open_run(change, "label a trigger").await
}

async fn save(change: &mut Change, trigger: &Trigger) -> ApiResult<()> {
    sqlx::query!(
        "INSERT INTO routine_triggers (
             id, company_id, routine_id, kind, public_id, label, enabled, cron_expression, timezone, signing_mode,
             replay_window_sec
         ) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
         ON CONFLICT (id) DO UPDATE SET label = $6, enabled = $7, cron_expression = $8, timezone = $9,
             signing_mode = $10, replay_window_sec = $11, updated_at = clock_timestamp()",
        trigger.id as _,
        trigger.company_id as _,
        trigger.routine_id as _,
        trigger.kind as _,
        trigger.public_id,
        trigger.label,
        trigger.enabled,
        trigger.cron_expression,
        trigger.timezone,
        trigger.signing_mode as _,
        trigger.replay_window_sec,
    )
    .execute(&mut *change.tx)
    .await?;
    Ok(())
}

fn with_secret(trigger: Trigger, secret: Option<String>) -> WithWebhookPath {
    let webhook = trigger.public_id.as_deref().zip(secret);
    let secret_material = webhook.map(|(public_id, webhook_secret)| SecretMaterial {
        webhook_url: format!("/api/routine-triggers/public/{public_id}/fire"),
        webhook_secret,
    });
    WithWebhookPath(TriggerWithSecret {
        trigger,
        secret_material,
    })
}
