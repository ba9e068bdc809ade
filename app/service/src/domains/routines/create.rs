//! Creating a routine.

use foldback_model::issues::{Priority, Visibility};
use foldback_model::routines::{
    CatchUpPolicy, ConcurrencyPolicy, CreateRoutine, CreateTrigger, Instructions, Routine,
    RoutineStatus, TriggerKind,
};
use foldback_model::{ApiError, ApiResult, ErrorCode, Event, RoutineId, TriggerId};

use super::placement::{self, Named};
use super::{authority, record, trigger_edits};
use crate::domains::goals;
use crate::domains::projects::personal_project;
use crate::kernel::idempotency::{self, Claim};
use crate::kernel::{Caller, Change, Created, Lock, Permission};

/// For each person in a company. A limit for the whole company would count hidden routines.
const MAX_PER_PERSON: i64 = 200;
/// For each agent, while it acts for one person.
const MAX_PER_AGENT: i64 = 20;

pub async fn create_routine(caller: &Caller, input: CreateRoutine) -> ApiResult<Created<Routine>> {
    let mut change = caller
        .change(input.company_id, Lock::Exclusive, Permission::Writer)
        .await?;
    let scope = ("routine", Some(input.company_id.uuid()));
    let key = &input.idempotency_key;
    let id = match idempotency::claim(&mut change.tx, caller, scope, key, &input).await? {
        Claim::New(id) => id,
        Claim::Replay(id) => {
            let earlier = record::find(&mut change, id).await?;
            let earlier = earlier.ok_or_else(|| ApiError::not_found(record::NOUN))?;
            change.discard().await?;
            return Ok(Created::earlier(earlier.into_reply()));
        }
    };

    Box::pin(insert(&mut change, id, &input)).await?;
    let routine = record::load(&mut change.tx, id).await?;
    placement::require_as_wished(input.visibility, routine.visibility)?;
    placement::start_trust(&mut change, &routine).await?;
    change.emit(Event::RoutineCreated {
        id,
        visibility: routine.visibility,
    });
    if let Some(schedule) = input.schedule {
        let trigger = CreateTrigger {
            cron_expression: Some(schedule.cron_expression),
            timezone: schedule.timezone,
            ..CreateTrigger::of(id, TriggerKind::Schedule)
        };
        trigger_edits::add(&mut change, &routine, TriggerId::random(), &trigger).await?;
    }
    change.commit().await?;
    Ok(Created::fresh(routine.into_reply()))
}

async fn insert(change: &mut Change, id: RoutineId, input: &CreateRoutine) -> ApiResult<()> {
    let mut named = Named::default();
    let mut parent_id = None;
    if let Some(parent) = &input.parent_issue_id {
        parent_id = Some(named.parent(change, parent).await?);
    }
    if let Some(project_id) = input.project_id {
        named.project(change, project_id).await?;
    }
    goals::require_all(&mut change.tx, input.company_id, input.goal_id.as_slice()).await?;
    authority::require_editor(&change.member, input.assignee_agent_id)?;
    if let Some(agent_id) = input.assignee_agent_id {
        named.agent(change, agent_id).await?;
    }
    named.text(change).await?;
    require_room(change).await?;

    let owner = change.member.user_id().to_owned();
    let mut personal_project_id = None;
    if input.visibility == Some(Visibility::Private) || !named.private_places.is_empty() {
        personal_project_id = Some(personal_project(change, &owner).await?);
    }
    let concurrency = input
        .concurrency_policy
        .unwrap_or(ConcurrencyPolicy::CoalesceIfActive);
    sqlx::query!(
        "INSERT INTO routines (
             id, company_id, title, description, assignee_agent_id, project_id, parent_issue_id, priority, status,
             concurrency_policy, catch_up_policy, personal_project_id, placed_in, created_by_user_id,
             changed_by_user_id, created_by_agent_id, goal_id
         ) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $14, $15, $16)",
        id as _,
        input.company_id as _,
        &*input.title,
        input.description.as_ref().and_then(Instructions::content),
        input.assignee_agent_id as _,
        input.project_id as _,
        parent_id as _,
        input.priority.unwrap_or(Priority::Medium) as _,
        input.status.unwrap_or(RoutineStatus::Active) as _,
        concurrency as _,
        input.catch_up_policy.unwrap_or(CatchUpPolicy::SkipMissed) as _,
        personal_project_id as _,
        &named.private_places,
        owner,
        change.member.agent_id() as _,
        input.goal_id as _,
    )
    .execute(&mut *change.tx)
    .await?;
    named.restrict(change, id).await?;
    Ok(())
}

async fn require_room(change: &mut Change) -> ApiResult<()> {
    let made = sqlx::query!(
        r#"SELECT count(*) AS "by_person!", count(*) FILTER (WHERE created_by_agent_id = $3) AS "by_agent!"
           FROM routines WHERE company_id = $1 AND created_by_user_id = $2 AND deleted_at IS NULL"#,
        change.member.company_id() as _,
        change.member.user_id(),
        change.member.agent_id() as _,
    )
    .fetch_one(&mut *change.tx)
    .await?;
    if made.by_person < MAX_PER_PERSON && made.by_agent < MAX_PER_AGENT {
        return Ok(());
    }
    Err(ErrorCode::TooMany.because(format!(
        "A person may own {MAX_PER_PERSON} routines, and an agent may make {MAX_PER_AGENT} of those. Delete one first."
    )))
}
