//! The mirror: a bare copy of a repository's base branch, and of nothing else.
//!
//! It is only a cache. Nothing borrows its objects, so it can be packed or removed at any time.

use std::collections::HashSet;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use foldback_model::{ApiResult, ErrorCode, RepositoryId};
use tokio::fs;

use super::Stored;
use crate::kernel::git::{self, Cause, Git, GitError, GitResult, Remote, Trouble};
use crate::kernel::{Service, tokens};

/// Where a workspace's store keeps its branch as the remote has it.
pub const REMOTE_REF: &str = "refs/foldback/remote";

const LOCK_POLL: Duration = Duration::from_millis(50);
/// As long as the fetch that holds the lock may take.
const LOCK_LIMIT: Duration = Duration::from_secs(600);
/// Git's own default for the number of loose objects that is worth packing.
const PACK_AFTER: &str = "6700";

pub struct Mirror {
    /// Its one ref is `refs/heads/<base_branch>`.
    pub path: PathBuf,
    pub base_branch: String,
    /// None while the remote is empty.
    pub head: Option<String>,
    /// Set if the remote could not be asked, so that the copy may be out of date.
    pub warning: Option<String>,
}

/// Fails only if the remote cannot be asked and there is no copy yet. It may take minutes, so hold no lock meanwhile.
pub async fn update_mirror(service: &Service, id: RepositoryId) -> ApiResult<Mirror> {
    let repository = Stored::by_id(&service.pool, id).await?;
    let path = service
        .settings
        .mirrors
        .join(folder_name(id, &repository.base_branch));
    let fetched = Box::pin(fetch_base(service, &repository, &path)).await;
    let problem = fetched.err().map(|trouble| trouble.sentence);
    if problem != repository.fetch_error {
        sqlx::query!(
            "UPDATE repositories SET fetch_error = $2 WHERE id = $1",
            id as _,
            problem
        )
        .execute(&service.pool)
        .await?;
    }
    let head = copied_head(&path, &repository.base_branch).await?;
    if let (None, Some(problem)) = (&head, &problem) {
        let sentence = format!("The project's repository could not be fetched. {problem}");
        return Err(ErrorCode::Unavailable.because(sentence));
    }
    let warning = problem.map(|problem| {
        format!("The project's repository could not be fetched, so this run has an earlier copy. {problem}")
    });
    Ok(Mirror {
        path,
        base_branch: repository.base_branch,
        head,
        warning,
    })
}

/// A new base branch gets a new mirror, which holds nothing of the old one.
fn folder_name(id: RepositoryId, base_branch: &str) -> String {
    let digest = hex::encode(tokens::digest(base_branch));
    format!("{id}-{}.git", &digest[..8])
}

async fn copied_head(path: &Path, base_branch: &str) -> GitResult<Option<String>> {
    if !fs::try_exists(path.join("objects/pack")).await? {
        return Ok(None);
    }
    git::commit_of(path, &format!("refs/heads/{base_branch}")).await
}

async fn fetch_base(service: &Service, repository: &Stored, path: &Path) -> Result<(), Trouble> {
    let base = &repository.base_branch;
    let remote = repository.remote(&service.settings).await?;
    // Outside the lock, so that runs do not wait in line for a remote that is down.
    let heads = remote.heads().await?;
    let wanted = heads.commits.get(base);
    let copied = copied_head(path, base).await?;
    if wanted.is_none() && (copied.is_some() || heads.bases().next().is_some()) {
        return Err(Cause::Address.because(format!("The remote has no branch named {base}")));
    }
    if wanted.is_some() && wanted == copied.as_ref() {
        return Ok(());
    }

    let _lock = lock(path).await?;
    git::init_bare(path).await?;
    // Whoever held the lock may have fetched it.
    let before = copied_head(path, base).await?;
    if wanted == before.as_ref() {
        return Ok(());
    }
    let target = format!("refs/heads/{base}");
    remove_leftovers(path, &target).await;
    remote.fetch(path, base, &target).await?;
    // Git leaves the ref alone, and reports success, if the remote lacks a part of the branch's history.
    if copied_head(path, base).await? == before {
        return Err(Cause::Address
            .because("The remote is a shallow clone. Give one that has the whole history"));
    }
    pack(path).await;
    Ok(())
}

