//! The runner's side of runs: it claims one, and then holds a [`Claimed`] until the run ends.

use std::time::Duration;

use foldback_model::{ApiResult, CompanyId, IssueId, RunId};
use sqlx::PgExecutor;
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;

pub use super::claimed::Claimed;
use super::starting::{self, Outcome};
use crate::kernel::notices::Notice;
use crate::kernel::{BusyCompanies, Lock, PartLock, Service, Transaction};

/// A run whose server has not renewed it for this long is interrupted.
pub const LEASE: Duration = Duration::from_secs(15);

/// Says when a run has changed, on any server.
pub struct Changes(Receiver<Notice>);

impl Changes {
    pub async fn of(service: &Service) -> ApiResult<Self> {
        let notices = service.notices.subscribe(&service.pool).await?;
        Ok(Self(notices))
    }

    /// Also returns when it may have missed a change.
    pub async fn next(&mut self, run_id: RunId) {
        loop {
            match self.0.recv().await {
                Ok(Notice::RunEvent { run_id: id, .. }) if id == run_id => return,
                Ok(Notice::Gap) | Err(RecvError::Lagged(_)) => return,
                Ok(_) => {}
                Err(RecvError::Closed) => std::future::pending().await,
            }
        }
    }
}

/// Starts the run that has waited longest and may start now. It passes over a company that is busy with a long change.
pub async fn claim(service: &Service) -> ApiResult<Option<Claimed>> {
    let mut busy = BusyCompanies::default();
    while let Some(due) = next_due(&service.pool, None, busy.ids()).await? {
        let advancing = advance(service, due.company_id);
        let started = busy.attempt(due.company_id, advancing).await?.flatten();
        if started.is_some() {
            return Ok(started);
        }
    }
    Ok(None)
}

/// Deals with the company's next run, and returns it if it has started. The queue's lock makes one server the winner.
async fn advance(service: &Service, company_id: CompanyId) -> ApiResult<Option<Claimed>> {
    let mut tx = Transaction::for_job(service, company_id, Lock::Shared).await?;
    tx.take(PartLock::Queue(company_id)).await?;
    let Some(due) = next_due(&mut *tx, Some(company_id), &[]).await? else {
        tx.discard().await?;
        return Ok(None);
    };
    tx.take(PartLock::Run(due.id)).await?;
    if let Some(issue_id) = due.issue_id {
        tx.take(PartLock::Task(issue_id)).await?;
    }
    match starting::try_to_start(service, &mut tx, due.id).await? {
        Outcome::Started(claimed) => {
            tx.commit().await?;
            Ok(Some(*claimed))
        }
        Outcome::SetAside => {
            tx.commit().await?;
            Ok(None)
        }
        Outcome::Overtaken => {
            tx.discard().await?;
            Ok(None)
        }
    }
}

struct DueRun {
    id: RunId,
    company_id: CompanyId,
    issue_id: Option<IssueId>,
}

async fn next_due(
    db: impl PgExecutor<'_>,
    only_company: Option<CompanyId>,
    busy_companies: &[CompanyId],
) -> ApiResult<Option<DueRun>> {
    let due = sqlx::query_file_as!(
        DueRun,
        "src/domains/runs/next_due.sql",
        only_company as _,
        busy_companies as _
    );
    Ok(due.fetch_optional(db).await?)
}
