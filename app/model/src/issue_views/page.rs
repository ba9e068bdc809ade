//! What the task list and a task's page show, each in one reply.

use macro_rules_attribute::apply;

use crate::approvals::LinkedApproval;
use crate::costs::IssueCost;
use crate::files::Attachment;
use crate::issues::{Comment, Interaction, Issue, IssueDetail, Sharing};
use crate::messaging::{Delivery, Receiver};
use crate::runs::Run;
use crate::{IssueRef, Limit, Offset};

#[apply(Output!)]
#[derive(Default)]
pub struct Outline {
    /// Each task is followed by its subtasks.
    pub rows: Vec<OutlineRow>,
    pub next_cursor: Option<String>,
}

#[apply(Output!)]
pub struct OutlineRow {
    /// Without its description.
    pub issue: Issue,
    pub depth: usize,
    /// Whether it has subtasks that you can read and that are not among the rows.
    pub has_more: bool,
}

#[apply(Input!)]
pub struct GetIssuePage {
    pub id: IssueRef,
    /// Of comments, and of subtasks.
    pub limit: Option<Limit>,
    /// Into the comments, newest first.
    pub offset: Option<Offset>,
}

#[apply(Output!)]
pub struct IssuePageData {
    pub detail: IssueDetail,
    pub subtasks: Vec<Issue>,
    pub comments: Vec<Comment>,
    pub attachments: Vec<Attachment>,
    pub interactions: Vec<Interaction>,
    pub approvals: Vec<LinkedApproval>,
    pub runs: Vec<Run>,
    /// Null for a tree of more than 100 tasks; `/cost-summary` adds that up.
    pub cost: Option<IssueCost>,
    pub receivers: Vec<Receiver>,
    pub publications: Vec<Delivery>,
    /// For its managers only.
    pub sharing: Option<Sharing>,
}
