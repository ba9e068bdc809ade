//! Reading and changing workspaces, and the record of what was done to them.

use foldback_model::{
    ApiError, ApiResult, ErrorCode, ExecutionWorkspace, GetLog, ListOperations, ListWorkspaces,
    Log, LogLine, LogStream, Patch, RecordPath, Role, UpdateWorkspace, WorkspaceOperation,
    WorkspaceStatus,
};
use serde_json::json;
use sqlx::PgExecutor;
use uuid::Uuid;

use super::folders::{self, folder};
use crate::access::{Change, Lock, Member, Need, needs};
use crate::paging::{Age, Window};
use crate::{Caller, Page, Service};

const NOUN: &str = "Workspace";

/// `only` is a workspace, or a task that it is for or that a run in it was about.
async fn readable(
    service: &Service,
    db: impl PgExecutor<'_>,
    member: &Member,
    (only, status): (Option<Uuid>, Option<WorkspaceStatus>),
    window: &Window<Age>,
) -> ApiResult<Vec<ExecutionWorkspace>> {
    let rows = sqlx::query!(
        "SELECT w.* FROM execution_workspaces w WHERE company_id = $1 AND status = coalesce($5, status) AND needs_are_met(w.id, $2, $3)
             AND ($4::uuid IS NULL OR $4 IN (id, source_issue_id) OR id IN (
                 SELECT workspace_id FROM runs WHERE issue_id = $4
             ))
             AND (created_at, id) < ($6, $7) ORDER BY created_at DESC, id DESC LIMIT $8 OFFSET $9",
        member.company_id(),
        member.user_id(),
        member.agent_id(),
        only,
        status,
        window.after.time(),
        window.after.id(),
        window.fetch,
        window.offset,
    );
    let workspaces = rows.map(|row| ExecutionWorkspace {
        id: row.id,
        company_id: row.company_id,
        source_issue_id: row.source_issue_id,
        name: row.name,
        status: row.status,
        cwd: folder(service, row.id).display().to_string(),
        last_used_at: row.last_used_at,
        created_at: row.created_at,
    });
    Ok(workspaces.fetch_all(db).await?)
}

async fn find(
    service: &Service,
    db: impl PgExecutor<'_>,
    member: &Member,
    id: Uuid,
) -> ApiResult<ExecutionWorkspace> {
    let found = readable(service, db, member, (Some(id), None), &Window::latest()).await?;
    found
        .into_iter()
        .find(|workspace| workspace.id == id)
        .ok_or_else(|| ApiError::not_found(NOUN))
}

pub async fn get_execution_workspace(
    caller: &Caller,
    input: RecordPath,
) -> ApiResult<ExecutionWorkspace> {
    let company_id = sqlx::query_scalar!(
        "SELECT company_id FROM execution_workspaces WHERE id = $1",
        input.id
    );
    let member = caller.member_holding(company_id.fetch_optional(caller.pool()).await?, NOUN)?;
    find(caller.service(), caller.pool(), &member, input.id).await
}

pub async fn list_execution_workspaces(
    caller: &Caller,
    input: ListWorkspaces,
) -> ApiResult<Page<ExecutionWorkspace>> {
    let member = caller.member(input.company_id, Need::Reader)?;
    let window = Window::newest(input.limit, input.offset, &input.cursor)?;
    let task = match input.issue_id {
        Some(task) => Some(
            member
                .readable_among(caller.pool(), &[task])
                .await?
                .pop()
                .unwrap_or_default()
                .0,
        ),
        None => None,
    };
    let workspaces = readable(
        caller.service(),
        caller.pool(),
        &member,
        (task, input.status),
        &window,
    )
    .await?;
    Ok(window.page(workspaces, |workspace| {
        Age::new(workspace.created_at, workspace.id)
    }))
}

pub async fn update_execution_workspace(
    caller: &Caller,
    input: UpdateWorkspace,
) -> ApiResult<ExecutionWorkspace> {
    let service = caller.service();
    let id = input.id;
    let company_id = get_execution_workspace(caller, RecordPath { id })
        .await?
        .company_id;
    let mut change = caller
        .change(company_id, Lock::Exclusive, Need::Board)
        .await?;
    let before = find(service, &mut *change.tx, &change.member, id).await?;
    let source = match &input.source_issue_id {
        Patch::Set(reference) => Some(change.issue(reference).await?.id),
        Patch::Clear => None,
        Patch::Keep => before.source_issue_id,
    };
    require_keeper(&mut change, &before).await?;
    if let Some(id) = source.filter(|id| Some(*id) != before.source_issue_id) {
        // It could take the place of that task's own folder.
        change.issue(&id.into()).await?.managed()?;
    }
    let archives = match (before.status, input.status) {
        (WorkspaceStatus::Archived, Some(WorkspaceStatus::Active)) => {
            return Err(ErrorCode::Unsupported
                .because("An archived workspace's files are gone; the next run makes a new one"));
        }
        (status, wanted) => wanted.is_some_and(|wanted| wanted != status),
    };
    let busy = sqlx::query!(
        "SELECT FROM runs WHERE status = 'running' AND workspace_id = $1",
        id
    );
    if archives && busy.execute(&mut *change.tx).await?.rows_affected() > 0 {
        return Err(ErrorCode::NotEmpty.because("A run is working in this workspace"));
    }
    sqlx::query!(
        "UPDATE execution_workspaces SET name = coalesce($3, name), status = coalesce($4, status), source_issue_id = $5,
             keeper_user_id = CASE WHEN $5::uuid IS NULL THEN $2 WHEN $5 = source_issue_id THEN keeper_user_id END
         WHERE id = $1",
        id,
        caller.user_id(),
        input.name.as_deref(),
        input.status,
        source,
    )
    .execute(&mut *change.tx)
    .await?;
    needs::add(&mut change, id, source.as_slice()).await?;
    change.audit(
        if archives {
            "workspace.archived"
        } else {
            "workspace.updated"
        },
        id,
        json!({}),
    );
    let workspace = find(service, &mut *change.tx, &change.member, id).await?;
    change.commit().await?;
    if archives {
        folders::remove(service, id).await?;
    }
    Ok(workspace)
}

