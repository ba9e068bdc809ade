//! One attempt to push a branch from its workspace's store.

use std::path::Path;

use foldback_model::{ApiError, ApiResult, RepositoryId};

use super::push::HOLDS_SECRET;
pub use super::push_queue::{DuePush, claim_push};
use super::push_queue::{LEASE, Outcome};
use crate::domains::repositories::{Stored, fetch_branch};
use crate::kernel::Transaction;
use crate::kernel::git::{self, Cause, Git, GitError, GitResult, Remote, Trouble};

/// In a store, the last commit that was found on the remote's branch and that Foldback had not put there.
const OTHERS_REF: &str = "refs/foldback/others";

const DIVERGED: &str = "Someone else has pushed to this branch, and their commits are never overwritten. \
    Comment on the task to have its agent merge them.";
const NO_LONGER_ALLOWED: &str =
    "The person who asked for this push may no longer push this branch.";
const NOT_STORED: &str = "This server does not have the branch's commits.";

/// What may be sent at this moment.
struct Permit {
    repository_id: RepositoryId,
    name: String,
    commit: String,
    pushed_commit: Option<String>,
}

/// Every way to stop short of a push is an outcome too, so that `?` can return it.
type Step<T> = Result<T, Outcome>;

/// If this is dropped, or the outcome cannot be recorded, the push is taken up again when its lease ends.
pub async fn send_push(push: DuePush) {
    let outcome = tokio::select! {
        attempted = Box::pin(attempt(&push)) => attempted.map_or_else(|outcome| outcome, Outcome::Pushed),
        () = keep_lease(&push) => return,
    };
    // An error has been logged where it arose.
    let _ = push.service.in_time(Box::pin(push.record(outcome))).await;
}

/// Returns once the lease is lost.
async fn keep_lease(push: &DuePush) {
    loop {
        tokio::time::sleep(LEASE / 3).await;
        if push.service.step(push.renew()).await == Ok(false) {
            return;
        }
    }
}

/// Returns the commit that the remote now has.
async fn attempt(push: &DuePush) -> Step<String> {
    let settings = &push.service.settings;
    let first = permit(push).await?;
    let store = settings.stores.join(format!("{}.git", push.id));
    if !store.is_dir() {
        return Err(Outcome::Postponed(NOT_STORED.into()));
    }
    let repository = Stored::by_id(&push.service.pool, first.repository_id).await?;
    let remote = repository.remote(settings).await?;
    let theirs = fetch_branch(&remote, &store, &first.name).await?;
    // The remote may have taken a while, in which the work may have turned private.
    let last = permit(push).await?;
    send(&remote, &store, &last, theirs.as_deref()).await?;
    Ok(last.commit)
}

async fn send(remote: &Remote, store: &Path, permit: &Permit, theirs: Option<&str>) -> Step<()> {
    let commit = permit.commit.as_str();
    if git::commit_of(store, commit).await?.is_none() {
        return Err(Outcome::Postponed(NOT_STORED.into()));
    }
    if let Some(theirs) = theirs {
        if Some(theirs) != permit.pushed_commit.as_deref() {
            let noting = Git::at(store).args(["update-ref", OTHERS_REF, theirs]);
            noting.run().await?;
            if git::is_ancestor(store, commit, theirs).await? {
                return Ok(());
            }
        }
        if would_drop_others(store, theirs, commit).await? {
            return Err(Outcome::Failed(DIVERGED.into()));
        }
    }
    Ok(remote.push(store, &permit.name, commit, theirs).await?)
}

/// Only what Foldback itself pushed may be replaced, as when the agent has amended it.
async fn would_drop_others(store: &Path, theirs: &str, commit: &str) -> GitResult<bool> {
    let Some(others) = git::commit_of(store, OTHERS_REF).await? else {
        return Ok(false);
    };
    let is_on_remote = git::is_ancestor(store, &others, theirs).await?;
    Ok(is_on_remote && !git::is_ancestor(store, &others, commit).await?)
}

async fn permit(push: &DuePush) -> Step<Permit> {
    push.service.step(read_permit(push)).await?
}

/// One statement reads the head and asks who may see it, so that the answer is about that head.
async fn read_permit(push: &DuePush) -> ApiResult<Step<Permit>> {
    // Privacy is enforced in a transaction, whatever the mode.
    let mut tx = Transaction::begin(&push.service).await?;
    let found = sqlx::query!(
        r#"SELECT repository_id, name, head, push_commit, pushed_commit, holds_secret, pushes_itself(b) AS "pushes_itself!",
             may_push(as_reader(company_id, push_user_id, NULL), b) AS "may_push!"
         FROM branches b WHERE workspace_id = $1 AND push_due_at IS NOT NULL"#,
        push.id as _,
    )
    .fetch_optional(&mut *tx)
    .await?;
    tx.discard().await?;

    let Some(row) = found else {
        return Ok(Err(Outcome::Withdrawn));
    };
    let commit = match row.push_commit {
        Some(commit) if row.may_push => Some(commit),
        Some(_) => return Ok(Err(Outcome::Failed(NO_LONGER_ALLOWED.into()))),
        None if row.pushes_itself => row.head,
        None => None,
    };
    let (Some(repository_id), Some(commit)) = (row.repository_id, commit) else {
        return Ok(Err(Outcome::Withdrawn));
    };
    if row.holds_secret {
        return Ok(Err(Outcome::Failed(HOLDS_SECRET.into())));
    }
    Ok(Ok(Permit {
        repository_id,
        name: row.name,
        commit,
        pushed_commit: row.pushed_commit,
    }))
}

impl From<Trouble> for Outcome {
    fn from(trouble: Trouble) -> Self {
        match trouble.cause {
            Cause::Passing | Cause::NoGit => Self::Postponed(trouble.sentence),
            Cause::Address | Cause::Credential | Cause::Rejected => Self::Failed(trouble.sentence),
        }
    }
}

impl From<GitError> for Outcome {
    fn from(error: GitError) -> Self {
        Trouble::from(error).into()
    }
}

impl From<ApiError> for Outcome {
    fn from(error: ApiError) -> Self {
        Cause::Passing.because(error.error).into()
    }
}
