//! What agents spend. Company-wide figures count private work, and name nothing but agents and days.

mod budgets;
mod report;
mod stops;
mod subscriber;
mod summaries;

pub(crate) use budgets::open_incidents;
pub use budgets::{
    get_budget_overview, resolve_budget_incident, set_agent_budget, set_company_budget,
};
pub use report::report_cost;
pub(crate) use stops::update_stale_stops;
pub(crate) use subscriber::on_events;
pub use summaries::{get_cost_summary, get_issue_costs, list_costs_by_agent};
pub(crate) use summaries::{of_small_tree, of_tasks};
