use foldback_model::branches::{Branch, BranchDiff, GetBranchDiff};
use foldback_model::issues::IssuePath;
use foldback_model::{RecordPath, WorkspaceId};

operations! {
    tag "code":

    /// List the Git branches that hold the work of a task, its tree and its subtasks. A branch is updated when a run ends.
    GET "/issues/{id}/branches" 200
        branches::list_issue_branches(IssuePath) -> Vec<Branch>, tool;
    /// Read a branch, with its commits and whether it is pushed.
    GET "/execution-workspaces/{id}/branch" 200
        branches::get_branch(RecordPath<WorkspaceId>) -> Branch, tool;
    /// Read what a branch changes, to review it.
    GET "/execution-workspaces/{id}/branch/diff" 200
        branches::get_branch_diff(GetBranchDiff) -> BranchDiff, tool;
}
