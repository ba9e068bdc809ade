//! A workspace's store: a bare repository that only Foldback writes. It borrows no object, and drops none.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;
use std::time::Duration;

use anyhow::ensure;
use foldback_service::branches::BASE_REF;
use foldback_service::git::{self, Git, GitError, GitResult};
use foldback_service::repositories::{Mirror, REMOTE_REF};
use tokio::fs;

use super::inside::MAX_NEW_BYTES;

/// The checkout's branch, as it was last collected.
pub(super) const HEAD_REF: &str = "refs/foldback/head";
/// For a whole repository.
pub(super) const COPY_LIMIT: Duration = Duration::from_secs(600);
const MAX_HEADER_BYTES: u64 = 1 << 20;

pub(super) struct Store<'a> {
    pub path: &'a Path,
}

impl<'a> Store<'a> {
    pub fn new(path: &'a Path) -> Self {
        Self { path }
    }

    fn git(&self) -> Git {
        Git::at(self.path)
    }

    /// Makes the store if it is missing, and mends what a power cut or a backup of a busy store leaves.
    pub async fn open(&self) -> GitResult<()> {
        git::init_bare(self.path).await?;
        for name in [BASE_REF, HEAD_REF, REMOTE_REF] {
            let _ = fs::remove_file(self.path.join(format!("{name}.lock"))).await;
            if git::commit_of(self.path, name).await?.is_none() {
                let _ = fs::remove_file(self.path.join(name)).await;
            }
        }
        Ok(())
    }

    pub async fn base(&self) -> GitResult<Option<String>> {
        git::commit_of(self.path, BASE_REF).await
    }

    pub async fn head(&self) -> GitResult<Option<String>> {
        git::commit_of(self.path, HEAD_REF).await
    }

    /// The branch as the remote has it.
    pub async fn remote(&self) -> GitResult<Option<String>> {
        git::commit_of(self.path, REMOTE_REF).await
    }

    pub async fn take_base(&self, mirror: &Mirror) -> GitResult<()> {
        if mirror.head.is_none() || mirror.head == self.base().await? {
            return Ok(());
        }
        let refspec = format!("+refs/heads/{}:{BASE_REF}", mirror.base_branch);
        copy_refs(self.git(), &mirror.path, &[refspec]).await
    }

    /// Commits that the checkout is likely to have, so that a bundle need not repeat them.
    pub async fn landmarks(&self) -> GitResult<Vec<String>> {
        let mut commits = Vec::new();
        for name in [BASE_REF, HEAD_REF, REMOTE_REF] {
            let options = [
                "rev-list",
                "--ignore-missing",
                "--first-parent",
                "--max-count=200",
            ];
            let listed = self.git().args(options).args([name, "--"]).text().await?;
            commits.extend(listed.lines().map(String::from));
        }
        commits.sort();
        commits.dedup();
        Ok(commits)
    }

    /// Whether `commit` is in the history of none of `others`.
    pub async fn has_more(&self, commit: &str, others: &[String]) -> GitResult<bool> {
        let first = self
            .git()
            .args(["rev-list", "--max-count=1", commit, "--not"]);
        Ok(!first.args(others).text().await?.is_empty())
    }

    /// Writes the history of these refs, without that of `shared`.
    pub async fn write_bundle(
        &self,
        file: &Path,
        refs: &[&str],
        shared: &[String],
    ) -> GitResult<()> {
        let create = self.git().args(["bundle", "create", "--quiet"]).arg(file);
        let create = create.args(refs).arg("--not").args(shared);
        create.time_limit(COPY_LIMIT).run().await?;
        Ok(())
    }

    /// Makes `commit` the head, with the objects in the bundle. If they are unsound, it returns a sentence instead.
    pub async fn take_head(
        &self,
        commit: &str,
        bundle: Option<&Path>,
    ) -> anyhow::Result<Option<String>> {
        let is_id = commit.len() == 40 && commit.bytes().all(|byte| byte.is_ascii_hexdigit());
        ensure!(is_id, "The checkout's branch has no valid commit id");
        if let Some(bundle) = bundle {
            // `git fetch` does not check a bundle's objects before version 2.46.
            let index = self
                .git()
                .args(["index-pack", "--stdin", "--fix-thin", "--strict"]);
            let index = index.arg(format!("--max-input-size={}", 2 * MAX_NEW_BYTES));
            match index.input(open_pack(bundle)?).run().await {
                Err(GitError::Failed { stderr, .. }) => {
                    let complaint = stderr.lines().next().unwrap_or_default();
                    return Ok(Some(format!(
                        "The newest commits are not shown or pushed, because Git refuses them ({complaint}). \
                         They are still in the checkout."
                    )));
                }
                indexed => drop(indexed?),
            }
        }
        if let Some(earlier) = self.head().await?
            && !git::is_ancestor(self.path, &earlier, commit).await?
        {
            self.set(&format!("refs/foldback/earlier/{earlier}"), &earlier)
                .await?;
        }
        self.set(HEAD_REF, commit).await?;
        Ok(None)
    }

    pub async fn set(&self, name: &str, commit: &str) -> GitResult<()> {
        self.git().args(["update-ref", name, commit]).run().await?;
        Ok(())
    }
}

/// Fetches from another of Foldback's own repositories. It copies the objects, and leaves no note of their source.
pub(super) async fn copy_refs(git: Git, source: &Path, refspecs: &[String]) -> GitResult<()> {
    git.args([
        "fetch",
        "--quiet",
        "--no-tags",
        "--no-write-fetch-head",
        "--update-head-ok",
    ])
    // Many long-lived repositories have old commits that fail the check.
    .config("fetch.fsckObjects", "false")
    .config("core.logAllRefUpdates", "false")
    .arg(std::path::absolute(source)?)
    .args(refspecs)
    .time_limit(COPY_LIMIT)
    .run()
    .await?;
    Ok(())
}

/// A bundle is some lines of text, an empty line, and a pack.
fn open_pack(bundle: &Path) -> io::Result<File> {
    if !bundle.symlink_metadata()?.is_file() {
        return Err(io::Error::other("the bundle is not a file"));
    }
    let mut file = File::open(bundle)?;
    let mut header_bytes = 0;
    for line in BufReader::new((&file).take(MAX_HEADER_BYTES)).split(b'\n') {
        let line = line?;
        header_bytes += line.len() as u64 + 1;
        if line.is_empty() {
            break;
        }
    }
    file.seek(io::SeekFrom::Start(header_bytes))?;
    Ok(file)
}
