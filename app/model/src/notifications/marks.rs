//! Reading, archiving and snoozing items, and following tasks.

use macro_rules_attribute::apply;

use crate::{CompanyId, IssueId, Moment, NotificationId, Patch, Time};

/// How many items one request may mark.
pub const MAX_MARKED: usize = 1000;

#[apply(Input!)]
pub struct MarkNotifications {
    pub company_id: CompanyId,
    /// At most 1,000.
    pub ids: Vec<NotificationId>,
    /// A snoozed item stays unread.
    pub read: Option<bool>,
    /// Archiving ends a snooze.
    pub archived: Option<bool>,
    /// The items leave the inbox until then, and come back unread and on top. Null puts them back in their old place.
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub snoozed_until: Patch<Moment>,
}

impl MarkNotifications {
    pub fn of(company_id: CompanyId, ids: Vec<NotificationId>) -> Self {
        Self {
            company_id,
            ids,
            read: None,
            archived: None,
            snoozed_until: Patch::Keep,
        }
    }
}

/// Where you stand with a task.
#[apply(Output!)]
#[derive(Copy, Default)]
pub struct Following {
    /// Whether you are told of its comments and its changes of status.
    pub following: bool,
    /// Whether your inbox has an unread item about this task alone.
    pub has_unread: bool,
}

/// What Paperclip's replies say of every mark on a task. Its `id` is the task's.
#[apply(Output!)]
pub struct TaskMark {
    pub id: IssueId,
    pub company_id: CompanyId,
    pub issue_id: IssueId,
    pub user_id: String,
    pub created_at: Time,
    pub updated_at: Time,
}

#[apply(Output!)]
pub struct ReadMark {
    #[serde(flatten)]
    pub mark: TaskMark,
    pub last_read_at: Time,
}

#[apply(Output!)]
pub struct RemovedReadMark {
    /// The task's.
    pub id: IssueId,
    /// Whether any item had been read.
    pub removed: bool,
}

#[apply(Output!)]
pub struct ArchiveMark {
    #[serde(flatten)]
    pub mark: TaskMark,
    pub archived_at: Time,
}
