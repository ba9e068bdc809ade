//! What each reply gives away. A run may quote whatever it is served, so its readers must be able to read the same.
//!
//! The operation table takes only replies that implement [`Discloses`], so a new one cannot be forgotten.

use std::collections::BTreeSet;

use uuid::Uuid;

use crate::accounts::{
    BoardKey, Challenge, Health, Me, NewBoardKey, NewChallenge, Readiness, SignedIn,
};
use crate::agents::{
    Agent, AgentDetail, AgentKey, AgentTrust, ConfigDiff, ConfigRevision, Hire, NewAgentKey,
    OrgNode,
};
use crate::approvals::{Approval, ApprovalComment, ApprovalRevision, LinkedApproval, LinkedIssue};
use crate::audit::{AuditEvent, AuditHead};
use crate::companies::{Company, Invitation, InvitationOffer, Members, Membership, NewInvitation};
use crate::costs::{AgentCost, BudgetIncident, BudgetOverview, CostEvent, CostSummary, IssueCost};
use crate::files::Attachment;
use crate::holds::{
    CreatedTreeHold, HoldMember, PauseHold, TreeHold, TreeIssue, TreePreview, TreeState,
};
use crate::issue_views::{Assignment, HeartbeatContext, IssuePageData, Outline, OutlineRow};
use crate::issues::{
    AccessGrant, Blocker, Comment, Count, CreatedIssue, DescriptionRevision, Document,
    DocumentRevision, DocumentSummary, Interaction, Issue, IssueDetail, IssueEdge, Mention,
    PrivacyConstraints, Related, RelatedWork, Relations, Rendered, Sharing, UpdatedIssue,
    WorkProduct,
};
use crate::messaging::{Channel, ChatIdentity, Delivery, NewReceiver, Receiver};
use crate::oversight::{
    AccessChange, AccessEvent, ExplainedReason, Explanation, Orphan, PathStep, ReviewRow,
};
use crate::overview::{
    Activity, Attention, AttentionItem, AttentionSubject, Dashboard, ProjectEntry, SidebarBadges,
    Workspace,
};
use crate::plugin_host::{BlockerEdges, FileContent, OrchestrationSummary, Subtree};
use crate::plugins::{Plugin, PluginWithToken};
use crate::projects::{Project, ProjectMember};
use crate::runs::{
    ExecutionWorkspace, Log, Run, RunContent, RunEvent, RunIssue, Transcript, Woken,
    WorkspaceOperation,
};
use crate::search::{Extracted, ExtractedIssue, SearchResult, SearchResults};
use crate::status_cards::{CardDryRun, QueryOutcome, StatusCard};
use crate::{AgentId, ApprovalId, CardId, Done, IssueId, ProjectId, RunId, ScopeId, WorkspaceId};

/// Ids of tasks, projects, approvals, runs, workspaces, status cards and agents.
pub type Disclosed = BTreeSet<Uuid>;

pub trait Discloses {
    /// Adds the id of all work whose text the reply holds. A bare id, as in a locked stub, is no text.
    fn disclose(&self, work: &mut Disclosed);
}

/// An id stands for the work that it names.
macro_rules! by_id {
    ($($id:ty),+) => {$(
        impl Discloses for $id {
            fn disclose(&self, work: &mut Disclosed) {
                work.insert(Uuid::from(*self));
            }
        }
    )+};
}

by_id!(
    AgentId,
    ApprovalId,
    CardId,
    IssueId,
    ProjectId,
    RunId,
    ScopeId,
    Uuid,
    WorkspaceId
);

impl<T: Discloses> Discloses for Option<T> {
    fn disclose(&self, work: &mut Disclosed) {
        self.iter().for_each(|item| item.disclose(work));
    }
}

impl<T: Discloses> Discloses for Vec<T> {
    fn disclose(&self, work: &mut Disclosed) {
        self.iter().for_each(|item| item.disclose(work));
    }
}

/// Each type discloses what the listed fields do.
macro_rules! by_fields {
    ($($reply:ty: $($field:ident),+;)+) => {$(
        impl Discloses for $reply {
            fn disclose(&self, work: &mut Disclosed) {
                $(self.$field.disclose(work);)+
            }
        }
    )+};
}

