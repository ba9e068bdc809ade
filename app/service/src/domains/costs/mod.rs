//! What agents spend. Company-wide figures count private work, and name nothing but agents and days.

/// The `Usage` in a query's row.
macro_rules! usage_of {
    ($row:ident) => {
        Usage {
            cost_cents: $row.cost_cents,
            has_unmetered: $row.has_unmetered,
            input_tokens: $row.input_tokens,
            cached_input_tokens: $row.cached_input_tokens,
            output_tokens: $row.output_tokens,
        }
    };
}

mod budgets;
mod rankings;
mod recording;
mod report;
mod stops;
mod subscriber;
mod summaries;

pub(crate) use budgets::open_incidents;
pub use budgets::{
    get_budget_overview, resolve_budget_incident, set_agent_budget, set_company_budget,
};
pub use rankings::{list_costs_by_issue, list_costs_by_model, list_costs_by_project};
pub(crate) use recording::{ModelCall, record_model_call};
pub use report::report_cost;
pub(crate) use stops::update_stale_stops;
pub(crate) use subscriber::on_events;
pub use summaries::{get_cost_summary, get_issue_costs, list_costs_by_agent};
pub(crate) use summaries::{of_small_tree, of_tasks};
