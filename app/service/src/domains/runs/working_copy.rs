//! A run's part in a checkout: which branch it works on, whose name its commits bear, and what it is told.

use std::path::{PathBuf, absolute};
use std::sync::OnceLock;

use foldback_model::{ApiError, ApiResult, RepositoryId, RunId, WorkspaceId};
use sqlx::PgConnection;

use super::folders::{self, Phase};
use super::{Claimed, section};
use crate::kernel::Service;
use crate::kernel::git::BRANCH_PREFIX;

#[non_exhaustive]
pub struct WorkingCopy {
    pub workspace_id: WorkspaceId,
    pub repository_id: RepositoryId,
    pub branch: String,
    pub base_branch: String,
    pub author_name: String,
    pub author_email: String,
    pub task_identifier: String,
    /// The workspace's folder. It is an absolute path, like `store`.
    pub folder: PathBuf,
    /// The bare repository in which Foldback keeps the branch.
    pub store: PathBuf,
    /// What the agent should know of the checkout's state. It is set once the checkout is ready.
    pub news: OnceLock<Vec<String>>,
}

/// Gives the workspace a branch, unless it has one.
///
/// The end of a branch's name comes from the workspace's id. A counter would show that the tree has a hidden workspace,
/// and two companies that share a remote may use one identifier.
pub(super) async fn provide(
    service: &Service,
    db: &mut PgConnection,
    run_id: RunId,
    workspace_id: WorkspaceId,
    repository_id: RepositoryId,
    root_identifier: &str,
) -> ApiResult<WorkingCopy> {
    let identifier = root_identifier.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let suffix = &workspace_id.to_string()[..6];
    sqlx::query!(
        "INSERT INTO branches (workspace_id, company_id, repository_id, name, base_branch)
         SELECT $1, company_id, id, $3, base_branch FROM repositories WHERE id = $2
         ON CONFLICT DO NOTHING",
        workspace_id as _,
        repository_id as _,
        format!("{BRANCH_PREFIX}{identifier}-{suffix}"),
    )
    .execute(&mut *db)
    .await?;
    let row = sqlx::query!(
        r#"SELECT b.name AS "name!", p.base_branch AS "base_branch!", i.identifier AS "identifier!",
               coalesce(p.commit_name, a.name) AS "author_name!",
               coalesce(p.commit_email, 'agent-' || a.id || '@foldback.invalid') AS "author_email!"
           FROM runs r
           JOIN agents a ON a.id = r.agent_id
           JOIN branches b ON b.workspace_id = r.workspace_id
           JOIN repositories p ON p.id = b.repository_id,
           LATERAL (SELECT identifier FROM readable_issues(reader_of(r)) WHERE id = r.issue_id OFFSET 0) i
           WHERE r.id = $1"#,
        run_id as _,
    )
    .fetch_one(db)
    .await?;
    // Git refuses a name that is all punctuation.
    let is_name = row.author_name.contains(char::is_alphanumeric);
    let author_name = if is_name {
        row.author_name
    } else {
        "Agent".into()
    };
    Ok(WorkingCopy {
        workspace_id,
        repository_id,
        branch: row.name,
        base_branch: row.base_branch,
        author_name,
        author_email: row.author_email,
        task_identifier: row.identifier,
        folder: absolute(folders::path_of(service, workspace_id)).map_err(ApiError::internal)?,
        store: absolute(folders::store_of(service, workspace_id)).map_err(ApiError::internal)?,
        news: OnceLock::new(),
    })
}

impl WorkingCopy {
    fn instructions(&self) -> String {
        let mut text = format!(
            "Your working folder is a Git checkout of the project's repository, on the branch `{}`, \
             which starts from `origin/{}`. Commit your work there with `git commit`, and stay on that branch. \
             You cannot fetch or push: Foldback does both. When your run ends, the task shows the branch's diff, \
             and a comment on the task asks for changes. If the run succeeds, Foldback commits what you left \
             uncommitted, so keep scratch files in $TMPDIR. Never commit a secret. \
             To review a subtask's work, use `list_issue_branches` and `get_branch_diff`.",
            self.branch, self.base_branch,
        );
        for sentence in self.news.get().into_iter().flatten() {
            text += &format!("\n\n{sentence}");
        }
        text
    }
}

impl Claimed {
    /// For a process's standard input.
    pub fn prompt(&self) -> String {
        self.briefing.prompt.clone() + &self.folder_section()
    }

    /// The part of a prompt that is about the run's folder. It is empty if there is nothing to say.
    pub(crate) fn folder_section(&self) -> String {
        let mut paragraphs = Vec::from_iter(self.new_folder.map(String::from));
        paragraphs.extend(self.working_copy.as_ref().map(WorkingCopy::instructions));
        if paragraphs.is_empty() {
            return String::new();
        }
        section("Your folder", &paragraphs.join("\n\n"))
    }

    /// Records how making the run's checkout ready went.
    pub async fn note_checkout(
        &self,
        copy: &WorkingCopy,
        outcome: Result<&str, &str>,
    ) -> ApiResult<()> {
        let outcome = outcome
            .map(|log| self.masked(log))
            .map_err(|log| self.masked(log));
        let pool = &self.service.pool;
        let recording = folders::record(
            pool,
            copy.workspace_id,
            Some(self.id),
            Phase::Checkout,
            &outcome,
        );
        self.service.step(recording).await
    }
}
