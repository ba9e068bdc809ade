//! Deleting a task. Its rows are copied to the bin, and then really deleted.

use std::collections::{BTreeSet, HashSet};

use foldback_model::bin::{DAYS_IN_BIN, DeleteIssue};
use foldback_model::issues::{Issue, IssueStatus, Visibility};
use foldback_model::{ApiResult, ErrorCode, Event, IssueId, ScopeId};

use super::store;
use crate::kernel::naming::name_the_first;
use crate::kernel::restrictions::LastReaders;
use crate::kernel::unfiltered::{self, Start};
use crate::kernel::{Caller, Change, ReadableIssue};

/// A task that the request would delete.
struct Deleted {
    id: IssueId,
    identifier: String,
    status: IssueStatus,
    visibility: Visibility,
    is_managed: bool,
}

pub async fn delete_issue(caller: &Caller, input: DeleteIssue) -> ApiResult<Issue> {
    let (mut change, issue) = caller.change_managed_issue(&input.id).await?;
    let mut tasks = vec![Deleted {
        id: issue.id,
        identifier: issue.identifier.clone(),
        status: issue.status,
        visibility: issue.visibility,
        is_managed: true,
    }];
    if input.include_subtasks {
        tasks.extend(managed_subtasks(&mut change, &issue).await?);
    } else if !issue.is_conversation {
        // Lists show a conversation's subtasks as tasks of their own, so they simply stay.
        require_no_subtasks(&mut change, &issue).await?;
    }
    let ids = Vec::from_iter(tasks.iter().map(|task| task.id));
    let private = tasks.iter().filter(|task| task.visibility.is_private());
    let private_ids = Vec::from_iter(private.map(|task| task.id));

    change.emit(Event::IssueDeleting {
        id: issue.id,
        deleted_ids: ids.clone(),
        private_ids: private_ids.clone(),
    });
    change.dispatch().await?;
    let waiting = others_waiting_for(&mut change, &tasks).await?;
    copy_to_bin(&mut change, &ids).await?;
    Box::pin(remove_from_tree(&mut change, &ids, &private_ids)).await?;
    for id in waiting {
        change.emit(Event::IssueMayBeUnblocked { id });
    }
    change.emit_each(ids.iter().map(|&id| Event::IssueDeleted { id }).collect());
    change.commit().await?;
    Ok(issue.into_inner())
}

/// Hidden subtasks must not refuse the delete, or the refusal would reveal them.
async fn require_no_subtasks(change: &mut Change, issue: &ReadableIssue) -> ApiResult<()> {
    let has_subtasks = sqlx::query_scalar!(
        r#"SELECT EXISTS (SELECT FROM readable_issues($1) WHERE parent_id = $2) AS "found!""#,
        issue.member().reader() as _,
        issue.id as _,
    )
    .fetch_one(&mut *change.tx)
    .await?;
    if has_subtasks {
        let problem =
            "This task has subtasks; move them first, or delete them with it (includeSubtasks)";
        return Err(ErrorCode::NotEmpty.because(problem));
    }
    Ok(())
}

/// The subtasks that the caller can read. It refuses if they do not manage them all.
async fn managed_subtasks(change: &mut Change, issue: &ReadableIssue) -> ApiResult<Vec<Deleted>> {
    let subtasks = sqlx::query_file_as!(
        Deleted,
        "src/domains/issues/subtasks_to_delete.sql",
        issue.member().reader() as _,
        issue.member().role(),
        issue.id as _,
    )
    .fetch_all(&mut *change.tx)
    .await?;

    let others = subtasks.iter().filter(|task| !task.is_managed);
    let identifiers = Vec::from_iter(others.map(|task| task.identifier.as_str()));
    if identifiers.is_empty() {
        return Ok(subtasks);
    }
    let names = name_the_first(&identifiers, identifiers.len());
    Err(ErrorCode::NotEmpty.because(format!(
        "This would delete {names}, which you do not manage. Move them out first, or ask their owners."
    )))
}

/// The agents' tasks that stay, and that wait for one of these.
async fn others_waiting_for(
    change: &mut Change,
    tasks: &[Deleted],
) -> ApiResult<BTreeSet<IssueId>> {
    let unfinished = tasks.iter().filter(|task| !task.status.is_closed());
    let unfinished_ids = Vec::from_iter(unfinished.map(|task| task.id));
    let deleted: HashSet<_> = tasks.iter().map(|task| task.id).collect();
    let mut waiting = unfiltered::waiting_for(change, &unfinished_ids).await?;
    waiting.retain(|id| !deleted.contains(id));
    Ok(BTreeSet::from_iter(waiting))
}

/// The first of `ids` is the top of the subtree.
async fn copy_to_bin(change: &mut Change, ids: &[IssueId]) -> ApiResult<()> {
    sqlx::query!(
        "SELECT FROM copy_tasks_to_bin($1, $2, $3)",
        change.reader() as _,
        ids as _,
        DAYS_IN_BIN,
    )
    .execute(&mut *change.tx)
    .await?;
    Ok(())
}

/// Deletes the rows and settles the tasks that hung from them. What quotes a private task stays restricted to those who
/// could read it last.
async fn remove_from_tree(
    change: &mut Change,
    ids: &[IssueId],
    private_ids: &[IssueId],
) -> ApiResult<()> {
    let scope_ids = Vec::from_iter(private_ids.iter().copied().map(ScopeId::from));
    let last_readers = LastReaders::of(change, &scope_ids).await?;
    let detached = unfiltered::detach_from_issues(change, ids).await?;
    store::removal::delete(&mut change.tx, ids).await?;
    last_readers.keep(change).await?;
    let start = Start {
        issues: detached,
        ..Start::default()
    };
    unfiltered::cascade(change, start).await
}
