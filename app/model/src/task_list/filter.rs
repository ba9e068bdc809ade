//! Which tasks a list holds, and in which order.

use std::cmp::Ordering;

use macro_rules_attribute::apply;

use crate::issues::{Due, Issue, IssueStatus, Priority, Visibility};
use crate::status_cards::CardQuery;
use crate::{
    AgentId, CardId, CompanyId, Day, GoalId, IssueId, IssueRef, LabelId, Limit, Moment, ProjectId,
    Prose, UserId,
};

/// How many tasks one [`CheckTasks`] may name.
pub const MAX_CHECKED: usize = 500;

/// Filters combine with AND, and the values of one filter with OR. The three fields on assignees are one filter.
#[apply(Input!)]
#[derive(Default)]
#[serde(default)]
pub struct TaskFilter {
    pub status: Vec<IssueStatus>,
    pub priority: Vec<Priority>,
    pub visibility: Vec<Visibility>,
    /// `me` stands for you.
    pub assignee_user_id: Vec<UserId>,
    pub assignee_agent_id: Vec<AgentId>,
    pub unassigned: bool,
    pub project_id: Vec<ProjectId>,
    /// In a nested list, this keeps all that is below the task.
    pub parent_id: Option<IssueRef>,
    pub label_id: Vec<LabelId>,
    pub goal_id: Vec<GoalId>,
    pub due: Vec<Due>,
    pub due_from: Option<Day>,
    pub due_to: Option<Day>,
    pub q: Option<Prose<500>>,
    pub updated_since: Option<Moment>,
    /// Keeps the tasks that are on this status card.
    pub card_id: Option<CardId>,
    /// True groups the tasks by parent, and false by status.
    pub nested: bool,
}

impl TaskFilter {
    /// Queries that together match the same tasks, the card aside. There is one for each kind of assignee, because a
    /// query's own fields combine with AND.
    pub fn to_queries(&self) -> Vec<CardQuery> {
        let anyone = self.for_any_assignee();
        let mut queries = Vec::new();
        if !self.assignee_user_id.is_empty() {
            queries.push(CardQuery {
                assignee_user_id: self.assignee_user_id.clone(),
                ..anyone.clone()
            });
        }
        if !self.assignee_agent_id.is_empty() {
            queries.push(CardQuery {
                assignee_agent_id: self.assignee_agent_id.clone(),
                ..anyone.clone()
            });
        }
        if self.unassigned {
            queries.push(CardQuery {
                unassigned: true,
                ..anyone.clone()
            });
        }
        if queries.is_empty() {
            queries.push(anyone);
        }
        queries
    }

    /// This filter without its assignees and its card.
    pub fn for_any_assignee(&self) -> CardQuery {
        CardQuery {
            q: self.q.clone(),
            status: self.status.clone(),
            priority: self.priority.clone(),
            visibility: self.visibility.clone(),
            project_id: self.project_id.clone(),
            parent_id: Vec::from_iter(self.parent_id.clone()),
            label_id: self.label_id.clone(),
            goal_id: self.goal_id.clone(),
            due: self.due.clone(),
            due_from: self.due_from,
            due_to: self.due_to,
            updated_since: self.updated_since,
            ..CardQuery::default()
        }
    }
}

choice! {
    TaskOrder {
        Priority = "priority" "Most urgent first",
        Updated = "updated" "Last updated first",
        Created = "created" "Newest first",
        Oldest = "oldest" "Oldest first",
        Due = "due" "Due soonest first",
    }
}

impl TaskOrder {
    /// `Less` if `a` is listed before `b`.
    pub fn compare(self, a: &TaskPosition, b: &TaskPosition) -> Ordering {
        let newest_first = b.issue_number.cmp(&a.issue_number);
        match self {
            Self::Priority => a.priority.cmp(&b.priority).then(newest_first),
            Self::Updated => b.updated_at.0.cmp(&a.updated_at.0).then(newest_first),
            Self::Created => newest_first,
            Self::Oldest => newest_first.reverse(),
            Self::Due => match (a.due_date, b.due_date) {
                (Some(a), Some(b)) => a.0.cmp(&b.0).then(newest_first.reverse()),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (None, None) => Self::Priority.compare(a, b),
            },
        }
    }
}

/// A task's place in every order.
#[apply(Input!)]
#[derive(Copy)]
pub struct TaskPosition {
    pub priority: Priority,
    pub updated_at: Moment,
    pub due_date: Option<Day>,
    pub issue_number: i32,
}

impl From<&Issue> for TaskPosition {
    fn from(task: &Issue) -> Self {
        Self {
            priority: task.priority,
            updated_at: Moment(task.updated_at),
            due_date: task.due_date.map(Day),
            issue_number: task.issue_number,
        }
    }
}

/// A part of a list that is paged by itself.
#[apply(Input!)]
#[derive(Copy, Eq, Hash)]
pub enum GroupKey {
    Status(IssueStatus),
    /// In a nested list, the tasks whose parent is not in the list.
    Top,
    /// In a nested list, the subtasks of this task.
    Under(IssueId),
}

#[apply(Input!)]
pub struct GetTaskList {
    pub company_id: CompanyId,
    #[serde(default)]
    pub filter: TaskFilter,
    pub order: Option<TaskOrder>,
    /// For each group. Defaults to 25.
    pub limit: Option<Limit>,
}

#[apply(Input!)]
pub struct ListTaskGroup {
    pub company_id: CompanyId,
    #[serde(default)]
    pub filter: TaskFilter,
    pub order: Option<TaskOrder>,
    pub group: GroupKey,
    /// The last task that you have.
    pub after: Option<TaskPosition>,
    /// Defaults to 25.
    pub limit: Option<Limit>,
}

#[apply(Input!)]
pub struct CheckTasks {
    pub company_id: CompanyId,
    #[serde(default)]
    pub filter: TaskFilter,
    /// At most 500.
    #[serde(default)]
    pub ids: Vec<IssueId>,
    /// True if their own fields may have changed, and not just what hangs off them. The reply then has the counts, and
    /// also the rows that depend on these tasks, such as a parent's with its progress.
    #[serde(default)]
    pub edited: bool,
}
