//! Placing and releasing holds.

use std::collections::BTreeSet;

use foldback_model::agents::Reason;
use foldback_model::holds::{
    CreateTreeHold, CreatedTreeHold, HoldMode, ReleaseTreeHold, TreeHold, TreePreview,
};
use foldback_model::{ApiResult, ErrorCode, Event, HoldId, IssueId};

use super::preview;
use super::read::find;
use crate::domains::issues::store;
use crate::kernel::idempotency::{self, Claim};
use crate::kernel::unfiltered::hold_reach;
use crate::kernel::{Caller, Change, Lock, Permission};

pub async fn create_tree_hold(
    caller: &Caller,
    input: CreateTreeHold,
) -> ApiResult<CreatedTreeHold> {
    let (mut change, root) = caller.change_issue(&input.id, Lock::Exclusive).await?;
    change.member.require(Permission::Board)?;
    let preview = preview::whole(&mut change.tx, &root, input.mode).await?;
    let key_scope = ("tree_hold", Some(root.id.uuid()));
    let claim = idempotency::claim(
        &mut change.tx,
        caller,
        key_scope,
        &input.idempotency_key,
        &input,
    )
    .await?;
    let hold = match claim {
        Claim::New(id) => {
            let reason = input.reason.as_ref().and_then(Reason::content);
            insert(&mut change, id, &preview, reason).await?;
            take_effect(&mut change, &preview).await?;
            let hold = find(&mut change.tx, &root, id).await?;
            change.commit().await?;
            hold
        }
        Claim::Replay(id) => {
            let hold = find(&mut change.tx, &root, id).await?;
            change.discard().await?;
            hold
        }
    };
    let preview = preview::for_reply(preview);
    Ok(CreatedTreeHold { hold, preview })
}

/// A resume or a restore is released from the start. A pause holds the finished tasks too, in case they are reopened.
async fn insert(
    change: &mut Change,
    id: HoldId,
    preview: &TreePreview,
    reason: Option<&str>,
) -> ApiResult<()> {
    let stays_active = matches!(preview.mode, HoldMode::Pause | HoldMode::Cancel);
    let issue_ids = Vec::from_iter(preview.issues.iter().map(|task| task.issue.id));
    let depths = Vec::from_iter(preview.issues.iter().map(|task| task.depth));
    let statuses = Vec::from_iter(preview.issues.iter().map(|task| task.issue.status));
    let skipped = Vec::from_iter(preview.issues.iter().map(|task| task.skipped));
    sqlx::query!(
        "WITH hold AS (
             INSERT INTO tree_holds (id, company_id, root_issue_id, mode, reason, created_by_user_id, released_at)
             VALUES ($1, $2, $3, $4, $5, $6, CASE WHEN NOT $7 THEN now() END)
         )
         INSERT INTO tree_hold_members SELECT $2, $1, id, depth, status, skipped, $7 AND ($4 = 'pause' OR NOT skipped)
         FROM unnest($8::uuid[], $9::integer[], $10::issue_status[], $11::boolean[])
             member (id, depth, status, skipped)",
        id as _,
        change.member.company_id() as _,
        preview.root_issue_id as _,
        preview.mode,
        reason,
        change.member.user_id(),
        stays_active,
        &issue_ids as _,
        &depths,
        &statuses as _,
        &skipped,
    )
    .execute(&mut *change.tx)
    .await?;
    change.emit(Event::HoldCreated {
        id: preview.root_issue_id,
        hold_id: id,
        mode: preview.mode,
    });
    Ok(())
}

async fn take_effect(change: &mut Change, preview: &TreePreview) -> ApiResult<()> {
    let mut issue_ids = preview::affected_ids(&preview.issues);
    match preview.mode {
        HoldMode::Pause => {}
        HoldMode::Resume => {
            let elsewhere = moved_out(change, &issue_ids).await?;
            issue_ids.extend(elsewhere);
            let_go(change, HoldMode::Pause, &issue_ids).await?;
        }
        HoldMode::Cancel => store::status::cancel_by_hold(&mut change.tx, &issue_ids).await?,
        HoldMode::Restore => {
            store::status::restore_from_hold(&mut change.tx, &issue_ids).await?;
            let_go(change, HoldMode::Cancel, &issue_ids).await?;
        }
    }
    for id in issue_ids {
        change.emit(match preview.mode {
            HoldMode::Pause => Event::IssuePaused { id },
            HoldMode::Resume => Event::IssueResumed { id },
            HoldMode::Cancel => Event::IssueCancelled { id },
            HoldMode::Restore => Event::IssueRestored { id },
        });
    }
    Ok(())
}

