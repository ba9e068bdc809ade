//! How far a set of tasks has come.

use std::collections::BTreeMap;

use macro_rules_attribute::apply;

use crate::Choice;
use crate::issues::IssueStatus;
use crate::projects::Project;

/// How many tasks that you can read have each status. A status that none has is left out.
#[apply(Output!)]
#[derive(Default)]
pub struct Progress {
    pub by_status: BTreeMap<IssueStatus, i64>,
}

impl Progress {
    pub fn count(&self, status: IssueStatus) -> i64 {
        self.by_status.get(&status).copied().unwrap_or_default()
    }

    pub fn unfinished(&self) -> i64 {
        let statuses = IssueStatus::ALL.iter().filter(|status| !status.is_closed());
        statuses.map(|status| self.count(*status)).sum()
    }

    /// All but the cancelled tasks, which are no longer work to do.
    pub fn planned(&self) -> i64 {
        self.unfinished() + self.count(IssueStatus::Done)
    }

    /// Rounded down, so that 100 means that nothing is left.
    pub fn percent_done(&self) -> i64 {
        self.count(IssueStatus::Done) * 100 / self.planned().max(1)
    }
}

#[apply(Output!)]
pub struct ProjectProgress {
    /// In a list, its description is cut to 200 characters.
    pub project: Project,
    pub progress: Progress,
    /// Whether you may share, open and delete it.
    pub can_manage: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cancelled_tasks_do_not_hold_progress_back() {
        let counts = [
            (IssueStatus::Done, 2),
            (IssueStatus::Blocked, 1),
            (IssueStatus::Cancelled, 7),
        ];
        let progress = Progress {
            by_status: counts.into(),
        };
        assert_eq!(progress.percent_done(), 66);
        assert_eq!(Progress::default().percent_done(), 0);
    }
}
