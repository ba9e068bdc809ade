//! Where a branch stands with its remote.

use macro_rules_attribute::apply;

use crate::{Line, Time, WorkspaceId};

choice! {
    PushState {
        Unpushed = "unpushed" "Not pushed",
        Queued = "queued" "Pushing",
        Pushed = "pushed" "Pushed",
        Failed = "failed" "Push failed",
    }
}

#[apply(Output!)]
pub struct Push {
    /// `pushed` means that the remote has the branch's newest commit.
    pub state: PushState,
    /// The last commit that reached the remote.
    pub pushed_commit: Option<String>,
    pub pushed_at: Option<Time>,
    /// Why it is not pushed, as a sentence: what went wrong, or what it waits for.
    pub reason: Option<String>,
    /// Whether you may push it now.
    pub can_push: bool,
}

#[apply(Input!)]
pub struct PushBranch {
    pub id: WorkspaceId,
    /// The full id of the branch's newest commit, as you saw it.
    pub commit: Line<64>,
}
