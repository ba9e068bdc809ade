//! Personal projects. Each holds one person's private tasks that have no other place.

use foldback_model::issues::Visibility;
use foldback_model::{ApiError, ApiResult, ErrorCode, Event, ProjectId, Subject};

use crate::kernel::Change;
use crate::kernel::reasons::{self, Scope};

pub(super) fn personal_project_refuses(what: &str) -> ApiError {
    ErrorCode::PersonalProject.because(format!("A personal project {what}"))
}

/// This user's personal project, which is made on first use.
pub(crate) async fn personal_project(change: &mut Change, user_id: &str) -> ApiResult<ProjectId> {
    let company_id = change.company_id();
    let made = sqlx::query_scalar!(
        "INSERT INTO projects (id, company_id, name, url_key, visibility, privacy_owner_user_id, personal_owner_user_id)
         VALUES (gen_random_uuid(), $1, 'Personal', 'personal', 'private', $2, $2) ON CONFLICT DO NOTHING RETURNING id",
        company_id as _,
        user_id,
    )
    .fetch_optional(&mut *change.tx)
    .await?;
    if let Some(id) = made {
        change.emit(Event::ProjectCreated {
            id,
            visibility: Visibility::Private,
        });
        reasons::grant(change, Scope::Project(id), &Subject::User(user_id.into())).await?;
        return Ok(id);
    }
    let existing = sqlx::query_scalar!(
        "SELECT id FROM projects WHERE company_id = $1 AND personal_owner_user_id = $2",
        company_id as _,
        user_id,
    );
    Ok(existing.fetch_one(&mut *change.tx).await?)
}