/// The tasks that have left this tree, but are still held by a pause whose root is in it.
async fn moved_out(change: &mut Change, tree: &[IssueId]) -> ApiResult<BTreeSet<IssueId>> {
    let hold_ids = sqlx::query_scalar!(
        "SELECT id FROM tree_holds WHERE root_issue_id = ANY ($1) AND mode = 'pause' AND released_at IS NULL",
        tree as _,
    )
    .fetch_all(&mut *change.tx)
    .await?;
    let held =
        hold_reach::visible_members(&mut *change.tx, change.member.reader(), &hold_ids).await?;
    let mut elsewhere = BTreeSet::from_iter(held.iter().map(|task| task.issue_id));
    for id in tree {
        elsewhere.remove(id);
    }
    Ok(elsewhere)
}

/// Frees these tasks from every hold of one mode. A hold is released with its root.
async fn let_go(change: &mut Change, mode: HoldMode, issue_ids: &[IssueId]) -> ApiResult<()> {
    sqlx::query!(
        "WITH freed AS (
             UPDATE tree_hold_members m SET held = false FROM tree_holds h
             WHERE m.issue_id = ANY ($2) AND m.held AND h.id = m.hold_id AND h.mode = $1
         )
         UPDATE tree_holds SET released_at = now(), released_by_user_id = $3
         WHERE root_issue_id = ANY ($2) AND mode = $1 AND released_at IS NULL",
        mode,
        issue_ids as _,
        change.member.user_id(),
    )
    .execute(&mut *change.tx)
    .await?;
    Ok(())
}

pub async fn release_tree_hold(caller: &Caller, input: ReleaseTreeHold) -> ApiResult<TreeHold> {
    let (mut change, root) = caller.change_issue(&input.id, Lock::Exclusive).await?;
    let hold = find(&mut change.tx, &root, input.hold_id).await?;
    change.member.require(Permission::Board)?;
    let reason = input.reason.as_ref().and_then(Reason::content);
    let freed = release(&mut change, &hold, reason).await?;
    // A released hold may still hold tasks that whoever released it first could not read.
    if hold.released_at.is_some() && freed.is_empty() {
        return Err(ErrorCode::HoldAlreadyReleased.because("This hold is released already"));
    }
    change.emit(Event::HoldReleased {
        id: root.id,
        hold_id: hold.id,
        mode: hold.mode,
    });
    if hold.mode == HoldMode::Pause {
        for id in freed {
            change.emit(Event::IssueResumed { id });
        }
    }
    let hold = find(&mut change.tx, &root, hold.id).await?;
    change.commit().await?;
    Ok(hold)
}

/// Frees the members that the caller can see, and returns those that were still held.
async fn release(
    change: &mut Change,
    hold: &TreeHold,
    reason: Option<&str>,
) -> ApiResult<Vec<IssueId>> {
    let reader = change.member.reader();
    let members = hold_reach::visible_members(&mut *change.tx, reader, &[hold.id]).await?;
    let member_ids = Vec::from_iter(members.iter().map(|member| member.issue_id));
    let freed = sqlx::query_scalar!(
        "WITH hold AS (
             UPDATE tree_holds SET released_at = now(), released_by_user_id = $2, release_reason = $3
             WHERE id = $1 AND released_at IS NULL
         )
         UPDATE tree_hold_members SET held = false WHERE hold_id = $1 AND held AND issue_id = ANY ($4)
         RETURNING issue_id",
        hold.id as _,
        change.member.user_id(),
        reason,
        &member_ids as _,
    );
    Ok(freed.fetch_all(&mut *change.tx).await?)
}
