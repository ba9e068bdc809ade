//! Reading, saving and removing a project's repository.

use foldback_model::projects::ProjectPath;
use foldback_model::repositories::{Repository, SaveRepository};
use foldback_model::{ApiError, ApiResult, Done, Event, ProjectId, RepositoryId};

use super::check::{Checked, check};
use super::stored::{SECRET_NAME, Stored};
use crate::kernel::{Caller, Change, Permission, SecretKey, Settings};

pub async fn get_repository(caller: &Caller, input: ProjectPath) -> ApiResult<Option<Repository>> {
    let project = caller.project(&input.id, input.company_id).await?;
    caller.member(project.company_id, Permission::Person)?;
    let stored = Stored::of_project(caller.pool(), project.id).await?;
    Ok(stored.map(Stored::into_reply))
}

pub async fn save_repository(caller: &Caller, input: SaveRepository) -> ApiResult<Repository> {
    // The remote may be slow, so it is asked between two changes, and not under the company's lock.
    let (mut change, project) = caller
        .change_managed_project(&input.id, input.company_id)
        .await?;
    let seen = Stored::of_project(&mut *change.tx, project.id).await?;
    change.discard().await?;
    let checked = Box::pin(check(caller.settings(), &input, seen)).await?;

    let (mut change, project) = caller
        .change_managed_project(&project.id.into(), None)
        .await?;
    let mut before = Stored::of_project(&mut *change.tx, project.id).await?;
    if before
        .as_ref()
        .is_some_and(|before| before.url != checked.url)
    {
        delete(&mut change, project.id).await?;
        before = None;
    }
    let id = before
        .as_ref()
        .map_or_else(RepositoryId::random, |before| before.id);
    let sealed_token = match &before {
        // Someone else may have replaced it while the remote was asked.
        Some(before) if input.token.is_keep() => before.sealed_token.clone(),
        None if input.token.is_keep() => None,
        _ => seal(&mut change, caller.settings(), id, &checked).await?,
    };
    let saved = store(&mut change, id, project.id, &input, &checked, sealed_token).await?;
    let fields = changed_fields(before.as_ref(), &saved);
    if let Some(before) = before
        && fields.is_empty()
    {
        change.discard().await?;
        return Ok(before.into_reply());
    }
    change.emit(Event::RepositorySaved {
        id: project.id,
        fields,
    });
    change.commit().await?;
    Ok(saved.into_reply())
}

pub async fn remove_repository(caller: &Caller, input: ProjectPath) -> ApiResult<Done> {
    let (mut change, project) = caller
        .change_managed_project(&input.id, input.company_id)
        .await?;
    if !delete(&mut change, project.id).await? {
        return Err(ApiError::not_found("Repository"));
    }
    change.emit(Event::RepositoryRemoved { id: project.id });
    change.commit().await?;
    Ok(Done::OK)
}

/// Its token goes with it, and its branches are left without a remote. Returns whether there was one.
async fn delete(change: &mut Change, project_id: ProjectId) -> ApiResult<bool> {
    let query = sqlx::query!(
        "DELETE FROM repositories WHERE project_id = $1",
        project_id as _
    );
    Ok(query.execute(&mut *change.tx).await?.rows_affected() > 0)
}

async fn seal(
    change: &mut Change,
    settings: &Settings,
    id: RepositoryId,
    checked: &Checked,
) -> ApiResult<Option<String>> {
    let Some(token) = &checked.token else {
        return Ok(None);
    };
    let key = settings.secret_key.as_ref().ok_or_else(SecretKey::absent)?;
    key.claim_database(&mut *change.tx).await?;
    key.seal(id, SECRET_NAME, token).map(Some)
}

async fn store(
    change: &mut Change,
    id: RepositoryId,
    project_id: ProjectId,
    input: &SaveRepository,
    checked: &Checked,
    sealed_token: Option<String>,
) -> ApiResult<Stored> {
    let company_id = change.company_id();
    let query = sqlx::query_as!(
        Stored,
        "INSERT INTO repositories
             (id, company_id, project_id, url, base_branch, username, sealed_token, commit_name, commit_email, auto_push)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
         ON CONFLICT (id) DO UPDATE SET base_branch = $5, username = $6, sealed_token = $7, commit_name = $8,
             commit_email = $9, auto_push = $10, fetch_error = NULL, updated_at = clock_timestamp()
         RETURNING *",
        id as _,
        company_id as _,
        project_id as _,
        checked.url,
        checked.base_branch,
        input.username.as_deref(),
        sealed_token,
        input.commit_name.as_deref(),
        input.commit_email.as_deref(),
        input.auto_push.unwrap_or(true),
    );
    Ok(query.fetch_one(&mut *change.tx).await?)
}

fn changed_fields(before: Option<&Stored>, after: &Stored) -> Vec<String> {
    let Some(before) = before else {
        return vec!["url".into()];
    };
    let fields = [
        ("baseBranch", before.base_branch != after.base_branch),
        ("username", before.username != after.username),
        ("token", before.sealed_token != after.sealed_token),
        ("commitName", before.commit_name != after.commit_name),
        ("commitEmail", before.commit_email != after.commit_email),
        ("autoPush", before.auto_push != after.auto_push),
        ("fetchError", before.fetch_error != after.fetch_error),
    ];
    let changed = fields.into_iter().filter(|(_, is_changed)| *is_changed);
    changed.map(|(name, _)| name.into()).collect()
}