/// A fetch that was cut short leaves half a pack, which may be huge, or a lock that would stop every later one.
async fn remove_leftovers(path: &Path, target: &str) {
    let _ = fs::remove_file(path.join(format!("{target}.lock"))).await;
    let Ok(mut entries) = fs::read_dir(path.join("objects/pack")).await else {
        return;
    };
    while let Ok(Some(entry)) = entries.next_entry().await {
        if entry.file_name().as_encoded_bytes().starts_with(b"tmp_") {
            let _ = fs::remove_file(entry.path()).await;
        }
    }
}

async fn pack(path: &Path) {
    let packing = Git::at(path)
        .config("gc.auto", PACK_AFTER)
        .config("gc.autoDetach", "false")
        .args(["gc", "--auto", "--quiet"]);
    if let Err(error) = packing.run().await {
        tracing::warn!("cannot pack {}: {error}", path.display());
    }
}

/// Held until the file is dropped, against this server's other runs and against servers that share the folder.
async fn lock(path: &Path) -> GitResult<File> {
    fs::create_dir_all(path).await?;
    let file = File::create(path.join("fetching"))?;
    for _ in 0..LOCK_LIMIT.as_millis() / LOCK_POLL.as_millis() {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => tokio::time::sleep(LOCK_POLL).await,
            Err(TryLockError::Error(error)) => return Err(error.into()),
        }
    }
    Err(GitError::TimedOut)
}

/// Copies a workspace's own branch from the remote to [`REMOTE_REF`] in its store, with what others have added to it.
/// None if the remote does not have it.
pub async fn fetch_pushed_branch(
    service: &Service,
    id: RepositoryId,
    store: &Path,
    name: &str,
) -> ApiResult<Option<String>> {
    let repository = Stored::by_id(&service.pool, id).await?;
    let unavailable = |trouble: Trouble| ErrorCode::Unavailable.because(trouble.sentence);
    let remote = repository
        .remote(&service.settings)
        .await
        .map_err(unavailable)?;
    let fetched = Box::pin(fetch_branch(&remote, store, name)).await;
    fetched.map_err(unavailable)
}

pub(crate) async fn fetch_branch(
    remote: &Remote,
    store: &Path,
    name: &str,
) -> Result<Option<String>, Trouble> {
    let heads = remote.heads().await?;
    let Some(commit) = heads.commits.get(name) else {
        return Ok(None);
    };
    if git::commit_of(store, REMOTE_REF).await?.as_ref() != Some(commit) {
        remote.fetch(store, name, REMOTE_REF).await?;
    }
    Ok(git::commit_of(store, REMOTE_REF).await?)
}

/// Removes the mirrors of repositories and base branches that no project names any more.
pub async fn sweep_mirrors(service: &Service) -> ApiResult<()> {
    // Before the rows are read, because a mirror is made only once its row is there.
    let mut found = Vec::new();
    if let Ok(mut entries) = fs::read_dir(&service.settings.mirrors).await {
        while let Ok(Some(entry)) = entries.next_entry().await {
            found.push(entry);
        }
    }
    let rows = sqlx::query!("SELECT id, base_branch FROM repositories")
        .fetch_all(&service.pool)
        .await?;
    let in_use: HashSet<_> = rows
        .iter()
        .map(|row| folder_name(row.id, &row.base_branch))
        .collect();
    for entry in found {
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_unused = name.ends_with(".git") && !in_use.contains(&name);
        if is_unused && let Err(error) = fs::remove_dir_all(entry.path()).await {
            tracing::warn!("cannot remove the mirror {name}: {error}");
        }
    }
    Ok(())
}
