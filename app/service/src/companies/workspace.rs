//! What every page needs to know, in one call.

use foldback_model::{
    ApiError, ApiResult, DirectoryEntry, GetWorkspace, ProjectEntry, Subject, Workspace, folded,
};

use crate::Caller;
use crate::access::{Need, unfiltered};
use crate::runs::SandboxState;

pub async fn get_workspace(caller: &Caller, input: GetWorkspace) -> ApiResult<Workspace> {
    let user = caller.person()?.clone();
    let companies = super::load_all(caller.pool(), &caller.company_ids(None)).await?;
    let is_wanted = |name: &str| {
        input
            .company
            .as_ref()
            .is_none_or(|wanted| wanted.eq_ignore_ascii_case(name))
    };
    let company = companies
        .iter()
        .find(|company| is_wanted(&company.issue_prefix) || is_wanted(&company.id.to_string()))
        .ok_or_else(|| ApiError::not_found("Company"))?
        .clone();
    let member = caller.member(company.id, Need::Person)?;
    let entries = sqlx::query!(
        r#"SELECT u.id AS user_id, NULL::uuid AS agent_id,
               u.name || CASE WHEN is_plugin(u.id) THEN ' (plugin)' ELSE '' END AS "name!", m.removed_at IS NULL AS "active!"
           FROM memberships m JOIN users u ON u.id = m.user_id WHERE m.company_id = $1
           UNION ALL
           SELECT NULL, id, name, id IN (SELECT id FROM working_agents WHERE company_id = $1)
           FROM readable_agents($1, $2, NULL)"#,
        company.id,
        user.id,
    )
    .fetch_all(caller.pool())
    .await?;
    let mut directory: Vec<_> = entries
        .into_iter()
        .filter_map(|row| {
            let subject = Subject::either(row.user_id.as_deref(), row.agent_id)?;
            Some(DirectoryEntry {
                subject,
                name: row.name,
                active: row.active,
            })
        })
        .collect();
    directory.sort_by_cached_key(|entry| folded(&entry.name));
    let mut projects = sqlx::query_as!(
        ProjectEntry,
        r#"SELECT id AS "id!", name AS "name!", visibility AS "visibility!", archived_at IS NOT NULL AS "archived!"
           FROM readable_projects($1, $2, NULL)"#,
        company.id,
        user.id,
    )
    .fetch_all(caller.pool())
    .await?;
    projects.sort_by_cached_key(|project| folded(&project.name));
    let badges = unfiltered::badges(caller.pool(), &member).await?;
    let privacy_mode = caller.privacy_mode();
    let waiting = crate::overview::count_for_badge(caller, &member).await?;
    Ok(Workspace {
        user,
        role: member.role(),
        company,
        companies,
        directory,
        projects,
        badges,
        waiting,
        privacy_mode,
        sandbox_off: caller.settings().launch.sandbox == SandboxState::Off,
    })
}
