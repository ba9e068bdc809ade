//! A task's blockers and mentions.

use macro_rules_attribute::apply;
use uuid::Uuid;

use crate::IssueEdge;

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
    pub id: Uuid,
    pub identifier: String,
    /// Always true.
    pub locked: bool,
}

impl Related {
    pub fn id(&self) -> Uuid {
        let (Self::Readable(IssueEdge { id, .. }) | Self::Locked(LockedStub { id, .. })) = self;
        *id
    }

    pub fn identifier(&self) -> &str {
        let (Self::Readable(IssueEdge { identifier, .. }) | Self::Locked(LockedStub { identifier, .. })) = self;
        identifier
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
    /// How many texts hold the mention. Left out, like `sources`, when they are in a locked task.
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
    /// Those of `relatedWork.outbound`.
    pub referenced_issue_identifiers: Vec<String>,
}
