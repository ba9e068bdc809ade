//! A workspace is as private as all the work that its runs were served.

use foldback_model::runs::{ExecutionWorkspace, ListWorkspaces, WorkspaceStatus};
use foldback_model::{ApiError, ApiResult, CompanyId, IssueId, RecordPath, Time, WorkspaceId};
use sqlx::PgExecutor;

use crate::domains::runs::folders;
use crate::kernel::paging::{Age, Window};
use crate::kernel::{Caller, Member, Page, Permission, Service};

const NOUN: &str = "Workspace";

struct Row {
    id: WorkspaceId,
    company_id: CompanyId,
    source_issue_id: Option<IssueId>,
    name: String,
    status: WorkspaceStatus,
    last_used_at: Time,
    created_at: Time,
}

impl Row {
    fn into_reply(self, service: &Service) -> ExecutionWorkspace {
        ExecutionWorkspace {
            id: self.id,
            company_id: self.company_id,
            source_issue_id: self.source_issue_id,
            name: self.name,
            status: self.status,
            cwd: folders::path_of(service, self.id).display().to_string(),
            last_used_at: self.last_used_at,
            created_at: self.created_at,
        }
    }
}

pub async fn get_execution_workspace(
    caller: &Caller,
    input: RecordPath<WorkspaceId>,
) -> ApiResult<ExecutionWorkspace> {
    let (_, workspace) = open(caller, input.id).await?;
    Ok(workspace)
}

/// A workspace that a request named by its id, and the caller's standing in its company.
pub(crate) async fn open(
    caller: &Caller,
    id: WorkspaceId,
) -> ApiResult<(Member, ExecutionWorkspace)> {
    let company_id = sqlx::query_scalar!(
        "SELECT company_id FROM execution_workspaces WHERE id = $1",
        id as _
    )
    .fetch_optional(caller.pool())
    .await?;
    let member = caller.member_holding(company_id, NOUN)?;
    let workspace = find(caller.service(), caller.pool(), &member, id).await?;
    Ok((member, workspace))
}

pub(super) async fn find(
    service: &Service,
    db: impl PgExecutor<'_>,
    member: &Member,
    id: WorkspaceId,
) -> ApiResult<ExecutionWorkspace> {
    let row = sqlx::query_as!(
        Row,
        "SELECT id, company_id, source_issue_id, name, status, last_used_at, created_at FROM execution_workspaces
         WHERE company_id = $2 AND id = $3 AND meets_restrictions($1, id)",
        member.reader() as _,
        member.company_id() as _,
        id as _,
    )
    .fetch_optional(db)
    .await?;
    let row = row.ok_or_else(|| ApiError::not_found(NOUN))?;
    Ok(row.into_reply(service))
}

pub async fn list_execution_workspaces(
    caller: &Caller,
    input: ListWorkspaces,
) -> ApiResult<Page<ExecutionWorkspace>> {
    let member = caller.member(input.company_id, Permission::Reader)?;
    let window = Window::newest(input.limit, input.offset, &input.cursor)?;
    let mut issue_id = None;
    if let Some(reference) = input.issue_id {
        let mut found = member.readable_among(caller.pool(), &[reference]).await?;
        let Some(task) = found.pop() else {
            return Ok(Page::default());
        };
        issue_id = Some(task.id);
    }
    let rows = sqlx::query_as!(
        Row,
        "SELECT id, company_id, source_issue_id, name, status, last_used_at, created_at FROM execution_workspaces
         WHERE company_id = $2 AND status = coalesce($4, status) AND meets_restrictions($1, id)
             AND ($3::uuid IS NULL OR source_issue_id = $3 OR id IN (SELECT workspace_id FROM runs WHERE issue_id = $3))
             AND (created_at, id) < ($5, $6)
         ORDER BY created_at DESC, id DESC LIMIT $7 OFFSET $8",
        member.reader() as _,
        member.company_id() as _,
        issue_id as _,
        input.status,
        window.after.time(),
        window.after.id(),
        window.fetch,
        window.offset,
    )
    .fetch_all(caller.pool())
    .await?;
    let page = window.page(rows, |row| Age::new(row.created_at, row.id));
    Ok(page.map(|row| row.into_reply(caller.service())))
}
