//! Who reads a private task, and why.

use macro_rules_attribute::apply;

use crate::agents::SteeringChange;
use crate::issues::Visibility;
use crate::{
    CompanyId, GrantId, IssueId, IssueRef, KeyRef, Moment, Patch, ProjectId, SubjectType, Time,
    UserId,
};

choice! {
    AccessSource in "access_source" {
        Owner = "owner" "Owner",
        Assignee = "assignee" "Assignee",
        Assignment = "assignment" "Granted by assignment",
        Explicit = "explicit" "Shared",
        Project = "project" "Project member",
    }
}

impl AccessSource {
    /// Whether the reason is a grant, which can be revoked, rather than a role, which must change.
    pub fn is_grant(self) -> bool {
        matches!(self, Self::Assignment | Self::Explicit)
    }
}

/// One reason why one subject reads a task.
#[apply(Output!)]
pub struct AccessGrant {
    pub id: GrantId,
    /// The task on which the reason is held; null if it is held on a project.
    pub issue_id: Option<IssueId>,
    pub project_id: Option<ProjectId>,
    /// That task's identifier, or that project's name.
    pub scope_name: String,
    pub subject_type: SubjectType,
    pub subject_id: String,
    pub subject_display_name: String,
    pub source: AccessSource,
    pub inherited: bool,
    pub granted_by_user_id: Option<String>,
    /// For an agent, the person whose trust the reason rests on.
    pub sponsor_user_id: Option<String>,
    /// Whether it does not count, because someone other than the sponsor has changed the agent's steering.
    pub suspended: bool,
    pub created_at: Time,
    pub expires_at: Option<Time>,
    pub revoked_at: Option<Time>,
}

#[apply(Input!)]
pub struct ShareIssue {
    pub id: IssueRef,
    pub subject_type: SubjectType,
    pub subject_id: UserId,
    /// When the grant ends. On an active grant, a time moves its end and `null` removes it.
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub expires_at: Patch<Moment>,
}

#[apply(Input!)]
pub struct RevokeGrant {
    pub id: IssueRef,
    pub grant_id: GrantId,
}

#[apply(Input!)]
pub struct RemoveAccess {
    pub id: IssueRef,
    pub subject_type: SubjectType,
    pub subject_id: UserId,
}

#[apply(Input!)]
pub struct RemoveProjectAccess {
    pub id: KeyRef,
    pub company_id: Option<CompanyId>,
    pub subject_type: SubjectType,
    pub subject_id: UserId,
}

choice! {
    /// A handoff source counts as a parent.
    PublishBlocker {
        Project = "project" "project",
        Parent = "parent" "parent task",
    }
}

#[apply(Output!)]
#[derive(Copy)]
pub struct PrivacyConstraints {
    pub public_blocked_by: Option<PublishBlocker>,
    pub leaves_personal_project: bool,
}

/// Everything that the sharing panel shows.
#[apply(Output!)]
pub struct Sharing {
    pub visibility: Visibility,
    pub grants: Vec<AccessGrant>,
    /// Grants on an open task, which count again if it turns private.
    pub dormant_grants: Vec<AccessGrant>,
    /// For each agent with a suspended reason, the last change of its steering.
    pub suspensions: Vec<SteeringChange>,
    /// Whether access also flows from work that you cannot read.
    pub others_inherit: bool,
    /// Whether a seal keeps out the readers of the work above. `inheritAccess` lifts it.
    pub sealed: bool,
    /// Whether the run of another task created this one. `handoffFromId: null` cuts that edge.
    pub handed_off: bool,
    pub constraints: PrivacyConstraints,
}
