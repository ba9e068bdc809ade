//! Takes someone off many tasks at once, or gives them a new owner. The caller holds the exclusive lock, and afterwards
//! brings the tasks' reasons and scopes up to date.

use foldback_model::{ApiResult, IssueId, ProjectId, ScopeId, Subject};

use super::status;
use crate::kernel::Change;

/// A task on which the subject had a role.
pub(crate) struct EndedRoles {
    pub id: IssueId,
    /// They still are, until the caller hands the task over.
    pub was_responsible: bool,
    pub was_assignee: bool,
}

/// The subject stops being these tasks' creator and assignee. Where they assigned an agent, the caller now did.
pub(crate) async fn end_roles(
    change: &mut Change,
    issue_ids: &[IssueId],
    subject: &Subject,
) -> ApiResult<Vec<EndedRoles>> {
    status::stop_work_of(&mut change.tx, issue_ids, subject).await?;
    let ended = sqlx::query_file_as!(
        EndedRoles,
        "src/domains/issues/store/end_roles.sql",
        issue_ids as _,
        subject.user_id(),
        subject.agent_id() as _,
        change.member.user_id(),
    )
    .fetch_all(&mut *change.tx)
    .await?;
    Ok(ended)
}

/// Seals the edges from these tasks to other private work that the user manages, except for `kept_scopes`.
/// Returns the tasks that have such an edge.
pub(crate) async fn seal_off_work_of(
    change: &mut Change,
    user_id: &str,
    issue_ids: &[IssueId],
    kept_scopes: &[ScopeId],
) -> ApiResult<Vec<IssueId>> {
    let sealed = sqlx::query_file_scalar!(
        "src/domains/issues/store/seal_off_their_work.sql",
        issue_ids as _,
        kept_scopes as _,
        user_id,
        change.company_id() as _,
    )
    .fetch_all(&mut *change.tx)
    .await?;
    Ok(sealed)
}

pub(crate) async fn set_responsible(
    change: &mut Change,
    issue_ids: &[IssueId],
    user_id: &str,
) -> ApiResult<()> {
    sqlx::query!(
        "UPDATE issues SET responsible_user_id = $2, updated_at = clock_timestamp() WHERE id = ANY ($1)",
        issue_ids as _,
        user_id,
    )
    .execute(&mut *change.tx)
    .await?;
    Ok(())
}

/// For tasks that follow their new owner to that person's personal project.
pub(crate) async fn move_to_project(
    change: &mut Change,
    issue_ids: &[IssueId],
    project_id: ProjectId,
) -> ApiResult<()> {
    sqlx::query!(
        "UPDATE issues SET project_id = $2, project_sealed = false WHERE id = ANY ($1)",
        issue_ids as _,
        project_id as _,
    )
    .execute(&mut *change.tx)
    .await?;
    Ok(())
}
