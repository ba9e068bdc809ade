//! Reading and changing the workspaces that runs work in, and the record of what was done to them.

mod files;
mod folder;
mod operations;
mod reading;
mod secrets;
mod update;

pub use files::{WorkspaceDownload, list_workspace_files};
pub(crate) use folder::display_name;
pub use operations::{get_operation_log, list_run_operations, list_workspace_operations};
pub(crate) use reading::open as open_workspace;
pub use reading::{get_execution_workspace, list_execution_workspaces};
pub(crate) use secrets::Secrets;
pub(super) use secrets::secrets_given_in;
pub use update::update_execution_workspace;
