//! The folders that runs work in: which one a run gets, and their removal.

use std::io::ErrorKind;
use std::path::PathBuf;

use foldback_model::runs::RunEventKind;
use foldback_model::{ApiResult, IssueId, RepositoryId, RunId, WorkspaceId};
use serde_json::json;
use sqlx::{PgConnection, PgExecutor};

use super::records;
use super::working_copy::{self, WorkingCopy};
use crate::kernel::{Change, Service, restrictions};

const PASSED_OVER: &str = "Your working folder is new. Files from earlier runs are not in it, \
    because their folder has held work that this run cannot read.";
const OTHER_REPOSITORY: &str = "The task's repository has changed, so your working folder is not that of its last run. \
    That one is kept, and people can download its files.";

/// Where a run with a task would work.
#[derive(PartialEq)]
pub(super) struct RunWorkspace {
    /// None if the run needs a new folder.
    pub id: Option<WorkspaceId>,
    /// The top of the task's tree.
    root_id: IssueId,
    root_identifier: String,
    /// Whether the tree has a folder that the run may not see.
    passed_over: bool,
    /// Whether the task last worked with another repository than its project has now, or without one.
    has_changed_repository: bool,
    repository_id: Option<RepositoryId>,
    /// Another run in the folder, where either could be served what the other cannot read.
    pub blocking_run_id: Option<RunId>,
}

/// The folder that a run was given.
pub(super) struct Provided {
    pub path: PathBuf,
    pub working_copy: Option<WorkingCopy>,
    /// Why it is not the folder that the agent may expect.
    pub why_new: Option<&'static str>,
}

#[derive(Clone, Copy, strum::IntoStaticStr)]
pub(super) enum Phase {
    #[strum(serialize = "workspace_provision")]
    Provision,
    #[strum(serialize = "checkout_prepare")]
    Checkout,
    #[strum(serialize = "branch_update")]
    BranchUpdate,
    #[strum(serialize = "workspace_teardown")]
    Teardown,
}

/// What to log about an operation on a folder, whether or not it succeeded.
type Outcome = Result<String, String>;

pub(super) fn path_of(service: &Service, id: WorkspaceId) -> PathBuf {
    service.settings.workspaces.join(id.to_string())
}

pub(super) fn store_of(service: &Service, id: WorkspaceId) -> PathBuf {
    service.settings.stores.join(format!("{id}.git"))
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
) -> ApiResult<Result<Provided, String>> {
    let id = occupy(db, run_id, &workspace).await?;
    let why_new = warn_of_new_folder(db, run_id, &workspace).await?;
    let path = path_of(service, id);
    let outcome = match tokio::fs::create_dir_all(&path).await {
        Ok(()) => Ok(format!("Using {}", path.display())),
        Err(error) => Err(format!("Cannot create the workspace: {error}")),
    };
    record(&mut *db, id, Some(run_id), Phase::Provision, &outcome).await?;
    let mut working_copy = None;
    if let Some(repository_id) = workspace.repository_id {
        let root = &workspace.root_identifier;
        working_copy =
            Some(working_copy::provide(service, db, run_id, id, repository_id, root).await?);
    }
    Ok(outcome.map(|_| Provided {
        path,
        working_copy,
        why_new,
    }))
}

/// Returns what to tell the agent, if the run does not get the folder that it would have had.
async fn warn_of_new_folder(
    db: &mut PgConnection,
    run_id: RunId,
    workspace: &RunWorkspace,
) -> ApiResult<Option<&'static str>> {
    let (warning, for_agent) = if workspace.passed_over {
        let warning = "This run has a folder of its own, \
            because the tree's other one has held work that this run cannot read";
        (warning, PASSED_OVER)
    } else if workspace.has_changed_repository {
        let warning = "This run has another folder than the task's last one, because the task's repository has changed. \
            The earlier folder keeps its files";
        (warning, OTHER_REPOSITORY)
    } else {
        return Ok(None);
    };
    records::note(db, run_id, RunEventKind::Warning, warning, json!({})).await?;
    Ok(Some(for_agent))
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

/// For tasks that are being deleted. Their folders stay until someone archives them, which the caller then may.
pub(super) async fn leave_to_caller(change: &mut Change, issue_ids: &[IssueId]) -> ApiResult<()> {
    sqlx::query!(
        "UPDATE execution_workspaces SET keeper_user_id = $2 WHERE source_issue_id = ANY ($1) AND status = 'active'",
        issue_ids as _,
        change.member.user_id(),
    )
    .execute(&mut *change.tx)
    .await?;
    Ok(())
}

pub(super) async fn remove(service: &Service, id: WorkspaceId) -> ApiResult<()> {
    let path = path_of(service, id);
    let store = store_of(service, id);
    let mut outcome = Ok(format!("Removed {}", path.display()));
    // A crash may have left a checkout's draft, or what was on its way into the store.
    for folder in [
        path.with_extension("draft"),
        store.with_extension("exchange"),
        store.clone(),
        path,
    ] {
        if let Err(error) = tokio::fs::remove_dir_all(&folder).await
            && error.kind() != ErrorKind::NotFound
        {
            outcome = Err(format!("Cannot remove {}: {error}", folder.display()));
        }
    }
    for lock in ["lock", "present"] {
        let _ = tokio::fs::remove_file(store.with_extension(lock)).await;
    }
    record(&service.pool, id, None, Phase::Teardown, &outcome).await
}

/// A run with such a record has done something, even if it changed no task.
pub(crate) async fn record_branch_update(
    db: &mut PgConnection,
    workspace_id: WorkspaceId,
    run_id: RunId,
    log: String,
) -> ApiResult<()> {
    record(
        db,
        workspace_id,
        Some(run_id),
        Phase::BranchUpdate,
        &Ok(log),
    )
    .await
}

pub(super) async fn record(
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
