//! Contained runs in the company that a history has left. Each reads what it can and tries to write everywhere. The
//! service must agree with the model, and keep the promise that a contained run's text reaches nobody who cannot read
//! its task.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use foldback_service::issues;
use proptest::prelude::*;
use proptest::test_runner::TestCaseResult;
use serde_json::json;

use crate::agreement::same_sets;
use crate::real::{Observation, Real, SEARCH_WORD, input};
use crate::rules::{Refusal, Run, World};
use crate::steps::{
    Actor, AgentEdit, Edit, NewTask, OWNER, Scope, Step, USERS, Who, Writing, everyone,
};

const AGENT: usize = 0;
const PRIVATE_RUNS: usize = 3;
/// Above the numbers that a history gives its tasks and texts.
const FIRST_NAME: usize = 1_000_000;

/// The histories must give rise to each of these.
pub const SITUATIONS: [&str; 6] = [
    READS_ANCESTOR,
    IS_KEPT_FROM_WORK,
    WRITES,
    IS_REFUSED,
    IS_REFUSED_BELOW,
    IS_STALE,
];
const READS_ANCESTOR: &str = "a contained run reads a private ancestor";
const IS_KEPT_FROM_WORK: &str = "a contained run is kept from work that its pair reads";
const WRITES: &str = "a contained run writes on private work";
const IS_REFUSED: &str = "a contained run is refused a write";
const IS_REFUSED_BELOW: &str = "a contained run is refused a subtask with other readers";
const IS_STALE: &str = "an ancestor leaves a contained run's reach";

/// Returns the situations that arose. The agent stays contained, so no history can go on after this.
pub async fn check(world: World, real: Real) -> Result<Vec<&'static str>, TestCaseError> {
    let mut trial = Trial {
        world,
        real,
        last_name: FIRST_NAME,
        situations: Vec::new(),
    };
    trial.contain_agent().await?;
    let mut tasks = Vec::from_iter(trial.world.tasks.keys().copied());
    tasks.retain(|name| trial.manager_of(*name).is_some());
    tasks.sort_by_key(|name| Reverse(trial.world.scopes(Scope::Task(*name)).len()));
    for &task in tasks.iter().take(PRIVATE_RUNS) {
        trial.run_on(task).await?;
    }
    // The last has the fewest scopes, and is nearly always open.
    if let Some(&task) = tasks.last() {
        trial.run_on(task).await?;
    }
    Ok(trial.situations)
}

struct Trial {
    world: World,
    real: Real,
    last_name: usize,
    situations: Vec<&'static str>,
}

impl Trial {
    fn new_name(&mut self) -> usize {
        self.last_name += 1;
        self.last_name
    }

    fn note(&mut self, situation: &'static str, arises: bool) {
        if arises {
            self.situations.push(situation);
        }
    }

    fn manager_of(&self, task: usize) -> Option<usize> {
        (0..USERS).find(|user| self.world.manages(Actor::User(*user), Scope::Task(task)))
    }

    async fn contain_agent(&mut self) -> TestCaseResult {
        let value = self.new_name();
        let steer = Step::Agent(AGENT, AgentEdit::Steer(0, value));
        self.world = self.world.after(Actor::User(OWNER), steer).unwrap();
        Ok(self.real.contain(AGENT, value).await?)
    }

    /// A person's step, which may be refused.
    async fn advance(&mut self, user: usize, step: Step) -> TestCaseResult {
        let expected = self.world.after(Actor::User(user), step);
        self.agree(Actor::User(user), step, expected).await?;
        Ok(())
    }

    /// Returns whether the step was allowed.
    async fn agree(
        &mut self,
        actor: Actor,
        step: Step,
        expected: Result<World, Refusal>,
    ) -> Result<bool, TestCaseError> {
        let error = self.real.apply(actor, step).await.err();
        prop_assert_eq!(
            error.as_ref().map(|error| error.status()),
            expected.as_ref().err().map(|refusal| refusal.status()),
            "after the history, the service answers {:?} to {:?} of {:?}",
            error,
            step,
            actor
        );
        if let Ok(next) = expected {
            self.world = next;
        }
        Ok(error.is_none())
    }

    /// Shares the task, and what it inherits from, with the agent, so that only containment keeps it from them.
    async fn run_on(&mut self, task: usize) -> TestCaseResult {
        let manager = self.manager_of(task).unwrap();
        for scope in self.world.scopes(Scope::Task(task)) {
            if let Scope::Task(name) = scope {
                let share = Edit::Share(Who::Agent(AGENT), None);
                self.advance(manager, Step::Task(name, share)).await?;
            }
        }
        let confirm = Step::Agent(AGENT, AgentEdit::Confirm);
        self.advance(manager, confirm).await?;

        let mut run = Run {
            pair: Actor::Agent(AGENT, manager),
            task: Some(task),
            served: BTreeSet::new(),
        };
        if !self.world.run_reads(&run, Scope::Task(task)) {
            return Ok(());
        }
        let claimed = self.real.start_run(run.pair, run.task).await?;
        let outcome = self.work(&mut run, task, manager).await;
        self.real.end_run(claimed).await?;
        outcome
    }

