//! The queue of pushes, which is kept in the branches' own rows.
//!
//! A branch is queued while it has `push_due_at`. With `push_commit`, a person asked for that commit. Without it, the
//! push is automatic, and sends whatever is newest.

use std::time::Duration;

use foldback_model::{ApiResult, CompanyId, Event, Time, WorkspaceId};
use sqlx::PgConnection;
use uuid::Uuid;

use crate::kernel::{Actor, Lock, Service, Transaction};

pub(super) const LEASE: Duration = Duration::from_secs(30);
/// The wait after each failed attempt. After the next one, a person is told.
const BACK_OFF_SECONDS: [f64; 4] = [10.0, 60.0, 300.0, 1800.0];

/// One attempt, which this server has the lease on.
pub struct DuePush {
    pub(super) service: Service,
    pub(super) id: WorkspaceId,
    company_id: CompanyId,
    lease: Uuid,
    /// It changes if the branch is queued anew meanwhile.
    due_at: Time,
    /// Counting this one.
    attempts: i32,
}

pub(super) enum Outcome {
    Pushed(String),
    /// The branch is no longer to be pushed, and nothing went wrong.
    Withdrawn,
    Postponed(String),
    Failed(String),
}

/// Call it in the transaction that saves the head. A request for an earlier commit stands, unless this overtakes it.
pub(super) async fn after_new_head(db: &mut PgConnection, id: WorkspaceId) -> ApiResult<()> {
    sqlx::query!(
        "UPDATE branches b SET push_commit = NULL, push_user_id = NULL, push_attempts = 0, push_error = NULL,
             push_failed_at = NULL, push_due_at = CASE WHEN head IS NOT NULL AND pushes_itself(b) THEN clock_timestamp() END
         WHERE workspace_id = $1 AND (push_due_at IS NULL OR push_commit IS NULL OR pushes_itself(b))",
        id as _,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// False if `commit` is not the head.
pub(super) async fn request(
    db: &mut PgConnection,
    id: WorkspaceId,
    commit: &str,
    user_id: &str,
) -> ApiResult<bool> {
    let query = sqlx::query!(
        "UPDATE branches SET push_commit = $2, push_user_id = $3, push_due_at = clock_timestamp(), push_attempts = 0,
             push_error = NULL, push_failed_at = NULL
         WHERE workspace_id = $1 AND head = $2",
        id as _,
        commit,
        user_id,
    );
    Ok(query.execute(db).await?.rows_affected() > 0)
}

pub async fn claim_push(service: &Service) -> ApiResult<Option<DuePush>> {
    let lease = Uuid::new_v4();
    let claimed = sqlx::query!(
        r#"UPDATE branches SET push_lease = $1, push_lease_ends_at = now() + make_interval(secs => $2),
             push_attempts = push_attempts + 1
         WHERE workspace_id = (
             SELECT workspace_id FROM branches
             WHERE push_due_at <= now() AND (push_lease_ends_at IS NULL OR push_lease_ends_at <= now())
             ORDER BY push_due_at LIMIT 1 FOR UPDATE SKIP LOCKED
         )
         RETURNING workspace_id, company_id, push_due_at AS "due_at!", push_attempts"#,
        lease,
        LEASE.as_secs_f64(),
    )
    .fetch_optional(&service.pool)
    .await?;
    Ok(claimed.map(|row| DuePush {
        service: service.clone(),
        id: row.workspace_id,
        company_id: row.company_id,
        lease,
        due_at: row.due_at,
        attempts: row.push_attempts,
    }))
}

impl DuePush {
    /// False if another server has taken it over.
    pub(super) async fn renew(&self) -> ApiResult<bool> {
        let query = sqlx::query!(
            "UPDATE branches SET push_lease_ends_at = now() + make_interval(secs => $3)
             WHERE workspace_id = $1 AND push_lease = $2",
            self.id as _,
            self.lease,
            LEASE.as_secs_f64(),
        );
        Ok(query.execute(&self.service.pool).await?.rows_affected() > 0)
    }

    pub(super) async fn record(&self, outcome: Outcome) -> ApiResult<()> {
        let mut tx = Transaction::locked(&self.service, self.company_id, Lock::Shared).await?;
        if !self.release(&mut tx, &outcome).await? {
            return tx.discard().await;
        }
        let id = self.id;
        let event = match outcome {
            Outcome::Pushed(_) => {
                self.requeue(&mut tx, None, None).await?;
                Some(Event::BranchPushed { id })
            }
            Outcome::Withdrawn => {
                self.requeue(&mut tx, None, None).await?;
                None
            }
            Outcome::Postponed(error) => {
                let wait = self.back_off();
                self.requeue(&mut tx, wait, Some(&error)).await?;
                // The attempts in between change nothing that a reader sees.
                let is_news = self.attempts == 1 || wait.is_none();
                is_news.then_some(Event::PushFailed { id })
            }
            Outcome::Failed(error) => {
                self.requeue(&mut tx, None, Some(&error)).await?;
                Some(Event::PushFailed { id })
            }
        };
        if let Some(event) = event {
            tx.emit(self.company_id, Actor::Server, event);
        }
        tx.commit().await
    }

    fn back_off(&self) -> Option<f64> {
        let earlier_attempts = usize::try_from(self.attempts - 1).ok()?;
        BACK_OFF_SECONDS.get(earlier_attempts).copied()
    }

    /// Ends the lease, and notes what reached the remote. False if the lease was lost.
    async fn release(&self, db: &mut PgConnection, outcome: &Outcome) -> ApiResult<bool> {
        let pushed = match outcome {
            Outcome::Pushed(commit) => Some(commit.as_str()),
            _ => None,
        };
        let query = sqlx::query!(
            "UPDATE branches SET push_lease = NULL, push_lease_ends_at = NULL, pushed_commit = coalesce($3, pushed_commit),
                 pushed_at = CASE WHEN $3 IS NULL THEN pushed_at ELSE now() END
             WHERE workspace_id = $1 AND push_lease = $2",
            self.id as _,
            self.lease,
            pushed,
        );
        Ok(query.execute(db).await?.rows_affected() > 0)
    }

    /// Without a wait, the branch leaves the queue. One that was queued anew meanwhile is left as it is.
    /// Someone who may no longer push it is forgotten then, so that a failure goes to its task's owner.
    /// A failure is not noted if the remote has the head already, because no button would clear it.
    async fn requeue(
        &self,
        db: &mut PgConnection,
        wait_seconds: Option<f64>,
        error: Option<&str>,
    ) -> ApiResult<()> {
        sqlx::query!(
            "UPDATE branches b SET push_due_at = now() + make_interval(secs => $3), push_error = $4,
                 push_failed_at = CASE WHEN $3 IS NULL AND $4::text IS NOT NULL AND head <> coalesce(pushed_commit, '') THEN now() END,
                 push_user_id = CASE WHEN $3 IS NOT NULL OR may_push(as_reader(company_id, push_user_id, NULL), b) THEN push_user_id END
             WHERE workspace_id = $1 AND push_due_at = $2",
            self.id as _,
            self.due_at,
            wait_seconds,
            error,
        )
        .execute(db)
        .await?;
        Ok(())
    }
}
