//! A routine's row, and the ways to get hold of one.

use foldback_model::issues::{Priority, Visibility};
use foldback_model::routines::{CatchUpPolicy, ConcurrencyPolicy, Routine, RoutineStatus};
use foldback_model::{
    AgentId, ApiError, ApiResult, CompanyId, GoalId, IssueId, ProjectId, RoutineId, Time,
};
use sqlx::PgConnection;
use uuid::Uuid;

use super::authority;
use crate::kernel::{Caller, Change, Lock, Member, Permission};

pub(super) const NOUN: &str = "Routine";

#[derive(Clone)]
pub(super) struct Record {
    pub id: RoutineId,
    pub company_id: CompanyId,
    pub title: String,
    pub description: Option<String>,
    pub assignee_agent_id: Option<AgentId>,
    pub project_id: Option<ProjectId>,
    pub parent_issue_id: Option<IssueId>,
    pub goal_id: Option<GoalId>,
    pub priority: Priority,
    pub status: RoutineStatus,
    pub concurrency_policy: ConcurrencyPolicy,
    pub catch_up_policy: CatchUpPolicy,
    /// Set while it is private in its own right.
    pub personal_project_id: Option<ProjectId>,
    /// The private parent and project whose readers can read it too.
    pub placed_in: Vec<Uuid>,
    /// Private for any cause.
    pub visibility: Visibility,
    pub revision: i32,
    pub created_by_user_id: String,
    pub created_by_agent_id: Option<AgentId>,
    pub changed_by_user_id: String,
    pub responsible_user_id: String,
    pub last_triggered_at: Option<Time>,
    pub failure_reason: Option<String>,
    pub created_at: Time,
    pub updated_at: Time,
}

/// Returns a [`Record`] for each row `r`.
macro_rules! query_routines {
    ($from:literal, $($parameters:tt)*) => {
        sqlx::query_as!(
            Record,
            r#"SELECT r.id AS "id!: _", r.company_id AS "company_id!: _", r.title AS "title!", r.description,
                   r.assignee_agent_id AS "assignee_agent_id?: _", r.project_id AS "project_id?: _",
                   r.parent_issue_id AS "parent_issue_id?: _", r.goal_id AS "goal_id?: _",
                   r.priority AS "priority!: _", r.status AS "status!: _",
                   r.concurrency_policy AS "concurrency_policy!: _", r.catch_up_policy AS "catch_up_policy!: _",
                   r.personal_project_id AS "personal_project_id?: _", r.placed_in AS "placed_in!",
                   visibility_of(r.id) AS "visibility!: _", r.revision AS "revision!",
                   r.created_by_user_id AS "created_by_user_id!", r.created_by_agent_id AS "created_by_agent_id?: _",
                   r.changed_by_user_id AS "changed_by_user_id!", routine_acts_for(r) AS "responsible_user_id!",
                   r.last_triggered_at, r.failure_reason, r.created_at AS "created_at!", r.updated_at AS "updated_at!"
            "# + $from,
            $($parameters)*
        )
    };
}

impl Record {
    pub fn into_reply(self) -> Routine {
        Routine {
            id: self.id,
            company_id: self.company_id,
            title: self.title,
            description: self.description,
            assignee_agent_id: self.assignee_agent_id,
            project_id: self.project_id,
            parent_issue_id: self.parent_issue_id,
            goal_id: self.goal_id,
            priority: self.priority,
            status: self.status,
            concurrency_policy: self.concurrency_policy,
            catch_up_policy: self.catch_up_policy,
            visibility: self.visibility,
            revision: self.revision,
            created_by_user_id: self.created_by_user_id,
            created_by_agent_id: self.created_by_agent_id,
            responsible_user_id: self.responsible_user_id,
            last_triggered_at: self.last_triggered_at,
            failure_reason: self.failure_reason,
            paperclip: Default::default(),
            created_at: self.created_at,
            updated_at: self.updated_at,
        }
    }
}

/// A routine that a request named by its id, and the caller's standing in its company.
pub(super) async fn open(caller: &Caller, id: RoutineId) -> ApiResult<(Member, Record)> {
    let readers = caller.readers(None);
    let routine = query_routines!(
        "FROM unnest($1::reader[]) who, readable_routines(who) r WHERE r.id = $2",
        &readers as _,
        id as _,
    )
    .fetch_optional(caller.pool())
    .await?
    .ok_or_else(|| ApiError::not_found(NOUN))?;
    caller.note_opened(id);
    let member = caller.member(routine.company_id, Permission::Reader)?;
    Ok((member, routine))
}

/// Begins a write by someone who may edit the routine. Under the shared lock, it keeps other firings off the routine.
pub(super) async fn change(
    caller: &Caller,
    id: RoutineId,
    lock: Lock,
) -> ApiResult<(Change, Record)> {
    let (_, found) = open(caller, id).await?;
    // The right to write is checked last, because a 404 comes before a 403.
    let mut change = caller
        .change(found.company_id, lock, Permission::Reader)
        .await?;
    lock_row(&mut change.tx, id).await?;
    let routine = find(&mut change, id).await?;
    let routine = routine.ok_or_else(|| ApiError::not_found(NOUN))?;
    authority::require_editor(&change.member, routine.assignee_agent_id)?;
    Ok((change, routine))
}

/// None if it is hidden from the change's member, or missing.
pub(super) async fn find(change: &mut Change, id: RoutineId) -> ApiResult<Option<Record>> {
    let query = query_routines!(
        "FROM readable_routines($1) r WHERE r.id = $2",
        change.member.reader() as _,
        id as _,
    );
    Ok(query.fetch_optional(&mut *change.tx).await?)
}

/// Past the predicate: for the server, and for reading back what a request has just written.
pub(super) async fn load(db: &mut PgConnection, id: RoutineId) -> ApiResult<Record> {
    let query = query_routines!("FROM routines r WHERE r.id = $1", id as _);
    Ok(query.fetch_one(db).await?)
}

/// Firings of one routine take turns, on every server.
pub(super) async fn lock_row(db: &mut PgConnection, id: RoutineId) -> ApiResult<()> {
    sqlx::query!(
        "SELECT FROM routines WHERE id = $1 FOR NO KEY UPDATE",
        id as _
    )
    .execute(db)
    .await?;
    Ok(())
}

/// From now on the routine acts for the change's member, and gets a fresh start if it was failing.
pub(super) async fn take_over(change: &mut Change, id: RoutineId) -> ApiResult<()> {
    sqlx::query!(
        "UPDATE routines SET changed_by_user_id = $2, changed_at = clock_timestamp(), updated_at = clock_timestamp(),
             failure_reason = NULL, failure_count = 0
         WHERE id = $1",
        id as _,
        change.member.user_id(),
    )
    .execute(&mut *change.tx)
    .await?;
    Ok(())
}
