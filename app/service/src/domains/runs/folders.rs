//! The folders that runs work in: which one a run gets, and their removal.

use std::io::ErrorKind;
use std::path::PathBuf;

use foldback_model::runs::RunEventKind;
use foldback_model::{ApiResult, IssueId, RunId, WorkspaceId};
use serde_json::json;
use sqlx::{PgConnection, PgExecutor};

use super::records;
use crate::kernel::{Change, Service, restrictions};

/// Where a run with a task would work.
#[derive(PartialEq)]
pub(super) struct RunWorkspace {
    /// None if the run needs a new folder.
    pub id: Option<WorkspaceId>,
    /// The top of the task's tree.
    root_id: IssueId,
    root_identifier: String,
    /// Whether the tree has a folder that the run may not see.
    pub passed_over: bool,
    /// Another run in the folder, where either could be served what the other cannot read.
    pub blocking_run_id: Option<RunId>,
}

#[derive(Clone, Copy, strum::IntoStaticStr)]
enum Phase {
    #[strum(serialize = "workspace_provision")]
    Provision,
    #[strum(serialize = "workspace_teardown")]
    Teardown,
}

/// What to log about an operation on a folder, whether or not it succeeded.
type Outcome = Result<String, String>;

pub(super) fn path_of(service: &Service, id: WorkspaceId) -> PathBuf {
    service.settings.workspaces.join(id.to_string())
}

/// None for a run without a task.
pub(super) async fn choose(
    db: &mut PgConnection,
    run_id: RunId,
) -> ApiResult<Option<RunWorkspace>> {
    let query = sqlx::query_file_as!(
        RunWorkspace,
        "src/domains/runs/choose_folder.sql",
        run_id as _
    );
    Ok(query.fetch_optional(db).await?)
}

/// Gives a run the folder that was chosen for it. The inner error says why the folder could not be made.
pub(super) async fn provide(
    service: &Service,
    db: &mut PgConnection,
    run_id: RunId,
    workspace: RunWorkspace,
) -> ApiResult<Result<PathBuf, String>> {
    let id = occupy(db, run_id, &workspace).await?;
    if workspace.passed_over {
        let warning = "This run has a folder of its own, \
            because the tree's other one has held work that this run cannot read";
        records::note(&mut *db, run_id, RunEventKind::Warning, warning, json!({})).await?;
    }
    let path = path_of(service, id);
    let outcome = match tokio::fs::create_dir_all(&path).await {
        Ok(()) => Ok(format!("Using {}", path.display())),
        Err(error) => Err(format!("Cannot create the workspace: {error}")),
    };
    record(db, id, Some(run_id), Phase::Provision, &outcome).await?;
    Ok(outcome.map(|_| path))
}

/// Puts the run in the workspace, which is created if it is new. The two take on each other's restrictions.
async fn occupy(
    db: &mut PgConnection,
    run_id: RunId,
    workspace: &RunWorkspace,
) -> ApiResult<WorkspaceId> {
    let id = workspace.id.unwrap_or_else(WorkspaceId::random);
    sqlx::query!(
        "WITH used AS (
             INSERT INTO execution_workspaces (id, company_id, source_issue_id, name)
             SELECT $2, company_id, $3, $4 FROM runs WHERE id = $1
             ON CONFLICT (id) DO UPDATE SET last_used_at = now()
         )
         UPDATE runs SET workspace_id = $2 WHERE id = $1",
        run_id as _,
        id as _,
        workspace.root_id as _,
        workspace.root_identifier,
    )
    .execute(&mut *db)
    .await?;
    let mut served = vec![run_id.uuid(), id.uuid()];
    if workspace.id.is_none() {
        // A new workspace is named after the root.
        served.push(workspace.root_id.uuid());
    }
    restrictions::add_to_run(db, run_id, &served).await?;
    Ok(id)
}

/// For a task that is being deleted. Its folders stay until someone archives them, which the caller then may.
pub(super) async fn leave_to_caller(change: &mut Change, issue_id: IssueId) -> ApiResult<()> {
    sqlx::query!(
        "UPDATE execution_workspaces SET keeper_user_id = $2 WHERE source_issue_id = $1 AND status = 'active'",
        issue_id as _,
        change.member.user_id(),
    )
    .execute(&mut *change.tx)
    .await?;
    Ok(())
}

pub(super) async fn remove(service: &Service, id: WorkspaceId) -> ApiResult<()> {
    let path = path_of(service, id);
    let outcome = match tokio::fs::remove_dir_all(&path).await {
        Err(error) if error.kind() != ErrorKind::NotFound => {
            Err(format!("Cannot remove {}: {error}", path.display()))
        }
        _ => Ok(format!("Removed {}", path.display())),
    };
    record(&service.pool, id, None, Phase::Teardown, &outcome).await
}

async fn record(
    db: impl PgExecutor<'_>,
    workspace_id: WorkspaceId,
    run_id: Option<RunId>,
    phase: Phase,
    outcome: &Outcome,
) -> ApiResult<()> {
    let phase: &str = phase.into();
    let (Ok(log) | Err(log)) = outcome;
    sqlx::query!(
        "INSERT INTO workspace_operations (company_id, workspace_id, run_id, phase, succeeded, log)
         SELECT company_id, id, $2, $3, $4, $5 FROM execution_workspaces WHERE id = $1",
        workspace_id as _,
        run_id as _,
        phase,
        outcome.is_ok(),
        log,
    )
    .execute(db)
    .await?;
    Ok(())
}
