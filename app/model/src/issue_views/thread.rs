//! A task's thread: its comments, its changes and its runs.

use chrono::NaiveDate;
use macro_rules_attribute::apply;
use uuid::Uuid;

use crate::issues::{Comment, IssueStatus, Priority};
use crate::runs::Run;
use crate::{
    CommentId, Cursor, GoalId, IssueId, IssueRef, LabelId, Limit, ProjectId, Subject, Time,
};

/// With none of `before`, `after` and `comment`, the page is the latest one.
#[apply(Input!)]
pub struct GetThread {
    pub id: IssueRef,
    /// A page's `earlier`.
    pub before: Option<Cursor>,
    /// A page's `later`.
    pub after: Option<Cursor>,
    /// The page is one that holds this comment, if the task has it.
    pub comment: Option<CommentId>,
    /// Of comments, changes and runs together. Defaults to 50.
    pub limit: Option<Limit>,
}

impl GetThread {
    pub fn latest(id: IssueRef) -> Self {
        Self {
            id,
            before: None,
            after: None,
            comment: None,
            limit: None,
        }
    }
}

/// All that happened in one span of time. Each list is oldest first, and they merge by `createdAt` and then `id`.
#[apply(Output!)]
#[derive(Default)]
pub struct Thread {
    /// With their `bodyHtml`.
    pub comments: Vec<Comment>,
    pub changes: Vec<TaskChange>,
    pub runs: Vec<Run>,
    /// Null if the thread starts here.
    pub earlier: Option<String>,
    /// Null if the thread ends here.
    pub later: Option<String>,
}

#[apply(Output!)]
pub struct TaskChange {
    pub id: Uuid,
    /// Null if it followed from a change to other work.
    pub actor: Option<Subject>,
    pub created_at: Time,
    pub what: Changed,
}

#[apply(Output!)]
#[serde(tag = "field")]
pub enum Changed {
    Title {
        from: String,
        /// Null if it was replaced while the task was hidden from you.
        to: Option<String>,
    },
    Description,
    Status {
        from: IssueStatus,
        to: IssueStatus,
    },
    Priority {
        from: Priority,
        to: Priority,
    },
    Assignee {
        from: Option<Subject>,
        to: Option<Subject>,
    },
    Responsible {
        from: Option<Subject>,
        to: Option<Subject>,
    },
    Parent {
        from: Option<Place>,
        to: Option<Place>,
    },
    Project {
        from: Option<Place>,
        to: Option<Place>,
    },
    Goal {
        from: Option<Place>,
        to: Option<Place>,
    },
    /// A label may have been deleted since.
    Labels {
        added: Vec<LabelId>,
        removed: Vec<LabelId>,
    },
    DueDate {
        from: Option<NaiveDate>,
        to: Option<NaiveDate>,
    },
    MadePrivate,
    Opened,
    Paused,
    Resumed,
}

/// A parent, a project or a goal that a task entered or left, under its present name.
#[apply(Output!)]
#[serde(tag = "kind")]
pub enum Place {
    Task {
        id: IssueId,
        identifier: String,
        title: String,
    },
    Project {
        id: ProjectId,
        name: String,
    },
    Goal {
        id: GoalId,
        title: String,
    },
    /// You cannot read it, or it was deleted.
    Unknown,
}
