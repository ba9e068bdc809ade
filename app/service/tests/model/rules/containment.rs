//! What a contained run reads and writes.

use std::collections::BTreeSet;

use super::{Outcome, Refusal, World, require};
use crate::steps::{Actor, Edit, Scope, Step, Who, everyone};

/// A contained run, whose task has not turned open or private since it started.
#[derive(Clone, Debug)]
pub struct Run {
    /// Its agent, and the user whom it acts for.
    pub pair: Actor,
    pub task: Option<usize>,
    /// The private tasks that it has been shown.
    pub served: BTreeSet<Scope>,
}

impl World {
    pub fn readers(&self, work: Scope) -> BTreeSet<Who> {
        everyone()
            .filter(|who| self.has_access(*who, work))
            .collect()
    }

    /// Whether all who can read this work, or will once a suspension is lifted, can then read the other too.
    fn has_no_reader_beyond(&self, work: Scope, other: Scope, other_world: &Self) -> bool {
        let readers_do = self.readers(work).is_subset(&other_world.readers(other));
        readers_do
            && self
                .suspended(work)
                .is_subset(&other_world.suspended(other))
    }

    /// Each agent with a suspended reason, and the sponsor that it waits for.
    fn suspended(&self, work: Scope) -> BTreeSet<(Who, Option<usize>)> {
        let reasons = self.reasons(work).into_iter();
        reasons
            .filter(|reason| self.is_active(reason.who) && self.is_suspended(reason))
            .map(|reason| (reason.who, reason.terms.sponsor))
            .collect()
    }

    /// None for a run on an open task, or on none.
    pub fn private_task_of(&self, run: &Run) -> Option<Scope> {
        let task = Scope::Task(run.task?);
        self.is_private(task).then_some(task)
    }

    pub fn run_reads(&self, run: &Run, work: Scope) -> bool {
        if !self.reads(run.pair, work) {
            return false;
        }
        if !self.is_private(work) {
            return true;
        }
        let Some(task) = self.private_task_of(run) else {
            return false;
        };
        let is_below = self.scopes(work).contains(&task);
        let is_above = self.scopes(task).contains(&work);
        is_below || (is_above && self.has_no_reader_beyond(task, work, self))
    }

    pub fn is_stale(&self, run: &Run) -> bool {
        run.served.iter().any(|work| !self.run_reads(run, *work))
    }

    /// Like [`Self::after`], for a run that creates, assigns or writes in a task.
    pub fn after_run(&self, run: &Run, step: Step) -> Outcome<Self> {
        let (name, named) = match step {
            Step::Create(name, new) => (name, new.parent),
            Step::Write(name, _) | Step::Task(name, Edit::Assign(_)) => (name, Some(name)),
            _ => unreachable!("no run takes this step"),
        };
        let can_name = named.is_none_or(|named| self.run_reads(run, Scope::Task(named)));
        require(can_name, Refusal::Missing)?;
        let Some(task) = self.private_task_of(run) else {
            return self.after(run.pair, step);
        };

        let asks_for_open = matches!(step, Step::Create(_, new) if new.private == Some(false));
        require(!asks_for_open && !self.is_stale(run), Refusal::Forbidden)?;
        let assignee = match step {
            Step::Create(_, new) => new.assignee,
            Step::Task(_, Edit::Assign(who)) => who,
            _ => None,
        };
        let assigns_reader = assignee.is_none_or(|who| self.has_access(who, task));
        require(assigns_reader, Refusal::Forbidden)?;
        let next = self.after(run.pair, step)?;
        let written = Scope::Task(name);
        let stays_inside =
            next.scopes(written).contains(&task) && next.has_no_reader_beyond(written, task, self);
        require(stays_inside, Refusal::Forbidden)?;
        Ok(next)
    }
}
