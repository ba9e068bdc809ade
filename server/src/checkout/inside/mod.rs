//! What this binary does on a visit to a checkout. Its working folder is the exchange.

mod collecting;
mod leftovers;
mod own_dir;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Context;
use foldback_service::git::GitError;
use own_dir::OwnDir;
use serde::{Deserialize, Serialize};

/// The argument that makes this binary carry out an [`Order`].
pub const ARGUMENT: &str = "visit-checkout";

// The files in the exchange.
pub(super) const ORDER: &str = "order.json";
pub(super) const REPORT: &str = "report.json";
pub(super) const BUNDLE: &str = "commits.bundle";

/// How the name of a damaged `.git` starts, once it has been replaced.
pub(super) const SET_ASIDE: &str = ".git-damaged-";
/// Of what one collection brings, as git stores it.
pub(super) const MAX_NEW_BYTES: u64 = 100 << 20;
const MAX_FILE_BYTES: u64 = 50 << 20;

#[derive(Serialize, Deserialize)]
pub(super) struct Order {
    pub checkout: PathBuf,
    pub job: Job,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Job {
    /// The report is a [`Found`], or null if the checkout is damaged.
    Collect(Collection),
    /// Takes in the bundle, if there is one, and sets each of these refs to its commit.
    Deliver(BTreeMap<String, String>),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Collection {
    pub purpose: Purpose,
    pub branch: String,
    /// Commits that the store has.
    pub landmarks: Vec<String>,
    /// Whether the checkout has had some of them.
    pub has_history: bool,
    // For a commit of what was left uncommitted.
    pub author_name: String,
    pub author_email: String,
    pub message: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Purpose {
    /// An agent is working in the checkout, so nothing there may change.
    Look,
    /// None is, so the checkout is put back on its branch.
    Tidy,
    /// What is uncommitted is committed too.
    Finish,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Found {
    /// None if the branch has no commit, or if its commits are too large to take.
    pub tip: Option<String>,
    pub has_bundle: bool,
    pub holdings: Holdings,
    /// Sentences on the work that is not on the branch.
    pub notes: Vec<String>,
}

/// What the checkout need not be given again.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Holdings {
    pub landmarks: Vec<String>,
    /// The commit of each ref under `origin`.
    pub remote_refs: BTreeMap<String, String>,
}

#[tokio::main(flavor = "current_thread")]
pub async fn carry_out_order() -> anyhow::Result<()> {
    let exchange = env::current_dir()?;
    let order: Order = serde_json::from_slice(&fs::read(ORDER)?)?;
    match order.job {
        Job::Collect(collection) => {
            let found = collect(&order.checkout, &exchange, &collection).await?;
            Ok(fs::write(REPORT, serde_json::to_vec(&found)?)?)
        }
        Job::Deliver(refs) => deliver(&order.checkout, &exchange, &refs).await,
    }
}

async fn collect(
    checkout: &Path,
    exchange: &Path,
    collection: &Collection,
) -> anyhow::Result<Option<Found>> {
    let is_alone = collection.purpose != Purpose::Look;
    let Some(own) = OwnDir::over(checkout, exchange, is_alone).await? else {
        return Ok(None);
    };
    match collecting::collect(&own, collection, &exchange.join(BUNDLE)).await {
        Err(error) if shows_damage(&error) => Ok(None),
        collected => Ok(collected?),
    }
}

/// Whether git could not read the refs or the objects. A machine that is short of something must not cost a sound
/// checkout its `.git`.
fn shows_damage(error: &GitError) -> bool {
    const SHORTAGES: [&str; 7] = [
        "no space left",
        "out of diskspace",
        "quota exceeded",
        "out of memory",
        "cannot allocate",
        "temporarily unavailable",
        "died of signal",
    ];
    let GitError::Failed {
        code: Some(_),
        stderr,
    } = error
    else {
        return false;
    };
    let stderr = stderr.to_lowercase();
    !SHORTAGES.iter().any(|words| stderr.contains(words))
}

async fn deliver(
    checkout: &Path,
    exchange: &Path,
    refs: &BTreeMap<String, String>,
) -> anyhow::Result<()> {
    let own = OwnDir::over(checkout, exchange, false).await?;
    let own = own.context("The checkout's .git is damaged")?;
    let bundle = exchange.join(BUNDLE);
    if bundle.exists() {
        own.git()
            .args(["bundle", "unbundle"])
            .arg(bundle)
            .run()
            .await?;
    }
    for (name, commit) in refs {
        // The agent may have a ref in the way, and that is no reason to keep it from starting.
        let _ = own
            .git()
            .args(["update-ref", "--no-deref", name, commit])
            .run()
            .await;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_disk_or_a_killed_git_is_no_damage() {
        for (code, stderr, is_damage) in [
            (Some(128), "fatal: bad object HEAD", true),
            (
                Some(128),
                "fatal: write error: No space left on device",
                false,
            ),
            (Some(1), "error: pack-objects died of signal 9", false),
            (None, "", false),
        ] {
            let stderr = stderr.to_owned();
            let error = GitError::Failed { code, stderr };
            assert_eq!(shows_damage(&error), is_damage, "{error}");
        }
    }
}
