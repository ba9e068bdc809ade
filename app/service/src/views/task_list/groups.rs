//! Loading a list's groups.

use foldback_model::issues::Issue;
use foldback_model::task_list::{
    GetTaskList, GroupKey, ListTaskGroup, SavedView, TaskGroup, TaskList, TaskOrder, TaskPosition,
    TaskRow,
};
use foldback_model::{ApiResult, IssueId, Limit};

use super::rows::with_context;
use super::selection::Selection;
use crate::domains::status_cards;
use crate::kernel::Caller;

const DEFAULT_LIMIT: i32 = 25;
/// A nested list opens a parent that has at most this many subtasks. The reader opens the others.
const MAX_SIBLINGS: i64 = 25;
/// How many subtasks come with one page of a nested list.
const MAX_SUBTASKS: i64 = 150;

pub async fn get_task_list(caller: &Caller, input: GetTaskList) -> ApiResult<TaskList> {
    let selection = Selection::new(caller, input.company_id, &input.filter).await?;
    let counts = selection.counts().await?;
    let keys = if selection.is_nested {
        vec![GroupKey::Top]
    } else {
        let listed = counts.iter().filter(|row| selection.includes(row.status));
        listed.map(|row| GroupKey::Status(row.status)).collect()
    };
    let groups = load(&selection, &keys, input.order, None, input.limit).await?;
    let view = selection.card.map(|card| SavedView {
        display: card.display,
        id: card.id,
        can_change: status_cards::can_change(&selection.member, &card),
        title: card.title,
        shared: card.shared,
        queries: card.queries,
    });
    Ok(TaskList {
        counts,
        groups,
        view,
    })
}

pub async fn list_task_group(caller: &Caller, input: ListTaskGroup) -> ApiResult<Vec<TaskGroup>> {
    let selection = Selection::new(caller, input.company_id, &input.filter).await?;
    load(
        &selection,
        &[input.group],
        input.order,
        input.after,
        input.limit,
    )
    .await
}

/// A page of each of these groups. In a nested list, the groups below them follow.
async fn load(
    selection: &Selection<'_>,
    keys: &[GroupKey],
    order: Option<TaskOrder>,
    after: Option<TaskPosition>,
    limit: Option<Limit>,
) -> ApiResult<Vec<TaskGroup>> {
    let order = order.unwrap_or(TaskOrder::Priority);
    let limit = limit.unwrap_or(Limit::clamped(DEFAULT_LIMIT));
    let mut pages = Vec::new();
    for &key in keys {
        let page = selection.page(key, order, after, limit).await?;
        pages.push(Tasks {
            key,
            tasks: page.items,
            has_more: page.next.is_some(),
        });
    }
    let mut groups = into_groups(selection, pages).await?;
    if selection.is_nested {
        add_subtasks(selection, &mut groups).await?;
    }
    Ok(groups)
}

/// A group before its rows have their context.
struct Tasks {
    key: GroupKey,
    tasks: Vec<Issue>,
    has_more: bool,
}

/// The context of all rows is read together.
async fn into_groups(selection: &Selection<'_>, pages: Vec<Tasks>) -> ApiResult<Vec<TaskGroup>> {
    let tasks = pages.iter().flat_map(|page| page.tasks.clone()).collect();
    let mut rows = with_context(selection, tasks).await?.into_iter();
    let mut groups = Vec::new();
    for page in pages {
        let mut rows: Vec<TaskRow> = rows.by_ref().take(page.tasks.len()).collect();
        for row in &mut rows {
            row.context.is_nested = matches!(page.key, GroupKey::Under(_));
        }
        groups.push(TaskGroup {
            key: page.key,
            rows,
            has_more: page.has_more,
        });
    }
    Ok(groups)
}

/// Adds whole groups of subtasks, level by level, while there is room.
async fn add_subtasks(selection: &Selection<'_>, groups: &mut Vec<TaskGroup>) -> ApiResult<()> {
    let mut room = MAX_SUBTASKS;
    let mut level_start = 0;
    while level_start < groups.len() {
        let parent_ids = parents_that_fit(&groups[level_start..], &mut room);
        level_start = groups.len();
        let subtasks = selection.under(&parent_ids).await?;
        let mut level = Vec::new();
        for parent_id in parent_ids {
            let own = subtasks
                .iter()
                .filter(|task| task.parent_id == Some(parent_id));
            level.push(Tasks {
                key: GroupKey::Under(parent_id),
                tasks: own.cloned().collect(),
                has_more: false,
            });
        }
        groups.extend(into_groups(selection, level).await?);
    }
    Ok(())
}

fn parents_that_fit(level: &[TaskGroup], room: &mut i64) -> Vec<IssueId> {
    let mut parent_ids = Vec::new();
    for row in level.iter().flat_map(|group| &group.rows) {
        let subtasks = row.context.subtasks.total;
        if subtasks > 0 && subtasks <= MAX_SIBLINGS.min(*room) {
            *room -= subtasks;
            parent_ids.push(row.issue.id);
        }
    }
    parent_ids
}