/// A manager of its task. Once it has none, whoever left it so, or an admin.
async fn require_keeper(change: &mut Change, workspace: &ExecutionWorkspace) -> ApiResult<()> {
    let keeper = sqlx::query_scalar!(
        "SELECT keeper_user_id FROM execution_workspaces WHERE id = $1",
        workspace.id
    );
    let is_keeper =
        keeper.fetch_one(&mut *change.tx).await?.as_deref() == Some(change.member.user_id());
    let managed = change
        .managed_among(workspace.source_issue_id.as_slice())
        .await?;
    if is_keeper || !managed.is_empty() || change.member.role() >= Role::Admin {
        return Ok(());
    }
    Err(ErrorCode::ManagerRequired
        .because("Only a manager of its task changes or archives a workspace"))
}

/// `of` is an operation, its run or its workspace.
async fn operations(
    caller: &Caller,
    member: &Member,
    of: Uuid,
    window: &Window<Age>,
) -> ApiResult<Page<WorkspaceOperation>> {
    let operations = sqlx::query_as!(
        WorkspaceOperation,
        r#"SELECT id, company_id, workspace_id AS execution_workspace_id, run_id AS heartbeat_run_id, phase, log AS stdout_excerpt,
               CASE WHEN succeeded THEN 'succeeded' ELSE 'failed' END AS "status!", created_at
           FROM workspace_operations o
           WHERE company_id = $1 AND needs_are_met(coalesce(run_id, workspace_id), $2, $3) AND (id = $4 OR run_id = $4 OR workspace_id = $4) AND (created_at, id) < ($5, $6)
           ORDER BY created_at DESC, id DESC LIMIT $7 OFFSET $8"#,
        member.company_id(),
        member.user_id(),
        member.agent_id(),
        of,
        window.after.time(),
        window.after.id(),
        window.fetch,
        window.offset,
    );
    Ok(
        window.page(operations.fetch_all(caller.pool()).await?, |operation| {
            Age::new(operation.created_at, operation.id)
        }),
    )
}

pub async fn list_run_operations(
    caller: &Caller,
    input: ListOperations,
) -> ApiResult<Page<WorkspaceOperation>> {
    let run = caller.run(input.id).await?;
    operations(
        caller,
        run.member(),
        run.id,
        &Window::newest(input.limit, input.offset, &input.cursor)?,
    )
    .await
}

pub async fn list_workspace_operations(
    caller: &Caller,
    input: ListOperations,
) -> ApiResult<Page<WorkspaceOperation>> {
    let member = caller.member(
        get_execution_workspace(caller, RecordPath { id: input.id })
            .await?
            .company_id,
        Need::Reader,
    )?;
    operations(
        caller,
        &member,
        input.id,
        &Window::newest(input.limit, input.offset, &input.cursor)?,
    )
    .await
}

pub async fn get_operation_log(caller: &Caller, input: GetLog) -> ApiResult<Log> {
    let company_id = sqlx::query_scalar!(
        "SELECT company_id FROM workspace_operations WHERE id = $1",
        input.id
    );
    let member =
        caller.member_holding(company_id.fetch_optional(caller.pool()).await?, "Operation")?;
    let operation = operations(caller, &member, input.id, &Window::latest())
        .await?
        .items
        .pop()
        .ok_or_else(|| ApiError::not_found("Operation"))?;
    let line = LogLine {
        ts: operation.created_at,
        stream: LogStream::System,
        chunk: operation.stdout_excerpt,
        seq: 1,
    };
    let content = Some(format!("{}\n", json!(line))).filter(|line| {
        input
            .offset
            .is_none_or(|offset| (offset.get() as usize) < line.len())
    });
    Ok(Log {
        run_id: operation.heartbeat_run_id,
        store: "database".into(),
        log_ref: operation.id,
        content: content.unwrap_or_default(),
        next_offset: None,
    })
}
