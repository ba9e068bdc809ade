//! Restoring a task, with the subtasks that were deleted with it.
//!
//! The rows go back with the scopes that they had, and a cascade then works out those that follow from the tree as it is.

use foldback_model::bin::{RestoreNote, Restored};
use foldback_model::issues::MAX_DEPTH;
use foldback_model::{ApiError, ApiResult, ErrorCode, Event, IssueId, ScopeId};

use super::entry::Entry;
use super::rows;
use crate::kernel::restrictions::LastReaders;
use crate::kernel::sponsors::{self, Among};
use crate::kernel::unfiltered::{self, Start, mending};
use crate::kernel::{Caller, Change, ReadableIssue, reasons};

/// The tasks that come back together.
struct Subtree {
    /// The top one is first.
    ids: Vec<IssueId>,
    /// Those that must be private, even if what hides them is gone.
    private_ids: Vec<IssueId>,
    levels: i32,
}

/// Where the top task was when it was deleted.
struct OldPlace {
    was_private: bool,
    had_parent: bool,
    had_project: bool,
    /// In the order of `Edges::all`.
    seals: Vec<bool>,
}

pub(super) async fn restore(caller: &Caller, entry: &Entry) -> ApiResult<Restored> {
    let mut change = entry.change(caller).await?;
    let top_id = entry.issue_id;
    let old_place = OldPlace::of(&mut change, top_id).await?;
    let subtree = Subtree::under(&mut change, top_id).await?;
    let undeleted = subtree.ids.iter().map(|&id| Event::IssueUndeleted { id });
    change.emit_each(undeleted.collect());

    drop_parent_if_too_deep(&mut change, top_id, subtree.levels).await?;
    let released = released_birthplaces(&mut change, &subtree).await?;
    put_back(&mut change, &subtree).await?;
    Box::pin(settle_access(&mut change, &subtree, released)).await?;
    let issue = require_readable(&mut change, top_id).await?;
    rows::put_back_ties(&mut change, &subtree.ids).await?;
    Box::pin(mending::mend_edges_to(&mut change, &subtree.ids)).await?;
    if let Some(parent_id) = issue.parent_id {
        // So that it joins a pause that began meanwhile.
        change.emit(Event::IssueMoving {
            id: issue.id,
            parent_id,
            status: issue.status,
        });
    }

    let subtask_count = count_readable(&mut change, &subtree.ids[1..]).await?;
    change.commit().await?;
    Ok(Restored {
        subtask_count,
        document_key: None,
        notes: old_place.differences(&issue),
        issue: issue.into_inner(),
    })
}

impl Subtree {
    async fn under(change: &mut Change, top_id: IssueId) -> ApiResult<Self> {
        let query = sqlx::query_as!(
            Self,
            r#"SELECT ids AS "ids!: Vec<IssueId>", levels AS "levels!",
                   ARRAY(SELECT task_id FROM binned_access($1, ids) WHERE is_private) AS "private_ids!: Vec<IssueId>"
               FROM (SELECT array_agg(id ORDER BY level) AS ids, max(level) AS levels FROM binned_subtree($2)) subtree"#,
            change.reader() as _,
            top_id as _,
        );
        Ok(query.fetch_one(&mut *change.tx).await?)
    }
}

impl OldPlace {
    async fn of(change: &mut Change, issue_id: IssueId) -> ApiResult<Self> {
        let query = sqlx::query_as!(
            Self,
            r#"SELECT cardinality(scopes) > 0 AS "was_private!", parent_id IS NOT NULL AS "had_parent!",
                   project_id IS NOT NULL AS "had_project!", ARRAY[project_sealed, parent_sealed, handoff_sealed] AS "seals!"
               FROM bin_rows, jsonb_populate_record(NULL::issues, data)
               WHERE owner_id = $1 AND table_name = 'issues'"#,
            issue_id as _,
        );
        Ok(query.fetch_one(&mut *change.tx).await?)
    }

    fn differences(&self, now: &ReadableIssue) -> Vec<RestoreNote> {
        let mut notes = Vec::new();
        if self.had_parent && now.parent_id.is_none() {
            notes.push(RestoreNote::WithoutParent);
        }
        if self.had_project && now.project_id.is_none() {
            notes.push(RestoreNote::WithoutProject);
        }
        if !self.was_private && now.visibility.is_private() {
            notes.push(RestoreNote::MadePrivate);
        }
        let mut edges = now.edges().all().into_iter().zip(&self.seals);
        if edges.any(|(edge, was_sealed)| edge.sealed && !was_sealed) {
            notes.push(RestoreNote::Sealed);
        }
        notes
    }
}

