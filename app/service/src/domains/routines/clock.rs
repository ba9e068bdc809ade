//! Fires the schedules that are due. Every server may do this at once.
//!
//! A firing and the move of its trigger's `next_run_at` commit together, under the lock on the routine's row. A second
//! server waits for that lock and then finds nothing due, and a server that dies on the way leaves the time due.

use std::time::{Duration, Instant};

use foldback_model::routines::{FiringSource, FiringStatus};
use foldback_model::{ApiResult, CompanyId, RoutineId, TriggerId};

use super::fire::{Occasion, Outcome};
use super::{record, triggers, unattended};
use crate::kernel::{BusyCompanies, Lock, Service, Transaction};

/// A pass starts no firing after this long, so that it ends within the limit on a job's step.
const PASS_TIME: Duration = Duration::from_secs(2);

struct Due {
    id: TriggerId,
    company_id: CompanyId,
    routine_id: RoutineId,
}

/// Returns whether it stopped for lack of time, so that more may be due.
pub async fn fire_due(service: &Service) -> ApiResult<bool> {
    let started = Instant::now();
    let mut busy = BusyCompanies::default();
    let mut broken: Vec<TriggerId> = Vec::new();
    while started.elapsed() < PASS_TIME {
        let due = sqlx::query_as!(
            Due,
            r#"SELECT id AS "id!: _", company_id AS "company_id!: _", routine_id AS "routine_id!: _"
               FROM routine_triggers WHERE next_run_at <= now() AND company_id <> ALL ($1) AND id <> ALL ($2)
               ORDER BY next_run_at LIMIT 1"#,
            busy.ids() as _,
            &broken as _,
        )
        .fetch_optional(&service.pool)
        .await?;
        let Some(due) = due else {
            return Ok(false);
        };
        let firing = Box::pin(fire(service, &due));
        // Its cause has been logged. It stays due, and must not hold up the others.
        if busy.attempt(due.company_id, firing).await.is_err() {
            broken.push(due.id);
        }
    }
    Ok(true)
}

async fn fire(service: &Service, due: &Due) -> ApiResult<()> {
    let mut tx = Transaction::for_job(service, due.company_id, Lock::Shared).await?;
    record::lock_row(&mut tx, due.routine_id).await?;
    let now = triggers::now(&mut tx).await?;
    let Some(trigger) = triggers::find(&mut *tx, due.id).await? else {
        return tx.discard().await;
    };
    let Some(due_at) = trigger.next_run_at.filter(|time| *time <= now) else {
        return tx.discard().await;
    };
    let routine = record::load(&mut tx, due.routine_id).await?;
    let mut occasion = Occasion::new(FiringSource::Schedule, Some(trigger.id));

    let schedule = triggers::schedule_of(&trigger);
    let step = schedule.map(|schedule| schedule.step(routine.catch_up_policy, due_at, now));
    let next = step.as_ref().and_then(|step| step.next);
    triggers::set_next_run(&mut tx, trigger.id, next).await?;
    occasion.scheduled_for = step.as_ref().map(|step| step.time);
    let outcome = match step {
        Some(step) if !step.is_missed => return unattended::fire(tx, &routine, &occasion).await,
        Some(_) => {
            Outcome::without_task(FiringStatus::Skipped, "No server was running at that time")
        }
        None => Outcome::without_task(
            FiringStatus::Failed,
            "This release of Foldback does not know the schedule's time zone. Choose another.",
        ),
    };
    unattended::note_as_server(&mut tx, &routine, &occasion, &outcome).await?;
    tx.commit().await
}
