//! The ledger of an agent's configurations.

use macro_rules_attribute::apply;
use serde_json::Value;

use crate::{
    AgentId, ApprovalId, Bounded, CompanyId, ConfigRevisionId, Cursor, KeyRef, Limit, Offset,
    Prose, RunId, Time,
};

pub type Reason = Prose<2000>;
pub type RevisionNumber = Bounded<0, { i32::MAX }>;

choice! {
    RevisionSource in "revision_source" {
        Create = "create" "Created",
        Patch = "patch" "Edited",
        Permissions = "permissions" "Permissions changed",
        Rollback = "rollback" "Rolled back",
        Resubmit = "resubmit" "Resubmitted",
    }
}

#[apply(Output!)]
pub struct ConfigRevision {
    pub id: ConfigRevisionId,
    pub company_id: CompanyId,
    pub agent_id: AgentId,
    pub revision_number: i32,
    pub source: RevisionSource,
    /// Null unless you can read the run that gave it, and the approval of the hire that it was given for.
    pub reason: Option<String>,
    pub run_id: Option<RunId>,
    /// The approval that it was made for, if you can read its reason.
    pub hire_approval_id: Option<ApprovalId>,
    pub created_by_agent_id: Option<AgentId>,
    pub created_by_user_id: Option<String>,
    pub on_behalf_of_user_id: Option<String>,
    /// The revision that a rollback restored.
    pub rolled_back_from_revision_id: Option<ConfigRevisionId>,
    pub rolled_back_from_revision_number: Option<i32>,
    pub changed_keys: Vec<String>,
    /// Down to the leaves, such as `adapterConfig.env.TOKEN`. The only sign that a secret changed.
    pub changed_paths: Vec<String>,
    /// Empty in revision 1.
    pub before_config: Value,
    pub after_config: Value,
    pub created_at: Time,
}

#[apply(Input!)]
pub struct ListRevisions {
    pub id: KeyRef,
    pub company_id: Option<CompanyId>,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

/// Names one revision of one agent.
#[apply(Input!)]
pub struct RevisionPath {
    pub id: KeyRef,
    pub company_id: Option<CompanyId>,
    pub revision_id: ConfigRevisionId,
}

#[apply(Input!)]
pub struct RollBack {
    pub id: KeyRef,
    pub company_id: Option<CompanyId>,
    pub revision_id: ConfigRevisionId,
    pub reason: Option<Reason>,
    /// Refuses the rollback if the agent has moved on from this revision.
    pub expected_revision: Option<RevisionNumber>,
}

#[apply(Input!)]
pub struct DiffConfig {
    pub id: KeyRef,
    pub company_id: Option<CompanyId>,
    /// Defaults to the revision before `to`. 0 stands for no configuration at all.
    pub from: Option<RevisionNumber>,
    /// Defaults to the latest revision.
    pub to: Option<RevisionNumber>,
}

#[apply(Output!)]
pub struct ConfigDiff {
    pub from: i32,
    pub to: i32,
    pub changes: Vec<FieldChange>,
}

#[apply(Output!)]
pub struct FieldChange {
    pub path: Vec<String>,
    /// Null where the field was absent.
    pub from: Value,
    pub to: Value,
    /// Both values are then masked, but they differ.
    pub secret: bool,
    /// For long text: the words that stayed, went and came.
    pub words: Vec<TextSpan>,
}

#[apply(Output!)]
pub struct TextSpan {
    pub kind: SpanKind,
    pub text: String,
}

choice! {
    SpanKind {
        Kept = "kept" "Kept",
        Removed = "removed" "Removed",
        Added = "added" "Added",
    }
}
