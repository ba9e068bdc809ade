//! Bringing tasks back from the bin, into a tree that may have changed meanwhile.

use std::collections::BTreeSet;

use super::bin::Cut;
use super::{Link, Outcome, Refusal, Terms, World, require};
use crate::steps::{Actor, OWNER, Scope};

impl World {
    pub(super) fn undelete(&mut self, actor: Actor, top: usize) -> Outcome {
        require(self.may_restore(actor, top), Refusal::Missing)?;
        let before = self.clone();
        let names = self.binned_subtree(top);
        self.put_back(actor, &names);
        self.require_right_to_return(&before, actor, &names)?;
        require(self.reads(actor, Scope::Task(top)), Refusal::ParentInBin)?;
        self.forget_former_places();
        self.hang_again(&before, actor, &names);
        self.forget_former_places();
        Ok(())
    }

    /// A restore is checked as a move is. Or else anyone could take a task out of the private work that it was created
    /// in, by deleting or moving its parent while it waits in the bin.
    fn require_right_to_return(&self, before: &World, actor: Actor, names: &[usize]) -> Outcome {
        let released = before.released_birthplaces(names);
        for &name in names {
            let scopes = self.scopes(Scope::Task(name));
            for &left in self.tasks[&name].born_in.difference(&scopes) {
                let may_leave = match left {
                    _ if released.contains(&left) => true,
                    Scope::Task(task) if self.bin.entries.contains_key(&task) => {
                        before.may_restore(actor, task)
                    }
                    Scope::Personal(_) => true,
                    _ => !self.is_private(left) || self.manages(actor, left),
                };
                require(may_leave, Refusal::ParentInBin)?;
            }
        }
        Ok(())
    }

    /// The work that has let these tasks go while they were in the bin: it was opened, or its manager let their source
    /// leave.
    fn released_birthplaces(&self, names: &[usize]) -> BTreeSet<Scope> {
        let mut released = BTreeSet::new();
        for cut in self.bin.cuts.iter().filter(|cut| names.contains(&cut.task)) {
            let source = cut.link.to;
            if !cut.inherits && cut.born_in.contains(&source) {
                released.insert(source);
            }
            if self.exists(source) {
                released.extend(cut.source_born_in.difference(&self.scopes(source)));
            }
        }
        released
    }

    /// With the task back, and all that it hung from. It tells who could read the task.
    pub fn as_if_restored(&self, name: usize) -> Self {
        let mut world = self.clone();
        let names = Vec::from_iter(self.binned_ancestry(name));
        world.put_back(Actor::User(OWNER), &names);
        world.forget_former_places();
        world
    }

    /// The task, and the tasks in the bin that it hung from. Cuts made at different times can form a ring.
    fn binned_ancestry(&self, name: usize) -> BTreeSet<usize> {
        let mut found = BTreeSet::from([name]);
        let mut waiting = vec![name];
        while let Some(next) = waiting.pop() {
            for cut in self.bin.cuts.iter().filter(|cut| cut.task == next) {
                if let Scope::Task(source) = cut.link.to
                    && self.bin.entries.contains_key(&source)
                    && found.insert(source)
                {
                    waiting.push(source);
                }
            }
        }
        found
    }

    /// A task is never more open than it left, or than anything that it hung from.
    pub fn comes_back_private(&self, name: usize) -> bool {
        let is_secret = |work| self.is_private(work) || self.left_private(work);
        self.binned_ancestry(name).into_iter().any(|name| {
            let mut cuts = self.bin.cuts.iter();
            self.bin.entries[&name].task.private
                || cuts.any(|cut| cut.task == name && is_secret(cut.link.to))
        })
    }

    /// Restores the tasks with their own edges. One whose source is missing stays cut.
    fn put_back(&mut self, actor: Actor, names: &[usize]) {
        let before = self.clone();
        for &name in names {
            let mut entry = self.take_entry(name);
            entry.task.private = before.comes_back_private(name);
            entry.task.changed_since_hidden |= before.bin.entries[&name].task.private;
            self.tasks.insert(name, entry.task);
            self.given.extend(entry.given);
        }
        self.given.sort_by_key(|reason| reason.number);

        for cut in self.take_mendable_cuts(|cut| names.contains(&cut.task)) {
            let was_private = before.bin.entries[&cut.task].task.private;
            self.mend(&cut, was_private && !cut.inherits);
        }
        for &name in names {
            let task = self.task_mut(name);
            if !task.private {
                continue;
            }
            // Nobody could move it out while it was in the bin.
            for link in task.links_mut() {
                link.misplaced = false;
            }
            if before.bin.entries[&name].task.private {
                continue;
            }
            task.hidden_with = None;
            if let Some(assignee) = task.assignee {
                self.give_assignment(name, assignee, Terms::given_by(actor));
            }
        }
    }

    /// For the tasks that stayed behind. Only their own manager lets the restored task's readers in again.
    fn hang_again(&mut self, before: &World, actor: Actor, restored: &[usize]) {
        let unmended = self.clone();
        for cut in self.take_mendable_cuts(|_| true) {
            let lower = Scope::Task(cut.task);
            let would_hide = self.is_private(cut.link.to) && !self.is_private(lower);
            let may_close_a_cycle = restored.iter().any(|name| unmended.is_under(*name, lower));
            if would_hide || may_close_a_cycle {
                continue;
            }
            self.mend(&cut, !(cut.inherits && before.manages(actor, lower)));
        }
    }

    fn take_mendable_cuts(&mut self, among: impl Fn(&Cut) -> bool) -> Vec<Cut> {
        let cuts = std::mem::take(&mut self.bin.cuts).into_iter();
        let has_both_ends =
            |cut: &Cut| self.exists(Scope::Task(cut.task)) && self.exists(cut.link.to);
        let (taken, left) = cuts.partition(|cut| among(cut) && has_both_ends(cut));
        self.bin.cuts = left;
        taken
    }

    /// `shuts_out` seals the edge if its source is private.
    fn mend(&mut self, cut: &Cut, shuts_out: bool) {
        if let Scope::Task(source) = cut.link.to
            && self.is_under(source, Scope::Task(cut.task))
        {
            return;
        }
        let sealed = shuts_out && self.is_private(cut.link.to);
        let task = self.task_mut(cut.task);
        *task.link_mut(cut.edge) = Some(Link { sealed, ..cut.link });
        task.born_in.extend(&cut.born_in);
    }
}
