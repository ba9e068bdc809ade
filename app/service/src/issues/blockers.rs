//! Setting the tasks that a task waits for.

use std::collections::BTreeSet;

use foldback_model::{ApiError, ApiResult, ErrorCode, IssueRef, UpdateIssue};
use serde_json::json;
use uuid::Uuid;

use crate::Caller;
use crate::access::{Change, Lock, ReadableIssue, unfiltered};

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
    edit: BlockerEdit,
    named: Vec<IssueRef>,
) -> ApiResult<()> {
    let (mut change, issue) = caller.change_issue(task, Lock::Exclusive).await?;
    let named = BTreeSet::from_iter(
        resolve(&mut change, Some(&issue), &Some(named))
            .await?
            .unwrap_or_default(),
    );
    self::edit(&mut change, &issue, edit, named).await?;
    change.commit().await
}

/// Needs the exclusive lock.
pub(super) async fn edit(
    change: &mut Change,
    issue: &ReadableIssue,
    edit: BlockerEdit,
    named: BTreeSet<Uuid>,
) -> ApiResult<()> {
    let mut present = BTreeSet::from_iter(
        unfiltered::blockers_of(change, issue)
            .await?
            .into_iter()
            .map(|(id, _)| id),
    );
    if change.member.is_outsider() {
        // It is shown no stubs, so it cannot send them back.
        let all = Vec::from_iter(present.iter().copied().map(IssueRef::from));
        let readable = change.member.readable_among(&mut *change.tx, &all).await?;
        present = readable.into_iter().map(|(id, _)| id).collect();
    }
    let next = match edit {
        BlockerEdit::Replace => named,
        BlockerEdit::Add => &present | &named,
        BlockerEdit::Remove => &present - &named,
    };
    let blocked_by_issue_ids = Some(next.into_iter().map(Into::into).collect());
    super::apply_update(
        change,
        issue,
        &UpdateIssue {
            blocked_by_issue_ids,
            ..UpdateIssue::of(issue.id)
        },
    )
    .await
    .map(drop)
}

/// The tasks that `references` name. Each must be readable, or a locked stub of `current`.
pub(super) async fn resolve(
    change: &mut Change,
    current: Option<&ReadableIssue>,
    references: &Option<Vec<IssueRef>>,
) -> ApiResult<Option<Vec<Uuid>>> {
    let Some(references) = references else {
        return Ok(None);
    };
    if references.len() > MAX_BLOCKERS {
        return Err(ApiError::invalid(
            "blockedByIssueIds",
            format!("must name at most {MAX_BLOCKERS} tasks"),
        ));
    }
    let shown = match current.filter(|_| !change.member.is_outsider()) {
        Some(issue) => unfiltered::blockers_of(change, issue).await?,
        None => Vec::new(),
    };
    let readable = change
        .member
        .readable_among(&mut *change.tx, references)
        .await?;
    let known = || {
        readable
            .iter()
            .chain(&shown)
            .map(|(id, name)| (*id, name.as_str()))
    };
    let find = |reference: &IssueRef| {
        known()
            .find(|(id, name)| reference.id() == Some(*id) || reference.identifier() == Some(name))
            .map(|(id, _)| id)
            .ok_or_else(|| ApiError::not_found("Task"))
    };
    references
        .iter()
        .map(find)
        .collect::<ApiResult<_>>()
        .map(Some)
}

/// Only a manager takes a locked blocker off. On a task that others can name already, it needs the exclusive lock, or
/// two requests could close a cycle between them.
pub(super) async fn replace(
    change: &mut Change,
    issue_id: Uuid,
    blockers: &[Uuid],
    by_manager: bool,
) -> ApiResult<()> {
    if unfiltered::waits_for(change, blockers, issue_id).await? {
        return Err(ErrorCode::Cycle
            .because("A task cannot wait for itself, or for a task that waits for it"));
    }
    let member = &change.member;
    let changed = sqlx::query_scalar!(
        r#"WITH removed AS (
               DELETE FROM issue_blockers WHERE issue_id = $4 AND blocker_id <> ALL ($5)
                   AND ($6 OR EXISTS (SELECT FROM readable_issues($1, $2, $3) WHERE id = blocker_id))
               RETURNING 1
           ), added AS (
               INSERT INTO issue_blockers SELECT $1, $4, unnest($5::uuid[]) ON CONFLICT DO NOTHING RETURNING 1
           )
           SELECT EXISTS (TABLE removed UNION ALL TABLE added) AS "changed!""#,
        member.company_id(),
        member.user_id(),
        member.agent_id(),
        issue_id,
        blockers,
        by_manager,
    );
    if changed.fetch_one(&mut *change.tx).await? {
        change.audit("issue.blockers_updated", issue_id, json!({}));
    }
    Ok(())
}
