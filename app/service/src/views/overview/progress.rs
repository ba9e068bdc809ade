//! Projects, with how far the tasks in them that the reader can read have come.

use std::collections::HashMap;

use foldback_model::issues::IssueStatus;
use foldback_model::overview::{Progress, ProjectProgress};
use foldback_model::projects::{ListProjects, Project, ProjectPath};
use foldback_model::{ApiError, ApiResult, ProjectId, ScopeId, first_chars};
use sqlx::PgPool;

use crate::domains::projects;
use crate::kernel::{Caller, Member, Page, Permission};

const DESCRIPTION_CHARS: usize = 200;

pub async fn get_project_progress(
    caller: &Caller,
    input: ProjectPath,
) -> ApiResult<ProjectProgress> {
    let project = projects::get_project(caller, input).await?;
    let member = caller.member(project.company_id, Permission::Reader)?;
    let mut found = with_progress(caller.pool(), &member, vec![project]).await?;
    found.pop().ok_or_else(|| ApiError::not_found("Project"))
}

pub async fn list_project_progress(
    caller: &Caller,
    input: ListProjects,
) -> ApiResult<Page<ProjectProgress>> {
    let member = caller.member(input.company_id, Permission::Reader)?;
    let mut page = projects::list_projects(caller, input).await?;
    for project in &mut page.items {
        if let Some(text) = &mut project.description {
            text.truncate(first_chars(text, DESCRIPTION_CHARS).len());
        }
    }
    Ok(Page {
        items: with_progress(caller.pool(), &member, page.items).await?,
        next: page.next,
    })
}

pub(super) async fn with_progress(
    db: &PgPool,
    member: &Member,
    projects: Vec<Project>,
) -> ApiResult<Vec<ProjectProgress>> {
    let ids: Vec<_> = projects.iter().map(|project| project.id).collect();
    let scopes: Vec<_> = ids.iter().copied().map(ScopeId::from).collect();
    let mut counts = count_tasks(db, member, &ids).await?;
    let managed = member.managed_among(db, &scopes).await?;
    let described = projects.into_iter().map(|project| ProjectProgress {
        progress: counts.remove(&project.id).unwrap_or_default(),
        can_manage: managed.contains(&project.id.into()),
        project,
    });
    Ok(described.collect())
}

async fn count_tasks(
    db: &PgPool,
    member: &Member,
    ids: &[ProjectId],
) -> ApiResult<HashMap<ProjectId, Progress>> {
    let rows = sqlx::query!(
        r#"SELECT project_id AS "project_id!: ProjectId", status AS "status!: IssueStatus", count(*) AS "count!"
           FROM readable_issues_in_bulk($1) WHERE project_id = ANY ($2) AND NOT is_conversation GROUP BY 1, 2"#,
        member.reader() as _,
        ids as _,
    )
    .fetch_all(db)
    .await?;
    let mut counts = HashMap::<ProjectId, Progress>::new();
    for row in rows {
        let progress = counts.entry(row.project_id).or_default();
        progress.by_status.insert(row.status, row.count);
    }
    Ok(counts)
}
