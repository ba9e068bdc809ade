//! Attachments, drafts and runs' responses. A file's row in `assets` decides who can read it; the kernel's
//! `FileStore` only holds its bytes.

/// `query_as!` for an `Attachment`, whose columns go between the two pieces of SQL.
macro_rules! query_attachments {
    ($before:literal, $after:literal, $($args:tt)*) => {
        sqlx::query_as!(
            Attachment,
            $before
                + r#" id, coalesce(other_id, id) AS "asset_id!: foldback_model::FileId", copy_of, company_id, issue_id,
                    issue_comment_id, run_id, original_filename, content_type, byte_size, sha256,
                    asset_path(assets) AS "content_path!", asset_path(assets) AS "open_path!",
                    asset_path(assets) || '?download=1' AS "download_path!",
                    CASE WHEN created_by_agent_id IS NULL THEN responsible_user_id END AS created_by_user_id,
                    created_by_agent_id, responsible_user_id, created_at "#
                + $after,
            $($args)*
        )
    };
}

mod delete;
mod embedded;
mod inline;
mod parts;
mod reading;
mod responses;
mod subscriber;
mod sweep;
mod upload;

pub use delete::delete_attachment;
pub(crate) use embedded::{give_to_comment, take_in_embedded};
pub use inline::add_file;
pub use parts::read_file;
pub(crate) use query_attachments;
pub(crate) use reading::attachments_of;
pub use reading::{ReadableFile, list_attachments, open_file};
pub(crate) use responses::{RespondingRun, store_response};
pub(crate) use subscriber::on_events;
pub use sweep::sweep_files;
pub use upload::{Upload, begin_attachment, begin_draft, begin_image};

const NOUN: &str = "File";
