//! What an agent needs to take up a task, in one reply.

use macro_rules_attribute::apply;

use crate::files::Attachment;
use crate::goals::Goal;
use crate::issues::{Comment, Document, IssueDetail, IssueEdge};
use crate::projects::Project;
use crate::{CommentId, IssueId, IssueRef, Time};

#[apply(Input!)]
pub struct GetHeartbeatContext {
    pub id: IssueRef,
    /// A comment of this task, to return as `wakeComment`.
    pub wake_comment_id: Option<CommentId>,
}

#[apply(Output!)]
pub struct HeartbeatContext {
    pub issue: IssueDetail,
    pub ancestors: Vec<IssueEdge>,
    pub project: Option<Project>,
    pub goal: Option<Goal>,
    pub comment_cursor: CommentCursor,
    pub wake_comment: Option<Comment>,
    /// The latest 100.
    pub attachments: Vec<Attachment>,
    /// The document `continuation-summary`, in which one run leaves notes for the next.
    pub continuation_summary: Option<Document>,
}

#[apply(Output!)]
pub struct CommentCursor {
    pub total_comments: i64,
    pub latest_comment_id: Option<CommentId>,
    pub latest_comment_at: Option<Time>,
}

/// A task in an agent's inbox.
#[apply(Output!)]
pub struct Assignment {
    #[serde(flatten)]
    pub issue: crate::issues::Issue,
    /// `{id}` of the run that has it checked out.
    pub active_run: Option<serde_json::Value>,
    /// Whether every task that it waits for is finished.
    pub dependency_ready: bool,
    /// Those that you cannot read are left out.
    pub unresolved_blocker_issue_ids: Vec<IssueId>,
}
