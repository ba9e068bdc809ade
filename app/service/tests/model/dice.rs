//! Turns random numbers into a step that has a fair chance of being allowed.

use crate::rules::{AGENTS, Actor, PROJECTS, Scope, USERS, Who, World};
use crate::steps::{Edit, NewTask, ProjectEdit, Step};

const MAX_TASKS: usize = 9;

/// Each user alone, and each agent for an admin and for a member.
pub fn actors() -> Vec<Actor> {
    let pairs = (0..AGENTS).flat_map(|agent| {
        [1, 2 + agent].map(|user| Actor {
            user,
            agent: Some(agent),
        })
    });
    (0..USERS)
        .map(|user| Actor { user, agent: None })
        .chain(pairs)
        .collect()
}

pub struct Dice(pub u128);

impl Dice {
    fn roll(&mut self, sides: usize) -> usize {
        let face = self.0 % sides as u128;
        self.0 /= sides as u128;
        face as usize
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        items.get(self.roll(items.len().max(1))).copied()
    }

    fn percent(&mut self, chance: usize) -> bool {
        self.roll(100) < chance
    }

    fn who(&mut self) -> Who {
        let face = self.roll(USERS + AGENTS);
        face.checked_sub(USERS).map_or(Who::User(face), Who::Agent)
    }

    /// Mostly one that passes `fits`.
    fn prefer<T: Copy>(&mut self, items: &[T], fits: impl Fn(T) -> bool) -> Option<T> {
        let fitting: Vec<_> = items.iter().copied().filter(|item| fits(*item)).collect();
        if self.percent(80) && !fitting.is_empty() {
            self.pick(&fitting)
        } else {
            self.pick(items)
        }
    }

    fn task_for(&mut self, world: &World, actor: Actor, chance: usize) -> Option<usize> {
        let all = Vec::from_iter(0..world.tasks.len());
        self.prefer(&all, |task| world.reads(actor, Scope::Task(task)))
            .filter(|_| self.percent(chance))
    }

    pub fn step(&mut self, world: &World) -> (Actor, Step) {
        let live: Vec<_> = (0..world.tasks.len())
            .filter(|task| !world.tasks[*task].deleted)
            .collect();
        if live.len() < 3 || (live.len() < MAX_TASKS && self.percent(25)) {
            let actor = self.pick(&actors()).unwrap();
            return (actor, Step::Create(self.new_task(world, actor)));
        }
        let on_project = self.percent(18);
        let index = if on_project {
            self.roll(PROJECTS)
        } else {
            self.pick(&live).unwrap()
        };
        let scope = if on_project {
            Scope::Project(index)
        } else {
            Scope::Task(index)
        };
        let actor = self
            .prefer(&actors(), |actor| world.manages(actor, scope))
            .unwrap();
        if on_project {
            let flip = ProjectEdit::Private(!world.is_private(scope));
            let edits = [
                flip,
                flip,
                ProjectEdit::Add(self.who()),
                ProjectEdit::Remove(self.who()),
            ];
            return (actor, Step::Project(index, self.pick(&edits).unwrap()));
        }
        (actor, Step::Task(index, self.edit(world, actor, index)))
    }

    fn new_task(&mut self, world: &World, actor: Actor) -> NewTask {
        NewTask {
            parent: self.task_for(world, actor, 55),
            handoff: self.task_for(world, actor, 30),
            project: [None, None, Some(None), Some(Some(self.roll(PROJECTS)))][self.roll(4)],
            private: [None, None, Some(false), Some(true), Some(true)][self.roll(5)],
            assignee: self.percent(40).then(|| self.who()),
        }
    }

    fn edit(&mut self, world: &World, actor: Actor, index: usize) -> Edit {
        let task = &world.tasks[index];
        match self.roll(20) {
            0..=5 => Edit::Private(!task.private),
            6..=9 => Edit::Parent(self.task_for(world, actor, 70)),
            10..=11 => Edit::Project(self.percent(60).then(|| self.roll(PROJECTS))),
            12 => Edit::Assignee(self.percent(75).then(|| self.who())),
            13 => Edit::Responsible(self.roll(USERS)),
            14 if task.links().any(|link| link.sealed) => Edit::Unseal,
            15 if task.handoff.is_some() => Edit::CutHandoff,
            14..=16 => Edit::Share(self.who()),
            17..=18 => {
                let (who, source) = self
                    .pick(&Vec::from_iter(task.grants.clone()))
                    .unwrap_or((self.who(), "explicit"));
                Edit::Revoke(who, source)
            }
            _ => Edit::Delete,
        }
    }
}
