//! Saves what was found in a checkout, once its commits are in the store.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Arc;

use foldback_model::{ApiResult, Event, WorkspaceId};
use sqlx::types::Json;

use super::push_queue;
use super::review::{self, Review};
use crate::domains::runs::{
    Claimed, WorkingCopy, WorkspaceSecrets, display_name, record_branch_update,
};
use crate::kernel::{Actor, Lock, Service, Transaction, git};

/// Where a store keeps the base branch.
pub const BASE_REF: &str = "refs/foldback/base";

const TOO_LARGE: &str = "The newest commits are not shown or pushed, because the branch changes more than 128 MB, \
    or too many files. They are still in the checkout.";

pub struct Collected {
    /// The branch's newest commit. None if it has none, or if that could not be brought into the store.
    pub tip: Option<String>,
    /// Sentences on the work that is not on the branch. They may quote the agent.
    pub notes: Vec<String>,
    /// Whether the tip has moved since this run began.
    pub is_runs_work: bool,
}

struct NewHead {
    review: Review,
    rewritten_from: Option<String>,
}

pub struct LastPush {
    /// None if every push has failed.
    pub commit: Option<String>,
}

/// None if Foldback has not tried to push the branch, so that the remote need not be asked for it.
pub async fn last_push(service: &Service, id: WorkspaceId) -> ApiResult<Option<LastPush>> {
    let query = sqlx::query_as!(
        LastPush,
        "SELECT pushed_commit AS commit FROM branches
         WHERE workspace_id = $1 AND (pushed_commit IS NOT NULL OR push_failed_at IS NOT NULL)",
        id as _,
    );
    Ok(query.fetch_optional(&service.pool).await?)
}

/// The caller holds the checkout's lock, unless there is no tip. Returns the notes as they were saved.
pub async fn save_branch(
    run: &Claimed,
    copy: &WorkingCopy,
    collected: Collected,
) -> ApiResult<Vec<String>> {
    let service = &run.service;
    let id = copy.workspace_id;
    let query = sqlx::query!(
        "SELECT head, notes FROM branches WHERE workspace_id = $1",
        id as _
    );
    let Some(before) = query.fetch_optional(&service.pool).await? else {
        return Ok(Vec::new());
    };
    let secrets = Arc::new(WorkspaceSecrets::by_line(service, id).await?);
    let shown = |note: &String| display_name(OsStr::from_bytes(&secrets.masked(note.as_bytes())));
    let mut notes = Vec::from_iter(collected.notes.iter().map(shown));

    let mut new_head = None;
    if let Some(tip) = &collected.tip
        && before.head.as_ref() != Some(tip)
    {
        new_head = Box::pin(examine(&copy.store, before.head, tip, &secrets, &mut notes)).await?;
    }
    if new_head.is_some() || notes != before.notes || collected.is_runs_work {
        let storing = store(run, copy, &collected, &notes, new_head);
        service.in_time(Box::pin(storing)).await?;
    }
    Ok(notes)
}

/// None if the branch is to be shown as it was.
async fn examine(
    store: &Path,
    earlier: Option<String>,
    tip: &str,
    secrets: &Arc<WorkspaceSecrets>,
    notes: &mut Vec<String>,
) -> ApiResult<Option<NewHead>> {
    let mut rewritten_from = None;
    if let Some(earlier) = earlier
        && !contains(store, tip, &earlier).await?
    {
        rewritten_from = Some(earlier);
    }
    let base = git::commit_of(store, BASE_REF).await?;
    let review = match &base {
        Some(base) if contains(store, base, tip).await? => {
            if rewritten_from.is_none() {
                // It has no work yet, or all of its work has been merged.
                return Ok(None);
            }
            Some(Review::default())
        }
        _ => review::of(store, base.as_deref(), tip, secrets).await?,
    };
    if review.is_none() {
        notes.push(TOO_LARGE.into());
    }
    Ok(review.map(|review| NewHead {
        review,
        rewritten_from,
    }))
}

/// A store from a backup may lack the earlier commit.
async fn contains(store: &Path, later: &str, earlier: &str) -> ApiResult<bool> {
    let is_known = git::commit_of(store, earlier).await?.is_some();
    Ok(is_known && git::is_ancestor(store, earlier, later).await?)
}

async fn store(
    run: &Claimed,
    copy: &WorkingCopy,
    collected: &Collected,
    notes: &[String],
    new_head: Option<NewHead>,
) -> ApiResult<()> {
    let id = copy.workspace_id;
    let mut tx = Transaction::locked(&run.service, run.company_id, Lock::Shared).await?;
    let updated = sqlx::query!(
        "UPDATE branches SET notes = $2, issue_id = CASE WHEN $3 OR issue_id IS NULL THEN $4 ELSE issue_id END,
             updated_at = clock_timestamp()
         WHERE workspace_id = $1",
        id as _,
        notes,
        collected.is_runs_work,
        run.issue_id as _,
    )
    .execute(&mut *tx)
    .await?;
    if updated.rows_affected() == 0 {
        // The workspace has just been archived.
        return tx.discard().await;
    }
    if let Some(new_head) = new_head {
        store_head(&mut tx, copy, new_head).await?;
        push_queue::after_new_head(&mut tx, id).await?;
    }
    if collected.is_runs_work
        && let Some(tip) = &collected.tip
    {
        let log = format!("{} is now at {tip}", copy.branch);
        record_branch_update(&mut tx, id, run.id, log).await?;
    }
    tx.emit(run.company_id, Actor::Server, Event::BranchUpdated { id });
    tx.commit().await
}

async fn store_head(tx: &mut Transaction, copy: &WorkingCopy, new_head: NewHead) -> ApiResult<()> {
    let review = new_head.review;
    sqlx::query!(
        "WITH branch AS (
             UPDATE branches SET base_branch = $2, head = $3, merge_base = $4, rewritten_from = $5, commits = $6,
                 commit_count = $7, file_count = $8, added = $9, removed = $10, holds_secret = $11
             WHERE workspace_id = $1 RETURNING workspace_id, company_id
         )
         INSERT INTO branch_diffs (workspace_id, company_id, files, cut) SELECT workspace_id, company_id, $12, $13 FROM branch
         ON CONFLICT (workspace_id) DO UPDATE SET files = excluded.files, cut = excluded.cut",
        copy.workspace_id as _,
        copy.base_branch,
        review.head,
        review.merge_base,
        new_head.rewritten_from,
        Json(&review.commits) as _,
        review.commit_count,
        review.file_count,
        review.added,
        review.removed,
        review.holds_secret,
        Json(&review.diff.files) as _,
        review.diff.cut,
    )
    .execute(&mut **tx)
    .await?;
    Ok(())
}
