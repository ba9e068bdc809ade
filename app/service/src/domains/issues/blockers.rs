//! Setting the tasks that a task waits for.

use std::collections::BTreeSet;

use foldback_model::issues::UpdateIssue;
use foldback_model::{ApiError, ApiResult, ErrorCode, Event, IssueId, IssueRef};

use super::update::apply_update;
use crate::kernel::{Caller, Change, IssueName, Lock, ReadableIssue, unfiltered, would_disclose};

const MAX_BLOCKERS: usize = 200;

#[derive(Clone, Copy)]
pub(crate) enum BlockerEdit {
    Replace,
    Add,
    Remove,
}

pub(crate) async fn edit_blockers(
    caller: &Caller,
    task: &IssueRef,
    how: BlockerEdit,
    named: Vec<IssueRef>,
) -> ApiResult<()> {
    let (mut change, issue) = caller.change_issue(task, Lock::Exclusive).await?;
    let named = resolve(&mut change, Some(&issue), &named).await?;
    edit(&mut change, &issue, how, &named).await?;
    if change.has_logged_event() {
        change.commit().await
    } else {
        change.discard().await
    }
}

/// Makes the parent wait for a subtask that this change has created. Needs the exclusive lock.
pub(super) async fn add_new_subtask(
    change: &mut Change,
    parent: &ReadableIssue,
    subtask_id: IssueId,
) -> ApiResult<()> {
    // A contained agent may be unable to read the private task that it has made, but can name a present blocker.
    if change.member.is_contained() {
        let mut blocker_ids = Vec::from_iter(shown_blockers(change, parent).await?);
        blocker_ids.push(subtask_id);
        replace(change, parent.id, &blocker_ids, false).await?;
    }
    edit(change, parent, BlockerEdit::Add, &[subtask_id]).await
}

/// Needs the exclusive lock.
async fn edit(
    change: &mut Change,
    issue: &ReadableIssue,
    how: BlockerEdit,
    named: &[IssueId],
) -> ApiResult<()> {
    let named = BTreeSet::from_iter(named.iter().copied());
    let present = shown_blockers(change, issue).await?;
    let next = match how {
        BlockerEdit::Replace => named,
        BlockerEdit::Add => &present | &named,
        BlockerEdit::Remove => &present - &named,
    };
    let update = UpdateIssue {
        blocked_by_issue_ids: Some(next.into_iter().map(IssueRef::from).collect()),
        ..UpdateIssue::of(issue.id)
    };
    apply_update(change, issue, &update).await?;
    Ok(())
}

/// Hidden ones included.
async fn all_blockers(change: &mut Change, issue: &ReadableIssue) -> ApiResult<Vec<IssueName>> {
    let blockers = unfiltered::blockers_of(change, issue).await?;
    let to_name = |(id, identifier)| IssueName { id, identifier };
    Ok(blockers.into_iter().map(to_name).collect())
}

async fn shown_blockers(
    change: &mut Change,
    issue: &ReadableIssue,
) -> ApiResult<BTreeSet<IssueId>> {
    let mut blockers = all_blockers(change, issue).await?;
    if change.member.is_outsider() {
        // A plugin is shown no locked stubs, so it cannot send them back.
        let all = Vec::from_iter(blockers.iter().map(|task| IssueRef::from(task.id)));
        blockers = change.member.readable_among(&mut *change.tx, &all).await?;
    }
    Ok(blockers.iter().map(|task| task.id).collect())
}

/// The tasks that `references` name. Each must be readable, or a locked stub among the blockers of `current`.
pub(super) async fn resolve(
    change: &mut Change,
    current: Option<&ReadableIssue>,
    references: &[IssueRef],
) -> ApiResult<Vec<IssueId>> {
    if references.len() > MAX_BLOCKERS {
        let problem = format!("must name at most {MAX_BLOCKERS} tasks");
        return Err(ApiError::invalid("blockedByIssueIds", problem));
    }
    let mut known = change
        .member
        .readable_among(&mut *change.tx, references)
        .await?;
    if let Some(issue) = current
        && !change.member.is_outsider()
    {
        let present = all_blockers(change, issue).await?;
        known.extend(present);
    }
    references
        .iter()
        .map(|reference| find(&known, reference))
        .collect()
}

fn find(known: &[IssueName], reference: &IssueRef) -> ApiResult<IssueId> {
    for task in known {
        if reference.id() == Some(task.id) || reference.identifier() == Some(&task.identifier) {
            return Ok(task.id);
        }
    }
    Err(ApiError::not_found("Task"))
}

/// Only a manager takes a locked blocker off. On a task that others can name already, it needs the exclusive lock, or
/// two requests could close a cycle between them.
pub(super) async fn replace(
    change: &mut Change,
    issue_id: IssueId,
    blockers: &[IssueId],
    by_manager: bool,
) -> ApiResult<()> {
    if unfiltered::waits_for(change, blockers, issue_id).await? {
        let problem = "A task cannot wait for itself, or for a task that waits for it";
        return Err(ErrorCode::Cycle.because(problem));
    }
    let changed_ids = sqlx::query_file_scalar!(
        "src/domains/issues/replace_blockers.sql",
        change.member.reader() as _,
        issue_id as _,
        blockers as _,
        by_manager,
    )
    .fetch_all(&mut *change.tx)
    .await?;
    if change.may_tie_among(&changed_ids).await?.len() < changed_ids.len() {
        return Err(would_disclose(
            "add or remove a blocker that others can read",
        ));
    }
    if !changed_ids.is_empty() {
        change.emit(Event::BlockersUpdated { id: issue_id });
    }
    Ok(())
}
