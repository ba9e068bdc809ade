//! Private work whose owners have all left. An admin gives it a new one, without reading it.

use std::collections::HashSet;

use chrono::Utc;
use foldback_model::{
    ApiError, ApiResult, AppointOwner, Done, ErrorCode, IssueRef, ListOrphans, Orphan, Subject,
};
use serde_json::json;
use uuid::Uuid;

use crate::access::reasons::{self, Scope};
use crate::access::unfiltered::{self, Start};
use crate::access::{Change, Lock, Need};
use crate::paging::Window;
use crate::projects::personal_project;
use crate::{Caller, Page, issues};

const MAX_APPOINTMENTS: usize = 1_000;

pub async fn list_orphans(caller: &Caller, input: ListOrphans) -> ApiResult<Page<Orphan>> {
    let member = caller.member(input.company_id, Need::Admin)?;
    let window = Window::new(input.limit, input.offset, &input.cursor, (0, Uuid::nil()))?;
    let rows = sqlx::query!(
        r#"SELECT id AS "id!", issue_number AS "number!", identifier FROM orphaned_work
           WHERE company_id = $1 AND (issue_number, id) > ($2, $3) ORDER BY issue_number, id LIMIT $4 OFFSET $5"#,
        member.company_id(),
        window.after.0,
        window.after.1,
        window.fetch,
        window.offset,
    );
    let page = window.page(rows.fetch_all(caller.pool()).await?, |row| {
        (row.number, row.id)
    });
    Ok(page.map(|row| Orphan {
        id: row.id,
        identifier: row.identifier,
    }))
}

pub async fn appoint_owner(caller: &Caller, input: AppointOwner) -> ApiResult<Done> {
    if !(1..=MAX_APPOINTMENTS).contains(&input.ids.len()) {
        return Err(ApiError::invalid(
            "ids",
            format!("must name 1 to {MAX_APPOINTMENTS} tasks or projects"),
        ));
    }
    let mut change = caller
        .change(input.company_id, Lock::Exclusive, Need::Admin)
        .await?;
    let (tasks, projects) = resolve(&mut change, &input.ids).await?;
    let heir = sqlx::query_scalar!(
        "SELECT name FROM active_memberships JOIN users ON id = user_id WHERE company_id = $1 AND id = $2 AND role <> 'viewer'",
        input.company_id,
        &*input.user_id,
    );
    let heir = heir.fetch_optional(&mut *change.tx).await?;
    let heir = heir.ok_or_else(|| {
        ErrorCode::NotAMember
            .because("userId must name a member of this company who is not a viewer")
    })?;
    let mut below = present_members_tasks(&mut change, &tasks, &projects, &input.user_id).await?;
    hand_over_tasks(&mut change, &tasks, &input.user_id).await?;
    let in_projects = hand_over_projects(&mut change, &projects, &input.user_id).await?;
    let topmost: HashSet<_> = in_projects.iter().collect();
    below.retain(|id| !topmost.contains(id));

    let admin = caller.person()?;
    let time = Utc::now().format("%Y-%m-%d %H:%M UTC");
    for (noticed, what) in [
        (&tasks, "this task"),
        (&in_projects, "this task's project"),
        (&below, "work above this task"),
    ] {
        let body = format!(
            "{} ({}) made {heir} the owner of {what} at {time}, because it had no active owner.",
            admin.name, admin.email
        );
        issues::post_notices(&mut change.tx, noticed, "New owner", &body).await?;
    }
    for (ids, action) in [
        (&tasks, "issue.owner_appointed"),
        (&projects, "project.owner_appointed"),
    ] {
        ids.iter()
            .for_each(|id| change.audit(action, id, json!({ "subjectId": input.user_id })));
    }
    change.commit().await?;
    Ok(Done::OK)
}

