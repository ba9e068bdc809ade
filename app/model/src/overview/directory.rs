//! The directory that every page needs.

use crate::accounts::User;
use crate::companies::{Company, PrivacyMode, Role};
use crate::issues::Visibility;
use crate::overview::SidebarBadges;
use crate::{Name, ProjectId, Subject};
use macro_rules_attribute::apply;

pub const MAX_BADGE_COUNT: i64 = 100;

#[apply(Input!)]
#[derive(Default)]
pub struct GetWorkspace {
    /// A company's id or task prefix. Left out, it is the first company that you joined.
    pub company: Option<Name>,
}

#[apply(Output!)]
pub struct Workspace {
    pub user: User,
    pub role: Role,
    pub company: Company,
    pub companies: Vec<Company>,
    pub directory: Vec<DirectoryEntry>,
    pub projects: Vec<ProjectEntry>,
    pub badges: SidebarBadges,
    /// How many things wait for you. It stops counting at 100.
    pub waiting: i64,
    pub privacy_mode: PrivacyMode,
    /// Whether this server runs local agents without a sandbox.
    pub sandbox_off: bool,
}

/// A person or an agent. Those who have left stay listed, because old work still names them.
#[apply(Output!)]
pub struct DirectoryEntry {
    pub subject: Subject,
    pub name: String,
    pub active: bool,
}

#[apply(Output!)]
pub struct ProjectEntry {
    pub id: ProjectId,
    pub name: String,
    pub visibility: Visibility,
    pub archived: bool,
    /// Whether you may share, open and delete it.
    pub managed: bool,
}
