//! Runs: what wakes an agent, the queue that starts it, and the records that it leaves.

mod agent_status;
mod briefing;
mod by_hand;
mod checkout;
mod claimed;
mod closing;
mod ending;
mod export;
mod folders;
mod launch;
mod list;
mod log;
pub mod queue;
mod records;
mod refusal;
mod retention;
mod starting;
mod subscriber;
mod upkeep;
mod wakes;
mod workspaces;

pub use briefing::Briefing;
pub use by_hand::{cancel_run, finish_run, invoke_heartbeat, wake_agent};
pub use checkout::{checkout_issue, release_issue};
pub use ending::Ending;
pub use export::TrainingExport;
pub(crate) use launch::resolve as resolve_launch;
pub use launch::{HttpLaunch, Launch, ProcessLaunch};
pub(crate) use list::runs_in;
pub use list::{
    get_active_run, get_run, list_issue_live_runs, list_issue_runs, list_live_runs,
    list_run_issues, list_runs,
};
pub(crate) use log::log_lines;
pub use log::{get_run_log, get_run_output, get_run_transcript};
pub use records::list_run_events;
pub use retention::expire_run_logs;
pub(crate) use subscriber::on_events;
pub use upkeep::keep_up;
pub use workspaces::{
    get_execution_workspace, get_operation_log, list_execution_workspaces, list_run_operations,
    list_workspace_operations, update_execution_workspace,
};