/// The tasks and the projects. Work that has an owner is as missing as work that does not exist.
async fn resolve(
    change: &mut Change,
    references: &[IssueRef],
) -> ApiResult<(Vec<Uuid>, Vec<Uuid>)> {
    let found = sqlx::query!(
        r#"SELECT id AS "id!", identifier FROM orphaned_work WHERE company_id = $1 AND (id = ANY ($2) OR identifier = ANY ($3))"#,
        change.member.company_id(),
        &Vec::from_iter(references.iter().filter_map(IssueRef::id)),
        &Vec::from_iter(references.iter().filter_map(IssueRef::identifier)) as &[&str],
    );
    let found = found.fetch_all(&mut *change.tx).await?;
    let names: HashSet<_> = found
        .iter()
        .flat_map(|row| [Some(row.id.to_string()), row.identifier.clone()])
        .flatten()
        .collect();
    if !references
        .iter()
        .all(|reference| names.contains(&reference.to_string()))
    {
        return Err(ApiError::not_found("Work without an owner"));
    }
    let ids = |of_tasks| {
        found
            .iter()
            .filter(|row| row.identifier.is_some() == of_tasks)
            .map(|row| row.id)
            .collect()
    };
    Ok((ids(true), ids(false)))
}

/// Those that the heir will come to read, or to read for good, through this work, and whose own owners are still here.
async fn present_members_tasks(
    change: &mut Change,
    tasks: &[Uuid],
    projects: &[Uuid],
    heir: &str,
) -> ApiResult<Vec<Uuid>> {
    let gained = sqlx::query_scalar!(
        "SELECT id FROM issues WHERE visibility = 'private' AND scopes && $1 AND has_active_owner(id)
             AND NOT EXISTS (SELECT FROM live_reasons WHERE user_id = $2 AND scope_id = ANY (scopes) AND expires_at IS NULL)",
        &[tasks, projects].concat(),
        heir,
    );
    Ok(gained.fetch_all(&mut *change.tx).await?)
}

pub(super) async fn hand_over_tasks(
    change: &mut Change,
    ids: &[Uuid],
    heir: &str,
) -> ApiResult<()> {
    let personal = sqlx::query_scalar!(
        r#"WITH handed AS (
               UPDATE issues i SET responsible_user_id = $2, updated_at = clock_timestamp() FROM issues old
               WHERE i.id = ANY ($1) AND old.id = i.id RETURNING i.id, i.project_id, old.responsible_user_id
           )
           SELECT handed.id FROM handed JOIN projects p ON p.id = project_id AND personal_owner_user_id = responsible_user_id"#,
        ids,
        heir,
    );
    let personal = personal.fetch_all(&mut *change.tx).await?;
    // As with any handover, a task does not stay in its former owner's personal project.
    if !personal.is_empty() {
        let project_id = personal_project(change, heir).await?;
        sqlx::query!(
            "UPDATE issues SET project_id = $2, project_sealed = false WHERE id = ANY ($1)",
            &personal,
            project_id
        )
        .execute(&mut *change.tx)
        .await?;
        unfiltered::cascade(
            change,
            Start {
                issues: personal,
                ..Start::default()
            },
        )
        .await?;
    }
    reasons::sync_roles(change, ids).await
}

/// Returns the topmost tasks that the heir reads by it.
async fn hand_over_projects(change: &mut Change, ids: &[Uuid], heir: &str) -> ApiResult<Vec<Uuid>> {
    // Kept when they left, so that they could come back to their own project.
    let former = sqlx::query_scalar!(
        r#"SELECT r.id AS "id!" FROM projects p JOIN live_reasons r ON scope_id = p.id AND user_id = privacy_owner_user_id WHERE p.id = ANY ($1)"#,
        ids,
    );
    let former = former.fetch_all(&mut *change.tx).await?;
    reasons::revoke(change, &former).await?;
    for id in ids {
        reasons::grant(change, Scope::Project(*id), &Subject::User(heir.into())).await?;
    }
    let topmost = sqlx::query_scalar!(
        "WITH handed AS (UPDATE projects SET privacy_owner_user_id = $2, updated_at = now() WHERE id = ANY ($1))
         SELECT id FROM issues i WHERE project_id = ANY ($1) AND NOT project_sealed
             AND NOT EXISTS (SELECT FROM issues WHERE id = i.parent_id AND project_id = i.project_id AND NOT project_sealed AND NOT i.parent_sealed)",
        ids,
        heir,
    );
    Ok(topmost.fetch_all(&mut *change.tx).await?)
}
