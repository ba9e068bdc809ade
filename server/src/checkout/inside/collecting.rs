//! Finds the branch's newest commit, says what work is not on it, and bundles what the store lacks.

use std::path::Path;

use foldback_service::git::{self, GitResult};

use super::leftovers::{Leftovers, some_of};
use super::own_dir::OwnDir;
use super::{Collection, Found, Holdings, MAX_FILE_BYTES, MAX_NEW_BYTES, Purpose};

const MID_OPERATION: &str =
    "A merge, a rebase or the like is unfinished in the checkout. Its changes are not shown.";
const OFF_BRANCH: &str = "The checkout is on another branch or commit. \
    What was done there is not shown until it is merged into this branch.";
const HUGE_FILE: &str = "The newest commits are not shown or pushed, because one holds a file of more than 50 MB. \
    They are still in the checkout. The file has to leave the history, and not just the folder.";
const HUGE_PACK: &str = "The newest commits are not shown or pushed, because they take more than 100 MB. \
    They are still in the checkout.";

/// None if the checkout has lost its history.
pub(super) async fn collect(
    own: &OwnDir,
    collection: &Collection,
    bundle: &Path,
) -> GitResult<Option<Found>> {
    let branch = format!("refs/heads/{}", collection.branch);
    let holdings = holdings(own, &collection.landmarks).await?;
    let shared = &holdings.landmarks;
    // Its files would otherwise be committed as the start of a new history.
    let is_adrift = git::commit_of(&own.path, "HEAD").await?.is_none()
        && git::commit_of(&own.path, &branch).await?.is_none();
    if collection.has_history && (shared.is_empty() || is_adrift) {
        return Ok(None);
    }

    let mut notes = settle(own, collection, &branch).await?;
    let mut tip = git::commit_of(&own.path, &branch).await?;
    let mut has_bundle = false;
    if let Some(commit) = &tip {
        notes.extend(other_branches(own, commit).await?);
        let new = [vec![commit.clone(), "--not".to_owned()], shared.clone()].concat();
        has_bundle = !rev_list(own, &["--max-count=1"], &new).await?.is_empty();
        if has_bundle {
            match too_large(own, &new).await? {
                Some(note) => {
                    notes.push(note.into());
                    tip = None;
                }
                None => tip = Some(write_bundle(own, bundle, &branch, shared).await?),
            }
        }
    } else if collection.has_history {
        return Ok(None);
    }
    Ok(Some(Found {
        tip,
        has_bundle,
        holdings,
        notes,
    }))
}

async fn holdings(own: &OwnDir, landmarks: &[String]) -> GitResult<Holdings> {
    let mut holdings = Holdings::default();
    if !landmarks.is_empty() {
        let present = rev_list(own, &["--no-walk", "--ignore-missing"], landmarks).await?;
        holdings.landmarks.extend(present.lines().map(String::from));
    }
    let list = own.git().args([
        "for-each-ref",
        "--count=50",
        "--format=%(objecttype) %(objectname) %(refname)",
    ]);
    // If one of them is broken, they are all delivered again.
    let listed = list
        .arg("refs/remotes/origin")
        .text()
        .await
        .unwrap_or_default();
    for line in listed
        .lines()
        .filter_map(|line| line.strip_prefix("commit "))
    {
        if let Some((commit, name)) = line.split_once(' ') {
            holdings.remote_refs.insert(name.into(), commit.into());
        }
    }
    Ok(holdings)
}

/// Brings onto the branch what belongs there, and returns notes on the rest.
async fn settle(own: &OwnDir, collection: &Collection, branch: &str) -> GitResult<Vec<String>> {
    if own.is_mid_operation() {
        return Ok(vec![MID_OPERATION.into()]);
    }
    if !return_to_branch(own, collection.purpose, branch).await? {
        return Ok(vec![OFF_BRANCH.into()]);
    }
    let outcome = async {
        let leftovers = Leftovers::find(own).await?;
        if collection.purpose == Purpose::Finish {
            leftovers.commit(own, collection).await
        } else {
            Ok(leftovers.notes())
        }
    };
    // The commits are worth having even so.
    Ok(outcome.await.unwrap_or_else(|error| {
        let error = error.to_string();
        let complaint = error.lines().next().unwrap_or_default();
        vec![format!(
            "The checkout may have uncommitted changes, which are not shown. {complaint}"
        )]
    }))
}

