//! Triggers' rows.

use foldback_model::routines::{RoutineStatus, Trigger};
use foldback_model::{ApiResult, RoutineId, Time, TriggerId};
use sqlx::{PgConnection, PgExecutor};

use super::schedule::{PREVIEWED_TIMES, Schedule};

macro_rules! query_triggers {
    ($condition:literal, $($parameters:tt)*) => {
        sqlx::query_as!(
            Trigger,
            r#"SELECT id AS "id!: _", company_id AS "company_id!: _", routine_id AS "routine_id!: _", kind AS "kind!: _",
                   label, enabled, cron_expression, timezone, next_run_at, '{}'::timestamptz[] AS "next_times!",
                   public_id, signing_mode AS "signing_mode?: _", replay_window_sec, last_rotated_at, last_fired_at,
                   created_at, updated_at
               FROM routine_triggers WHERE "# + $condition,
            $($parameters)*
        )
    };
}

/// Oldest first.
pub(super) async fn of_routines(
    db: impl PgExecutor<'_>,
    routine_ids: &[RoutineId],
) -> ApiResult<Vec<Trigger>> {
    let query = query_triggers!(
        "routine_id = ANY ($1) ORDER BY created_at, id",
        routine_ids as _
    );
    Ok(query.fetch_all(db).await?)
}

pub(super) async fn find(db: impl PgExecutor<'_>, id: TriggerId) -> ApiResult<Option<Trigger>> {
    let query = query_triggers!("id = $1", id as _);
    Ok(query.fetch_optional(db).await?)
}

/// None for another kind of trigger.
pub(super) fn schedule_of(trigger: &Trigger) -> Option<Schedule> {
    let expression = trigger.cron_expression.as_deref()?;
    Schedule::parse(expression, trigger.timezone.as_deref()).ok()
}

pub(super) fn add_next_times(trigger: &mut Trigger) {
    if let Some(next) = trigger.next_run_at
        && let Some(schedule) = schedule_of(trigger)
    {
        let later = schedule.times_after(next).take(PREVIEWED_TIMES - 1);
        trigger.next_times = std::iter::once(next).chain(later).collect();
    }
}

/// The database's clock, which is the same for every server.
pub(super) async fn now(db: &mut PgConnection) -> ApiResult<Time> {
    let now = sqlx::query_scalar!(r#"SELECT clock_timestamp() AS "now!""#);
    Ok(now.fetch_one(db).await?)
}

/// Counts from now, so that the times which passed while it was stopped, or under another schedule, do not fire.
pub(super) async fn restart_schedule(
    db: &mut PgConnection,
    trigger: &Trigger,
    status: RoutineStatus,
) -> ApiResult<()> {
    let mut next = None;
    if trigger.enabled && status == RoutineStatus::Active {
        let now = now(db).await?;
        next = schedule_of(trigger).and_then(|schedule| schedule.next_after(now));
    }
    set_next_run(db, trigger.id, next).await
}

/// For a routine whose status has just changed to this.
pub(super) async fn restart_schedules(
    db: &mut PgConnection,
    routine_id: RoutineId,
    status: RoutineStatus,
) -> ApiResult<()> {
    for trigger in of_routines(&mut *db, &[routine_id]).await? {
        restart_schedule(db, &trigger, status).await?;
    }
    Ok(())
}

pub(super) async fn set_next_run(
    db: &mut PgConnection,
    id: TriggerId,
    next: Option<Time>,
) -> ApiResult<()> {
    sqlx::query!(
        "UPDATE routine_triggers SET next_run_at = $2 WHERE id = $1",
        id as _,
        next,
    )
    .execute(db)
    .await?;
    Ok(())
}
