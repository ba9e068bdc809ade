//! What the server has said of one list so far.

use std::collections::HashMap;

use foldback_model::IssueId;
use foldback_model::issues::{IssueStatus, Related};
use foldback_model::task_list::{
    GroupKey, RowContext, StatusCount, TaskFilter, TaskGroup, TaskOrder, TaskPosition, TaskRow,
};
use uuid::Uuid;

use super::address::Request;
use crate::data::Records;

/// How many of the latest rows are sure to be watched. A socket watches only so many records, and a row may name others.
const WATCHED_ROWS: u64 = 600;

/// A task of the list. The store has the task itself.
pub struct Entry {
    pub context: RowContext,
    /// The status under which the counts have it.
    pub counted_as: IssueStatus,
    /// Higher for a row that the server gave later.
    stamp: u64,
}

/// How much of a group is loaded.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Nothing,
    UpTo(TaskPosition),
    Everything,
}

pub struct Listing {
    pub filter: TaskFilter,
    pub order: TaskOrder,
    /// Whether a comment can bring a task into the list.
    pub depends_on_comments: bool,
    pub counts: Vec<StatusCount>,
    pub entries: HashMap<IssueId, Entry>,
    extents: HashMap<GroupKey, Extent>,
    last_stamp: u64,
}

impl Listing {
    pub fn new(filter: TaskFilter, order: TaskOrder) -> Self {
        Self {
            depends_on_comments: filter.q.is_some() || filter.updated_since.is_some(),
            filter,
            order,
            counts: Vec::new(),
            entries: HashMap::new(),
            extents: HashMap::new(),
            last_stamp: 0,
        }
    }

    pub fn request(&self) -> Request {
        Request {
            filter: self.filter.clone(),
            order: self.order,
        }
    }

    /// Whether the counts are those of all tasks.
    pub fn is_unfiltered(&self) -> bool {
        let apart_from_status = TaskFilter {
            status: Vec::new(),
            nested: false,
            ..self.filter.clone()
        };
        apart_from_status == TaskFilter::default()
    }

    pub fn extent(&self, key: GroupKey) -> Extent {
        match (self.extents.get(&key), key) {
            (Some(extent), _) => *extent,
            (None, GroupKey::Under(id)) if self.has_subtasks(id) => Extent::Nothing,
            (None, _) => Extent::Everything,
        }
    }

    fn has_subtasks(&self, id: IssueId) -> bool {
        self.entries
            .get(&id)
            .is_none_or(|entry| entry.context.subtasks.total > 0)
    }

    /// Adds pages, each of which continues its group. Their tasks go into `records`, for the store.
    pub fn add_groups(&mut self, groups: Vec<TaskGroup>, records: &mut Records) {
        for group in groups {
            let extent = match group.rows.last() {
                Some(last) if group.has_more => Extent::UpTo((&last.issue).into()),
                _ => Extent::Everything,
            };
            self.extents.insert(group.key, extent);
            for row in group.rows {
                self.put(row, records);
            }
        }
    }

    /// Takes in the answer about the tasks `asked`. A new row that a later page will bring is left to that page.
    pub fn revise(&mut self, asked: &[IssueId], rows: Vec<TaskRow>, records: &mut Records) {
        for id in asked {
            if rows.iter().all(|row| row.issue.id != *id) {
                self.entries.remove(id);
            }
        }
        for row in rows {
            if self.entries.contains_key(&row.issue.id) || self.reaches(&row) {
                self.put(row, records);
            }
        }
    }

    fn reaches(&self, row: &TaskRow) -> bool {
        let key = match row.issue.parent_id {
            _ if !self.filter.nested => GroupKey::Status(row.issue.status),
            Some(parent_id) if row.context.is_nested => GroupKey::Under(parent_id),
            _ => GroupKey::Top,
        };
        match self.extent(key) {
            Extent::Nothing => false,
            Extent::UpTo(end) => self.order.compare(&(&row.issue).into(), &end).is_le(),
            Extent::Everything => true,
        }
    }

    fn put(&mut self, TaskRow { issue, context }: TaskRow, records: &mut Records) {
        if self.filter.nested && context.subtasks.total == 0 {
            // So that its first subtask shows when it is made.
            self.extents
                .insert(GroupKey::Under(issue.id), Extent::Everything);
        }
        self.last_stamp += 1;
        let entry = Entry {
            context,
            counted_as: issue.status,
            stamp: self.last_stamp,
        };
        self.entries.insert(issue.id, entry);
        records.tasks.push(issue);
    }

    /// The rows that show something of one of these tasks.
    pub fn rows_naming(&self, ids: &[IssueId]) -> Vec<IssueId> {
        let rows = self
            .entries
            .iter()
            .filter(|(_, entry)| entry.names().any(|id| ids.contains(&id)));
        rows.map(|(id, _)| *id).collect()
    }

    /// Removes what was shown of tasks that can no longer be read.
    pub fn forget(&mut self, lost: &[IssueId]) {
        self.entries.retain(|id, _| !lost.contains(id));
        for entry in self.entries.values_mut() {
            let context = &mut entry.context;
            context.parent.take_if(|parent| lost.contains(&parent.id));
            context
                .waits_for
                .retain(|blocker| !lost.contains(&blocker.id()));
        }
    }

    /// The latest rows come first.
    pub fn records_to_watch(&self) -> Vec<Uuid> {
        let mut entries = Vec::from_iter(&self.entries);
        entries.sort_unstable_by_key(|(_, entry)| std::cmp::Reverse(entry.stamp));
        let mut ids = Vec::new();
        for (id, entry) in entries {
            ids.push(id.uuid());
            ids.extend(entry.names().map(IssueId::uuid));
        }
        ids
    }

    /// True for a row of a very long list that is so far back that its loss might go unreported.
    pub fn may_be_unwatched(&self, id: IssueId) -> bool {
        let is_old = self
            .entries
            .get(&id)
            .is_some_and(|entry| entry.stamp + WATCHED_ROWS <= self.last_stamp);
        is_old && self.entries.len() as u64 > WATCHED_ROWS
    }
}

impl Entry {
    /// The other tasks whose text its row shows.
    fn names(&self) -> impl Iterator<Item = IssueId> {
        let blockers = self.context.waits_for.iter();
        let readable = blockers.filter(|blocker| matches!(blocker, Related::Readable(_)));
        let parent = self.context.parent.as_ref().map(|parent| parent.id);
        readable.map(Related::id).chain(parent)
    }
}
