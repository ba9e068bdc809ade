//! What a change means for the tasks below it.

use super::{Outcome, Refusal, Task, Terms, World, require};
use crate::steps::{Actor, Scope, Source};

impl World {
    /// The tasks that publishing this work with `restoreHidden` opens, unless something else keeps them private.
    pub(super) fn restorable(&self, actor: Actor, top: Scope) -> Vec<usize> {
        let mut names = self.tasks_under(top);
        names.retain(|name| {
            let task = &self.tasks[name];
            let may_open = !task.changed_since_hidden || self.manages(actor, Scope::Task(*name));
            task.private && task.hidden_with == Some(top) && may_open
        });
        names
    }

    /// `cause` is the work that the step was about.
    pub(super) fn spread(
        &mut self,
        before: &World,
        actor: Actor,
        cause: Scope,
        restored: &[usize],
    ) -> Outcome {
        for name in restored {
            self.task_mut(*name).private = false;
        }
        while let Some(name) = self.open_task_under_private_work() {
            self.task_mut(name).private = true;
        }
        self.seal(before, actor);
        self.require_right_to_leave(before, actor, restored)?;
        self.forget_former_places();
        for (&name, earlier) in &before.tasks {
            let scope = Scope::Task(name);
            match (earlier.private, self.is_private(scope)) {
                (false, true) => self.turn_private(before, actor, name, cause)?,
                (true, false) => {
                    if let Some(assignee) = earlier.assignee {
                        self.take(scope, assignee, Source::Assignee);
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn open_task_under_private_work(&self) -> Option<usize> {
        let mut tasks = self.tasks.iter();
        let (name, _) = tasks.find(|(_, task)| !task.private && self.inherits_privacy(task))?;
        Some(*name)
    }

    /// What was private already is sealed off from work above that turns private, unless the actor manages it.
    fn seal(&mut self, before: &World, actor: Actor) {
        let now = self.clone();
        for (&name, task) in &mut self.tasks {
            let scope = Scope::Task(name);
            for link in task.links_mut() {
                if !now.is_private(link.to) {
                    link.sealed = false;
                } else if before.is_private(scope) && !before.is_private(link.to) {
                    link.sealed = !before.manages(actor, scope);
                }
            }
        }
    }

    /// A task leaves private work that it was created in only by a manager of that work.
    fn require_right_to_leave(&self, before: &World, actor: Actor, restored: &[usize]) -> Outcome {
        for (&name, task) in &self.tasks {
            for &left in task.born_in.difference(&self.scopes(Scope::Task(name))) {
                let binds = match left {
                    Scope::Task(task) => self.exists(left) && !restored.contains(&task),
                    Scope::Project(_) => true,
                    Scope::Personal(_) => false,
                };
                require(
                    !binds || before.manages(actor, left),
                    Refusal::LeavesBirthplace,
                )?;
            }
        }
        Ok(())
    }

    /// Work that is no longer among a task's scopes does not manage it again if it comes back.
    pub(super) fn forget_former_places(&mut self) {
        for name in Vec::from_iter(self.tasks.keys().copied()) {
            let scopes = self.scopes(Scope::Task(name));
            let task = self.task_mut(name);
            task.born_in.retain(|scope| scopes.contains(scope));
            for link in task.links_mut() {
                link.moved_in &= scopes.contains(&link.to);
            }
        }
    }

    fn turn_private(&mut self, before: &World, actor: Actor, name: usize, cause: Scope) -> Outcome {
        let mut links = self.tasks[&name].links();
        let misplaced = links.any(|link| link.misplaced && self.is_private(link.to));
        require(
            !misplaced || before.user_manages(actor, Scope::Task(name)),
            Refusal::HidesOthersWork,
        )?;
        let task = self.task_mut(name);
        task.hidden_with = Some(cause);
        task.changed_since_hidden = false;
        if let Some(assignee) = task.assignee {
            self.give_assignment(name, assignee, Terms::given_by(actor));
        }
        Ok(())
    }

    /// Any change to a private task but its sharing counts as writing in it.
    pub(super) fn note_changes(&mut self, before: &World) {
        for (name, task) in &mut self.tasks {
            if let Some(earlier) = before.tasks.get(name)
                && earlier.private
                && differs(earlier, task)
            {
                task.changed_since_hidden = true;
            }
        }
    }
}

fn differs(earlier: &Task, now: &Task) -> bool {
    let places = |task: &Task| [task.project, task.parent, task.handoff].map(|link| Some(link?.to));
    let seals = |task: &Task| task.links().filter(|link| link.sealed).count();
    places(earlier) != places(now)
        || seals(earlier) < seals(now)
        || earlier.responsible != now.responsible
        || earlier.assignee != now.assignee
        || earlier.texts != now.texts
}
