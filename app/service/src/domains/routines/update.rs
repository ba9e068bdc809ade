//! Changing, taking over and deleting a routine.

use foldback_model::issues::Visibility;
use foldback_model::routines::{Routine, RoutineStatus, TakeOverRoutine, UpdateRoutine};
use foldback_model::{ApiResult, Done, ErrorCode, Event, Patch, RecordPath, RoutineId};
use uuid::Uuid;

use super::placement::{self, Named};
use super::record::{self, Record};
use super::{authority, triggers};
use crate::domains::goals;
use crate::domains::projects::personal_project;
use crate::kernel::{Caller, Change, Lock, Permission, audit};

pub async fn update_routine(caller: &Caller, input: UpdateRoutine) -> ApiResult<Routine> {
    let (mut change, before) = record::change(caller, input.id, Lock::Exclusive).await?;
    let mut next = with_plain_fields(&before, &input);
    goals::require_all(&mut change.tx, next.company_id, next.goal_id.as_slice()).await?;
    let mut named = Box::pin(point(&mut change, &mut next, &input)).await?;
    require_may_point(&change, &before, &next)?;
    set_privacy(&mut change, &mut next, input.visibility, &named).await?;

    let fields = changed_fields(&before, &next);
    if fields.is_empty() {
        placement::require_as_wished(input.visibility, before.visibility)?;
        change.discard().await?;
        return Ok(before.into_reply());
    }
    require_fresh(&before, input.expected_revision)?;
    if next.title != before.title || next.description != before.description {
        named.text(&mut change).await?;
    }
    // Open work counts too. Whoever manages that could hide it later, and with it the routine from its owner.
    if !named.is_empty() {
        let act = "tie it to a project, a parent, a pending hire or a private run, because it is hidden whenever that is";
        authority::require_managing_user(&change.member, &before, act)?;
    }
    save(&mut change, &next).await?;
    named.restrict(&mut change, next.id).await?;
    placement::require_still_readable(&mut change, next.id).await?;

    let only_stops = fields == ["status"] && next.status != RoutineStatus::Active;
    if !only_stops {
        record::take_over(&mut change, next.id).await?;
    }
    if next.status != before.status {
        triggers::restart_schedules(&mut change.tx, next.id, next.status).await?;
    }
    let saved = record::load(&mut change.tx, next.id).await?;
    placement::require_as_wished(input.visibility, saved.visibility)?;
    if !only_stops {
        placement::start_trust(&mut change, &saved).await?;
    }
    change.emit(Event::RoutineUpdated {
        id: saved.id,
        fields,
    });
    change.commit().await?;
    Ok(saved.into_reply())
}

/// The fields that anyone who may edit the routine may change.
fn with_plain_fields(before: &Record, input: &UpdateRoutine) -> Record {
    let mut next = before.clone();
    if let Some(title) = &input.title {
        next.title = title.to_string();
    }
    let description = &input.description;
    description.apply(&mut next.description, |text| text.content().map(Into::into));
    input.goal_id.apply(&mut next.goal_id, |id| Some(*id));
    next.priority = input.priority.unwrap_or(next.priority);
    next.status = input.status.unwrap_or(next.status);
    next.concurrency_policy = input.concurrency_policy.unwrap_or(next.concurrency_policy);
    next.catch_up_policy = input.catch_up_policy.unwrap_or(next.catch_up_policy);
    next
}

/// Sets the parent, the project and the agent. Only those that are new are looked up, and count as named.
async fn point(change: &mut Change, next: &mut Record, input: &UpdateRoutine) -> ApiResult<Named> {
    let mut named = Named::default();
    match &input.parent_issue_id {
        Patch::Keep => {}
        Patch::Clear => next.parent_issue_id = None,
        Patch::Set(parent) => {
            let is_same = match parent.id() {
                Some(id) => Some(id) == next.parent_issue_id,
                None => Some(change.issue(parent).await?.id) == next.parent_issue_id,
            };
            if !is_same {
                next.parent_issue_id = Some(named.parent(change, parent).await?);
            }
        }
    }
    if let Patch::Set(id) = input.project_id
        && Some(id) != next.project_id
    {
        named.project(change, id).await?;
    }
    input.project_id.apply(&mut next.project_id, |id| Some(*id));

    let earlier_agent_id = next.assignee_agent_id;
    let agent_id = &input.assignee_agent_id;
    agent_id.apply(&mut next.assignee_agent_id, |id| Some(*id));
    authority::require_editor(&change.member, next.assignee_agent_id)?;
    if let Some(id) = next.assignee_agent_id
        && Some(id) != earlier_agent_id
    {
        named.agent(change, id).await?;
    }
    Ok(named)
}

