//! Keeps the task tree shallow and free of cycles, and detaches what hangs from deleted work.

use foldback_model::issues::MAX_DEPTH;
use foldback_model::{ApiResult, ErrorCode, Event, IssueId, ProjectId, ScopeId};

use crate::kernel::{Change, ReadableIssue};

/// Refuses to hang a tree of this many levels under `parent` if it would nest too deep.
pub(crate) async fn require_depth(
    change: &mut Change,
    parent: &ReadableIssue,
    levels: i32,
) -> ApiResult<()> {
    let depth = sqlx::query_scalar!(r#"SELECT depth_of($1) AS "depth!""#, parent.id as _)
        .fetch_one(&mut *change.tx)
        .await?;
    if depth + levels > MAX_DEPTH {
        let problem = format!("Tasks nest at most {MAX_DEPTH} levels deep");
        return Err(ErrorCode::TooDeep.because(problem));
    }
    Ok(())
}

/// Checks that `issue` fits under `parent`, and drops the handoff edges that would close a cycle.
/// Returns the tasks that lost one.
pub(crate) async fn make_room_under(
    change: &mut Change,
    issue: &ReadableIssue,
    parent: &ReadableIssue,
) -> ApiResult<Vec<IssueId>> {
    let shape = sqlx::query_file!(
        "src/kernel/access/unfiltered/measure_move.sql",
        issue.id as _,
        parent.id as _
    )
    .fetch_one(&mut *change.tx)
    .await?;
    if shape.holds_parent {
        let problem = "A task cannot move under itself or one of its own subtasks";
        return Err(ErrorCode::Cycle.because(problem));
    }
    for &id in &shape.closing_handoffs {
        require_right_to_cut_handoff(change, id).await?;
        let fields = vec!["handoffFromId".into()];
        change.emit(Event::IssueUpdated { id, fields });
    }
    require_depth(change, parent, shape.levels).await?;
    sqlx::query!(
        "UPDATE issues SET handoff_from_id = NULL WHERE id = ANY ($1)",
        &shape.closing_handoffs as _,
    )
    .execute(&mut *change.tx)
    .await?;
    Ok(shape.closing_handoffs)
}

/// Losing the edge counts as a move, and it takes a manager to move private work.
async fn require_right_to_cut_handoff(change: &mut Change, issue_id: IssueId) -> ApiResult<()> {
    let may_move = match change.issue(&issue_id.into()).await {
        Ok(issue) => !issue.visibility.is_private() || issue.managed().is_ok(),
        Err(error) if error.code == ErrorCode::NotFound => false,
        Err(error) => return Err(error),
    };
    if may_move {
        return Ok(());
    }
    let problem =
        "The new parent was handed off from this task, and only its manager may cut that edge";
    Err(ErrorCode::ManagerRequired.because(problem))
}

/// The topmost private task whose scopes reach `issue_id`, following handoffs before parents.
pub(crate) async fn first_private_of_chain(
    change: &mut Change,
    issue_id: IssueId,
) -> ApiResult<IssueId> {
    let topmost = sqlx::query_file_scalar!(
        "src/kernel/access/unfiltered/first_private_of_chain.sql",
        issue_id as _
    )
    .fetch_one(&mut *change.tx)
    .await?;
    Ok(topmost)
}

/// Cuts every edge that leads to these tasks from another, and returns the tasks that hung from them.
pub(crate) async fn detach_from_issues(
    change: &mut Change,
    issue_ids: &[IssueId],
) -> ApiResult<Vec<IssueId>> {
    let detached = sqlx::query_file!("src/kernel/access/unfiltered/detach.sql", issue_ids as _)
        .fetch_all(&mut *change.tx)
        .await?;
    for task in &detached {
        change.emit(Event::IssueDetached {
            id: task.id,
            from_id: task.from_id,
        });
    }
    Ok(detached.iter().map(|task| task.id).collect())
}

/// Takes every task out of this project, and returns them.
pub(crate) async fn detach_from_project(
    change: &mut Change,
    project_id: ProjectId,
) -> ApiResult<Vec<IssueId>> {
    let detached = sqlx::query_scalar!(
        "UPDATE issues SET project_id = NULL, updated_at = now() WHERE project_id = $1 RETURNING id",
        project_id as _,
    )
    .fetch_all(&mut *change.tx)
    .await?;
    let from_id = ScopeId::from(project_id);
    for &id in &detached {
        change.emit(Event::IssueDetached { id, from_id });
    }
    Ok(detached)
}
