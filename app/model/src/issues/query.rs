//! Listing and counting tasks.

use macro_rules_attribute::apply;

use crate::issues::{IssueStatus, Priority, Visibility};
use crate::{
    AgentId, CompanyId, Cursor, Day, Direction, GoalId, IssueId, IssueRef, LabelId, Limit, Moment,
    Offset, ProjectId, Prose, UserId,
};

choice! {
    IssueSort {
        Priority = "priority" "Priority",
        Updated = "updated" "Last updated",
        Created = "created" "Newest",
        DueDate = "dueDate" "Due date",
        Id = "id" "Id",
    }
}

choice! {
    /// When a task is due, counted from the day that it is where the reader is.
    Due {
        Overdue = "overdue" "Overdue",
        Today = "today" "Due today",
        ThisWeek = "this_week" "Due in the next 7 days",
        Dated = "any" "Has a due date",
        Undated = "none" "No due date",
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
    #[serde(default)]
    pub label_id: Vec<LabelId>,
    #[serde(default)]
    pub goal_id: Vec<GoalId>,
    /// By your own calendar. `overdue` leaves closed tasks out, and `this_week` is today and the six days after it.
    #[serde(default)]
    pub due: Vec<Due>,
    /// Keeps the tasks that are due on this day or later.
    pub due_from: Option<Day>,
    /// Keeps the tasks that are due on this day or earlier.
    pub due_to: Option<Day>,
    /// True keeps only the tasks with no parent that you can read. A conversation does not count as one.
    #[serde(default)]
    pub top_level: bool,
    /// True also lists conversations.
    #[serde(default)]
    pub include_conversations: bool,
    /// An identifier, or words that each start a word of the task's own text or of one comment.
    pub q: Option<Prose<500>>,
    pub updated_since: Option<Moment>,
    /// Defaults to `priority`: most urgent first, then newest. With `dueDate`, tasks that have none come last.
    pub sort_field: Option<IssueSort>,
    /// Defaults to `desc`, or to `asc` when sorting by `dueDate` or `id`.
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
            label_id: Vec::new(),
            goal_id: Vec::new(),
            due: Vec::new(),
            due_from: None,
            due_to: None,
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