macro_rules! nothing {
    ($($reply:ty),+ $(,)?) => {$(
        impl Discloses for $reply {
            fn disclose(&self, _: &mut Disclosed) {}
        }
    )+};
}

by_fields! {
    AccessGrant: issue_id, project_id;
    Agent: id;
    AgentDetail: agent;
    Approval: id;
    ApprovalComment: approval_id;
    ApprovalRevision: approval_id;
    Assignment: issue;
    Attachment: issue_id, run_id;
    Attention: items;
    AttentionItem: subject, related_issue;
    AttentionSubject: id;
    Blocker: issue, terminal_blockers;
    BlockerEdges: blocked_by, blocks;
    CardDryRun: card_id, queries, mentioned_issues;
    Comment: issue_id;
    CreatedIssue: issue;
    CreatedTreeHold: hold, preview;
    Delivery: issue_id;
    DescriptionRevision: issue_id;
    Document: summary;
    DocumentSummary: issue_id;
    ExecutionWorkspace: id;
    ExplainedReason: reason, path;
    Explanation: reasons;
    Extracted: results;
    ExtractedIssue: issue_id;
    HeartbeatContext: issue;
    Hire: agent, approval;
    HoldMember: issue_id;
    Interaction: issue_id;
    Issue: id;
    IssueDetail: issue, ancestors, project, relations, tree_control;
    IssueEdge: id;
    IssuePageData: detail, subtasks, approvals, runs, sharing;
    LinkedApproval: approval;
    LinkedIssue: issue;
    Log: run_id;
    Mention: issue;
    OrgNode: id, reports;
    Outline: rows;
    OutlineRow: issue;
    PathStep: id;
    PauseHold: root_issue_id;
    Project: id;
    ProjectEntry: id;
    ProjectMember: project_id;
    QueryOutcome: issues;
    RelatedWork: outbound, inbound;
    Relations: blocked_by, blocks, related_work;
    ReviewRow: issue_id;
    Run: content;
    RunContent: run_id;
    RunEvent: run_id;
    RunIssue: issue;
    SearchResult: id;
    SearchResults: results;
    Sharing: grants;
    StatusCard: id, issues;
    Transcript: run_id;
    TreeHold: root_issue_id, members;
    TreeIssue: issue;
    TreePreview: root_issue_id, issues, skipped_issues;
    TreeState: active_pause_hold;
    UpdatedIssue: issue;
    WorkProduct: issue_id;
    Workspace: projects;
    WorkspaceOperation: heartbeat_run_id;
}

// About the company and its people, or ids and numbers alone.
nothing! {
    AccessChange, AgentCost, AgentKey, AuditEvent, AuditHead, BoardKey, BudgetIncident, BudgetOverview, Challenge, Channel,
    ChatIdentity, Company, CostEvent, CostSummary, Count, Dashboard, Done, Health, Invitation, InvitationOffer, IssueCost, Me,
    Members, Membership, NewAgentKey, NewBoardKey, NewChallenge, NewInvitation, NewReceiver, Orphan, Plugin, PluginWithToken,
    PrivacyConstraints, Readiness, Receiver, Rendered, SidebarBadges, SignedIn,
}

// All of it is about the one task or agent that the request names, and looking that up discloses it.
nothing! { AccessEvent, AgentTrust, ConfigDiff, DocumentRevision }

// Only for plugins, which have no runs.
nothing! { FileContent, OrchestrationSummary, Subtree }

impl Discloses for Related {
    fn disclose(&self, work: &mut Disclosed) {
        if let Self::Readable(task) = self {
            task.disclose(work);
        }
    }
}

impl Discloses for Woken {
    fn disclose(&self, work: &mut Disclosed) {
        if let Self::Queued(run) = self {
            run.disclose(work);
        }
    }
}

impl Discloses for Activity {
    fn disclose(&self, work: &mut Disclosed) {
        work.extend(self.entity_id.parse::<Uuid>());
    }
}

impl Discloses for ConfigRevision {
    fn disclose(&self, work: &mut Disclosed) {
        if self.reason.is_some() {
            self.run_id.disclose(work);
            self.hire_approval_id.disclose(work);
        }
    }
}
