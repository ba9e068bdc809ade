//! Where a branch stands with its remote, and a person's request to push it.

use foldback_model::branches::Branch;
use foldback_model::repositories::{Push, PushBranch, PushState};
use foldback_model::{ApiError, ApiResult, ErrorCode, Event, RecordPath, Time, WorkspaceId};
use sqlx::PgExecutor;

use super::{get_branch, push_queue};
use crate::kernel::{Caller, Lock, Member, Permission};

const NOUN: &str = "Branch";

pub(super) const HOLDS_SECRET: &str = "Its commits hold one of the agent's secrets, so it is not pushed. \
    Ask the agent to rewrite them without it.";

struct Row {
    head: Option<String>,
    holds_secret: bool,
    has_remote: bool,
    is_private: bool,
    may_push: bool,
    pushed_commit: Option<String>,
    pushed_at: Option<Time>,
    is_queued: bool,
    has_failed: bool,
    push_error: Option<String>,
}

impl Row {
    async fn find(db: impl PgExecutor<'_>, member: &Member, id: WorkspaceId) -> ApiResult<Self> {
        let query = sqlx::query_as!(
            Row,
            r#"SELECT head, holds_secret, repository_id IS NOT NULL AS "has_remote!",
                 visibility_of(workspace_id) = 'private' AS "is_private!", may_push($1, b) AS "may_push!", pushed_commit, pushed_at,
                 push_due_at IS NOT NULL AND (push_commit IS NOT NULL OR pushes_itself(b)) AS "is_queued!",
                 push_failed_at IS NOT NULL AS "has_failed!", push_error
             FROM branches b WHERE company_id = $2 AND workspace_id = $3 AND meets_restrictions($1, workspace_id)"#,
            member.reader() as _,
            member.company_id() as _,
            id as _,
        );
        let found = query.fetch_optional(db).await?;
        found.ok_or_else(|| ApiError::not_found(NOUN))
    }

    /// What keeps anyone from pushing it.
    fn obstacle(&self) -> Option<ApiError> {
        let error = if !self.has_remote {
            ErrorCode::BranchMoved.because(
                "The project's repository has been removed or has a new address, so this branch is not pushed.",
            )
        } else if self.holds_secret {
            ErrorCode::HoldsSecret.because(HOLDS_SECRET)
        } else {
            return None;
        };
        Some(error)
    }

    fn state(&self) -> PushState {
        if self.head.is_some() && self.head == self.pushed_commit {
            PushState::Pushed
        } else if self.is_queued {
            PushState::Queued
        } else if self.has_failed {
            PushState::Failed
        } else {
            PushState::Unpushed
        }
    }

    fn reason(&self) -> Option<String> {
        let state = self.state();
        if state == PushState::Pushed || self.head.is_none() {
            return None;
        }
        if let Some(obstacle) = self.obstacle() {
            return Some(obstacle.error);
        }
        match (state, &self.push_error) {
            (PushState::Queued, Some(error)) => Some(format!("{error} Foldback will try again.")),
            (PushState::Unpushed, _) if self.is_private => Some(
                "This work is private, so a manager has to push it. Whoever can read the repository will then see its commits."
                    .into(),
            ),
            (PushState::Unpushed, _) => Some("It stays here until someone pushes it.".into()),
            (_, error) => error.clone(),
        }
    }
}

pub(super) async fn describe(
    db: impl PgExecutor<'_>,
    member: &Member,
    id: WorkspaceId,
) -> ApiResult<Push> {
    let row = Row::find(db, member, id).await?;
    let state = row.state();
    let is_wanted = row.head.is_some() && matches!(state, PushState::Unpushed | PushState::Failed);
    Ok(Push {
        state,
        reason: row.reason(),
        can_push: is_wanted && row.may_push && row.obstacle().is_none(),
        pushed_commit: row.pushed_commit,
        pushed_at: row.pushed_at,
    })
}

pub async fn push_branch(caller: &Caller, input: PushBranch) -> ApiResult<Branch> {
    let id = input.id;
    let company_id = sqlx::query_scalar!(
        "SELECT company_id FROM branches WHERE workspace_id = $1",
        id as _
    )
    .fetch_optional(caller.pool())
    .await?;
    let member = caller.member_holding(company_id, NOUN)?;
    // A hidden branch is 404 before a role is 403.
    Row::find(caller.pool(), &member, id).await?;

    let mut change = caller
        .change(member.company_id(), Lock::Shared, Permission::Board)
        .await?;
    let row = Row::find(&mut *change.tx, &change.member, id).await?;
    if !row.may_push {
        return Err(ErrorCode::ManagerRequired.because(
            "To push this branch, you must manage its task and all the private work that its runs have seen, \
             and be able to read the repository's project",
        ));
    }
    if let Some(obstacle) = row.obstacle() {
        return Err(obstacle);
    }
    let commit = input.commit.to_ascii_lowercase();
    let user_id = change.member.user_id().to_owned();
    if !push_queue::request(&mut change.tx, id, &commit, &user_id).await? {
        return Err(ErrorCode::BranchMoved
            .because("That is not the branch's newest commit. Look at the branch again, and push what you see."));
    }
    change.emit(Event::PushRequested { id });
    change.commit().await?;
    get_branch(caller, RecordPath { id }).await
}
