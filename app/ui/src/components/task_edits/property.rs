//! The properties that have a picker, and the values that they take.

use foldback_model::issues::{Issue, IssueStatus, Priority, UpdateIssue};
use foldback_model::{ProjectId, Subject, SubjectType, UserId};
use icondata_lu::{LuCircleDashed, LuCircleUser};

use crate::overlays::{Item, Mark, Picker};
use crate::store::AppStore;

#[derive(Clone, Copy, PartialEq)]
pub enum Property {
    Status,
    Priority,
    Assignee,
    Responsible,
    Project,
}

/// A property with a value.
#[derive(Clone, PartialEq)]
pub enum Edit {
    Status(IssueStatus),
    Priority(Priority),
    Assignee(Option<Subject>),
    Responsible(Option<Subject>),
    Project(Option<ProjectId>),
}

impl Property {
    pub fn label(self) -> &'static str {
        match self {
            Self::Status => "Status",
            Self::Priority => "Priority",
            Self::Assignee => "Assignee",
            Self::Responsible => "Responsible",
            Self::Project => "Project",
        }
    }

    /// What its button has as `data-property`.
    pub fn key(self) -> &'static str {
        match self {
            Self::Status => "status",
            Self::Priority => "priority",
            Self::Assignee => "assignee",
            Self::Responsible => "responsible",
            Self::Project => "project",
        }
    }

    pub(super) fn of(self, task: &Issue) -> Edit {
        match self {
            Self::Status => Edit::Status(task.status),
            Self::Priority => Edit::Priority(task.priority),
            Self::Assignee => Edit::Assignee(task.assignee()),
            Self::Responsible => {
                Edit::Responsible(task.responsible_user_id.clone().map(Subject::User))
            }
            Self::Project => Edit::Project(task.project_id),
        }
    }

    pub(super) fn picker(self, store: AppStore) -> Picker<Edit> {
        let label = self.label();
        match self {
            Self::Status => Picker::new(label, status_items(Edit::Status)),
            Self::Priority => Picker::new(label, priority_items(Edit::Priority)),
            Self::Assignee => Picker::people(label, store, None)
                .filter_map(|subject| Some(Edit::Assignee(Some(subject))))
                .first(Item::new(Edit::Assignee(None), "Nobody").mark(Mark::Icon(LuCircleUser))),
            Self::Responsible => Picker::people(label, store, Some(SubjectType::User))
                .filter_map(|subject| Some(Edit::Responsible(Some(subject)))),
            Self::Project => Picker::projects(label, store)
                .filter_map(|id| Some(Edit::Project(Some(id))))
                .first(
                    Item::new(Edit::Project(None), "No project").mark(Mark::Icon(LuCircleDashed)),
                ),
        }
    }
}

pub fn status_items<T>(value: fn(IssueStatus) -> T) -> Vec<Item<T>> {
    let marked = |item: Item<IssueStatus>| {
        let mark = Mark::Status(item.value);
        item.mark(mark).map(value)
    };
    Item::all().into_iter().map(marked).collect()
}

pub fn priority_items<T>(value: fn(Priority) -> T) -> Vec<Item<T>> {
    let marked = |item: Item<Priority>| {
        let mark = Mark::Priority(item.value);
        item.mark(mark).map(value)
    };
    Item::all().into_iter().map(marked).collect()
}

impl Edit {
    pub(super) fn is_true_of(&self, task: &Issue) -> bool {
        let property = match self {
            Self::Status(_) => Property::Status,
            Self::Priority(_) => Property::Priority,
            Self::Assignee(_) => Property::Assignee,
            Self::Responsible(_) => Property::Responsible,
            Self::Project(_) => Property::Project,
        };
        property.of(task) == *self
    }

    pub(super) fn update_for(&self, task: &Issue) -> UpdateIssue {
        let mut update = UpdateIssue::of(task.id);
        match self {
            Self::Status(status) => update.status = Some(*status),
            Self::Priority(priority) => update.priority = Some(*priority),
            Self::Responsible(subject) => update.responsible_user_id = user_id(subject),
            Self::Project(id) => update.project_id = (*id).into(),
            Self::Assignee(subject) => {
                let agent_id = subject.as_ref().and_then(Subject::agent_id);
                update.assignee_user_id = user_id(subject).into();
                update.assignee_agent_id = agent_id.into();
                // An agent is not woken for a task in the backlog.
                if agent_id.is_some() && task.status == IssueStatus::Backlog {
                    update.status = Some(IssueStatus::Todo);
                }
            }
        }
        update
    }
}

fn user_id(subject: &Option<Subject>) -> Option<UserId> {
    subject.as_ref()?.user_id()?.parse().ok()
}
