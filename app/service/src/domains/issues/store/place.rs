//! Where a task hangs: its project, its parent and its handoff source. A cascade must follow, to rewrite the scopes.

use foldback_model::issues::Issue;
use foldback_model::{ApiResult, IssueId, ScopeId};
use sqlx::PgConnection;

use crate::kernel::ReadableIssue;
use crate::kernel::unfiltered::Edges;

pub(crate) struct NewPlace<'a> {
    pub edges: Edges,
    /// The private parent or project that the task enters.
    pub moved_into: &'a [ScopeId],
    /// The parent or project that someone who does not manage the task puts it in.
    pub misplaced_in: &'a [ScopeId],
}

/// Earlier entries of `moved_into` and `misplaced_in` last for as long as the task stays in that place.
pub(crate) async fn write(
    db: &mut PgConnection,
    issue_id: IssueId,
    place: NewPlace<'_>,
) -> ApiResult<()> {
    sqlx::query!(
        "UPDATE issues SET project_id = $2, project_sealed = $3, parent_id = $4, parent_sealed = $5,
             handoff_from_id = $6, handoff_sealed = $7,
             moved_into = among(moved_into, ARRAY[$2::uuid, $4::uuid]) || $8::uuid[],
             misplaced_in = among(misplaced_in, ARRAY[$2, $4]) || $9::uuid[]
         WHERE id = $1",
        issue_id as _,
        place.edges.project.source as _,
        place.edges.project.sealed,
        place.edges.parent.source as _,
        place.edges.parent.sealed,
        place.edges.handoff.source as _,
        place.edges.handoff.sealed,
        place.moved_into as _,
        place.misplaced_in as _,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// The task as a move has left it. This skips the predicate, because callers get the result of their own change even
/// if it ended their access.
pub(crate) async fn reread(db: &mut PgConnection, moved: &ReadableIssue) -> ApiResult<Issue> {
    let issue = query_issues!("SELECT ", " FROM issues i WHERE id = $1", moved.id as _);
    Ok(issue.fetch_one(db).await?)
}