/// An agent may start a branch of its own, or detach. If that only continues the branch, the branch follows.
/// Returns whether the checkout is now on the branch.
async fn return_to_branch(own: &OwnDir, purpose: Purpose, branch: &str) -> GitResult<bool> {
    let head = std::fs::read(own.path.join("HEAD"))?;
    if head.trim_ascii() == format!("ref: {branch}").as_bytes() {
        return Ok(true);
    }
    let Some(commit) = git::commit_of(&own.path, "HEAD").await? else {
        return Ok(false);
    };
    let continues = match git::commit_of(&own.path, branch).await? {
        Some(tip) => git::is_ancestor(&own.path, &tip, &commit).await?,
        None => true,
    };
    if purpose == Purpose::Look || !continues {
        return Ok(false);
    }
    own.git()
        .args(["update-ref", "--no-deref", branch, &commit])
        .run()
        .await?;
    own.git()
        .args(["symbolic-ref", "HEAD", branch])
        .run()
        .await?;
    own.write_back("HEAD")?;
    Ok(true)
}

/// Names the branches, and the stash, that hold commits of their own.
async fn other_branches(own: &OwnDir, tip: &str) -> GitResult<Option<String>> {
    let list = own.git().args([
        "for-each-ref",
        "--count=50",
        "--format=%(refname)",
        "--no-merged",
        tip,
    ]);
    let listed = list.args(["refs/heads", "refs/stash"]).text().await?;
    let mut names = Vec::new();
    for name in listed.lines() {
        let range = [name, "--not", tip, "--remotes"].map(String::from);
        // A name that is not UTF-8 does not come back as it was.
        let first = rev_list(own, &["--max-count=1"], &range).await;
        if !first.is_ok_and(|commit| commit.is_empty()) {
            names.push(
                name.trim_start_matches("refs/")
                    .trim_start_matches("heads/")
                    .into(),
            );
        }
    }
    if names.is_empty() {
        return Ok(None);
    }
    Ok(Some(format!(
        "The checkout has commits that are not on this branch, in {}.",
        some_of(&names)
    )))
}

async fn too_large(own: &OwnDir, range: &[String]) -> GitResult<Option<&'static str>> {
    let filter = format!("--filter=blob:limit={}", MAX_FILE_BYTES + 1);
    let huge_files = ["--objects", "--quiet", &filter, "--filter-print-omitted"];
    if !rev_list(own, &huge_files, range).await?.is_empty() {
        return Ok(Some(HUGE_FILE));
    }
    let bytes = rev_list(own, &["--objects", "--disk-usage"], range).await?;
    let fits = bytes
        .parse::<u64>()
        .is_ok_and(|bytes| bytes <= MAX_NEW_BYTES);
    Ok((!fits).then_some(HUGE_PACK))
}

async fn rev_list(own: &OwnDir, options: &[&str], range: &[String]) -> GitResult<String> {
    own.git()
        .arg("rev-list")
        .args(options)
        .args(range)
        .arg("--")
        .text()
        .await
}

/// Returns the commit that it holds, since another run's agent may have moved the branch meanwhile.
async fn write_bundle(
    own: &OwnDir,
    bundle: &Path,
    branch: &str,
    shared: &[String],
) -> GitResult<String> {
    let create = own.git().args(["bundle", "create", "--quiet"]).arg(bundle);
    create
        .args([branch, "--not"])
        .args(shared)
        .arg("--")
        .run()
        .await?;
    let heads = own
        .git()
        .args(["bundle", "list-heads"])
        .arg(bundle)
        .text()
        .await?;
    Ok(heads.split(' ').next().unwrap_or_default().into())
}
