//! What every page needs to know, in one call.

use foldback_model::companies::Company;
use foldback_model::overview::{DirectoryEntry, GetWorkspace, ProjectEntry, Workspace};
use foldback_model::{AgentId, ApiError, ApiResult, Subject, folded};
use sqlx::PgPool;

use super::waiting;
use crate::domains::companies;
use crate::kernel::{Caller, Member, Permission, SandboxState, unfiltered};

pub async fn get_workspace(caller: &Caller, input: GetWorkspace) -> ApiResult<Workspace> {
    let db = caller.pool();
    let user = caller.person()?.clone();
    let companies = companies::load_all(db, &caller.company_ids(None)).await?;
    let company = match &input.company {
        Some(name) => companies.iter().find(|company| is_named(company, name)),
        None => companies.first(),
    };
    let company = company
        .ok_or_else(|| ApiError::not_found("Company"))?
        .clone();
    let member = caller.member(company.id, Permission::Person)?;

    let directory = people_and_agents(db, &member).await?;
    let projects = projects(db, &member).await?;
    let badges = unfiltered::badges(db, &member).await?;
    let waiting = waiting::count_for_badge(db, &member).await?;
    Ok(Workspace {
        user,
        role: member.role(),
        company,
        companies,
        directory,
        projects,
        badges,
        waiting,
        privacy_mode: caller.privacy_mode(),
        sandbox_off: caller.settings().launch.sandbox == SandboxState::Off,
    })
}

/// By its task prefix or its id.
fn is_named(company: &Company, name: &str) -> bool {
    name.eq_ignore_ascii_case(&company.issue_prefix)
        || name.eq_ignore_ascii_case(&company.id.to_string())
}

async fn people_and_agents(db: &PgPool, member: &Member) -> ApiResult<Vec<DirectoryEntry>> {
    let rows = sqlx::query!(
        r#"SELECT u.id AS user_id, NULL::uuid AS "agent_id?: AgentId",
               u.name || CASE WHEN is_plugin(u.id) THEN ' (plugin)' ELSE '' END AS "name!",
               m.removed_at IS NULL AS "active!"
           FROM memberships m JOIN users u ON u.id = m.user_id WHERE m.company_id = $2
           UNION ALL
           SELECT NULL, id, name, id IN (SELECT id FROM working_agents WHERE company_id = $2)
           FROM readable_agents($1)"#,
        member.reader() as _,
        member.company_id() as _,
    )
    .fetch_all(db)
    .await?;
    let mut entries = Vec::new();
    for row in rows {
        if let Some(subject) = Subject::either(row.user_id.as_deref(), row.agent_id) {
            entries.push(DirectoryEntry {
                subject,
                name: row.name,
                active: row.active,
            });
        }
    }
    entries.sort_by_cached_key(|entry| folded(&entry.name));
    Ok(entries)
}

async fn projects(db: &PgPool, member: &Member) -> ApiResult<Vec<ProjectEntry>> {
    let mut projects = sqlx::query_as!(
        ProjectEntry,
        r#"SELECT id AS "id!", name AS "name!", visibility AS "visibility!",
               archived_at IS NOT NULL AS "archived!", manages_project($1, $2, p) AS "managed!"
           FROM readable_projects($1) p"#,
        member.reader() as _,
        member.role(),
    )
    .fetch_all(db)
    .await?;
    projects.sort_by_cached_key(|project| folded(&project.name));
    Ok(projects)
}
