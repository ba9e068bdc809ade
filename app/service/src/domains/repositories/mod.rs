//! A project's Git repository: its settings and its token, and the mirror of its base branch.

mod check;
mod mirror;
mod save;
mod stored;

pub(crate) use mirror::fetch_branch;
pub use mirror::{Mirror, REMOTE_REF, fetch_pushed_branch, sweep_mirrors, update_mirror};
pub use save::{get_repository, remove_repository, save_repository};
pub(crate) use stored::Stored;
