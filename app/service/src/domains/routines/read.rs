//! The list of routines, one routine's detail, and the routine behind a task.

use std::collections::HashMap;

use foldback_model::issues::{IssueEdge, IssuePath};
use foldback_model::routines::{
    ListRoutines, RoutineAgent, RoutineDetail, RoutineLink, RoutineProject, RoutineSummary,
};
use foldback_model::{ApiResult, IssueId, RecordPath, RoutineId};
use sqlx::{PgExecutor, PgPool};

use super::record::{self, Record};
use super::{authority, firings, triggers};
use crate::domains::companies;
use crate::domains::issues::readable_edges;
use crate::kernel::paging::{Age, Window};
use crate::kernel::{Caller, Member, Page, Permission, markdown};

const RECENT_FIRINGS: i64 = 25;

pub async fn list_routines(
    caller: &Caller,
    input: ListRoutines,
) -> ApiResult<Page<RoutineSummary>> {
    let member = caller.member(input.company_id, Permission::Reader)?;
    let db = caller.pool();
    let window = Window::newest(input.limit, input.offset, &input.cursor)?;
    let statuses = Vec::from_iter(input.status.iter().map(ToString::to_string));
    let routines = query_routines!(
        "FROM readable_routines($1) r
         WHERE (cardinality($2::text[]) = 0 OR r.status::text = ANY ($2))
             AND (cardinality($3::uuid[]) = 0 OR r.assignee_agent_id = ANY ($3))
             AND (cardinality($4::uuid[]) = 0 OR r.project_id = ANY ($4))
             AND (r.created_at, r.id) < ($5, $6)
         ORDER BY r.created_at DESC, r.id DESC LIMIT $7 OFFSET $8",
        member.reader() as _,
        &statuses,
        &input.assignee_agent_id as _,
        &input.project_id as _,
        window.after.time(),
        window.after.id(),
        window.fetch,
        window.offset,
    )
    .fetch_all(db)
    .await?;
    let page = window.page(routines, |routine| Age::new(routine.created_at, routine.id));

    let ids = Vec::from_iter(page.items.iter().map(|routine| routine.id));
    let mut triggers: HashMap<_, Vec<_>> = HashMap::new();
    for trigger in triggers::of_routines(db, &ids).await? {
        triggers
            .entry(trigger.routine_id)
            .or_default()
            .push(trigger);
    }
    let mut last_firings = HashMap::new();
    for firing in firings::latest(db, &member, &ids, 1).await? {
        last_firings.insert(firing.routine_id, firing);
    }
    let mut active = active_tasks(db, &member, &ids).await?;
    Ok(page.map(|routine| RoutineSummary {
        triggers: triggers.remove(&routine.id).unwrap_or_default(),
        last_run: last_firings.remove(&routine.id),
        active_issue: active.remove(&routine.id),
        routine: routine.into_reply(),
    }))
}

pub async fn get_routine(
    caller: &Caller,
    input: RecordPath<RoutineId>,
) -> ApiResult<RoutineDetail> {
    let (member, routine) = record::open(caller, input.id).await?;
    let db = caller.pool();
    let ids = [routine.id];
    let mut triggers = triggers::of_routines(db, &ids).await?;
    triggers.iter_mut().for_each(triggers::add_next_times);
    let names = names(db, &member, &routine).await?;
    let parent_ids = routine.parent_issue_id.as_slice();
    let parents = readable_edges(db, &member, parent_ids).await?;
    let project = routine.project_id.zip(names.project);
    let assignee = routine.assignee_agent_id.zip(names.agent);

    Ok(RoutineDetail {
        description_html: description_html(db, &routine).await?,
        project: project.map(|(id, name)| RoutineProject { id, name }),
        assignee: assignee.map(|(id, name)| RoutineAgent { id, name }),
        parent_issue: parents.into_values().next(),
        triggers,
        recent_runs: firings::latest(db, &member, &ids, RECENT_FIRINGS).await?,
        active_issue: active_tasks(db, &member, &ids).await?.remove(&routine.id),
        audience: audience(&routine, names.is_owners_alone).into(),
        can_edit: authority::require_editor(&member, routine.assignee_agent_id).is_ok(),
        can_manage: authority::require_manager(&member, &routine, "manage it").is_ok(),
        routine: routine.into_reply(),
    })
}

struct Names {
    project: Option<String>,
    agent: Option<String>,
    is_owners_alone: bool,
}

async fn names(db: &PgPool, member: &Member, routine: &Record) -> ApiResult<Names> {
    let names = sqlx::query_as!(
        Names,
        r#"SELECT (SELECT name FROM readable_projects($1) WHERE id = r.project_id) AS project,
               (SELECT name FROM readable_agents($1) WHERE id = r.assignee_agent_id) AS agent,
               personal_project_id IS NOT NULL AND cardinality(routine_scopes(r)) = 1 AS "is_owners_alone!"
           FROM routines r WHERE id = $2"#,
        member.reader() as _,
        routine.id as _,
    );
    Ok(names.fetch_one(db).await?)
}

fn audience(routine: &Record, is_owners_alone: bool) -> &'static str {
    if is_owners_alone {
        "Only its owner can read it."
    } else if routine.visibility.is_private() {
        "Only those who can read the private work that it is tied to can read it."
    } else {
        "Everyone in the company can read it."
    }
}

async fn description_html(db: &PgPool, routine: &Record) -> ApiResult<Option<String>> {
    let Some(description) = &routine.description else {
        return Ok(None);
    };
    let company = companies::load(db, routine.company_id).await?;
    let html = markdown::render(description, &company.issue_prefix).await?;
    Ok(Some(html))
}

/// The newest unfinished task of each routine that the member can read.
async fn active_tasks(
    db: &PgPool,
    member: &Member,
    ids: &[RoutineId],
) -> ApiResult<HashMap<RoutineId, IssueEdge>> {
    let rows = sqlx::query!(
        r#"SELECT routine.id AS "routine_id!: RoutineId", task.issue_id AS "issue_id!: IssueId"
           FROM unnest($2::uuid[]) routine (id), LATERAL (
               SELECT issue_id FROM unfinished_tasks_of_routine($1, routine.id) ORDER BY fired_at DESC LIMIT 1
           ) task"#,
        member.reader() as _,
        ids as _,
    )
    .fetch_all(db)
    .await?;
    let issue_ids = Vec::from_iter(rows.iter().map(|row| row.issue_id));
    let mut tasks = readable_edges(db, member, &issue_ids).await?;
    let mut active = HashMap::new();
    for row in rows {
        if let Some(task) = tasks.remove(&row.issue_id) {
            active.insert(row.routine_id, task);
        }
    }
    Ok(active)
}

pub async fn get_issue_routine(
    caller: &Caller,
    input: IssuePath,
) -> ApiResult<Option<RoutineLink>> {
    let issue = caller.issue(&input.id).await?;
    routine_of(caller.pool(), issue.member(), issue.id).await
}

/// The routine that made this task, if the member can read that routine.
pub(crate) async fn routine_of(
    db: impl PgExecutor<'_>,
    member: &Member,
    issue_id: IssueId,
) -> ApiResult<Option<RoutineLink>> {
    let link = sqlx::query_as!(
        RoutineLink,
        r#"SELECT id AS "id!: _", title AS "title!" FROM readable_routines($1)
           WHERE id = (SELECT routine_id FROM routine_firings WHERE issue_id = $2 AND status = 'issue_created')"#,
        member.reader() as _,
        issue_id as _,
    );
    Ok(link.fetch_optional(db).await?)
}