/// The agent, the parent and the project decide who can read a private routine's tasks.
fn require_may_point(change: &Change, before: &Record, next: &Record) -> ApiResult<()> {
    let is_moved = next.assignee_agent_id != before.assignee_agent_id
        || next.parent_issue_id != before.parent_issue_id
        || next.project_id != before.project_id;
    if is_moved && before.visibility.is_private() {
        let act = "change a private routine's agent, project or parent";
        authority::require_managing_user(&change.member, before, act)?;
    }
    Ok(())
}

/// `next.visibility` is still the one from before the request.
async fn set_privacy(
    change: &mut Change,
    next: &mut Record,
    wish: Option<Visibility>,
    named: &Named,
) -> ApiResult<()> {
    let places = [
        next.parent_issue_id.map(Uuid::from),
        next.project_id.map(Uuid::from),
    ];
    next.placed_in.retain(|id| places.contains(&Some(*id)));
    next.placed_in.extend(&named.private_places);

    let is_new_wish = wish.is_some_and(|wish| wish != next.visibility);
    if is_new_wish {
        authority::require_manager(&change.member, next, "change who can read it")?;
    }
    // Its owner may also keep private a routine that is so far private only through what it names.
    let is_owner = change.member.person_id() == Some(next.created_by_user_id.as_str());
    let asks_for_private = wish == Some(Visibility::Private) && (is_new_wish || is_owner);
    if wish == Some(Visibility::Open) {
        next.personal_project_id = None;
        next.placed_in.clear();
    } else if asks_for_private || !named.private_places.is_empty() {
        authority::require_managing_user(&change.member, next, "put it in private work")?;
        next.personal_project_id = Some(personal_project(change, &next.created_by_user_id).await?);
    }
    Ok(())
}

fn changed_fields(before: &Record, next: &Record) -> Vec<String> {
    let differences = audit::differences(&before.clone().into_reply(), &next.clone().into_reply());
    let mut fields = audit::field_names(&differences);
    if next.personal_project_id != before.personal_project_id {
        fields.push("visibility".into());
    }
    fields
}

fn require_fresh(routine: &Record, expected_revision: Option<i32>) -> ApiResult<()> {
    if expected_revision.is_some_and(|expected| expected != routine.revision) {
        let problem = "Someone has changed this routine since you read it";
        return Err(ErrorCode::StaleRevision.because(problem));
    }
    Ok(())
}

async fn save(change: &mut Change, next: &Record) -> ApiResult<()> {
    sqlx::query!(
        "UPDATE routines SET title = $2, description = $3, assignee_agent_id = $4, project_id = $5, parent_issue_id = $6,
             priority = $7, status = $8, concurrency_policy = $9, catch_up_policy = $10, personal_project_id = $11,
             placed_in = $12, goal_id = $13, revision = revision + 1, updated_at = clock_timestamp(),
             failure_reason = NULL, failure_count = 0
         WHERE id = $1",
        next.id as _,
        next.title,
        next.description,
        next.assignee_agent_id as _,
        next.project_id as _,
        next.parent_issue_id as _,
        next.priority as _,
        next.status as _,
        next.concurrency_policy as _,
        next.catch_up_policy as _,
        next.personal_project_id as _,
        &next.placed_in,
        next.goal_id as _,
    )
    .execute(&mut *change.tx)
    .await?;
    Ok(())
}

pub async fn take_over_routine(caller: &Caller, input: TakeOverRoutine) -> ApiResult<Routine> {
    let (mut change, routine) = record::change(caller, input.id, Lock::Exclusive).await?;
    change.member.require(Permission::Board)?;
    require_fresh(&routine, input.expected_revision)?;
    record::take_over(&mut change, routine.id).await?;
    let saved = record::load(&mut change.tx, routine.id).await?;
    change.emit(Event::RoutineUpdated {
        id: routine.id,
        fields: vec!["responsibleUserId".into()],
    });
    change.commit().await?;
    Ok(saved.into_reply())
}

pub async fn delete_routine(caller: &Caller, input: RecordPath<RoutineId>) -> ApiResult<Done> {
    let (mut change, routine) = record::change(caller, input.id, Lock::Exclusive).await?;
    let owner = Some(routine.created_by_user_id.as_str());
    if !change.member.added(routine.created_by_agent_id, owner) {
        authority::require_manager(&change.member, &routine, "delete it")?;
    }
    sqlx::query!(
        "WITH triggers AS (DELETE FROM routine_triggers WHERE routine_id = $1),
             firings AS (DELETE FROM routine_firings WHERE routine_id = $1)
         UPDATE routines SET deleted_at = now(), status = 'archived', title = '', description = NULL, failure_reason = NULL
         WHERE id = $1",
        routine.id as _,
    )
    .execute(&mut *change.tx)
    .await?;
    change.emit(Event::RoutineDeleted { id: routine.id });
    change.commit().await?;
    Ok(Done::OK)
}
