//! Makes a new checkout, or a new `.git` for one. It is built in a draft that no agent has seen, and then moved in.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use chrono::Utc;
use foldback_service::branches::BASE_REF;
use foldback_service::git::Git;
use foldback_service::runs::WorkingCopy;
use tokio::fs;

use super::clear_folder;
use super::inside::SET_ASIDE;
use super::store::{COPY_LIMIT, HEAD_REF, Store, copy_refs};

pub(super) async fn is_empty(folder: &Path) -> io::Result<bool> {
    Ok(fs::read_dir(folder).await?.next_entry().await?.is_none())
}

/// Fills an empty folder in one step.
pub(super) async fn check_out(copy: &WorkingCopy, store: &Store<'_>) -> anyhow::Result<()> {
    let draft = draft(copy, store, &["read-tree", "--reset", "-u", "HEAD"]).await?;
    Ok(fs::rename(draft, &copy.folder).await?)
}

/// Leaves the files as they are, so that what was not collected counts as uncommitted.
pub(super) async fn repair(copy: &WorkingCopy, store: &Store<'_>) -> anyhow::Result<()> {
    if is_empty(&copy.folder).await? {
        return check_out(copy, store).await;
    }
    let draft = draft(copy, store, &["read-tree", "HEAD"]).await?;
    let git_dir = copy.folder.join(".git");
    let aside = format!("{SET_ASIDE}{}", Utc::now().timestamp_millis());
    // A rename follows no link.
    if let Err(error) = fs::rename(&git_dir, copy.folder.join(aside)).await
        && error.kind() != ErrorKind::NotFound
    {
        return Err(error.into());
    }
    fs::rename(draft.join(".git"), git_dir).await?;
    Ok(fs::remove_dir(draft).await?)
}

/// A repository on the branch, as far as the store knows it. `filling` is the command that fills its index.
async fn draft(copy: &WorkingCopy, store: &Store<'_>, filling: &[&str]) -> anyhow::Result<PathBuf> {
    let draft = copy.folder.with_extension("draft");
    clear_folder(&draft).await?;
    let git_dir = draft.join(".git");
    let git = || Git::at(&git_dir).arg("-C").arg(&draft).arg("--work-tree=.");
    let init = [
        "init",
        "--quiet",
        "--template=",
        "--initial-branch",
        &copy.branch,
    ];
    git().args(init).run().await?;
    // A run has its identity in its environment. This is for a tool that clears that.
    for (key, value) in [
        ("user.name", &copy.author_name),
        ("user.email", &copy.author_email),
    ] {
        git().args(["config", "--", key, value]).run().await?;
    }
    fs::create_dir_all(git_dir.join("info")).await?;
    fs::write(git_dir.join("info/exclude"), format!("/{SET_ASIDE}*\n")).await?;

    // The remote has the work of a workspace whose store was lost.
    let start = [
        store.head().await?,
        store.remote().await?,
        store.base().await?,
    ];
    if let Some(start) = start.into_iter().flatten().next() {
        store.set(HEAD_REF, &start).await?;
        let refspec = format!("+{HEAD_REF}:refs/heads/{}", copy.branch);
        let mut refspecs = vec![refspec];
        if store.base().await?.is_some() {
            refspecs.push(format!(
                "+{BASE_REF}:refs/remotes/origin/{}",
                copy.base_branch
            ));
        }
        copy_refs(git(), store.path, &refspecs).await?;
        git().args(filling).time_limit(COPY_LIMIT).run().await?;
    }
    Ok(draft)
}
