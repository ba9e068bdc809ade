//! The payloads and notes that an approval had before.

use foldback_model::ApiResult;
use foldback_model::approvals::{ApprovalRevision, HireRequest, ListApprovalRevisions};

use crate::kernel::paging::Window;
use crate::kernel::{Caller, Page};

pub async fn list_approval_revisions(
    caller: &Caller,
    input: ListApprovalRevisions,
) -> ApiResult<Page<ApprovalRevision>> {
    let window = Window::new(input.limit, input.offset, &input.cursor, i32::MAX)?;
    let approval = caller.approval(input.id).await?;
    let revisions = sqlx::query_as!(
        ApprovalRevision,
        "SELECT approval_id, revision_number, payload, decision_note, decided_by_user_id, decided_at, replaced_at
         FROM approval_revisions WHERE approval_id = $1 AND revision_number < $2
         ORDER BY revision_number DESC LIMIT $3 OFFSET $4",
        approval.id as _,
        window.after,
        window.fetch,
        window.offset,
    )
    .fetch(caller.pool());
    let mut page = window
        .bounded_page(revisions, |revision| revision.revision_number)
        .await?;
    if approval.member().is_peer_of_hire(&approval) {
        for revision in &mut page.items {
            HireRequest::drop_settings(&mut revision.payload);
        }
    }
    Ok(page)
}
