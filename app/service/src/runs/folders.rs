//! The folders that runs work in: which one a run gets, and their removal.

use std::io::ErrorKind;
use std::path::PathBuf;

use foldback_model::ApiResult;
use serde_json::json;
use sqlx::PgConnection;
use uuid::Uuid;

use super::records;
use crate::Service;
use crate::access::{Change, link_run};

pub(super) fn folder(service: &Service, id: Uuid) -> PathBuf {
    service.settings.workspaces.join(id.to_string())
}

/// Gives a run the folder of its task's tree. Files outlast a run, so the tree ends where its readers change or the
/// run's access does. A folder is passed over if it has held anything that the run must not show, or if another
/// person's run is in it now.
pub(super) async fn provide(
    service: &Service,
    db: &mut PgConnection,
    run_id: Uuid,
) -> ApiResult<Result<Option<PathBuf>, String>> {
    let chosen = sqlx::query!(
        r#"WITH RECURSIVE run AS (SELECT company_id AS company, responsible_user_id AS person, agent_id AS agent, issue_id FROM runs WHERE id = $1),
           above AS (
               SELECT id, identifier, parent_id, visibility, 0 AS step FROM issues WHERE id = (SELECT issue_id FROM run)
               UNION ALL
               SELECT i.id, i.identifier, i.parent_id, i.visibility, step + 1 FROM above, run, readable_issues(company, person, agent) i
               WHERE i.id = above.parent_id AND i.visibility = above.visibility AND NOT EXISTS (
                   SELECT FROM named_reasons r WHERE scope_id = above.id AND NOT EXISTS (SELECT FROM admits(i.scopes, r.user_id, NULL))
                       AND r.user_id IS NOT NULL
               )
           ), root AS (SELECT * FROM above ORDER BY step DESC LIMIT 1),
           kept AS (
               UPDATE execution_workspaces SET last_used_at = now() WHERE id = (
                   SELECT w.id FROM run, root, execution_workspaces w, meets_needs(w.id, company, person, agent)
                   WHERE source_issue_id = root.id AND status = 'active' AND (root.visibility = 'private' OR NOT EXISTS (
                       SELECT FROM needs JOIN issues i ON i.id = needs.issue_id WHERE holder_id = w.id AND i.visibility = 'private'
                   )) AND NOT EXISTS (SELECT FROM runs WHERE status = 'running' AND workspace_id = w.id AND responsible_user_id <> person)
                   ORDER BY w.created_at LIMIT 1
               ) RETURNING id
           ), made AS (
               INSERT INTO execution_workspaces (company_id, source_issue_id, name)
               SELECT company, id, identifier FROM run, root WHERE NOT EXISTS (TABLE kept) RETURNING id
           ), linked AS (
               INSERT INTO needs SELECT company, workspace.id, task FROM run, (TABLE kept UNION ALL TABLE made) workspace,
                   (SELECT id FROM root UNION SELECT issue_id FROM needs WHERE holder_id = $1) needed (task)
               ON CONFLICT DO NOTHING
           )
           UPDATE runs SET workspace_id = (TABLE kept UNION ALL TABLE made) WHERE id = $1
           RETURNING workspace_id, NOT EXISTS (TABLE kept) AND EXISTS (
               SELECT FROM execution_workspaces WHERE source_issue_id = (SELECT id FROM root) AND status = 'active'
           ) AS "passed_over!""#,
        run_id,
    );
    let chosen = chosen.fetch_one(&mut *db).await?;
    let Some(id) = chosen.workspace_id else {
        return Ok(Ok(None));
    };
    link_run(db, run_id, &[]).await?;
    if chosen.passed_over {
        let warning = "This run has a new, empty folder: the tree's other one is in use for someone else, or has served hidden or deleted work";
        records::note(&mut *db, run_id, "warning", warning, json!({})).await?;
    }
    let (path, made) = (
        folder(service, id),
        tokio::fs::create_dir_all(folder(service, id)).await,
    );
    let outcome = made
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

/// Archives the workspaces of a task that is being deleted. Their folders are to be removed after the commit.
pub(crate) async fn archive_for(change: &mut Change, issue_id: Uuid) -> ApiResult<Vec<Uuid>> {
    let archived = sqlx::query_scalar!(
        "UPDATE execution_workspaces SET status = 'archived' WHERE source_issue_id = $1 AND status = 'active' RETURNING id",
        issue_id,
    );
    Ok(archived.fetch_all(&mut *change.tx).await?)
}

pub(crate) async fn remove(service: &Service, id: Uuid) -> ApiResult<()> {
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
