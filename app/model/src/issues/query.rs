//! Listing and counting tasks.

use macro_rules_attribute::apply;

use crate::issues::{IssueStatus, Priority, Visibility};
use crate::{
    AgentId, CompanyId, Cursor, Direction, IssueId, IssueRef, Limit, Moment, Offset, ProjectId,
    Prose, UserId,
};

choice! {
    IssueSort {
        Priority = "priority" "Priority",
        Updated = "updated" "Last updated",
        Created = "created" "Newest",
        Id = "id" "Id",
    }
}

/// Filters combine with AND; the values of one filter with OR.
#[apply(Input!)]
pub struct IssueQuery {
    pub company_id: CompanyId,
    #[serde(default)]
    pub status: Vec<IssueStatus>,
    #[serde(default)]
    pub priority: Vec<Priority>,
    #[serde(default)]
    pub visibility: Vec<Visibility>,
    /// `me` stands for you.
    #[serde(default)]
    pub assignee_user_id: Vec<UserId>,
    #[serde(default)]
    pub assignee_agent_id: Vec<AgentId>,
    /// True keeps only the tasks that have no assignee.
    #[serde(default)]
    pub unassigned: bool,
    /// `me` stands for you.
    #[serde(default)]
    pub responsible_user_id: Vec<UserId>,
    #[serde(default)]
    pub project_id: Vec<ProjectId>,
    #[serde(default)]
    pub parent_id: Vec<IssueRef>,
    #[serde(default)]
    pub descendant_of: Vec<IssueRef>,
    /// True keeps only the tasks with no parent that you can read. A conversation does not count as one.
    #[serde(default)]
    pub top_level: bool,
    /// True also lists conversations.
    #[serde(default)]
    pub include_conversations: bool,
    /// An identifier, or words that each start a word of the task's own text or of one comment.
    pub q: Option<Prose<500>>,
    pub updated_since: Option<Moment>,
    /// Defaults to `priority`: most urgent first, then newest.
    pub sort_field: Option<IssueSort>,
    /// Defaults to `desc`, or to `asc` when sorting by `id`.
    pub sort_dir: Option<Direction>,
    /// Needs `sortField=id` in ascending order.
    pub after_id: Option<IssueId>,
    /// Defaults to 500.
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

impl IssueQuery {
    pub fn of(company_id: CompanyId) -> Self {
        Self {
            company_id,
            status: Vec::new(),
            priority: Vec::new(),
            visibility: Vec::new(),
            assignee_user_id: Vec::new(),
            assignee_agent_id: Vec::new(),
            unassigned: false,
            responsible_user_id: Vec::new(),
            project_id: Vec::new(),
            parent_id: Vec::new(),
            descendant_of: Vec::new(),
            top_level: false,
            include_conversations: false,
            q: None,
            updated_since: None,
            sort_field: None,
            sort_dir: None,
            after_id: None,
            limit: None,
            offset: None,
            cursor: None,
        }
    }
}

#[apply(Output!)]
pub struct Count {
    pub count: i64,
}
