//! Counts what the histories exercised, so that the test cannot pass by being refused everything.

use std::collections::BTreeMap;

use crate::containment;
use crate::kinds::Kind;
use crate::rules::World;
use crate::situations::situations;
use crate::steps::{Actor, Step};

/// Of each kind of step, this many must change something, and at least a quarter of those tried.
pub const MIN_SUCCESSES: usize = 3;

#[derive(Default)]
pub struct Coverage {
    tried: BTreeMap<Kind, usize>,
    succeeded: BTreeMap<Kind, usize>,
    situations: BTreeMap<&'static str, usize>,
}

impl Coverage {
    pub fn record(&mut self, history: &[(Actor, Step)]) {
        let mut world = World::new();
        for &(actor, step) in history {
            let outcome = world.after(actor, step);
            for (name, arises) in situations(&world, actor, step, &outcome) {
                *self.situations.entry(name).or_default() += usize::from(arises);
            }
            *self.tried.entry(Kind::of(step)).or_default() += 1;
            if let Ok(next) = outcome {
                *self.succeeded.entry(Kind::of(step)).or_default() += usize::from(next != world);
                world = next;
            }
        }
    }

    pub fn record_runs(&mut self, arisen: &[&str]) {
        for name in containment::SITUATIONS {
            let count = arisen.iter().filter(|other| **other == name).count();
            *self.situations.entry(name).or_default() += count;
        }
    }

    pub fn assert_enough(&self) {
        let mut gaps = Vec::new();
        for (kind, _) in Kind::WEIGHTED {
            let tried = self.tried.get(&kind).copied().unwrap_or_default();
            let succeeded = self.succeeded.get(&kind).copied().unwrap_or_default();
            let line = format!("{kind:?}: {succeeded} of {tried} succeeded");
            println!("{line}");
            if succeeded < MIN_SUCCESSES.max(tried / 4) {
                gaps.push(line);
            }
        }
        for (name, count) in &self.situations {
            let line = format!("{name}: {count} times");
            println!("{line}");
            if *count == 0 {
                gaps.push(line);
            }
        }
        assert!(gaps.is_empty(), "the histories cover too little: {gaps:#?}");
    }
}
