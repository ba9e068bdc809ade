//! A repository, and the request that saves it.

use macro_rules_attribute::apply;

use crate::connections::ProviderKey;
use crate::{CompanyId, Email, KeyRef, Line, Name, Patch, ProjectId, RepositoryId, Time};

/// No reply holds its token.
#[apply(Output!)]
pub struct Repository {
    /// It changes when the address does.
    pub id: RepositoryId,
    pub company_id: CompanyId,
    pub project_id: ProjectId,
    pub url: String,
    /// The branch that checkouts start from.
    pub base_branch: String,
    pub username: Option<String>,
    pub has_token: bool,
    /// Null stands for the name of the agent that commits.
    pub commit_name: Option<String>,
    /// Null stands for an address that takes no mail.
    pub commit_email: Option<String>,
    /// Whether the branches of open work are pushed without a click.
    pub auto_push: bool,
    /// Why the last fetch failed, until one succeeds.
    pub fetch_error: Option<String>,
    pub created_at: Time,
    pub updated_at: Time,
}

pub type RepositoryUrl = Line<2000>;
pub type BranchName = Line<200>;
pub type GitToken = ProviderKey;

/// Replaces every setting but the token.
#[apply(Input!)]
pub struct SaveRepository {
    pub id: KeyRef,
    pub company_id: Option<CompanyId>,
    /// An `https://` address, or a path under a folder that the operator has listed.
    pub url: RepositoryUrl,
    /// Defaults to the remote's default branch.
    pub base_branch: Option<BranchName>,
    /// Sent with the token. Most hosts accept any name.
    pub username: Option<Name>,
    /// An access token or a password. Left out, the stored one is kept unless the address changes. Null removes it.
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub token: Patch<GitToken>,
    /// Defaults to the name of the agent that commits.
    pub commit_name: Option<Name>,
    /// Defaults to an address that takes no mail.
    pub commit_email: Option<Email>,
    /// Whether the branches of open work are pushed without a click. Defaults to true.
    pub auto_push: Option<bool>,
}
