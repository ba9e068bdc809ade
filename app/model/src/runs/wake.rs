//! Why a run was queued. A run's `wakeReason` and `contextSnapshot` show these.

use serde::{Deserialize, Serialize};

use crate::approvals::ApprovalStatus;
use crate::{ApprovalId, CommentId, InteractionId, IssueId, JsonObject};

/// The SQL function `merged_context` has the same number.
const MAX_LISTED_COMMENTS: usize = 50;

#[derive(Clone, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum WakeReason {
    OnDemand,
    /// Someone pressed Test.
    AgentTest,
    HeartbeatTimer,
    IssueAssigned,
    IssueBlockersResolved,
    /// The task's last unfinished subtask was closed, deleted or moved away.
    IssueChildrenCompleted,
    /// The run before it succeeded, but wrote nothing.
    IssueFollowUp,
    IssueResumed,
    IssueCommented,
    IssueCommentMentioned,
    IssueReopenedViaComment,
    InteractionResolved,
    ApprovalPending,
    ApprovalApproved,
    ApprovalRejected,
    ApprovalRevisionRequested,
    ApprovalCancelled,
    /// Whoever wakes an agent by hand may give any reason.
    #[strum(default)]
    Other(String),
}

impl WakeReason {
    pub fn from_text(text: &str) -> Self {
        text.parse().unwrap_or_else(|_| Self::Other(text.into()))
    }

    pub fn of_decision(status: ApprovalStatus) -> Self {
        match status {
            ApprovalStatus::Pending => Self::ApprovalPending,
            ApprovalStatus::Approved => Self::ApprovalApproved,
            ApprovalStatus::Rejected => Self::ApprovalRejected,
            ApprovalStatus::RevisionRequested => Self::ApprovalRevisionRequested,
            ApprovalStatus::Cancelled => Self::ApprovalCancelled,
        }
    }

    /// Whether it says only that the agent's own task is ready for work.
    pub fn is_about_readiness(&self) -> bool {
        matches!(
            self,
            Self::IssueAssigned
                | Self::IssueBlockersResolved
                | Self::IssueChildrenCompleted
                | Self::IssueFollowUp
                | Self::IssueResumed
        )
    }

    /// Whether only a task's assignee is woken for it.
    pub fn is_for_assignee(&self) -> bool {
        let is_news = matches!(
            self,
            Self::IssueCommented | Self::IssueReopenedViaComment | Self::InteractionResolved
        );
        is_news || self.is_about_readiness()
    }
}

/// What a run is told about its wakes. It is no enum, because the contexts of wakes that coalesce are merged.
///
/// The SQL functions `payload_digest`, `merged_context` and `is_decision` read these fields by their stored names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WakeContext {
    /// From a wake by hand.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub payload: Option<JsonObject>,
    #[serde(flatten)]
    pub comments: Option<WakingComments>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interaction_id: Option<InteractionId>,
    #[serde(flatten)]
    pub decision: Option<WakingDecision>,
    /// The subtask that was the last to finish, if some readers of the task cannot read it. It restricts the run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub private_subtask_id: Option<IssueId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WakingComments {
    /// The latest.
    pub wake_comment_id: CommentId,
    /// The same, under Paperclip's other name for it.
    pub comment_id: CommentId,
    /// The last 50.
    pub wake_comment_ids: Vec<CommentId>,
    /// How many more there were before those.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earlier_comment_count: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WakingDecision {
    pub approval_id: ApprovalId,
    pub approval_status: ApprovalStatus,
    /// The approval's tasks that the run can read.
    pub issue_ids: Vec<IssueId>,
}

impl WakeContext {
    /// `ids` has the oldest first, and may be empty.
    pub fn of_comments(ids: &[CommentId]) -> Self {
        let left_out = ids.len().saturating_sub(MAX_LISTED_COMMENTS);
        let comments = ids.last().map(|latest| WakingComments {
            wake_comment_id: *latest,
            comment_id: *latest,
            wake_comment_ids: ids[left_out..].to_vec(),
            earlier_comment_count: (left_out > 0).then_some(left_out),
        });
        Self {
            comments,
            ..Self::default()
        }
    }
}