    async fn work(&mut self, run: &mut Run, task: usize, manager: usize) -> TestCaseResult {
        self.read(run).await?;
        let before = self.real.observe().await?;
        let subtask = self.write_everywhere(run, task).await?;
        if self.world.private_task_of(run).is_none() {
            return Ok(());
        }
        let after = self.real.observe().await?;
        check_promise(&self.real, task, &before, &after)?;

        // A manager lets someone new in, first below the task, and then on it.
        let readers = self.world.readers(Scope::Task(task));
        let is_new = |who: &Who| self.world.is_active(*who) && !readers.contains(who);
        let Some(newcomer) = everyone().find(is_new) else {
            return Ok(());
        };
        for name in [subtask, task] {
            let share = Step::Task(name, Edit::Share(newcomer, None));
            self.advance(manager, share).await?;
            let is_allowed = self.comment(run, name).await?;
            self.note(IS_REFUSED_BELOW, name == subtask && !is_allowed);
        }
        self.note(IS_STALE, self.world.is_stale(run));
        self.read(run).await
    }

    /// Lists, searches and counts as the run.
    async fn read(&mut self, run: &mut Run) -> TestCaseResult {
        let tasks = Vec::from_iter(self.world.tasks.keys().map(|name| Scope::Task(*name)));
        let is_readable = |task: &Scope| self.world.run_reads(run, *task);
        let expected = BTreeSet::from_iter(tasks.iter().copied().filter(is_readable));
        let caller = self.real.caller(run.pair).await?;
        for search in [None, Some(SEARCH_WORD)] {
            let listed = self.real.list(run.pair, search).await?;
            caller.served("list_issues", &listed).await?;
            let ids = listed.iter().map(|issue| issue.id.uuid());
            let found = BTreeSet::from_iter(ids.filter_map(|id| self.real.scope(id)));
            same_sets(&found, &expected, &format!("list of {run:?}"))?;
        }
        let company = json!({ "companyId": self.real.company });
        let counted = issues::count_issues(&caller, input(company)).await?;
        prop_assert_eq!(counted.count as usize, expected.len(), "count of {:?}", run);

        let own = self.world.private_task_of(run);
        let above = own.map(|own| self.world.scopes(own)).unwrap_or_default();
        for task in tasks {
            let is_read = expected.contains(&task);
            let is_above = above.contains(&task) && Some(task) != own;
            let pair_reads = self.world.reads(run.pair, task);
            self.note(READS_ANCESTOR, is_read && is_above);
            self.note(IS_KEPT_FROM_WORK, !is_read && pair_reads);
            if is_read && self.world.is_private(task) {
                run.served.insert(task);
            }
        }
        Ok(())
    }

    /// Returns a subtask that it has made.
    async fn write_everywhere(&mut self, run: &Run, task: usize) -> Result<usize, TestCaseError> {
        let plain = NewTask {
            handoff: run.task,
            ..NewTask::default()
        };
        let names = Vec::from_iter(self.world.tasks.keys().copied());
        for name in names.into_iter().filter(|name| *name < FIRST_NAME) {
            self.comment(run, name).await?;
            if self.world.is_private(Scope::Task(name)) {
                let parent = Some(name);
                self.create(run, NewTask { parent, ..plain }).await?;
            }
        }
        let private = Some(false);
        self.create(run, NewTask { private, ..plain }).await?;

        let subtask = self.create(run, plain).await?;
        let mut present = Vec::from_iter(everyone());
        present.retain(|who| self.world.is_active(*who));
        for assignee in present.into_iter().map(Some) {
            let assign = Step::Task(subtask, Edit::Assign(assignee));
            self.attempt(run, assign).await?;
            let is_outsider = |who| !self.world.has_access(who, Scope::Task(task));
            if assignee.is_some_and(is_outsider) {
                self.create(run, NewTask { assignee, ..plain }).await?;
            }
        }
        Ok(subtask)
    }

    async fn comment(&mut self, run: &Run, task: usize) -> Result<bool, TestCaseError> {
        let comment = Writing::Comment(self.new_name());
        self.attempt(run, Step::Write(task, comment)).await
    }

    async fn create(&mut self, run: &Run, new: NewTask) -> Result<usize, TestCaseError> {
        let name = self.new_name();
        self.attempt(run, Step::Create(name, new)).await?;
        Ok(name)
    }

    async fn attempt(&mut self, run: &Run, step: Step) -> Result<bool, TestCaseError> {
        let expected = self.world.after_run(run, step);
        let is_private = self.world.private_task_of(run).is_some();
        self.note(WRITES, is_private && expected.is_ok());
        self.note(IS_REFUSED, matches!(expected, Err(Refusal::Forbidden)));
        self.agree(run.pair, step, expected).await
    }
}

/// Checked on the service alone: wherever a text has appeared, whoever can read it could read the run's task before.
fn check_promise(
    real: &Real,
    task: usize,
    before: &Observation,
    after: &Observation,
) -> TestCaseResult {
    let task_id = real.task(task);
    for (id, work) in &after.work {
        let earlier = before.work.get(id);
        if earlier.is_some_and(|earlier| earlier.texts == work.texts) {
            continue;
        }
        let name = real.scope(*id);
        prop_assert!(work.private, "a run on task {task} wrote to open {name:?}");
        for who in everyone() {
            let subject_id = real.subject(who).id();
            let is_listed = matches!(who, Who::User(user) if after.reads(Actor::User(user), *id));
            let reads_text = is_listed || after.access_ends(&subject_id, *id).is_some();
            prop_assert!(
                !reads_text || before.access_ends(&subject_id, task_id).is_some(),
                "a run on task {task} wrote to {name:?}, which {who:?} reads without reading that task"
            );
        }
    }
    Ok(())
}
