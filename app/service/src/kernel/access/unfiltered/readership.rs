//! The scopes of tasks, for working out who can read them. Callers turn them into counts, and show none of the ids.

use std::collections::HashMap;

use foldback_model::{ApiResult, IssueId, ProjectId, ScopeId};
use sqlx::PgExecutor;

use crate::kernel::Change;

pub(crate) type ScopesByTask = HashMap<IssueId, Vec<ScopeId>>;

/// Of the tasks that a cascade from here would reach, those that the caller's user can read.
pub(crate) async fn readable_descendants(
    change: &mut Change,
    issue_ids: &[IssueId],
    project_id: Option<ProjectId>,
) -> ApiResult<ScopesByTask> {
    let tasks = sqlx::query!(
        "SELECT id, scopes FROM issues, can_read(without_agent($3), scopes)
         WHERE id = ANY ((SELECT descendants($1, $2))::uuid[])",
        issue_ids as _,
        project_id.as_slice() as _,
        change.member.reader() as _,
    )
    .fetch_all(&mut *change.tx)
    .await?;
    Ok(tasks
        .into_iter()
        .map(|task| (task.id, task.scopes))
        .collect())
}

/// For tasks that the caller could read before this change, which may have taken them away.
pub(crate) async fn scopes_of(
    change: &mut Change,
    issue_ids: &[IssueId],
) -> ApiResult<ScopesByTask> {
    // Hiding the array's length keeps the planner on the index.
    let tasks = sqlx::query!(
        "SELECT id, scopes FROM issues WHERE id = ANY ((SELECT $1::uuid[])::uuid[])",
        issue_ids as _,
    )
    .fetch_all(&mut *change.tx)
    .await?;
    Ok(tasks
        .into_iter()
        .map(|task| (task.id, task.scopes))
        .collect())
}

/// As [`scopes_of`], for one task or project.
pub(crate) async fn scopes_of_work(change: &mut Change, id: ScopeId) -> ApiResult<Vec<ScopeId>> {
    let scopes = sqlx::query_scalar!(
        r#"SELECT unnest(scopes) AS "id!: ScopeId" FROM issues WHERE id = $1
           UNION ALL SELECT unnest(project_scopes(p)) FROM projects p WHERE id = $1"#,
        id as _,
    )
    .fetch_all(&mut *change.tx)
    .await?;
    Ok(scopes)
}

/// Those of these scopes that are someone's personal project.
pub(crate) async fn personal_projects_among(
    db: impl PgExecutor<'_>,
    scopes: &[ScopeId],
) -> ApiResult<Vec<ScopeId>> {
    let personal = sqlx::query_scalar!(
        r#"SELECT id AS "id: ScopeId" FROM projects WHERE id = ANY ($1) AND personal_owner_user_id IS NOT NULL"#,
        scopes as _,
    )
    .fetch_all(db)
    .await?;
    Ok(personal)
}
