//! A task's blockers and mentions.

use macro_rules_attribute::apply;
use uuid::Uuid;

use crate::issues::{IssueEdge, IssueStatus};
use crate::{Cursor, IssueId, IssueRef, Limit, Offset};

/// How many tasks of each kind come with a task. Its blockers come whole, because an edit sends them all back.
pub const MAX_RELATED: i32 = 100;

choice! {
    RelationKind {
        BlockedBy = "blocked_by" "Waits for",
        Blocks = "blocks" "Holds up",
        Outbound = "outbound" "Mentions",
        Inbound = "inbound" "Mentioned in",
    }
}

#[apply(Input!)]
pub struct ListRelated {
    pub id: IssueRef,
    pub kind: RelationKind,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

/// The far end of a blocker or a mention.
#[apply(Output!)]
#[serde(untagged)]
pub enum Related {
    Readable(IssueEdge),
    Locked(LockedStub),
}

/// All that is shown of a task that you cannot read.
#[apply(Output!)]
pub struct LockedStub {
    pub id: IssueId,
    pub identifier: String,
    /// Always true.
    pub locked: bool,
}

impl Related {
    pub fn id(&self) -> IssueId {
        match self {
            Self::Readable(task) => task.id,
            Self::Locked(stub) => stub.id,
        }
    }

    pub fn identifier(&self) -> &str {
        match self {
            Self::Readable(task) => &task.identifier,
            Self::Locked(stub) => &stub.identifier,
        }
    }

    fn is_finished(&self) -> bool {
        matches!(self, Self::Readable(task) if task.status.is_closed())
    }

    fn is_attended(&self) -> bool {
        let Self::Readable(task) = self else {
            return false;
        };
        let is_assigned = task.assignee_user_id.is_some() || task.assignee_agent_id.is_some();
        is_assigned && task.status != IssueStatus::Backlog
    }
}

#[apply(Output!)]
pub struct Blocker {
    #[serde(flatten)]
    pub issue: Related,
    /// Where its own chain of unfinished blockers ends: at a task that nothing blocks, or at a locked one.
    /// The first ten.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub terminal_blockers: Vec<Related>,
}

impl Blocker {
    /// A blocker that waits for nothing is the end of its own chain.
    fn chain_ends(&self) -> &[Related] {
        if self.terminal_blockers.is_empty() {
            std::slice::from_ref(&self.issue)
        } else {
            &self.terminal_blockers
        }
    }
}

choice! {
    /// `description` covers the title too.
    TextKind in "text_kind" {
        Description = "description" "Description",
        Comment = "comment" "Comment",
        Document = "document" "Document",
    }
}

#[apply(Output!)]
pub struct Mention {
    pub issue: Related,
    /// How many texts hold the mention. Left out, like `sources`, when they are in a locked task, and for a blocker.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mention_count: Option<usize>,
    /// The first ten.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<MentionSource>,
}

#[apply(Output!)]
pub struct MentionSource {
    pub kind: TextKind,
    /// The id of the task, comment or document.
    pub source_record_id: Uuid,
}

#[apply(Output!)]
#[derive(Default)]
pub struct RelatedWork {
    /// The tasks that this one mentions.
    pub outbound: Vec<Mention>,
    pub inbound: Vec<Mention>,
}

#[apply(Output!)]
#[derive(Default)]
pub struct Relations {
    pub blocked_by: Vec<Blocker>,
    pub blocks: Vec<Related>,
    pub related_work: RelatedWork,
    /// The lists that hold only their first 100 tasks. `/related` pages through each.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub truncated_relations: Vec<RelationKind>,
    /// Those of `relatedWork.outbound`.
    pub referenced_issue_identifiers: Vec<String>,
}

choice! {
    BlockerState {
        None = "none" "Not blocked",
        Covered = "covered" "Being worked on",
        NeedsAttention = "needs_attention" "Needs attention",
    }
}

/// Whether anyone is working on what a task waits for. A locked blocker counts as unfinished and unattended.
#[apply(Output!)]
pub struct BlockerAttention {
    pub state: BlockerState,
    pub unresolved_blocker_count: usize,
    /// The first end of a chain of blockers that has no assignee, is in the backlog, or is locked.
    pub terminal_blocker: Option<Related>,
}

impl Relations {
    pub fn blocker_attention(&self) -> BlockerAttention {
        let mut unresolved = Vec::from_iter(&self.blocked_by);
        unresolved.retain(|blocker| !blocker.issue.is_finished());
        let mut ends = unresolved.iter().flat_map(|blocker| blocker.chain_ends());
        let terminal_blocker = ends.find(|task| !task.is_attended()).cloned();
        let state = if unresolved.is_empty() {
            BlockerState::None
        } else if terminal_blocker.is_none() {
            BlockerState::Covered
        } else {
            BlockerState::NeedsAttention
        };
        BlockerAttention {
            state,
            unresolved_blocker_count: unresolved.len(),
            terminal_blocker,
        }
    }
}
