//! The rows of a list, in groups. All of it counts only what you can read.

use macro_rules_attribute::apply;

use super::{GroupKey, ListDisplay};
use crate::issues::{Issue, IssueStatus, Related};
use crate::status_cards::CardQuery;
use crate::{CardId, IssueId};

#[apply(Output!)]
pub struct TaskList {
    /// Of the tasks that match every filter but the one on status.
    pub counts: Vec<StatusCount>,
    /// The start of each group that has tasks.
    pub groups: Vec<TaskGroup>,
    /// The card that the filter names.
    pub view: Option<SavedView>,
}

/// A status with no tasks is left out.
#[apply(Output!)]
#[derive(Copy)]
#[cfg_attr(feature = "server", derive(sqlx::FromRow))]
pub struct StatusCount {
    pub status: IssueStatus,
    pub count: i64,
}

#[apply(Output!)]
pub struct TaskGroup {
    pub key: GroupKey,
    pub rows: Vec<TaskRow>,
    pub has_more: bool,
}

#[apply(Output!)]
pub struct TaskRow {
    /// Without its description, and with `labelIds` but no `labels`.
    pub issue: Issue,
    pub context: RowContext,
}

/// What a row shows of the tasks around its own.
#[apply(Output!)]
#[derive(Default)]
pub struct RowContext {
    /// Null if there is none or you cannot read it.
    pub parent: Option<ParentLabel>,
    /// True in a nested list if the parent is in the list too.
    pub is_nested: bool,
    pub subtasks: Progress,
    /// The first ten unfinished tasks that it waits for. A locked one counts as unfinished, and comes last.
    pub waits_for: Vec<Related>,
}

#[apply(Output!)]
pub struct ParentLabel {
    pub id: IssueId,
    pub identifier: String,
    pub title: String,
}

#[apply(Output!)]
#[derive(Copy, Default)]
pub struct Progress {
    /// Done or cancelled.
    pub finished: i64,
    pub total: i64,
}

/// A status card, without its tasks.
#[apply(Output!)]
pub struct SavedView {
    pub id: CardId,
    pub title: String,
    pub shared: bool,
    pub queries: Vec<CardQuery>,
    pub display: ListDisplay,
    /// Whether you may rename, share or delete it.
    pub can_change: bool,
}

#[apply(Output!)]
pub struct CheckedTasks {
    /// Those that match the filter. A task that is hidden or missing matches nothing.
    pub rows: Vec<TaskRow>,
    /// As in the list. Null unless you said that the tasks were edited.
    pub counts: Option<Vec<StatusCount>>,
}
