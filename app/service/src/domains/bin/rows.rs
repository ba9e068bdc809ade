//! Moves rows from the bin back to their tables.

use foldback_model::{ApiResult, IssueId};
use uuid::Uuid;

use super::cycles::{self, Wait};
use crate::kernel::Change;

/// Puts back all that these entries hold but their ties, and ends the entries.
pub(super) async fn put_back(change: &mut Change, entry_ids: &[Uuid]) -> ApiResult<()> {
    let row_ids = sqlx::query_scalar!(
        "WITH ended AS (DELETE FROM bin_entries WHERE id = ANY ((SELECT $1::uuid[])::uuid[]))
         SELECT id FROM bin_rows WHERE owner_id = ANY ((SELECT $1)::uuid[]) AND tied_to_id IS NULL",
        entry_ids,
    )
    .fetch_all(&mut *change.tx)
    .await?;
    move_rows(change, &row_ids).await
}

/// Puts back those ties of these tasks that have no end in the bin. One that no longer makes sense is dropped.
pub(super) async fn put_back_ties(change: &mut Change, issue_ids: &[IssueId]) -> ApiResult<()> {
    let ties = sqlx::query_file!("src/domains/bin/ready_ties.sql", issue_ids as _)
        .fetch_all(&mut *change.tx)
        .await?;
    if ties.is_empty() {
        return Ok(());
    }
    let mut kept_ids = Vec::new();
    let mut blocker_row_ids = Vec::new();
    let mut waits = Vec::new();
    for tie in &ties {
        if tie.is_blocker {
            blocker_row_ids.push(tie.id);
            waits.push(Wait {
                waiter_id: tie.owner_id,
                blocker_id: tie.tied_to_id,
            });
        } else if tie.still_holds {
            kept_ids.push(tie.id);
        }
    }
    let present = waits_behind(change, &waits).await?;
    for position in cycles::safe_to_add(&present, &waits) {
        kept_ids.push(blocker_row_ids[position]);
    }
    move_rows(change, &kept_ids).await?;

    let all_ids = Vec::from_iter(ties.iter().map(|tie| tie.id));
    sqlx::query!("DELETE FROM bin_rows WHERE id = ANY ($1)", &all_ids)
        .execute(&mut *change.tx)
        .await?;
    Ok(())
}

/// All that the blockers of `waits` wait for now, however indirectly.
async fn waits_behind(change: &mut Change, waits: &[Wait]) -> ApiResult<Vec<Wait>> {
    let blocker_ids = Vec::from_iter(waits.iter().map(|wait| wait.blocker_id));
    let query = sqlx::query_as!(
        Wait,
        r#"WITH RECURSIVE link (issue_id, blocker_id) AS (
               SELECT issue_id, blocker_id FROM issue_blockers WHERE issue_id = ANY ($1)
               UNION
               SELECT next.issue_id, next.blocker_id
               FROM link, LATERAL (SELECT * FROM issue_blockers WHERE issue_id = link.blocker_id OFFSET 0) next
           )
           SELECT issue_id AS "waiter_id!: IssueId", blocker_id AS "blocker_id!: IssueId" FROM link"#,
        &blocker_ids as _,
    );
    Ok(query.fetch_all(&mut *change.tx).await?)
}

async fn move_rows(change: &mut Change, row_ids: &[i64]) -> ApiResult<()> {
    sqlx::query!("SELECT FROM put_back($1)", row_ids)
        .execute(&mut *change.tx)
        .await?;
    Ok(())
}
