//! The part of a thread that is on the page, and how further pages join it.

use foldback_model::Time;
use foldback_model::issue_views::{Changed, Place, TaskChange, Thread};
use foldback_model::issues::Comment;
use foldback_model::runs::Run;
use uuid::Uuid;

use crate::data::{Records, Shows};

#[derive(Clone, PartialEq)]
pub enum Entry {
    Comment(Box<Comment>),
    Change(Box<TaskChange>),
    Run(Box<Run>),
}

impl Entry {
    fn key(&self) -> (Time, Uuid) {
        match self {
            Self::Comment(comment) => (comment.created_at, comment.id.uuid()),
            Self::Change(change) => (change.created_at, change.id),
            Self::Run(run) => (run.created_at, run.id.uuid()),
        }
    }

    pub fn id(&self) -> Uuid {
        self.key().1
    }

    pub fn comment(&self) -> Option<&Comment> {
        match self {
            Self::Comment(comment) => Some(comment),
            _ => None,
        }
    }

    /// Whether both are one person's edits of the description, such as ticks.
    fn repeats(&self, earlier: &Self) -> bool {
        let (Self::Change(change), Self::Change(earlier)) = (self, earlier) else {
            return false;
        };
        change.what == Changed::Description
            && change.what == earlier.what
            && change.actor == earlier.actor
    }
}

/// Entries that follow each other, oldest first.
#[derive(Clone, Default, PartialEq)]
pub struct Timeline {
    pub entries: Vec<Entry>,
    pub earlier: Option<String>,
    pub later: Option<String>,
}

impl From<Thread> for Timeline {
    fn from(page: Thread) -> Self {
        let mut entries =
            Vec::from_iter(page.comments.into_iter().map(Box::new).map(Entry::Comment));
        entries.extend(page.changes.into_iter().map(Box::new).map(Entry::Change));
        entries.extend(page.runs.into_iter().map(Box::new).map(Entry::Run));
        entries.sort_unstable_by_key(Entry::key);
        Self {
            entries,
            earlier: page.earlier,
            later: page.later,
        }
    }
}

impl Timeline {
    pub fn has(&self, id: Uuid) -> bool {
        self.entries.iter().any(|entry| entry.id() == id)
    }

    /// Without repeats.
    pub fn rows(&self) -> Vec<Entry> {
        let mut rows = self.entries.clone();
        rows.dedup_by(|later, earlier| later.repeats(earlier));
        rows
    }

    pub fn prepend(&mut self, page: Self) {
        self.entries.splice(..0, page.entries);
        self.earlier = page.earlier;
    }

    pub fn append(&mut self, page: Self) {
        self.entries.extend(page.entries);
        self.later = page.later;
    }

    /// Takes over what a new page says of the span that both cover. A page that leaves a gap replaces everything.
    pub fn update(&mut self, page: Self) {
        if !self.entries.iter().any(|entry| page.covers(entry)) {
            *self = page;
            return;
        }
        let covered = page.entries.iter().filter(|entry| self.covers(entry));
        let fresh = Vec::from_iter(covered.cloned());
        self.entries.retain(|entry| !page.covers(entry));
        self.entries.extend(fresh);
        self.entries.sort_unstable_by_key(Entry::key);
    }

    /// Whether the entry's time lies in this span, which is open at an end where the thread ends.
    fn covers(&self, entry: &Entry) -> bool {
        let key = Some(entry.key());
        let is_too_early = self.earlier.is_some() && key < self.entries.first().map(Entry::key);
        let is_too_late = self.later.is_some() && key > self.entries.last().map(Entry::key);
        !is_too_early && !is_too_late
    }

    /// Takes the text of records that can no longer be read off the page, and says whether there was any.
    pub fn forget(&mut self, lost: &[Uuid]) -> bool {
        let mut found = false;
        for entry in &mut self.entries {
            match entry {
                Entry::Run(run) if lost.contains(&run.id.uuid()) => {
                    found |= run.content.take().is_some()
                }
                Entry::Change(change) => {
                    if let Changed::Parent { from, to } | Changed::Project { from, to } =
                        &mut change.what
                    {
                        for place in from.iter_mut().chain(to) {
                            if id_of(place).is_some_and(|id| lost.contains(&id)) {
                                *place = Place::Unknown;
                                found = true;
                            }
                        }
                    }
                }
                Entry::Run(_) | Entry::Comment(_) => {}
            }
        }
        found
    }
}

fn id_of(place: &Place) -> Option<Uuid> {
    match place {
        Place::Task { id, .. } => Some(id.uuid()),
        Place::Project { id, .. } => Some(id.uuid()),
        Place::Goal { .. } | Place::Unknown => None,
    }
}

shows!(Thread: comments, changes, runs);
shows!(Timeline: entries);

impl Shows for Entry {
    fn shows(&self, records: &mut Records) {
        match self {
            Self::Comment(comment) => comment.shows(records),
            Self::Change(change) => change.shows(records),
            Self::Run(run) => run.shows(records),
        }
    }
}

impl Shows for TaskChange {
    fn shows(&self, records: &mut Records) {
        self.actor.shows(records);
        match &self.what {
            Changed::Assignee { from, to } | Changed::Responsible { from, to } => {
                from.shows(records);
                to.shows(records);
            }
            Changed::Parent { from, to } | Changed::Project { from, to } => {
                records
                    .watched
                    .extend(from.iter().chain(to).filter_map(id_of));
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The entries at these seconds, of a thread that runs from 1 to `end`.
    fn span(seconds: std::ops::RangeInclusive<i64>, end: i64) -> Timeline {
        let entry = |second: i64| {
            Entry::Change(Box::new(TaskChange {
                id: Uuid::from_u128(second as u128),
                actor: None,
                created_at: Time::UNIX_EPOCH + chrono::Duration::seconds(second),
                what: Changed::Paused,
            }))
        };
        Timeline {
            earlier: (*seconds.start() > 1).then(|| seconds.start().to_string()),
            later: (*seconds.end() < end).then(|| seconds.end().to_string()),
            entries: seconds.map(entry).collect(),
        }
    }

    #[test]
    fn a_new_page_extends_the_end_but_not_the_start_and_leaves_no_gap() {
        let cases = [
            (span(3..=6, 6), span(5..=8, 8), span(3..=8, 8)),
            (span(3..=6, 6), span(1..=7, 7), span(3..=7, 7)),
            (span(3..=6, 6), span(8..=9, 9), span(8..=9, 9)),
            (span(3..=4, 9), span(2..=6, 9), span(3..=4, 9)),
        ];
        for (mut shown, page, expected) in cases {
            shown.update(page);
            assert!(shown == expected);
        }
    }
}
