//! How git is run outside the sandbox.
//!
//! It is run only on bare repositories that Foldback made, and never on a checkout, whose hooks and settings are its
//! agent's. [`Git`] is one command, and `Remote` is the only way to a remote and the only holder of a credential.

mod address;
mod command;
mod remote;
mod trouble;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub(crate) use address::Address;
pub use command::{Git, GitError, GitResult, Output};
pub(crate) use remote::{Heads, Login, Remote};
pub(crate) use trouble::{Cause, Trouble};
use url::Url;

/// Every branch that Foldback pushes is under this, and no base branch is.
pub const BRANCH_PREFIX: &str = "foldback/";

/// The first with `http.curloptResolve`. An older one would ignore it, and look a checked name up again.
const OLDEST_VERSION: (u32, u32) = (2, 37);

/// Where the operator lets repositories be.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GitPolicy {
    /// The real paths of the folders under which a local repository may be.
    pub folders: Vec<PathBuf>,
    /// No repository may be in here, even under a listed folder.
    pub data_dir: Option<PathBuf>,
    /// The address of the proxy for a URL, with its credential.
    pub proxy_for: fn(&Url) -> Option<String>,
}

impl Default for GitPolicy {
    fn default() -> Self {
        Self {
            folders: Vec::new(),
            data_dir: None,
            proxy_for: |_| None,
        }
    }
}

/// The installed version, such as `2.47.3`. It fails for one that is too old.
pub async fn version() -> GitResult<String> {
    static FOUND: OnceLock<String> = OnceLock::new();
    if let Some(version) = FOUND.get() {
        return Ok(version.clone());
    }
    let printed = Git::anywhere().arg("version").text().await?;
    let version = printed.split(' ').nth(2).unwrap_or_default();
    let mut numbers = version.split('.').map(|part| part.parse().unwrap_or(0));
    let major = numbers.next().unwrap_or(0);
    let minor = numbers.next().unwrap_or(0);
    if (major, minor) < OLDEST_VERSION {
        return Err(GitError::Missing);
    }
    Ok(FOUND.get_or_init(|| version.into()).clone())
}

/// Makes a bare repository without hooks, unless there is one.
pub async fn init_bare(git_dir: &Path) -> GitResult<()> {
    // It is the last thing that git makes.
    if tokio::fs::try_exists(git_dir.join("objects/pack")).await? {
        return Ok(());
    }
    tokio::fs::create_dir_all(git_dir).await?;
    let init = Git::at(git_dir).args(["init", "--bare", "--quiet", "--template="]);
    init.run().await?;
    Ok(())
}

/// The commit that a ref or an id names. None if the repository does not have it.
pub async fn commit_of(git_dir: &Path, name: &str) -> GitResult<Option<String>> {
    let parse = Git::at(git_dir)
        .args(["rev-parse", "--verify", "--quiet", "--end-of-options"])
        .arg(format!("{name}^{{commit}}"));
    unless_no(parse.text().await)
}

/// A commit is its own ancestor.
pub async fn is_ancestor(git_dir: &Path, ancestor: &str, descendant: &str) -> GitResult<bool> {
    let test = Git::at(git_dir)
        .args(["merge-base", "--is-ancestor", "--end-of-options"])
        .args([ancestor, descendant]);
    Ok(unless_no(test.run().await)?.is_some())
}

/// Whether git allows a branch of this name.
pub(crate) async fn is_branch_name(name: &str) -> GitResult<bool> {
    let check = Git::anywhere()
        .arg("check-ref-format")
        .arg(format!("refs/heads/{name}"));
    let is_well_formed = unless_no(check.run().await)?.is_some();
    Ok(is_well_formed && !name.starts_with('-') && name != "HEAD")
}

/// Git answers a question with "no" by exiting with 1, and fails with other codes.
fn unless_no<T>(result: GitResult<T>) -> GitResult<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(GitError::Failed { code: Some(1), .. }) => Ok(None),
        Err(error) => Err(error),
    }
}
