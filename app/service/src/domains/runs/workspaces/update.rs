//! Renaming a workspace, giving it to another task, and archiving it.

use foldback_model::companies::Role;
use foldback_model::runs::{ExecutionWorkspace, UpdateWorkspace, WorkspaceStatus};
use foldback_model::{ApiResult, ErrorCode, Event, IssueId, Patch, ScopeId, WorkspaceId};

use super::reading::{find, open};
use crate::domains::runs::folders;
use crate::kernel::{Caller, Change, Lock, Permission, restrictions};

pub async fn update_execution_workspace(
    caller: &Caller,
    input: UpdateWorkspace,
) -> ApiResult<ExecutionWorkspace> {
    let service = caller.service();
    let id = input.id;
    let (member, _) = open(caller, id).await?;
    let mut change = caller
        .change(member.company_id(), Lock::Exclusive, Permission::Board)
        .await?;
    let before = find(service, &mut *change.tx, &change.member, id).await?;
    let source_id = match &input.source_issue_id {
        Patch::Set(reference) => Some(change.issue(reference).await?.id),
        Patch::Clear => None,
        Patch::Keep => before.source_issue_id,
    };

    require_keeper(&mut change, &before).await?;
    if let Some(issue_id) = source_id
        && source_id != before.source_issue_id
    {
        // The workspace could take the place of that task's own folder.
        change.issue(&issue_id.into()).await?.managed()?;
    }
    let archives = is_archiving(before.status, input.status)?;
    if archives {
        require_idle(&mut change, id).await?;
    }

    store(&mut change, &input, source_id).await?;
    if archives {
        forget_branch(&mut change, id).await?;
        change.emit(Event::WorkspaceArchived { id });
    } else {
        change.emit(Event::WorkspaceUpdated { id });
    }
    let workspace = find(service, &mut *change.tx, &change.member, id).await?;
    change.commit().await?;
    if archives {
        folders::remove(service, id).await?;
    }
    Ok(workspace)
}

/// Passes a manager of its task, or an admin. Once it has no task, also whoever left it without one.
async fn require_keeper(change: &mut Change, workspace: &ExecutionWorkspace) -> ApiResult<()> {
    let keeper_id = sqlx::query_scalar!(
        "SELECT keeper_user_id FROM execution_workspaces WHERE id = $1",
        workspace.id as _,
    )
    .fetch_one(&mut *change.tx)
    .await?;
    let is_keeper = keeper_id.as_deref() == Some(change.member.user_id());
    let task = workspace.source_issue_id.map(ScopeId::from);
    let managed = change.managed_among(task.as_slice()).await?;
    if is_keeper || !managed.is_empty() || change.member.role() >= Role::Admin {
        return Ok(());
    }
    Err(ErrorCode::ManagerRequired
        .because("Only a manager of its task changes or archives a workspace"))
}

/// Refuses the opposite change.
fn is_archiving(status: WorkspaceStatus, wanted: Option<WorkspaceStatus>) -> ApiResult<bool> {
    match (status, wanted) {
        (WorkspaceStatus::Active, Some(WorkspaceStatus::Archived)) => Ok(true),
        (WorkspaceStatus::Archived, Some(WorkspaceStatus::Active)) => Err(ErrorCode::Unsupported
            .because("An archived workspace's files are gone; the next run makes a new one")),
        _ => Ok(false),
    }
}

async fn require_idle(change: &mut Change, id: WorkspaceId) -> ApiResult<()> {
    let is_busy = sqlx::query_scalar!(
        r#"SELECT EXISTS (SELECT FROM runs WHERE status = 'running' AND workspace_id = $1) AS "is_busy!""#,
        id as _,
    )
    .fetch_one(&mut *change.tx)
    .await?;
    if is_busy {
        return Err(ErrorCode::NotEmpty.because("A run is working in this workspace"));
    }
    Ok(())
}

/// Its diff quotes the files, so it goes with them. What was pushed stays at the remote.
async fn forget_branch(change: &mut Change, id: WorkspaceId) -> ApiResult<()> {
    sqlx::query!("DELETE FROM branches WHERE workspace_id = $1", id as _)
        .execute(&mut *change.tx)
        .await?;
    Ok(())
}

/// A workspace that is left without a task is kept by the caller. A new task restricts it from now on.
async fn store(
    change: &mut Change,
    input: &UpdateWorkspace,
    source_id: Option<IssueId>,
) -> ApiResult<()> {
    sqlx::query!(
        "UPDATE execution_workspaces SET name = coalesce($3, name), status = coalesce($4, status), source_issue_id = $5,
             keeper_user_id = CASE WHEN $5::uuid IS NULL THEN $2 WHEN $5 = source_issue_id THEN keeper_user_id END
         WHERE id = $1",
        input.id as _,
        change.member.user_id(),
        input.name.as_deref(),
        input.status,
        source_id as _,
    )
    .execute(&mut *change.tx)
    .await?;
    let task = source_id.map(IssueId::uuid);
    restrictions::add(change, input.id.uuid(), task.as_slice()).await
}
