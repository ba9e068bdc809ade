//! A repository's row, and the way from it to its remote.

use foldback_model::repositories::Repository;
use foldback_model::{ApiError, ApiResult, CompanyId, ProjectId, RepositoryId, Time};
use sqlx::PgExecutor;

use crate::kernel::Settings;
use crate::kernel::git::{Address, Cause, Login, Remote, Trouble};

pub(super) const SECRET_NAME: &str = "repository token";

pub(crate) struct Stored {
    pub id: RepositoryId,
    pub company_id: CompanyId,
    pub project_id: ProjectId,
    pub url: String,
    pub base_branch: String,
    pub username: Option<String>,
    pub sealed_token: Option<String>,
    pub commit_name: Option<String>,
    pub commit_email: Option<String>,
    pub auto_push: bool,
    pub fetch_error: Option<String>,
    pub created_at: Time,
    pub updated_at: Time,
}

impl Stored {
    pub async fn by_id(db: impl PgExecutor<'_>, id: RepositoryId) -> ApiResult<Self> {
        let query = sqlx::query_as!(Stored, "SELECT * FROM repositories WHERE id = $1", id as _);
        let found = query.fetch_optional(db).await?;
        found.ok_or_else(|| ApiError::not_found("Repository"))
    }

    pub(super) async fn of_project(
        db: impl PgExecutor<'_>,
        id: ProjectId,
    ) -> ApiResult<Option<Self>> {
        let query = sqlx::query_as!(
            Stored,
            "SELECT * FROM repositories WHERE project_id = $1",
            id as _
        );
        Ok(query.fetch_optional(db).await?)
    }

    pub async fn remote(&self, settings: &Settings) -> Result<Remote, Trouble> {
        let address =
            Address::parse(&self.url).map_err(|problem| Cause::Address.because(problem))?;
        let login = self.token(settings)?.map(|token| Login {
            username: self.username.clone(),
            token,
        });
        Remote::new(&address, login, settings).await
    }

    pub(super) fn token(&self, settings: &Settings) -> Result<Option<String>, Trouble> {
        let Some(sealed) = &self.sealed_token else {
            return Ok(None);
        };
        let key = settings.secret_key.as_ref();
        match key.and_then(|key| key.open(self.id, SECRET_NAME, sealed)) {
            Some(token) => Ok(Some(token)),
            None => Err(Cause::Credential.because(
                "The repository's token was encrypted with another secret key. Enter it again",
            )),
        }
    }

    pub(super) fn into_reply(self) -> Repository {
        Repository {
            id: self.id,
            company_id: self.company_id,
            project_id: self.project_id,
            url: self.url,
            base_branch: self.base_branch,
            username: self.username,
            has_token: self.sealed_token.is_some(),
            commit_name: self.commit_name,
            commit_email: self.commit_email,
            auto_push: self.auto_push,
            fetch_error: self.fetch_error,
            created_at: self.created_at,
            updated_at: self.updated_at,
        }
    }
}
