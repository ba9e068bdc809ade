//! The files in a workspace's folder.

use macro_rules_attribute::apply;

use crate::{Limit, Offset, Prose, Time, WorkspaceId};

/// A path from the top of a workspace. `%` and two hex digits stand for a byte, so that any name can be written.
pub type WorkspacePath = Prose<4096>;

#[apply(Input!)]
pub struct ListWorkspaceFiles {
    pub id: WorkspaceId,
    /// The `path` of a folder. Defaults to the top.
    pub path: Option<WorkspacePath>,
    /// Defaults to 100.
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
}

#[apply(Input!)]
pub struct GetWorkspaceFile {
    pub id: WorkspaceId,
    /// The `path` of a file.
    pub path: WorkspacePath,
}

/// One page of one folder: its folders first, and then its files, each by name.
#[apply(Output!)]
pub struct WorkspaceFiles {
    pub workspace_id: WorkspaceId,
    pub entries: Vec<WorkspaceEntry>,
    /// Null on the last page.
    pub next_offset: Option<i32>,
    /// True if the folder has over 20,000 entries, and so the pages leave some out.
    pub truncated: bool,
}

choice! {
    /// `other` is a symbolic link, a pipe, a socket, a device, the `.git` at the top, or anything with a secret in its name.
    EntryKind {
        Folder = "folder" "Folder",
        File = "file" "File",
        Other = "other" "Cannot be opened",
    }
}

#[apply(Output!)]
pub struct WorkspaceEntry {
    /// For display. What cannot be shown is replaced.
    pub name: String,
    /// From the top of the workspace, with `%` and two hex digits for some bytes.
    pub path: String,
    pub kind: EntryKind,
    /// Null unless it is a file, like `contentPath`.
    pub byte_size: Option<u64>,
    /// Where to download it.
    pub content_path: Option<String>,
    pub modified_at: Option<Time>,
}
