//! Raises and clears the stored stalls. Triggers queue the tasks whose facts have changed, and a sweep queues the rest.

use foldback_model::{ApiResult, CompanyId, Event, IssueId, RunId};
use sqlx::PgPool;

use crate::kernel::{Actor, BusyCompanies, Lock, Service, Transaction, unfiltered};

/// A batch holds its company's shared lock, so it is kept small.
const BATCH: i64 = 100;
/// The first key of the advisory lock on a company's stalls.
const STALLS_LOCK: i32 = 17;

/// Checks one batch of each company's queued tasks. Returns false if there was nothing that it could check.
pub async fn check_queued(service: &Service) -> ApiResult<bool> {
    let mut busy = BusyCompanies::default();
    let mut has_checked = false;
    let mut previous = None;
    while let Some(company_id) = next_company(&service.pool, previous).await? {
        let checking = check_batch(service, company_id);
        has_checked |= busy.attempt(company_id, checking).await?.is_some();
        previous = Some(company_id);
    }
    Ok(has_checked)
}

/// Queues the next few of all agents' unfinished tasks, if a pass is due.
pub async fn sweep(service: &Service) -> ApiResult<()> {
    unfiltered::standing::sweep(&service.pool).await
}

async fn next_company(db: &PgPool, previous: Option<CompanyId>) -> ApiResult<Option<CompanyId>> {
    let next = sqlx::query_scalar!(
        r#"SELECT company_id AS "company_id!: CompanyId" FROM stall_checks
           WHERE company_id > coalesce($1::uuid, '00000000-0000-0000-0000-000000000000') ORDER BY company_id LIMIT 1"#,
        previous as _,
    );
    Ok(next.fetch_optional(db).await?)
}

async fn check_batch(service: &Service, company_id: CompanyId) -> ApiResult<()> {
    let mut tx = Transaction::for_job(service, company_id, Lock::Shared).await?;
    // Servers take turns, or one could write an older answer over a newer one.
    sqlx::query!(
        "SELECT FROM pg_advisory_xact_lock($1, hashtext($2::uuid::text))",
        STALLS_LOCK,
        company_id as _,
    )
    .execute(&mut *tx)
    .await?;

    // The newest go first, so that a fresh change does not wait behind an upgrade's or an import's backlog.
    let task_ids = sqlx::query_scalar!(
        r#"DELETE FROM stall_checks
           WHERE company_id = $1 AND id = ANY (ARRAY(
               SELECT id FROM stall_checks WHERE company_id = $1 ORDER BY id DESC LIMIT $2
           ))
           RETURNING issue_id AS "issue_id!: IssueId""#,
        company_id as _,
        BATCH,
    )
    .fetch_all(&mut *tx)
    .await?;

    let raised = sqlx::query_file!(
        "src/domains/standing/store_stalls.sql",
        company_id as _,
        &task_ids as _,
    )
    .fetch_all(&mut *tx)
    .await?;
    for stall in raised {
        let event = Event::IssueStalled {
            id: stall.issue_id,
            run_id: stall.run_id,
        };
        tx.emit(company_id, Actor::Server, event);
    }
    tx.commit().await
}
