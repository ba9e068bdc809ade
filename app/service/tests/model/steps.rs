//! The operations, and what the rules say that each does.

use crate::rules::{Actor, Link, Scope, Task, Who, World};

#[derive(Clone, Copy, Debug)]
pub struct NewTask {
    pub parent: Option<usize>,
    /// The outer `None` leaves it unsaid.
    pub project: Option<Option<usize>>,
    pub private: Option<bool>,
    pub assignee: Option<Who>,
    pub handoff: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub enum Edit {
    Private(bool),
    Parent(Option<usize>),
    Project(Option<usize>),
    Assignee(Option<Who>),
    Responsible(usize),
    Unseal,
    CutHandoff,
    Share(Who),
    Revoke(Who, &'static str),
    Delete,
}

#[derive(Clone, Copy, Debug)]
pub enum ProjectEdit {
    Private(bool),
    Add(Who),
    Remove(Who),
}

#[derive(Clone, Copy, Debug)]
pub enum Step {
    Create(NewTask),
    Task(usize, Edit),
    Project(usize, ProjectEdit),
}

/// The status of a refusal.
type Outcome = Result<(), u16>;

fn require(condition: bool, status: u16) -> Outcome {
    if condition { Ok(()) } else { Err(status) }
}

fn link(to: Scope) -> Link {
    Link { to, sealed: false }
}

impl World {
    pub fn after(&self, actor: Actor, step: Step) -> Result<Self, u16> {
        let mut next = self.clone();
        match step {
            Step::Create(new) => next.create(actor, new)?,
            Step::Task(task, edit) => next.edit(actor, task, edit)?,
            Step::Project(project, edit) => next.edit_project(actor, project, edit)?,
        }
        next.spread(self, actor);
        let subject = match step {
            Step::Create(_) => Some(self.tasks.len()),
            Step::Task(task, Edit::Private(true)) if !self.tasks[task].private => Some(task),
            _ => None,
        };
        if let Some((task, agent)) = subject.zip(actor.agent.map(Who::Agent))
            && !next.admits(agent, Scope::Task(task))
        {
            next.tasks[task].grants.insert((agent, "explicit"));
        }
        Ok(next)
    }

    fn create(&mut self, actor: Actor, new: NewTask) -> Outcome {
        let (parent, handoff) = (new.parent.map(Scope::Task), new.handoff.map(Scope::Task));
        let named_project = new.project.flatten().map(Scope::Project);
        require(
            [parent, handoff, named_project]
                .into_iter()
                .flatten()
                .all(|scope| self.reads(actor, scope)),
            404,
        )?;
        let parents = new
            .parent
            .and_then(|parent| self.tasks[parent].project)
            .filter(|link| matches!(link.to, Scope::Project(_)));
        let takes_parents = new.project.is_none() || named_project == parents.map(|link| link.to);
        let mut task = Task {
            project: if takes_parents {
                parents
            } else {
                named_project.map(link)
            },
            parent: parent.map(link),
            handoff: handoff.map(link),
            responsible: actor.user,
            creator: actor.agent.is_none().then_some(actor.user),
            assignee: new.assignee,
            ..Task::default()
        };
        require(
            new.private != Some(false) || !self.inherits_privacy(&task),
            422,
        )?;
        if new.private == Some(true) {
            task = self.hidden(task);
        }
        self.tasks.push(task);
        Ok(())
    }

    fn inherits_privacy(&self, task: &Task) -> bool {
        task.links().any(|link| self.is_private(link.to))
    }

    fn hidden(&self, task: Task) -> Task {
        let personal =
            (!self.inherits_privacy(&task)).then(|| link(Scope::Personal(task.responsible)));
        Task {
            private: true,
            project: task.project.or(personal),
            ..task
        }
    }

    fn edit(&mut self, actor: Actor, index: usize, edit: Edit) -> Outcome {
        let (scope, mut task) = (Scope::Task(index), self.tasks[index].clone());
        require(self.reads(actor, scope), 404)?;
        let manager = require(self.manages(actor, scope), 403);
        let managers_agent = require(self.user_manages(actor, scope), 403);
        match edit {
            Edit::Private(private) if private == task.private => {}
            Edit::Private(true) => task = managers_agent.map(|()| self.hidden(task))?,
            Edit::Private(false) => {
                manager?;
                task.project
                    .take_if(|link| matches!(link.to, Scope::Personal(_)));
                require(!self.inherits_privacy(&task), 422)?;
                task.private = false;
            }
            Edit::Parent(parent) => {
                task.parent = self.moved(actor, index, task.parent, parent.map(Scope::Task))?;
                parent.map_or(Ok(()), |parent| self.break_cycles(actor, index, parent))?;
            }
            Edit::Project(project) => {
                task.project =
                    self.moved(actor, index, task.project, project.map(Scope::Project))?
            }
            Edit::Assignee(assignee) => {
                if let Some(who) = assignee.filter(|_| task.private && assignee != task.assignee) {
                    require(self.admits(who, scope), 403).or(managers_agent)?;
                    task.grants.insert((who, "assignment"));
                }
                task.assignee = assignee;
            }
            Edit::Responsible(user) if user == task.responsible => {}
            Edit::Responsible(user) => {
                manager?;
                if task
                    .project
                    .is_some_and(|link| link.to == Scope::Personal(task.responsible))
                {
                    task.project = Some(link(Scope::Personal(user)));
                }
                task.responsible = user;
            }
            Edit::Unseal => {
                manager?;
                [&mut task.project, &mut task.parent, &mut task.handoff]
                    .into_iter()
                    .flatten()
                    .for_each(|link| link.sealed = false);
            }
            Edit::CutHandoff => task.handoff = manager.map(|()| None)?,
            Edit::Share(who) => {
                manager.and(require(task.private, 409))?;
                task.grants.insert((who, "explicit"));
            }
            Edit::Revoke(who, source) => {
                manager.and(require(task.grants.remove(&(who, source)), 404))?
            }
            Edit::Delete => {
                let is_child = |other: usize| {
                    self.tasks[other]
                        .parent
                        .is_some_and(|link| link.to == scope)
                };
                let sees_child = (0..self.tasks.len())
                    .any(|other| is_child(other) && self.reads(actor, Scope::Task(other)));
                manager.and(require(!sees_child, 409))?;
                for link in self
                    .tasks
                    .iter_mut()
                    .flat_map(|other| [&mut other.parent, &mut other.handoff])
                {
                    link.take_if(|link| link.to == scope);
                }
                task = Task {
                    deleted: true,
                    ..Task::default()
                };
            }
        }
        self.tasks[index] = task;
        Ok(())
    }

    fn moved(
        &self,
        actor: Actor,
        task: usize,
        from: Option<Link>,
        to: Option<Scope>,
    ) -> Result<Option<Link>, u16> {
        require(to.is_none_or(|to| self.reads(actor, to)), 404)?;
        if from.map(|link| link.to) == to {
            return Ok(from);
        }
        let all_open = !self.tasks[task].private && to.is_none_or(|to| !self.is_private(to));
        require(all_open || self.manages(actor, Scope::Task(task)), 403)?;
        Ok(to.map(link))
    }

    /// Drops each handoff by which a path from `task` to its new parent leaves the task's subtree.
    fn break_cycles(&mut self, actor: Actor, task: usize, parent: usize) -> Outcome {
        require(!self.is_under(parent, task, false), 422)?;
        let before = self.clone();
        for (index, other) in self.tasks.iter_mut().enumerate() {
            let from_subtree = matches!(other.handoff, Some(Link { to: Scope::Task(source), .. }) if before.is_under(source, task, false));
            if from_subtree
                && !before.is_under(index, task, false)
                && before.is_under(parent, index, true)
            {
                require(
                    !other.private || before.manages(actor, Scope::Task(index)),
                    403,
                )?;
                other.handoff = None;
            }
        }
        Ok(())
    }

    fn edit_project(&mut self, actor: Actor, index: usize, edit: ProjectEdit) -> Outcome {
        require(self.reads(actor, Scope::Project(index)), 404)?;
        let manager = require(self.manages(actor, Scope::Project(index)), 403);
        let project = &mut self.projects[index];
        match edit {
            ProjectEdit::Private(private) if private == project.private => {}
            ProjectEdit::Private(private) => project.private = manager.map(|()| private)?,
            ProjectEdit::Add(who) => manager.map(|()| project.members.extend([who]))?,
            ProjectEdit::Remove(who) => {
                require(project.members.remove(&who), 404)
                    .and(manager)
                    .and(require(who != Who::User(project.owner), 422))?;
            }
        }
        Ok(())
    }

    /// Privacy flows down; what turns private keeps its assignee in; what was private already is sealed off.
    fn spread(&mut self, before: &World, actor: Actor) {
        while let Some(index) = self
            .tasks
            .iter()
            .position(|task| !task.private && self.inherits_privacy(task))
        {
            self.tasks[index].private = true;
        }
        let now = self.clone();
        for (index, task) in self.tasks.iter_mut().enumerate() {
            let was_private = before.tasks.get(index).is_some_and(|task| task.private);
            if task.private && !was_private {
                task.grants
                    .extend(task.assignee.map(|who| (who, "assignment")));
            }
            for link in [&mut task.project, &mut task.parent, &mut task.handoff]
                .into_iter()
                .flatten()
            {
                if !now.is_private(link.to) {
                    link.sealed = false;
                } else if was_private && !before.is_private(link.to) {
                    link.sealed = !before.manages(actor, Scope::Task(index));
                }
            }
        }
    }
}
