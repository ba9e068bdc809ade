use foldback_model::holds::{CreateTreeHold, CreatedTreeHold, ListTreeHolds, PreviewTreeControl, ReleaseTreeHold, TreeHold, TreeHoldPath, TreePreview, TreeState};
use foldback_model::issues::{IssuePath};

operations! {
    tag "tree_control":

    /// Learn which tasks a hold would reach. For the board.
    POST "/issues/{id}/tree-control/preview" 200
        holds::preview_tree_control(PreviewTreeControl) -> TreePreview, heavy_read;
    /// Learn whether a task is paused.
    GET "/issues/{id}/tree-control/state" 200
        holds::get_tree_state(IssuePath) -> TreeState;
    /// Pause, resume, cancel or restore a task and the tasks under it that you can read. For the board.
    POST "/issues/{id}/tree-holds" 200
        holds::create_tree_hold(CreateTreeHold) -> CreatedTreeHold, heavy_write;
    /// List the holds that were placed on this task, newest first.
    GET "/issues/{id}/tree-holds" 200
        holds::list_tree_holds(ListTreeHolds) -> Vec<TreeHold>, heavy_read;
    /// Read a hold with its tasks.
    GET "/issues/{id}/tree-holds/{holdId}" 200
        holds::get_tree_hold(TreeHoldPath) -> TreeHold, heavy_read;
    /// End a pause, or make a cancellation final, for the tasks that you can read. For the board.
    POST "/issues/{id}/tree-holds/{holdId}/release" 200
        holds::release_tree_hold(ReleaseTreeHold) -> TreeHold;
}
