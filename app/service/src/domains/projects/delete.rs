//! Deleting a project.

use foldback_model::projects::{Project, ProjectPath};
use foldback_model::{ApiResult, ErrorCode, Event, ScopeId};

use super::personal::personal_project_refuses;
use crate::kernel::restrictions::LastReaders;
use crate::kernel::unfiltered::{self, Start};
use crate::kernel::{Caller, Change};

pub async fn delete_project(caller: &Caller, input: ProjectPath) -> ApiResult<Project> {
    let (mut change, project) = caller
        .change_managed_project(&input.id, input.company_id)
        .await?;
    if project.is_personal() {
        return Err(personal_project_refuses("cannot be deleted"));
    }
    require_no_tasks(&mut change, &project).await?;
    remove_from_tree(&mut change, &project).await?;
    change.emit(Event::ProjectDeleted { id: project.id });
    change.commit().await?;
    Ok(project.into_inner())
}

/// Hidden tasks must not refuse the delete, or the refusal would reveal them.
async fn require_no_tasks(change: &mut Change, project: &Project) -> ApiResult<()> {
    let has_tasks = sqlx::query_scalar!(
        r#"SELECT EXISTS (SELECT FROM readable_issues($1) WHERE project_id = $2) AS "found!""#,
        change.member.reader() as _,
        project.id as _,
    )
    .fetch_one(&mut *change.tx)
    .await?;
    if has_tasks {
        let problem = "This project has tasks; move or delete them, or archive it instead";
        return Err(ErrorCode::NotEmpty.because(problem));
    }
    Ok(())
}

/// Deletes the row and settles the hidden tasks that were in it. What quotes a private project stays restricted to
/// those who could read it last.
async fn remove_from_tree(change: &mut Change, project: &Project) -> ApiResult<()> {
    let mut last_readers = None;
    if project.visibility.is_private() {
        last_readers = Some(LastReaders::of(change, &[ScopeId::from(project.id)]).await?);
    }
    let detached = unfiltered::detach_from_project(change, project.id).await?;
    sqlx::query!("DELETE FROM projects WHERE id = $1", project.id as _)
        .execute(&mut *change.tx)
        .await?;
    if let Some(readers) = last_readers {
        readers.keep(change).await?;
    }
    let start = Start {
        issues: detached,
        ..Start::default()
    };
    unfiltered::cascade(change, start).await
}
