//! Deleting a task.

use foldback_model::{ApiResult, ErrorCode, Issue, IssuePath};
use serde_json::json;

use crate::access::Lock;
use crate::access::needs::LastReaders;
use crate::access::unfiltered::{self, Start};
use crate::runs::{folders, wakes};
use crate::{Caller, approvals, files};

pub async fn delete_issue(caller: &Caller, input: IssuePath) -> ApiResult<Issue> {
    let (mut change, issue) = caller.change_issue(&input.id, Lock::Exclusive).await?;
    issue.managed()?;
    // Hidden subtasks must not refuse the delete, or the refusal would reveal them.
    let has_subtasks = sqlx::query_scalar!(
        r#"SELECT EXISTS (SELECT FROM readable_issues($1, $2, NULL) WHERE parent_id = $3) AS "found!""#,
        issue.company_id,
        caller.user_id(),
        issue.id,
    )
    .fetch_one(&mut *change.tx)
    .await?;
    if has_subtasks {
        return Err(
            ErrorCode::NotEmpty.because("This task has subtasks; move or delete them first")
        );
    }
    let mut last_readers = None;
    if issue.visibility.is_private() {
        approvals::cancel_those_about(&mut change, issue.id).await?;
        let number = Some(issue.issue_number);
        last_readers = Some(LastReaders::of(&mut change, issue.id, number, issue.scopes()).await?);
    }
    let detached = unfiltered::detach_from_issue(&mut change, issue.id).await?;
    let waiting = if issue.status.is_closed() {
        Vec::new()
    } else {
        unfiltered::waiting_for(&mut change, &[issue.id]).await?
    };
    folders::leave_to_caller(&mut change, issue.id).await?;
    sqlx::query!("DELETE FROM issues WHERE id = $1", issue.id)
        .execute(&mut *change.tx)
        .await?;
    if let Some(readers) = last_readers {
        readers.keep(&mut change).await?;
    }
    unfiltered::cascade(
        &mut change,
        Start {
            issues: detached,
            ..Start::default()
        },
    )
    .await?;
    wakes::for_assigners(&mut change, &waiting, wakes::BLOCKERS_RESOLVED).await?;
    change.audit("issue.deleted", issue.id, json!({}));
    change.commit().await?;
    files::sweep_files(caller.service()).await;
    Ok(issue.into_inner())
}
