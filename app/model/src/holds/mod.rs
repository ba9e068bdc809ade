//! Pausing or cancelling a task together with everything under it.

use std::collections::BTreeMap;

use macro_rules_attribute::apply;

use crate::agents::Reason;
use crate::issues::IssueEdge;
use crate::runs::RunStatus;
use crate::{AgentId, CompanyId, HoldId, IdempotencyKey, IssueId, IssueRef, RunId, Time};

choice! {
    HoldMode in "hold_mode" {
        Pause = "pause" "Pause",
        Resume = "resume" "Resume",
        Cancel = "cancel" "Cancel",
        Restore = "restore" "Restore",
    }
}

choice! {
    HoldStatus {
        Active = "active" "Active",
        Released = "released" "Released",
    }
}

#[apply(Input!)]
pub struct PreviewTreeControl {
    pub id: IssueRef,
    pub mode: HoldMode,
}

/// Covers the tasks that you can read, and ends at any that you cannot.
#[apply(Output!)]
pub struct TreePreview {
    pub root_issue_id: IssueId,
    pub mode: HoldMode,
    pub totals: TreeTotals,
    pub counts_by_status: BTreeMap<String, usize>,
    /// Whether `issues`, `skippedIssues` or `activeRuns` was cut to its first 1,000. The totals count everything.
    pub truncated: bool,
    pub issues: Vec<TreeIssue>,
    /// The tasks that would stay as they are.
    pub skipped_issues: Vec<TreeIssue>,
    /// The runs that a pause or a cancellation would stop.
    pub active_runs: Vec<ActiveRun>,
    pub affected_agents: Vec<AffectedAgent>,
    pub warnings: Vec<TreeWarning>,
}

#[apply(Output!)]
pub struct TreeTotals {
    pub total_issues: usize,
    pub affected_issues: usize,
    pub skipped_issues: usize,
    pub affected_agents: usize,
}

#[apply(Output!)]
pub struct TreeIssue {
    #[serde(flatten)]
    pub issue: IssueEdge,
    /// 0 for the root.
    pub depth: i32,
    pub skipped: bool,
}

#[apply(Output!)]
pub struct ActiveRun {
    pub id: RunId,
    pub issue_id: IssueId,
    pub agent_id: AgentId,
    pub status: RunStatus,
}

#[apply(Output!)]
pub struct AffectedAgent {
    pub agent_id: AgentId,
    pub issue_count: usize,
}

#[apply(Output!)]
pub struct TreeWarning {
    pub code: String,
    pub message: String,
}

#[apply(Input!)]
pub struct CreateTreeHold {
    pub id: IssueRef,
    pub mode: HoldMode,
    pub reason: Option<Reason>,
    pub idempotency_key: Option<IdempotencyKey>,
}

#[apply(Output!)]
pub struct TreeHold {
    pub id: HoldId,
    pub company_id: CompanyId,
    pub root_issue_id: IssueId,
    pub mode: HoldMode,
    /// A resume or a restore is released from the start.
    pub status: HoldStatus,
    pub reason: Option<String>,
    pub created_by_user_id: String,
    pub created_at: Time,
    pub release_reason: Option<String>,
    pub released_by_user_id: Option<String>,
    pub released_at: Option<Time>,
    /// The first 1,000 that you can read. Left out of a list of holds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub members: Option<Vec<HoldMember>>,
    pub members_truncated: bool,
}

#[apply(Output!)]
pub struct HoldMember {
    pub issue_id: IssueId,
    pub issue_identifier: String,
    pub issue_title: String,
    pub depth: i32,
    pub skipped: bool,
}

#[apply(Output!)]
pub struct CreatedTreeHold {
    pub hold: TreeHold,
    pub preview: TreePreview,
}

#[apply(Input!)]
pub struct TreeHoldPath {
    pub id: IssueRef,
    pub hold_id: HoldId,
}

#[apply(Input!)]
pub struct ReleaseTreeHold {
    pub id: IssueRef,
    pub hold_id: HoldId,
    pub reason: Option<Reason>,
}

#[apply(Output!)]
#[derive(Default)]
pub struct TreeState {
    pub active_pause_hold: Option<PauseHold>,
    /// Whether a hold cancelled this task, so that `restore` brings it back.
    pub restorable: bool,
}

/// The ids and the reason are null unless the hold's root is this task or one of its `ancestors`.
#[apply(Output!)]
pub struct PauseHold {
    pub hold_id: Option<HoldId>,
    pub root_issue_id: Option<IssueId>,
    pub is_root: bool,
    pub mode: HoldMode,
    pub reason: Option<String>,
}

#[apply(Input!)]
pub struct ListTreeHolds {
    pub id: IssueRef,
    pub status: Option<HoldStatus>,
    pub mode: Option<HoldMode>,
    /// A page then has at most 10 holds.
    #[serde(default)]
    pub include_members: bool,
    pub limit: Option<crate::Limit>,
    pub offset: Option<crate::Offset>,
    pub cursor: Option<crate::Cursor>,
}
