//! Turning a conversation into an ordinary task, with the same readers.

use foldback_model::conversations::TurnIntoTask;
use foldback_model::issues::{Issue, IssueStatus, UpdateIssue};
use foldback_model::{ApiResult, Event};

use super::read;
use crate::domains::issues;
use crate::kernel::{Caller, Lock};

/// It goes to the backlog, where it neither wakes its agent nor counts as stalled.
pub async fn turn_into_task(caller: &Caller, input: TurnIntoTask) -> ApiResult<Issue> {
    let id = read::find(caller, &input.id).await?.id;
    let (mut change, task) = caller.change_issue(&id.into(), Lock::Shared).await?;
    read::require_conversation(&task)?;
    task.managed()?;

    let update = UpdateIssue {
        title: input.title,
        status: Some(IssueStatus::Backlog),
        ..UpdateIssue::of(id)
    };
    let mut turned = Box::pin(issues::apply_update(&mut change, &task, &update))
        .await?
        .issue;
    issues::store::conversations::mark(&mut change.tx, id, false).await?;
    turned.is_conversation = false;
    change.emit(Event::IssueUpdated {
        id,
        fields: vec!["isConversation".to_owned()],
    });
    change.commit().await?;
    Ok(turned)
}
