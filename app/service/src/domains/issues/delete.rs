//! Deleting a task.

use foldback_model::issues::{Issue, IssuePath};
use foldback_model::{ApiResult, ErrorCode, Event};

use super::store;
use crate::domains::files;
use crate::kernel::restrictions::LastReaders;
use crate::kernel::unfiltered::{self, Start};
use crate::kernel::{Caller, Change, ReadableIssue};

pub async fn delete_issue(caller: &Caller, input: IssuePath) -> ApiResult<Issue> {
    let (mut change, issue) = caller.change_managed_issue(&input.id).await?;
    // Lists show a conversation's subtasks as tasks of their own, so they simply stay.
    if !issue.is_conversation {
        require_no_subtasks(&mut change, &issue).await?;
    }
    change.emit(Event::IssueDeleting {
        id: issue.id,
        visibility: issue.visibility,
    });
    change.dispatch().await?;

    let mut waiting = Vec::new();
    if !issue.status.is_closed() {
        waiting = unfiltered::waiting_for(&mut change, &[issue.id]).await?;
    }
    remove_from_tree(&mut change, &issue).await?;
    for id in waiting {
        change.emit(Event::IssueMayBeUnblocked { id });
    }
    change.emit(Event::IssueDeleted { id: issue.id });
    change.commit().await?;
    files::sweep_files(caller.service()).await;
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
        let problem = "This task has subtasks; move or delete them first";
        return Err(ErrorCode::NotEmpty.because(problem));
    }
    Ok(())
}

/// Deletes the row and settles the tasks that hung from it. What quotes a private task stays restricted to those who
/// could read it last.
async fn remove_from_tree(change: &mut Change, issue: &ReadableIssue) -> ApiResult<()> {
    let mut last_readers = None;
    if issue.visibility.is_private() {
        let number = Some(issue.issue_number);
        last_readers =
            Some(LastReaders::of(change, issue.id.into(), number, issue.scopes()).await?);
    }
    let detached = unfiltered::detach_from_issue(change, issue.id).await?;
    store::removal::delete(&mut change.tx, issue.id).await?;
    if let Some(readers) = last_readers {
        readers.keep(change).await?;
    }
    let start = Start {
        issues: detached,
        ..Start::default()
    };
    unfiltered::cascade(change, start).await
}
