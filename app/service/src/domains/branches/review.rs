//! All that a reviewer is shown of one head, worked out once from the store.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Arc;

use foldback_model::branches::BranchCommit;
use foldback_model::{ApiResult, Time, first_chars};

use super::hunks::{self, Diff};
use super::listing;
use crate::domains::runs::{WorkspaceSecrets, display_name};
use crate::kernel::cpu;
use crate::kernel::git::{Git, GitError};

/// Git knows it without storing it.
const EMPTY_TREE: &str = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
const MAX_SUBJECT_CHARS: usize = 200;
const MAX_SEARCHED_BYTES: usize = 128 << 20;
const PIECE_BYTES: usize = 1 << 20;

/// The default stands for a branch with no commit of its own.
#[derive(Default)]
pub(super) struct Review {
    pub head: Option<String>,
    pub merge_base: Option<String>,
    pub commits: Vec<BranchCommit>,
    pub commit_count: i32,
    pub file_count: i32,
    pub added: i64,
    pub removed: i64,
    pub holds_secret: bool,
    pub diff: Diff,
}

/// None if the branch is too large to be searched for secrets, or to have its files listed.
pub(super) async fn of(
    store: &Path,
    base: Option<&str>,
    head: &str,
    secrets: &Arc<WorkspaceSecrets>,
) -> ApiResult<Option<Review>> {
    let mut range = vec![head.to_owned()];
    range.extend(base.map(|base| format!("^{base}")));
    let Some(holds_secret) = holds_secret(store, &range, secrets).await? else {
        return Ok(None);
    };
    let merge_base = merge_base(store, base, head).await?;
    let from = merge_base.as_deref().unwrap_or(EMPTY_TREE);
    let Some(entries) = listing::between(store, from, head).await? else {
        return Ok(None);
    };
    let count = Git::at(store).args(["rev-list", "--count"]).args(&range);
    let counts = Vec::from_iter(entries.iter().filter_map(|entry| entry.counts));
    Ok(Some(Review {
        head: Some(head.into()),
        merge_base,
        commits: commits(store, &range, secrets).await?,
        commit_count: count.text().await?.parse().unwrap_or(i32::MAX),
        file_count: entries.len() as i32,
        added: counts.iter().map(|(added, _)| added).sum(),
        removed: counts.iter().map(|(_, removed)| removed).sum(),
        holds_secret,
        diff: hunks::diff(store, &entries, secrets).await?,
    }))
}

async fn merge_base(store: &Path, base: Option<&str>, head: &str) -> ApiResult<Option<String>> {
    let Some(base) = base else {
        return Ok(None);
    };
    match Git::at(store).args(["merge-base", base, head]).text().await {
        Ok(commit) => Ok(Some(commit)),
        Err(GitError::Failed { code: Some(1), .. }) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

async fn commits(
    store: &Path,
    range: &[String],
    secrets: &WorkspaceSecrets,
) -> ApiResult<Vec<BranchCommit>> {
    let log = Git::at(store).args(["log", "-z", "--max-count=100", "--format=%H%n%at%n%an%n%s"]);
    let output = log.args(range).run().await?;
    let shown = |text: &[u8]| {
        let text = display_name(OsStr::from_bytes(&secrets.masked(text)));
        first_chars(&text, MAX_SUBJECT_CHARS).to_owned()
    };
    let mut commits = Vec::new();
    let records = output.stdout.split_inclusive(|byte| *byte == 0);
    for record in records.filter_map(|record| record.strip_suffix(b"\0")) {
        let fields = Vec::from_iter(record.splitn(4, |byte| *byte == b'\n'));
        let [sha, seconds, author, subject] = fields[..] else {
            continue;
        };
        // An agent can give a commit any time, also one that no calendar has.
        let seconds: u32 = String::from_utf8_lossy(seconds).parse().unwrap_or_default();
        commits.push(BranchCommit {
            sha: String::from_utf8_lossy(sha).into(),
            subject: shown(subject),
            author: shown(author),
            time: Time::from_timestamp(seconds.into(), 0).unwrap_or_default(),
        });
    }
    Ok(commits)
}

/// Searches what each commit adds, and its message, because a push also sends what a later commit took out again.
/// None if that is too much.
async fn holds_secret(
    store: &Path,
    range: &[String],
    secrets: &Arc<WorkspaceSecrets>,
) -> ApiResult<Option<bool>> {
    // The message is indented, so that none of its lines looks like a removed one.
    let format = "--format=commit %an %ae %cn %ce%n%w(0,1,1)%B";
    let options = [
        "-c",
        "-U0",
        "--root",
        "--text",
        "-M",
        "-l1000",
        "--irreversible-delete",
    ];
    let log = Git::at(store)
        .args(["log", format])
        .args(options)
        .args(range);
    let output = log.max_output(MAX_SEARCHED_BYTES).run().await?;
    if output.is_cut {
        return Ok(None);
    }
    let secrets = secrets.clone();
    let found = cpu::run(output.stdout.len(), move || {
        adds_secret(&output.stdout, &secrets)
    })
    .await?;
    Ok(Some(found))
}

fn adds_secret(log: &[u8], secrets: &WorkspaceSecrets) -> bool {
    let mut piece = Vec::new();
    for line in log.split_inclusive(|byte| *byte == b'\n') {
        let quotes_the_past = line.starts_with(b"-") || line.starts_with(b"@@");
        if !quotes_the_past {
            piece.extend_from_slice(line);
        }
        if piece.len() >= PIECE_BYTES {
            if secrets.masked(&piece) != piece {
                return true;
            }
            piece.clear();
        }
    }
    secrets.masked(&piece) != piece
}
