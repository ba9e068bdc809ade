//! A task's earlier titles and descriptions.

use macro_rules_attribute::apply;

use crate::{AgentId, IssueId, Time};

/// A title and description as they stood before an edit.
#[apply(Output!)]
pub struct DescriptionRevision {
    pub issue_id: IssueId,
    /// The task's `descriptionRevision` at the time.
    pub revision_number: i32,
    pub title: String,
    pub description: Option<String>,
    pub replaced_by_user_id: Option<String>,
    pub replaced_by_agent_id: Option<AgentId>,
    pub replaced_at: Time,
}
