//! Histories as a proptest strategy. A failing one shrinks until no step can be removed or made plainer.
//!
//! Proptest's own vectors try each removal once, which leaves the steps that only a later removal makes needless.

use std::cell::RefCell;

use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use crate::dice;
use crate::steps::{History, NewTask, Step};

#[derive(Debug, Default)]
pub struct Histories {
    progress: RefCell<dice::Progress>,
}

impl Strategy for Histories {
    type Tree = Shrinker;
    type Value = History;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let history = dice::history(runner, &mut self.progress.borrow_mut());
        Ok(Shrinker::new(history))
    }
}

pub struct Shrinker {
    /// The smallest history that is known to fail.
    failing: History,
    current: History,
    /// The attempts left in this round, last first.
    attempts: Vec<Attempt>,
    /// Whether this round has got anywhere, so that another is worth it.
    progressed: bool,
}

#[derive(Clone, Copy)]
enum Attempt {
    Remove {
        start: usize,
        length: usize,
    },
    /// Leaves a field of a new task unsaid.
    Unset {
        place: usize,
        unset: fn(&mut NewTask),
    },
}

const UNSETTERS: [fn(&mut NewTask); 5] = [
    |new| new.parent = None,
    |new| new.handoff = None,
    |new| new.project = None,
    |new| new.private = None,
    |new| new.assignee = None,
];

impl Attempt {
    /// To be taken from the end: long runs before short ones, and late steps before those that they depend on.
    fn round(steps: usize) -> Vec<Self> {
        let mut attempts = Vec::new();
        for place in 0..steps {
            attempts.extend(UNSETTERS.map(|unset| Self::Unset { place, unset }));
        }
        let mut length = 1;
        while length <= steps {
            let starts = (0..steps).step_by(length);
            attempts.extend(starts.map(|start| Self::Remove { start, length }));
            length *= 2;
        }
        attempts
    }

    fn on(self, history: &History) -> History {
        let mut smaller = history.clone();
        match self {
            Self::Remove { start, length } => {
                let end = history.len().min(start + length);
                smaller.drain(start.min(end)..end);
            }
            Self::Unset { place, unset } => {
                if let Some((_, Step::Create(_, new))) = smaller.get_mut(place) {
                    unset(new);
                }
            }
        }
        smaller
    }
}

impl Shrinker {
    fn new(history: History) -> Self {
        Self {
            failing: history.clone(),
            current: history,
            attempts: Vec::new(),
            progressed: false,
        }
    }

    fn next_attempt(&mut self) -> bool {
        loop {
            while let Some(attempt) = self.attempts.pop() {
                self.current = attempt.on(&self.failing);
                if self.current != self.failing {
                    return true;
                }
            }
            if !self.progressed {
                self.current = self.failing.clone();
                return false;
            }
            self.progressed = false;
            self.attempts = Attempt::round(self.failing.len());
        }
    }
}

impl ValueTree for Shrinker {
    type Value = History;

    fn current(&self) -> History {
        self.current.clone()
    }

    /// Proptest calls this when the current history has failed.
    fn simplify(&mut self) -> bool {
        self.failing = self.current.clone();
        self.progressed = true;
        self.next_attempt()
    }

    /// And this when it has passed.
    fn complicate(&mut self) -> bool {
        self.next_attempt()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prop_assert;
    use proptest::test_runner::TestError;

    use super::*;
    use crate::rules::World;

    fn seals_an_edge(history: &History) -> bool {
        let mut world = World::new();
        history.iter().any(|&(actor, step)| {
            if let Ok(next) = world.after(actor, step) {
                world = next;
            }
            let mut links = world.tasks.values().flat_map(|task| task.links());
            links.any(|link| link.sealed)
        })
    }

    #[test]
    fn a_shrunk_history_needs_each_of_its_steps() {
        let outcome = TestRunner::new(crate::config()).run(&Histories::default(), |history| {
            prop_assert!(!seals_an_edge(&history));
            Ok(())
        });
        let Err(TestError::Fail(_, history)) = outcome else {
            panic!("no history seals an edge");
        };
        assert!(seals_an_edge(&history));
        for place in 0..history.len() {
            let mut shorter = history.clone();
            shorter.remove(place);
            assert!(!seals_an_edge(&shorter), "step {place} of {history:?}");
        }
    }
}
