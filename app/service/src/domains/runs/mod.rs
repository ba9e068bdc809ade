//! Runs: what wakes an agent, the queue that starts it, and the records that it leaves.

mod agent_status;
mod answering;
mod background;
mod briefing;
mod by_hand;
mod checkout;
mod claimed;
mod closing;
mod ending;
mod enqueuing;
mod export;
mod folders;
mod going_on;
mod homes;
mod kept;
mod launch;
mod lifting;
mod list;
mod log;
mod network;
mod plain_text;
pub mod queue;
mod rate_limits;
mod records;
mod refusal;
mod restarting;
mod retention;
mod speaking;
mod starting;
mod subscriber;
mod timeline;
mod upkeep;
mod wakes;
mod working_copy;
mod workspaces;
mod writes;

pub use briefing::Briefing;
pub(crate) use briefing::section;
pub(crate) use by_hand::try_again;
pub use by_hand::{cancel_run, finish_run, invoke_heartbeat, wake_agent};
pub use checkout::{checkout_issue, release_issue};
pub use claimed::Claimed;
pub use ending::{Ending, Outlook};
pub use export::TrainingExport;
pub(crate) use folders::record_branch_update;
pub use homes::{Home, Session, sweep_homes};
pub(crate) use launch::resolve as resolve_launch;
pub use launch::{
    AcpLaunch, AcpProgram, CommandLine, Conditions, HttpLaunch, Launch, ProcessLaunch,
};
pub(crate) use list::runs_in;
pub use list::{
    get_active_run, get_run, list_issue_live_runs, list_issue_runs, list_live_runs,
    list_run_issues, list_runs,
};
pub(crate) use log::log_lines;
pub use log::{get_run_log, get_run_output, get_run_transcript};
pub use records::list_run_events;
pub(crate) use retention::erase_runs_of;
pub use retention::{erase_ended_runs, expire_run_logs};
pub(crate) use subscriber::on_events;
pub use timeline::get_timeline;
pub use upkeep::keep_up;
pub use working_copy::WorkingCopy;
pub(crate) use workspaces::{Secrets as WorkspaceSecrets, display_name, open_workspace};
pub use workspaces::{
    WorkspaceDownload, get_execution_workspace, get_operation_log, list_execution_workspaces,
    list_run_operations, list_workspace_files, list_workspace_operations,
    update_execution_workspace,
};
