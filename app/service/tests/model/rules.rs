//! The privacy rules in plain Rust: what the state is, and who reads and manages what. It shares no code with
//! the service and stores no scopes; it walks the tree for every question.

use std::collections::BTreeSet;

/// An owner, an admin and two members.
pub const USERS: usize = 4;
pub const AGENTS: usize = 2;
/// Project `n` is created by user `n + 2`.
pub const PROJECTS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Who {
    User(usize),
    Agent(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Actor {
    pub user: usize,
    pub agent: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Task(usize),
    Project(usize),
    /// Of this user.
    Personal(usize),
}

pub type Reason = (Scope, Who, &'static str);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    pub to: Scope,
    pub sealed: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Task {
    pub deleted: bool,
    pub private: bool,
    pub project: Option<Link>,
    pub parent: Option<Link>,
    pub handoff: Option<Link>,
    pub responsible: usize,
    pub creator: Option<usize>,
    pub assignee: Option<Who>,
    pub grants: BTreeSet<(Who, &'static str)>,
}

impl Task {
    pub fn links(&self) -> impl Iterator<Item = Link> {
        [self.project, self.parent, self.handoff]
            .into_iter()
            .flatten()
    }
}

#[derive(Clone, Debug)]
pub struct Project {
    pub private: bool,
    pub owner: usize,
    pub members: BTreeSet<Who>,
}

#[derive(Clone, Debug)]
pub struct World {
    pub tasks: Vec<Task>,
    pub projects: Vec<Project>,
}

impl World {
    pub fn new() -> Self {
        let project = |owner| Project {
            private: false,
            owner,
            members: [Who::User(owner)].into(),
        };
        Self {
            tasks: Vec::new(),
            projects: (2..2 + PROJECTS).map(project).collect(),
        }
    }

    pub fn is_private(&self, scope: Scope) -> bool {
        match scope {
            Scope::Task(task) => self.tasks[task].private,
            Scope::Project(project) => self.projects[project].private,
            Scope::Personal(_) => true,
        }
    }

    pub fn reasons(&self, scope: Scope) -> BTreeSet<Reason> {
        match scope {
            _ if !self.is_private(scope) => BTreeSet::new(),
            Scope::Personal(user) => [(scope, Who::User(user), "project")].into(),
            Scope::Project(project) => self.projects[project]
                .members
                .iter()
                .map(|who| (scope, *who, "project"))
                .collect(),
            Scope::Task(task) => {
                let task = &self.tasks[task];
                let owners = [Some(task.responsible), task.creator]
                    .into_iter()
                    .flatten()
                    .map(|user| (Who::User(user), "owner"));
                let own = owners
                    .chain(task.assignee.map(|who| (who, "assignee")))
                    .chain(task.grants.iter().copied());
                let inherited = task
                    .links()
                    .filter(|link| !link.sealed)
                    .flat_map(|link| self.reasons(link.to));
                own.map(|(who, source)| (scope, who, source))
                    .chain(inherited)
                    .collect()
            }
        }
    }

    pub fn admits(&self, who: Who, scope: Scope) -> bool {
        !self.is_private(scope)
            || self
                .reasons(scope)
                .iter()
                .any(|(_, holder, _)| *holder == who)
    }

    pub fn reads(&self, actor: Actor, scope: Scope) -> bool {
        let exists = !matches!(scope, Scope::Task(task) if self.tasks[task].deleted);
        exists
            && self.admits(Who::User(actor.user), scope)
            && actor
                .agent
                .is_none_or(|agent| self.admits(Who::Agent(agent), scope))
    }

    /// Whether the actor's user is a manager, whoever calls for them.
    pub fn user_manages(&self, actor: Actor, scope: Scope) -> bool {
        let owns = match scope {
            Scope::Task(task) => {
                self.tasks[task].responsible == actor.user
                    || self.tasks[task].creator == Some(actor.user)
            }
            Scope::Project(project) => self.projects[project].owner == actor.user,
            Scope::Personal(user) => user == actor.user,
        };
        self.reads(actor, scope) && (owns || actor.user < 2)
    }

    pub fn manages(&self, actor: Actor, scope: Scope) -> bool {
        actor.agent.is_none() && self.user_manages(actor, scope)
    }

    /// Whether `task` is `top` or hangs from it, by parents alone or by handoffs too.
    pub fn is_under(&self, task: usize, top: usize, handoffs: bool) -> bool {
        let above = [
            self.tasks[task].parent,
            self.tasks[task].handoff.filter(|_| handoffs),
        ];
        let reaches = |link: Link| matches!(link.to, Scope::Task(source) if self.is_under(source, top, handoffs));
        task == top || above.into_iter().flatten().any(reaches)
    }
}
