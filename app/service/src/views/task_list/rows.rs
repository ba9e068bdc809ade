//! Adds to tasks what their rows show of the tasks around them, in three queries for any number of rows.

use std::collections::HashMap;

use foldback_model::issues::{Issue, Related};
use foldback_model::task_list::{ParentLabel, Progress, RowContext, TaskRow};
use foldback_model::{ApiResult, IssueId};

use super::selection::Selection;
use crate::domains::issues;
use crate::kernel::unfiltered::blocker_links;

const MAX_BLOCKERS: i64 = 10;

/// One row for each task, in the same order.
pub(super) async fn with_context(
    selection: &Selection<'_>,
    tasks: Vec<Issue>,
) -> ApiResult<Vec<TaskRow>> {
    if tasks.is_empty() {
        return Ok(Vec::new());
    }
    let db = selection.db;
    let member = &selection.member;
    let ids = Vec::from_iter(tasks.iter().map(|task| task.id));
    let progress = progress_of(selection, &ids).await?;
    let links = blocker_links::unfinished(db, member.reader(), &ids, MAX_BLOCKERS).await?;

    let mut around = Vec::from_iter(tasks.iter().filter_map(|task| task.parent_id));
    around.extend(links.iter().map(|link| link.blocker_id));
    let readable = issues::readable_edges(db, member, &around).await?;

    let mut blockers: HashMap<IssueId, Vec<Related>> = HashMap::new();
    for link in links {
        let blocker = issues::related(link.blocker_id, &link.blocker_identifier, &readable);
        blockers.entry(link.issue_id).or_default().push(blocker);
    }

    let mut rows = Vec::new();
    for mut issue in tasks {
        issue.description = None;
        issue.description_truncated = false;
        let parent = issue.parent_id.and_then(|id| readable.get(&id));
        let context = RowContext {
            parent: parent.map(|parent| ParentLabel {
                id: parent.id,
                identifier: parent.identifier.clone(),
                title: parent.title.clone(),
            }),
            is_nested: false,
            subtasks: progress.get(&issue.id).copied().unwrap_or_default(),
            waits_for: blockers.remove(&issue.id).unwrap_or_default(),
        };
        rows.push(TaskRow { issue, context });
    }
    Ok(rows)
}

async fn progress_of(
    selection: &Selection<'_>,
    ids: &[IssueId],
) -> ApiResult<HashMap<IssueId, Progress>> {
    let rows = sqlx::query!(
        r#"SELECT parent.id AS "id!: IssueId", finished AS "finished!", total AS "total!"
           FROM unnest($2::uuid[]) parent (id), LATERAL (
               SELECT count(*) FILTER (WHERE status IN ('done', 'cancelled')) AS finished, count(*) AS total
               FROM readable_issues($1) subtask WHERE subtask.parent_id = parent.id
           ) subtasks
           WHERE total > 0"#,
        selection.member.reader() as _,
        ids as _,
    )
    .fetch_all(selection.db)
    .await?;
    let mut by_parent = HashMap::new();
    for row in rows {
        let progress = Progress {
            finished: row.finished,
            total: row.total,
        };
        by_parent.insert(row.id, progress);
    }
    Ok(by_parent)
}
