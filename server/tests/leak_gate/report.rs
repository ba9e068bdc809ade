//! Collects what the gate finds, so that one run shows all of it.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

/// For each request, its problems, and who met each one.
#[derive(Default)]
pub struct Report(BTreeMap<String, BTreeMap<String, Vec<String>>>);

impl Report {
    pub fn add(&mut self, request: impl Display, who: impl Display, problem: impl Display) {
        let problems = self.0.entry(request.to_string()).or_default();
        let callers = problems.entry(problem.to_string()).or_default();
        callers.push(who.to_string());
    }

    #[track_caller]
    pub fn assert_empty(&self) {
        assert!(
            self.0.is_empty(),
            "{self}\nFix the leak or the probe. A deliberate disclosure belongs in disclosures.rs and docs/privacy.md."
        );
    }
}

impl Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (request, problems) in &self.0 {
            writeln!(formatter, "\n{request}")?;
            for (problem, callers) in problems {
                writeln!(formatter, "  {problem}")?;
                writeln!(
                    formatter,
                    "    for {} ({} in all)",
                    callers[0],
                    callers.len()
                )?;
            }
        }
        Ok(())
    }
}