async fn drop_parent_if_too_deep(
    change: &mut Change,
    top_id: IssueId,
    levels: i32,
) -> ApiResult<()> {
    sqlx::query!(
        "DELETE FROM cut_edges WHERE issue_id = $1 AND kind = 'parent' AND depth_of(source_id) + $2 > $3",
        top_id as _,
        levels,
        MAX_DEPTH,
    )
    .execute(&mut *change.tx)
    .await?;
    Ok(())
}

/// A restore counts as a move. Otherwise anyone could take a task out of the private work that it was created in, by
/// deleting it and then deleting or moving its parent. This returns the work that the tasks are free to leave.
async fn released_birthplaces(change: &mut Change, subtree: &Subtree) -> ApiResult<Vec<ScopeId>> {
    let birthplaces = sqlx::query_file!(
        "src/domains/bin/birthplaces.sql",
        change.reader() as _,
        &subtree.ids as _,
    )
    .fetch_one(&mut *change.tx)
    .await?;
    if birthplaces.leaves_others_binned_work {
        return Err(would_leave_birthplace());
    }
    Ok(birthplaces.released)
}

fn would_leave_birthplace() -> ApiError {
    ErrorCode::ParentInBin.because(
        "The task above this one was deleted or moved, so this would leave the private work that it was created in. \
         Only a manager of that work may allow that. Restore that task, or move it back, first.",
    )
}

async fn put_back(change: &mut Change, subtree: &Subtree) -> ApiResult<()> {
    sqlx::query_file!(
        "src/domains/bin/prepare_tasks.sql",
        &subtree.ids as _,
        &subtree.private_ids as _,
    )
    .execute(&mut *change.tx)
    .await?;
    LastReaders::forget(change, &subtree.ids).await?;
    let entry_ids = Vec::from_iter(subtree.ids.iter().map(|id| id.uuid()));
    rows::put_back(change, &entry_ids).await?;

    // An edge stays cut only while its source may yet come back. A task's folders are its managers' again.
    sqlx::query!(
        "WITH folders AS (
             UPDATE execution_workspaces SET keeper_user_id = NULL WHERE source_issue_id = ANY ($1) AND status = 'active'
         )
         DELETE FROM cut_edges
         WHERE issue_id = ANY ($1) AND NOT EXISTS (SELECT FROM bin_entries WHERE id = source_id OFFSET 0)",
        &subtree.ids as _,
    )
    .execute(&mut *change.tx)
    .await?;
    Ok(())
}

async fn settle_access(
    change: &mut Change,
    subtree: &Subtree,
    released: Vec<ScopeId>,
) -> ApiResult<()> {
    // Someone may have been removed from the tasks, and another have become responsible in their place.
    reasons::sync_roles(change, &subtree.private_ids).await?;
    let start = Start {
        issues: subtree.ids.clone(),
        hidden: subtree.private_ids.clone(),
        released,
        ..Start::default()
    };
    let cascaded = unfiltered::cascade(change, start).await;
    if matches!(&cascaded, Err(error) if error.code == ErrorCode::ManagerRequired) {
        return Err(would_leave_birthplace());
    }
    cascaded?;
    let scope_ids = Vec::from_iter(subtree.ids.iter().copied().map(ScopeId::from));
    sponsors::replace_absent(change, Among::OnScopes(&scope_ids)).await
}

/// The caller may have read the task only through a source that it cannot hang from now.
async fn require_readable(change: &mut Change, issue_id: IssueId) -> ApiResult<ReadableIssue> {
    match change.issue(&issue_id.into()).await {
        Err(error) if error.code == ErrorCode::NotFound => Err(ErrorCode::ParentInBin.because(
            "You can read this task only through the task above it, which is in the bin or now too deep in its tree. \
             Restore or move that one first.",
        )),
        found => found,
    }
}

async fn count_readable(change: &mut Change, issue_ids: &[IssueId]) -> ApiResult<usize> {
    let count = sqlx::query_scalar!(
        r#"SELECT count(*) AS "count!" FROM readable_issues($1) WHERE id = ANY ((SELECT $2::uuid[])::uuid[])"#,
        change.reader() as _,
        issue_ids as _,
    )
    .fetch_one(&mut *change.tx)
    .await?;
    Ok(usize::try_from(count).unwrap_or_default())
}
