//! Getting and listing holds, and saying which holds are on a task.

use foldback_model::holds::{
    HoldMember, HoldMode, HoldStatus, ListTreeHolds, PauseHold, TreeHold, TreeHoldPath, TreeState,
};
use foldback_model::issues::IssuePath;
use foldback_model::{ApiError, ApiResult, HoldId};
use sqlx::{PgConnection, PgExecutor};

use crate::domains::issues;
use crate::kernel::paging::{Age, Window};
use crate::kernel::unfiltered::hold_reach;
use crate::kernel::{Caller, Member, Page, ReadableIssue};

/// A reply names this many of a tree's tasks.
pub(super) const MAX_NAMED: usize = 1_000;
const MAX_HOLDS_WITH_MEMBERS: i64 = 10;

pub async fn list_tree_holds(caller: &Caller, input: ListTreeHolds) -> ApiResult<Page<TreeHold>> {
    let root = caller.issue(&input.id).await?;
    let mut window = Window::newest(input.limit, input.offset, &input.cursor)?;
    if input.include_members {
        window.fetch = window.fetch.min(MAX_HOLDS_WITH_MEMBERS + 1);
    }
    let filter = Filter {
        id: None,
        status: input.status,
        mode: input.mode,
    };
    let mut db = caller.pool().acquire().await?;
    let found = holds(&mut db, &root, filter, &window).await?;
    let mut page = window.page(found, |hold| Age::new(hold.created_at, hold.id));
    if input.include_members {
        for hold in &mut page.items {
            add_members(&mut db, root.member(), hold).await?;
        }
    }
    Ok(page)
}

pub async fn get_tree_hold(caller: &Caller, input: TreeHoldPath) -> ApiResult<TreeHold> {
    let root = caller.issue(&input.id).await?;
    let mut db = caller.pool().acquire().await?;
    find(&mut db, &root, input.hold_id).await
}

pub async fn get_tree_state(caller: &Caller, input: IssuePath) -> ApiResult<TreeState> {
    let issue = caller.issue(&input.id).await?;
    state(caller.pool(), &issue).await
}

/// Of several pauses, it names the nearest whose root the caller reaches without passing a hidden task.
pub(crate) async fn state(db: impl PgExecutor<'_>, issue: &ReadableIssue) -> ApiResult<TreeState> {
    let holds = sqlx::query!(
        r#"WITH RECURSIVE above (id, parent_id) AS (
               SELECT $2::uuid, $3::uuid
               UNION ALL SELECT i.id, i.parent_id FROM above JOIN readable_issues($1) i ON i.id = above.parent_id
           )
           SELECT hold_id AS "hold_id!", root_issue_id AS "root_issue_id!", mode AS "mode!", reason, created_at,
               root_issue_id IN (SELECT id FROM above) AS "reaches_root!"
           FROM held_issues WHERE issue_id = $2 ORDER BY "reaches_root!" DESC, depth"#,
        issue.member().reader() as _,
        issue.id as _,
        issue.parent_id as _,
    )
    .fetch_all(db)
    .await?;

    let mut state = TreeState::default();
    for hold in holds {
        if hold.mode == HoldMode::Cancel && hold.created_at == issue.cancelled_at {
            state.restorable = true;
        }
        if hold.mode == HoldMode::Pause && state.active_pause_hold.is_none() {
            let mut pause = PauseHold {
                hold_id: None,
                root_issue_id: None,
                is_root: hold.root_issue_id == issue.id,
                mode: hold.mode,
                reason: None,
            };
            if hold.reaches_root {
                pause.hold_id = Some(hold.hold_id);
                pause.root_issue_id = Some(hold.root_issue_id);
                pause.reason = hold.reason;
            }
            state.active_pause_hold = Some(pause);
        }
    }
    Ok(state)
}

/// The hold, with the members that the caller can read.
pub(super) async fn find(
    db: &mut PgConnection,
    root: &ReadableIssue,
    id: HoldId,
) -> ApiResult<TreeHold> {
    let filter = Filter {
        id: Some(id),
        status: None,
        mode: None,
    };
    let mut found = holds(db, root, filter, &Window::latest()).await?;
    let mut hold = found.pop().ok_or_else(|| ApiError::not_found("Hold"))?;
    add_members(db, root.member(), &mut hold).await?;
    Ok(hold)
}

struct Filter {
    id: Option<HoldId>,
    status: Option<HoldStatus>,
    mode: Option<HoldMode>,
}

async fn holds(
    db: &mut PgConnection,
    root: &ReadableIssue,
    filter: Filter,
    window: &Window<Age>,
) -> ApiResult<Vec<TreeHold>> {
    let rows = sqlx::query!(
        "SELECT * FROM tree_holds WHERE root_issue_id = $1 AND id = coalesce($2, id) AND (created_at, id) < ($3, $4)
             AND mode = coalesce($7, mode) AND coalesce((released_at IS NULL) = $8, true)
         ORDER BY created_at DESC, id DESC LIMIT $5 OFFSET $6",
        root.id as _,
        filter.id as _,
        window.after.time(),
        window.after.id(),
        window.fetch,
        window.offset,
        filter.mode,
        filter.status.map(|status| status == HoldStatus::Active),
    );
    let holds = rows.map(|row| TreeHold {
        id: row.id,
        company_id: row.company_id,
        root_issue_id: row.root_issue_id,
        mode: row.mode,
        status: match row.released_at {
            Some(_) => HoldStatus::Released,
            None => HoldStatus::Active,
        },
        reason: row.reason,
        created_by_user_id: row.created_by_user_id,
        created_at: row.created_at,
        release_reason: row.release_reason,
        released_by_user_id: row.released_by_user_id,
        released_at: row.released_at,
        members: None,
        members_truncated: false,
    });
    Ok(holds.fetch_all(db).await?)
}

async fn add_members(db: &mut PgConnection, member: &Member, hold: &mut TreeHold) -> ApiResult<()> {
    let mut held = hold_reach::visible_members(&mut *db, member.reader(), &[hold.id]).await?;
    hold.members_truncated = held.len() > MAX_NAMED;
    held.truncate(MAX_NAMED);
    let ids = Vec::from_iter(held.iter().map(|task| task.issue_id));
    let mut readable = issues::readable_edges(db, member, &ids).await?;
    let mut members = Vec::new();
    for task in held {
        if let Some(issue) = readable.remove(&task.issue_id) {
            members.push(HoldMember {
                issue_id: issue.id,
                issue_identifier: issue.identifier,
                issue_title: issue.title,
                depth: task.depth,
                skipped: task.skipped,
            });
        }
    }
    hold.members = Some(members);
    Ok(())
}
