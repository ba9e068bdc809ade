//! What a branch changes, from where it left its base branch.

use macro_rules_attribute::apply;

use crate::{Prose, WorkspaceId};

#[apply(Input!)]
pub struct GetBranchDiff {
    /// The id of the branch.
    pub id: WorkspaceId,
    /// Only this file, or the files in this folder.
    pub path: Option<Prose<4096>>,
}

#[apply(Output!)]
pub struct BranchDiff {
    pub id: WorkspaceId,
    /// The commit that this is the diff of.
    pub head: Option<String>,
    pub files: Vec<ChangedFile>,
    /// How many files the branch changes, with those that are left out.
    pub file_count: i32,
    /// If the diff was too large to keep whole, a sentence on what is left out.
    pub cut: Option<String>,
}

choice! {
    FileChange {
        Added = "added" "Added",
        Deleted = "deleted" "Deleted",
        Modified = "modified" "Modified",
        Renamed = "renamed" "Renamed",
    }
}

#[apply(Output!)]
pub struct ChangedFile {
    /// What cannot be shown is replaced.
    pub path: String,
    /// Null unless it was renamed.
    pub old_path: Option<String>,
    pub change: FileChange,
    pub is_binary: bool,
    /// As Git writes it: `100644`, `100755` for a program, `120000` for a link, or `160000` for a submodule.
    pub old_mode: Option<String>,
    pub new_mode: Option<String>,
    /// Lines, like `removed`, with those that are left out.
    pub added: i64,
    pub removed: i64,
    pub hunks: Vec<Hunk>,
    /// Whether some or all of its lines are left out.
    pub is_cut: bool,
}

#[apply(Output!)]
pub struct Hunk {
    /// Such as `@@ -1,3 +1,4 @@`.
    pub header: String,
    pub old_start: u32,
    pub new_start: u32,
    pub lines: Vec<DiffLine>,
}

choice! {
    /// A `remark` is not a line of the file. It says that the one before it has no line break.
    LineKind {
        Context = "context" "Unchanged",
        Added = "added" "Added",
        Removed = "removed" "Removed",
        Remark = "remark" "Remark",
    }
}

#[apply(Output!)]
pub struct DiffLine {
    pub kind: LineKind,
    pub text: String,
}
