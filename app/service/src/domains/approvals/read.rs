//! Reading approvals.

use foldback_model::approvals::{Approval, ApprovalPath, ListApprovals};
use foldback_model::{AgentId, ApiResult};
use sqlx::PgExecutor;

use crate::kernel::paging::{Age, Window};
use crate::kernel::{Caller, Member, Page, Permission};

pub async fn list_approvals(caller: &Caller, input: ListApprovals) -> ApiResult<Page<Approval>> {
    let member = caller.member(input.company_id, Permission::Reader)?;
    let window = Window::newest(input.limit, input.offset, &input.cursor)?;
    let query = query_approvals!(
        "SELECT",
        "FROM readable_approvals($1) a
         WHERE (cardinality($2::approval_status[]) = 0 OR status = ANY ($2)) AND (created_at, id) < ($3, $4)
         ORDER BY a.created_at DESC, a.id DESC LIMIT $5 OFFSET $6",
        member.reader() as _,
        &input.status as _,
        window.after.time(),
        window.after.id(),
        window.fetch,
        window.offset,
    );
    let key = |approval: &Approval| Age::new(approval.created_at, approval.id);
    let mut page = window.bounded_page(query.fetch(caller.pool()), key).await?;
    for approval in &mut page.items {
        member.trim_payload(approval);
    }
    Ok(page)
}

pub async fn get_approval(caller: &Caller, input: ApprovalPath) -> ApiResult<Approval> {
    Ok(caller.approval(input.id).await?.into_inner())
}

/// The approval that hires this agent, if there is one that the member can read.
pub(crate) async fn of_hire(
    db: impl PgExecutor<'_>,
    member: &Member,
    agent_id: AgentId,
) -> ApiResult<Option<Approval>> {
    let query = query_approvals!(
        "SELECT",
        "FROM readable_approvals($1) a WHERE hired_agent_id = $2",
        member.reader() as _,
        agent_id as _,
    );
    let mut found = query.fetch_optional(db).await?;
    if let Some(approval) = &mut found {
        member.trim_payload(approval);
    }
    Ok(found)
}
