//! Keeps the task tree shallow and free of cycles, and detaches what hangs from deleted work.

use foldback_model::{ApiResult, ErrorCode, MAX_DEPTH};
use serde_json::json;
use uuid::Uuid;

use crate::access::{Change, ReadableIssue};

/// Refuses to hang a tree of this many levels under `parent` if it would nest too deep.
pub(crate) async fn require_depth(
    change: &mut Change,
    parent: &ReadableIssue,
    levels: i32,
) -> ApiResult<()> {
    let depth = sqlx::query_scalar!(
        r#"WITH RECURSIVE above (id, depth) AS (
               SELECT $1::uuid, 1
               UNION ALL
               SELECT (SELECT parent_id FROM issues WHERE id = above.id), depth + 1 FROM above WHERE id IS NOT NULL
           )
           SELECT max(depth) AS "depth!" FROM above WHERE id IS NOT NULL"#,
        parent.id,
    )
    .fetch_one(&mut *change.tx)
    .await?;
    if depth + levels > MAX_DEPTH {
        return Err(
            ErrorCode::TooDeep.because(format!("Tasks nest at most {MAX_DEPTH} levels deep"))
        );
    }
    Ok(())
}

/// Checks that `issue` fits under `parent`, and drops the handoff edges that would close a cycle.
/// Returns the tasks that lost one.
pub(crate) async fn make_room_under(
    change: &mut Change,
    issue: &ReadableIssue,
    parent: &ReadableIssue,
) -> ApiResult<Vec<Uuid>> {
    let shape = sqlx::query!(
        r#"WITH RECURSIVE subtree (id, level) AS (
               SELECT $1::uuid, 1
               UNION ALL SELECT child.id, level + 1 FROM subtree,
                   LATERAL (SELECT id FROM issues WHERE parent_id = subtree.id OFFSET 0) child
           ), above (id) AS (
               SELECT $2::uuid
               UNION SELECT source FROM above JOIN issues i USING (id),
                   unnest(ARRAY[i.parent_id, i.handoff_from_id]) source WHERE source IS NOT NULL
           )
           SELECT max(level) AS "levels!", bool_or(id = $2) AS "holds_parent!", ARRAY(
               SELECT i.id FROM issues i WHERE i.id = ANY (ARRAY(SELECT id FROM above))
                   AND i.handoff_from_id IN (SELECT id FROM subtree) AND i.id NOT IN (SELECT id FROM subtree)
           ) AS "closing_handoffs!" FROM subtree"#,
        issue.id,
        parent.id,
    )
    .fetch_one(&mut *change.tx)
    .await?;
    if shape.holds_parent {
        return Err(
            ErrorCode::Cycle.because("A task cannot move under itself or one of its own subtasks")
        );
    }
    for id in &shape.closing_handoffs {
        // Losing the edge counts as a move, and it takes a manager to move private work.
        let may_move = match change.issue(&(*id).into()).await {
            Ok(handed_off) => !handed_off.visibility.is_private() || handed_off.managed().is_ok(),
            Err(error) if error.code == ErrorCode::NotFound => false,
            Err(error) => return Err(error),
        };
        if !may_move {
            let problem = "The new parent was handed off from this task, and only its manager may cut that edge";
            return Err(ErrorCode::ManagerRequired.because(problem));
        }
        change.audit("issue.updated", id, json!({ "fields": ["handoffFromId"] }));
    }
    require_depth(change, parent, shape.levels).await?;
    sqlx::query!(
        "UPDATE issues SET handoff_from_id = NULL WHERE id = ANY ($1)",
        &shape.closing_handoffs
    )
    .execute(&mut *change.tx)
    .await?;
    Ok(shape.closing_handoffs)
}

/// The topmost private task whose scopes reach `issue_id`, following handoffs before parents.
pub(crate) async fn first_private_of_chain(change: &mut Change, issue_id: Uuid) -> ApiResult<Uuid> {
    let query = sqlx::query_scalar!(
        r#"WITH RECURSIVE chain (id, step) AS (
               SELECT $1::uuid, 0
               UNION ALL
               SELECT coalesce(
                   (SELECT id FROM issues WHERE id = i.handoff_from_id AND visibility = 'private' AND NOT i.handoff_sealed),
                   (SELECT id FROM issues WHERE id = i.parent_id AND visibility = 'private' AND NOT i.parent_sealed)
               ), step + 1 FROM chain JOIN issues i USING (id)
           )
           SELECT id AS "id!" FROM chain WHERE id IS NOT NULL ORDER BY step DESC LIMIT 1"#,
        issue_id,
    );
    Ok(query.fetch_one(&mut *change.tx).await?)
}

/// Cuts every edge that leads to this task, and returns the tasks that hung from it.
pub(crate) async fn detach_from_issue(change: &mut Change, issue_id: Uuid) -> ApiResult<Vec<Uuid>> {
    let query = sqlx::query_scalar!(
        "UPDATE issues SET parent_id = nullif(parent_id, $1), handoff_from_id = nullif(handoff_from_id, $1),
             updated_at = CASE parent_id WHEN $1 THEN now() ELSE updated_at END
         WHERE parent_id = $1 OR handoff_from_id = $1 RETURNING id",
        issue_id,
    );
    let detached = query.fetch_all(&mut *change.tx).await?;
    Ok(audit_detached(change, detached, issue_id))
}

/// Takes every task out of this project, and returns them.
pub(crate) async fn detach_from_project(
    change: &mut Change,
    project_id: Uuid,
) -> ApiResult<Vec<Uuid>> {
    let query = sqlx::query_scalar!(
        "UPDATE issues SET project_id = NULL, updated_at = now() WHERE project_id = $1 RETURNING id",
        project_id
    );
    let detached = query.fetch_all(&mut *change.tx).await?;
    Ok(audit_detached(change, detached, project_id))
}

fn audit_detached(change: &mut Change, issue_ids: Vec<Uuid>, from: Uuid) -> Vec<Uuid> {
    issue_ids
        .iter()
        .for_each(|id| change.audit("issue.detached", id, json!({ "fromId": from })));
    issue_ids
}
