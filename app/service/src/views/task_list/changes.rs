//! Keeps an open list up to date, at a cost that depends on what changed and not on the size of the list.

use foldback_model::task_list::{CheckTasks, CheckedTasks, MAX_CHECKED, TaskRow};
use foldback_model::{ApiError, ApiResult, IssueId};

use super::rows::with_context;
use super::selection::Selection;
use crate::kernel::Caller;

/// For each of the kinds of row that depend on the edited tasks.
const MAX_DEPENDENTS: i64 = 100;

pub async fn check_tasks(caller: &Caller, input: CheckTasks) -> ApiResult<CheckedTasks> {
    let selection = Selection::new(caller, input.company_id, &input.filter).await?;
    let mut ids = input.ids;
    if ids.len() > MAX_CHECKED {
        let problem = format!("must name at most {MAX_CHECKED} tasks");
        return Err(ApiError::invalid("ids", problem));
    }
    let mut counts = None;
    if input.edited {
        ids.extend(dependents(&selection, &ids).await?);
        counts = Some(selection.counts().await?);
    }
    let tasks = selection.among(&ids).await?;
    let mut rows = with_context(&selection, tasks).await?;
    if selection.is_nested {
        mark_nested(&selection, &mut rows).await?;
    }
    Ok(CheckedTasks { rows, counts })
}

async fn dependents(selection: &Selection<'_>, ids: &[IssueId]) -> ApiResult<Vec<IssueId>> {
    let query = sqlx::query_file_scalar!(
        "src/views/task_list/dependents.sql",
        selection.member.reader() as _,
        ids as _,
        selection.is_nested,
        MAX_DEPENDENTS,
    );
    Ok(query.fetch_all(selection.db).await?)
}

async fn mark_nested(selection: &Selection<'_>, rows: &mut [TaskRow]) -> ApiResult<()> {
    let parent_ids = Vec::from_iter(rows.iter().filter_map(|row| row.issue.parent_id));
    let listed_parents = selection.among(&parent_ids).await?;
    for row in rows {
        let parent_id = row.issue.parent_id;
        row.context.is_nested = listed_parents.iter().any(|task| Some(task.id) == parent_id);
    }
    Ok(())
}
