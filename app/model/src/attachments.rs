//! Files on a task, and draft images.

use macro_rules_attribute::apply;
use uuid::Uuid;

use crate::{IssueRef, Time};

#[apply(Output!)]
#[cfg_attr(feature = "server", derive(sqlx::FromRow))]
pub struct Attachment {
    pub id: Uuid,
    /// The same as `id`, but for an imported file or a copy, which also answers to this one.
    pub asset_id: Uuid,
    /// Where the server keeps the bytes, which a copy shares with its original.
    #[serde(skip)]
    pub stored_id: Uuid,
    pub company_id: Uuid,
    /// Null for a draft image that no task embeds yet.
    pub issue_id: Option<Uuid>,
    pub issue_comment_id: Option<Uuid>,
    /// Set on a run's stored response, which follows the run.
    pub run_id: Option<Uuid>,
    pub original_filename: String,
    pub content_type: String,
    pub byte_size: i64,
    pub sha256: String,
    pub content_path: String,
    /// The same as `contentPath`.
    pub open_path: String,
    pub download_path: String,
    pub created_by_user_id: Option<String>,
    pub created_by_agent_id: Option<Uuid>,
    /// The uploading user, or the one whom the uploading agent acted for.
    pub responsible_user_id: String,
    pub created_at: Time,
}

#[apply(Input!)]
pub struct UploadAttachment {
    pub company_id: Uuid,
    pub id: IssueRef,
}

#[apply(Input!)]
pub struct UploadImage {
    pub company_id: Uuid,
}

#[apply(Input!)]
pub struct GetFile {
    pub id: Uuid,
    /// `1` makes a browser save a file that it would otherwise show.
    pub download: Option<String>,
}
