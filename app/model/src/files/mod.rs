//! Files on a task, and drafts that no task has yet.

use macro_rules_attribute::apply;

use crate::{AgentId, CommentId, CompanyId, FileId, IssueId, IssueRef, Line, RunId, Time};

#[apply(Output!)]
pub struct Attachment {
    pub id: FileId,
    /// The same as `id`, but for an imported file or a copy, which also answers to this one.
    pub asset_id: FileId,
    /// The file whose bytes a copy shares.
    #[serde(skip)]
    pub copy_of: Option<FileId>,
    pub company_id: CompanyId,
    /// Null for a draft that no task embeds yet.
    pub issue_id: Option<IssueId>,
    pub issue_comment_id: Option<CommentId>,
    /// Set on a run's stored response, which follows the run.
    pub run_id: Option<RunId>,
    pub original_filename: String,
    pub content_type: String,
    pub byte_size: i64,
    pub sha256: String,
    pub content_path: String,
    /// The same as `contentPath`.
    pub open_path: String,
    pub download_path: String,
    pub created_by_user_id: Option<String>,
    pub created_by_agent_id: Option<AgentId>,
    /// The uploading user, or the one whom the uploading agent acted for.
    pub responsible_user_id: String,
    pub created_at: Time,
}

impl Attachment {
    /// The id under which the server keeps the bytes.
    pub fn stored_id(&self) -> FileId {
        self.copy_of.unwrap_or(self.id)
    }
}

#[apply(Input!)]
pub struct UploadAttachment {
    pub company_id: CompanyId,
    pub id: IssueRef,
}

#[apply(Input!)]
pub struct UploadDraft {
    pub company_id: CompanyId,
}

#[apply(Input!)]
pub struct GetFile {
    pub id: FileId,
    /// `1` makes a browser save a file that it would otherwise show.
    pub download: Option<String>,
}

#[apply(Input!)]
pub struct ReadFile {
    /// The file's id, which is also in its `contentPath`.
    pub id: FileId,
    /// Where to go on in a text, in bytes: the `nextOffset` of the part before.
    pub offset: Option<u64>,
}

/// A file with a part of its text, or with its bytes if it is a small image, or with neither.
#[apply(Output!)]
pub struct FilePart {
    pub file: Attachment,
    pub text: Option<String>,
    /// Null at the end of the text.
    pub next_offset: Option<u64>,
    pub image: Option<InlineImage>,
}

#[apply(Output!)]
pub struct InlineImage {
    /// What the bytes are, whatever the uploader said.
    pub content_type: String,
    pub base64: String,
}

#[apply(Input!)]
pub struct AddFile {
    pub id: IssueRef,
    /// With its extension, such as `report.md`.
    pub name: Line<255>,
    /// The content of a text file.
    pub text: Option<String>,
    /// The content of any other file, in place of `text`.
    pub base64: Option<String>,
    /// Defaults to what the name's extension says.
    pub content_type: Option<Line<255>>,
}
