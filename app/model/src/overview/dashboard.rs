//! What the dashboard shows.

use chrono::NaiveDate;
use macro_rules_attribute::apply;

use super::{AgentTotals, Attention, Progress, RunDay};
use crate::Time;
use crate::costs::{BudgetPolicy, CostSummary};
use crate::issues::IssueEdge;
use crate::runs::Run;

/// A task that is in progress or in review has stalled once it has not changed for this long.
pub const DAYS_UNTIL_STALLED: i32 = 3;

/// The state of the work that you can read. Each list holds only its first few.
#[apply(Output!)]
pub struct Overview {
    /// What waits for you.
    pub attention: Attention,
    /// The runs under way, newest first.
    pub runs: Vec<Run>,
    /// The tasks that those runs are on.
    pub tasks_of_runs: Vec<IssueEdge>,
    /// The tasks in progress that have not stalled, the last changed first.
    pub under_way: Vec<DatedTask>,
    /// The tasks that were finished this week, the last changed first.
    pub finished: Vec<DatedTask>,
    /// The tasks that are blocked or have stalled, the longest unchanged first.
    pub stalled: Vec<DatedTask>,
    /// The first of the last seven days, in UTC.
    pub week_start: NaiveDate,
    /// How many done tasks have changed since `weekStart`.
    pub done_this_week: i64,
    pub progress: Progress,
}

#[apply(Output!)]
pub struct DatedTask {
    pub issue: IssueEdge,
    /// When it was finished, or else when it last changed.
    pub at: Time,
}

/// The whole company's runs and spending, which count private work too.
#[apply(Output!)]
pub struct Trends {
    pub agents: AgentTotals,
    /// The last 14 days, oldest first.
    pub run_activity: Vec<RunDay>,
    /// This month's.
    pub spending: CostSummary,
    /// The budgets that are nearly used up, or reached.
    pub strained_budgets: Vec<BudgetPolicy>,
}
