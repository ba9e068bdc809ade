//! The one place that writes an approval's status.

use foldback_model::approvals::ApprovalStatus::{
    self, Approved, Cancelled, Pending, Rejected, RevisionRequested,
};
use foldback_model::{ApiResult, ApprovalId, Event};
use sqlx::PgConnection;

use crate::kernel::Change;

/// Stores the status as the member's doing, and logs it.
pub(crate) async fn write_status(
    change: &mut Change,
    id: ApprovalId,
    status: ApprovalStatus,
    note: Option<&str>,
) -> ApiResult<()> {
    let decided_by = match status {
        Pending | Cancelled => None,
        RevisionRequested | Approved | Rejected => change.member.person_id(),
    };
    store_status(&mut change.tx, id, status, note, decided_by).await?;
    let event = match status {
        Pending => Event::ApprovalResubmitted { id },
        RevisionRequested => Event::ApprovalRevisionRequested { id },
        Approved => Event::ApprovalApproved { id },
        Rejected => Event::ApprovalRejected { id },
        Cancelled => Event::ApprovalCancelled { id },
    };
    change.emit(event);
    Ok(())
}

/// Keeps the present payload and note as a revision, unless the approval is pending and so has had no answer yet.
/// The caller emits the event.
pub(crate) async fn store_status(
    db: &mut PgConnection,
    id: ApprovalId,
    status: ApprovalStatus,
    note: Option<&str>,
    decided_by_user_id: Option<&str>,
) -> ApiResult<()> {
    sqlx::query!(
        "WITH kept AS (
             INSERT INTO approval_revisions
             SELECT company_id, id, 1 + (SELECT count(*) FROM approval_revisions WHERE approval_id = $1),
                 payload, decision_note, decided_by_user_id, decided_at
             FROM approvals WHERE id = $1 AND status <> 'pending'
         )
         UPDATE approvals SET status = $2, decision_note = $3, decided_by_user_id = $4, updated_at = now(),
             decided_at = CASE WHEN $2::approval_status <> 'pending' THEN now() END
         WHERE id = $1",
        id as _,
        status as _,
        note,
        decided_by_user_id,
    )
    .execute(db)
    .await?;
    Ok(())
}
