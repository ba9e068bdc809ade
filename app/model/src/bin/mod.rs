//! Deleted tasks, documents and files, which can be restored for a while.

use macro_rules_attribute::apply;

use crate::issues::{Issue, Visibility};
use crate::{AgentId, BinEntryId, CompanyId, Cursor, IssueId, IssueRef, Limit, Offset, Time};

/// How long an entry stays in the bin.
pub const DAYS_IN_BIN: i32 = 30;

choice! {
    BinKind in "bin_kind" {
        Task = "task" "Task",
        Document = "document" "Document",
        File = "file" "File",
    }
}

choice! {
    /// How something came back differently from how it left.
    RestoreNote {
        WithoutParent = "without_parent" "It could not go back under its parent, so it is now a top-level task.",
        WithoutProject = "without_project" "Its project was deleted, so it now has none.",
        MadePrivate = "made_private" "It is now private, because work above it was made private.",
        Sealed = "sealed" "Work above it was made private, and that work's readers were not let in.",
        Renamed = "renamed" "Another document has taken its key, so it has a new one.",
    }
}

#[apply(Output!)]
pub struct BinEntry {
    /// The id of the task, document or file itself.
    pub id: BinEntryId,
    pub company_id: CompanyId,
    pub kind: BinKind,
    /// A task's title, a document's title or else its key, or a file's name.
    pub title: String,
    /// The task itself, or the one that the document or file was on.
    pub issue_id: IssueId,
    pub identifier: String,
    pub issue_title: String,
    pub is_conversation: bool,
    /// The task's, when the entry was deleted.
    pub visibility: Visibility,
    /// The task's, if the entry were restored now.
    pub restored_visibility: Visibility,
    /// The subtasks that were deleted with it, and that you could read.
    pub subtask_count: i64,
    /// With an agent, this is the person whom it acted for.
    pub deleted_by_user_id: String,
    pub deleted_by_agent_id: Option<AgentId>,
    pub deleted_at: Time,
    pub expires_at: Time,
    pub can_purge: bool,
}

#[apply(Input!)]
pub struct ListBin {
    pub company_id: CompanyId,
    pub kind: Option<BinKind>,
    /// Only this task, even if it was deleted with its parent, or else its documents and files.
    pub issue_id: Option<IssueRef>,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

#[apply(Input!)]
pub struct DeleteIssue {
    pub id: IssueRef,
    /// Also deletes the subtasks that you can read, at every level. You must manage them all.
    #[serde(default)]
    pub include_subtasks: bool,
}

impl From<IssueId> for DeleteIssue {
    fn from(id: IssueId) -> Self {
        Self {
            id: id.into(),
            include_subtasks: false,
        }
    }
}

/// The restored task, or the task that has got its document or file back.
#[apply(Output!)]
pub struct Restored {
    #[serde(flatten)]
    pub issue: Issue,
    /// The subtasks that came back with it, and that you can read.
    pub subtask_count: usize,
    /// The key that a restored document now has.
    pub document_key: Option<String>,
    /// Empty if it came back as it left.
    pub notes: Vec<RestoreNote>,
}
