//! Reads past firings. Each shows its task only to those who can read that.

use foldback_model::issues::{IssueEdge, IssueStatus};
use foldback_model::routines::{
    Firing, FiringSource, FiringStatus, FiringTrigger, ListFirings, TriggerKind,
};
use foldback_model::{
    ApiError, ApiResult, CompanyId, FiringId, IssueId, RoutineId, Time, TriggerId,
};
use sqlx::PgPool;

use super::record;
use crate::domains::issues::readable_edges;
use crate::kernel::paging::{Age, Window};
use crate::kernel::{Caller, Member, Page};

struct Row {
    id: FiringId,
    company_id: CompanyId,
    routine_id: RoutineId,
    trigger_id: Option<TriggerId>,
    trigger_kind: Option<TriggerKind>,
    trigger_label: Option<String>,
    issue_id: Option<IssueId>,
    source: FiringSource,
    status: FiringStatus,
    responsible_user_id: String,
    scheduled_for: Option<Time>,
    coalesced_into_id: Option<FiringId>,
    failure_reason: Option<String>,
    created_at: Time,
}

/// Returns a [`Row`] for each firing `f` and its trigger `t`.
macro_rules! query_firings {
    ($from:literal, $($parameters:tt)*) => {
        sqlx::query_as!(
            Row,
            r#"SELECT f.id AS "id!: _", f.company_id AS "company_id!: _", f.routine_id AS "routine_id!: _",
                   f.trigger_id AS "trigger_id?: _", t.kind AS "trigger_kind?: _", t.label AS "trigger_label?",
                   f.issue_id AS "issue_id?: _", f.source AS "source!: _", f.status AS "status!: _",
                   f.responsible_user_id AS "responsible_user_id!", f.scheduled_for AS "scheduled_for?",
                   f.coalesced_into_id AS "coalesced_into_id?: _", f.failure_reason AS "failure_reason?",
                   f.created_at AS "created_at!"
            "# + $from,
            $($parameters)*
        )
    };
}

impl Row {
    /// `task` is its task, if the reader can read that.
    fn into_reply(self, task: Option<IssueEdge>) -> Firing {
        let is_done = task
            .as_ref()
            .is_some_and(|task| task.status == IssueStatus::Done);
        let status = match self.status {
            FiringStatus::IssueCreated if is_done => FiringStatus::Completed,
            status => status,
        };
        let trigger = self.trigger_id.zip(self.trigger_kind);
        Firing {
            id: self.id,
            company_id: self.company_id,
            routine_id: self.routine_id,
            trigger_id: self.trigger_id,
            trigger: trigger.map(|(id, kind)| FiringTrigger {
                id,
                kind,
                label: self.trigger_label,
            }),
            source: self.source,
            status,
            responsible_user_id: self.responsible_user_id,
            scheduled_for: self.scheduled_for,
            linked_issue_id: task.as_ref().map(|task| task.id),
            linked_issue: task,
            coalesced_into_run_id: self.coalesced_into_id,
            failure_reason: self.failure_reason,
            triggered_at: self.created_at,
            created_at: self.created_at,
        }
    }
}

pub async fn list_routine_runs(caller: &Caller, input: ListFirings) -> ApiResult<Page<Firing>> {
    let (member, routine) = record::open(caller, input.id).await?;
    let window = Window::newest(input.limit, input.offset, &input.cursor)?;
    let firings = within(caller.pool(), &member, &[routine.id], &window).await?;
    Ok(window.page(firings, |firing| Age::new(firing.created_at, firing.id)))
}

/// The last `count` firings of each of these routines, which the member can read.
pub(super) async fn latest(
    db: &PgPool,
    member: &Member,
    routine_ids: &[RoutineId],
    count: i64,
) -> ApiResult<Vec<Firing>> {
    let window = Window {
        fetch: count,
        ..Window::latest()
    };
    within(db, member, routine_ids, &window).await
}

async fn within(
    db: &PgPool,
    member: &Member,
    routine_ids: &[RoutineId],
    window: &Window<Age>,
) -> ApiResult<Vec<Firing>> {
    let rows = query_firings!(
        "FROM unnest($1::uuid[]) routine (id) CROSS JOIN LATERAL (
             SELECT * FROM routine_firings WHERE routine_id = routine.id AND (created_at, id) < ($2, $3)
             ORDER BY created_at DESC, id DESC LIMIT $4 OFFSET $5
         ) f LEFT JOIN routine_triggers t ON t.id = f.trigger_id
         ORDER BY f.created_at DESC, f.id DESC",
        routine_ids as _,
        window.after.time(),
        window.after.id(),
        window.fetch,
        window.offset,
    )
    .fetch_all(db)
    .await?;
    with_tasks(db, member, rows).await
}

/// One firing of a routine that the member can read.
pub(super) async fn one(db: &PgPool, member: &Member, id: FiringId) -> ApiResult<Firing> {
    let rows = query_firings!(
        "FROM routine_firings f LEFT JOIN routine_triggers t ON t.id = f.trigger_id WHERE f.id = $1",
        id as _,
    )
    .fetch_all(db)
    .await?;
    let firing = with_tasks(db, member, rows).await?.pop();
    firing.ok_or_else(|| ApiError::not_found(record::NOUN))
}

async fn with_tasks(db: &PgPool, member: &Member, rows: Vec<Row>) -> ApiResult<Vec<Firing>> {
    let issue_ids = Vec::from_iter(rows.iter().filter_map(|row| row.issue_id));
    let tasks = readable_edges(db, member, &issue_ids).await?;
    let firings = rows.into_iter().map(|row| {
        let task = row.issue_id.and_then(|id| tasks.get(&id).cloned());
        row.into_reply(task)
    });
    Ok(firings.collect())
}
