//! Changing a project. Hiding or publishing it cascades to its tasks.

use foldback_model::issues::Visibility;
use foldback_model::projects::{Project, UpdateProject};
use foldback_model::{ApiError, ApiResult, Event, Subject, Time};

use super::goals;
use super::personal::personal_project_refuses;
use crate::kernel::reasons;
use crate::kernel::unfiltered::{self, Start};
use crate::kernel::url_key::url_key;
use crate::kernel::{Caller, Change, ReadableProject, audit};

pub async fn update_project(caller: &Caller, input: UpdateProject) -> ApiResult<Project> {
    let (mut change, before) = caller.change_project(&input.id, input.company_id).await?;
    let project = apply_update(&mut change, &before, &input).await?;
    if change.has_logged_event() {
        change.commit().await?;
    } else {
        change.discard().await?;
    }
    Ok(project)
}

/// If the project was already as asked, no event is emitted, and the caller must discard the change.
pub(crate) async fn apply_update(
    change: &mut Change,
    before: &ReadableProject,
    input: &UpdateProject,
) -> ApiResult<Project> {
    let mut next = edited(before, input);
    let restores = restores_hidden(input.restore_hidden, input.visibility)?;
    let cascades = restores || next.visibility != before.visibility;
    if cascades {
        before.require_manager()?;
        if before.is_personal() {
            return Err(personal_project_refuses("cannot be opened"));
        }
    }
    if next.lead_agent_id != before.lead_agent_id
        && let Some(lead) = next.lead_agent_id
    {
        reasons::require_active(change, &Subject::Agent(lead), "leadAgentId").await?;
    }
    next.goal_ids = goals::edited(change, &before.goal_ids, input).await?;
    let mut restored = Vec::new();
    if restores {
        restored = unfiltered::restorable(change, next.id.into()).await?;
    }

    let changes = audit::differences(&**before, &next);
    if !changes.is_empty() {
        next.updated_at = save(change, &next).await?;
        change.emit(Event::ProjectUpdated {
            id: next.id,
            fields: audit::field_names(&changes),
        });
    }
    if next.goal_ids != before.goal_ids {
        goals::name_goals(change, &mut next).await?;
    }
    if cascades {
        let start = Start {
            project: Some(next.id),
            restored,
            ..Start::default()
        };
        unfiltered::cascade(change, start).await?;
    }
    Ok(next)
}

/// Checks the flag `restoreHidden`, of a project's or a task's update, against the visibility that it comes with.
pub(crate) fn restores_hidden(
    flag: Option<bool>,
    visibility: Option<Visibility>,
) -> ApiResult<bool> {
    let restores = flag == Some(true);
    if restores && visibility != Some(Visibility::Open) {
        let problem = r#"needs visibility: "open""#;
        return Err(ApiError::invalid("restoreHidden", problem));
    }
    Ok(restores)
}

fn edited(before: &Project, input: &UpdateProject) -> Project {
    let mut next = before.clone();
    // A project keeps its key for as long as its name, even one that an earlier release made in another way.
    if let Some(name) = input.name.as_deref()
        && name != before.name
    {
        next.name = name.into();
        next.url_key = url_key(name, "project");
    }
    next.status = input.status.unwrap_or(before.status);
    next.visibility = input.visibility.unwrap_or(before.visibility);
    input
        .description
        .apply(&mut next.description, |text| text.content().map(Into::into));
    input
        .lead_agent_id
        .apply(&mut next.lead_agent_id, |id| Some(*id));
    input
        .target_date
        .apply(&mut next.target_date, |day| Some(day.0));
    input
        .color
        .apply(&mut next.color, |color| Some(color.to_string()));
    input
        .archived_at
        .apply(&mut next.archived_at, |at| Some(at.0));
    next
}

/// Returns the time of the change.
async fn save(change: &mut Change, next: &Project) -> ApiResult<Time> {
    let saved = sqlx::query_scalar!(
        "UPDATE projects SET name = $2, url_key = $3, description = $4, status = $5, lead_agent_id = $6,
             target_date = $7, color = $8, archived_at = $9, visibility = $10, goal_ids = $11, updated_at = now()
         WHERE id = $1 RETURNING updated_at",
        next.id as _,
        next.name,
        next.url_key,
        next.description,
        next.status,
        next.lead_agent_id as _,
        next.target_date,
        next.color,
        next.archived_at,
        next.visibility,
        &next.goal_ids as _,
    );
    Ok(saved.fetch_one(&mut *change.tx).await?)
}
