//! The folders that runs work in: which one a run gets, and their removal.

use std::io::ErrorKind;
use std::path::PathBuf;

use foldback_model::ApiResult;
use serde_json::json;
use sqlx::PgConnection;
use uuid::Uuid;

use super::records;
use crate::Service;
use crate::access::{Change, needs};

pub(super) fn folder(service: &Service, id: Uuid) -> PathBuf {
    service.settings.workspaces.join(id.to_string())
}

/// Where a run with a task would work.
pub(super) struct Choice {
    /// The top of the task's tree.
    root_id: Uuid,
    root_identifier: String,
    /// None if the run needs a new folder.
    workspace_id: Option<Uuid>,
    /// Whether the tree has a folder that the run may not see.
    passed_over: bool,
    /// Another run in the folder, where either could be served what the other may not read.
    pub blocking_run_id: Option<Uuid>,
}

pub(super) async fn choose(db: &mut PgConnection, run_id: Uuid) -> ApiResult<Option<Choice>> {
    let choice = sqlx::query_file_as!(Choice, "src/runs/choose_folder.sql", run_id);
    Ok(choice.fetch_optional(db).await?)
}

/// Gives a run the folder of its task's tree. The two take on each other's needs.
pub(super) async fn provide(
    service: &Service,
    db: &mut PgConnection,
    run_id: Uuid,
) -> ApiResult<Result<Option<PathBuf>, String>> {
    let Some(choice) = choose(db, run_id).await? else {
        return Ok(Ok(None));
    };
    let id = choice.workspace_id.unwrap_or_else(Uuid::new_v4);
    sqlx::query!(
        "WITH used AS (
             INSERT INTO execution_workspaces (id, company_id, source_issue_id, name) SELECT $2, company_id, $3, $4 FROM runs WHERE id = $1
             ON CONFLICT (id) DO UPDATE SET last_used_at = now()
         )
         UPDATE runs SET workspace_id = $2 WHERE id = $1",
        run_id,
        id,
        choice.root_id,
        choice.root_identifier,
    )
    .execute(&mut *db)
    .await?;
    let mut served = vec![run_id, id];
    if choice.workspace_id.is_none() {
        served.push(choice.root_id);
    }
    needs::add_to_run(db, run_id, &served).await?;
    if choice.passed_over {
        let warning = "This run has a folder of its own, because the tree's other one has held work that its agent or person cannot read";
        records::note(&mut *db, run_id, "warning", warning, json!({})).await?;
    }
    let path = folder(service, id);
    let outcome = tokio::fs::create_dir_all(&path)
        .await
        .map(|()| format!("Using {}", path.display()))
        .map_err(|error| format!("Cannot create the workspace: {error}"));
    record(db, id, Some(run_id), "workspace_provision", &outcome).await?;
    Ok(outcome.map(|_| Some(path)))
}

/// An operation needs what its run needs, now and later. One without a run needs what the workspace does.
async fn record(
    db: &mut PgConnection,
    workspace_id: Uuid,
    run_id: Option<Uuid>,
    phase: &str,
    outcome: &Result<String, String>,
) -> ApiResult<()> {
    let (Ok(log) | Err(log)) = outcome;
    sqlx::query!(
        "INSERT INTO workspace_operations (company_id, workspace_id, run_id, phase, succeeded, log)
         SELECT company_id, id, $2, $3, $4, $5 FROM execution_workspaces WHERE id = $1",
        workspace_id,
        run_id,
        phase,
        outcome.is_ok(),
        log,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// For a task that is being deleted. Its folders stay until someone archives them, which the caller then may.
pub(crate) async fn leave_to_caller(change: &mut Change, issue_id: Uuid) -> ApiResult<()> {
    sqlx::query!(
        "UPDATE execution_workspaces SET keeper_user_id = $2 WHERE source_issue_id = $1 AND status = 'active'",
        issue_id,
        change.member.user_id(),
    )
    .execute(&mut *change.tx)
    .await?;
    Ok(())
}

pub(super) async fn remove(service: &Service, id: Uuid) -> ApiResult<()> {
    let path = folder(service, id);
    let outcome = match tokio::fs::remove_dir_all(&path).await {
        Err(error) if error.kind() != ErrorKind::NotFound => {
            Err(format!("Cannot remove {}: {error}", path.display()))
        }
        _ => Ok(format!("Removed {}", path.display())),
    };
    record(
        &mut *service.pool.acquire().await?,
        id,
        None,
        "workspace_teardown",
        &outcome,
    )
    .await
}
