use foldback_model::bin::{BinEntry, ListBin, Restored};
use foldback_model::issues::IssuePath;
use foldback_model::{BinEntryId, Done, RecordPath};

operations! {
    tag "bin":

    /// List the deleted tasks, documents and files that you may restore, newest first.
    GET "/companies/{companyId}/bin" 200
        bin::list_bin(ListBin) -> Vec<BinEntry>, heavy_read;
    /// Bring a deleted task back, with the subtasks that were deleted with it. For its manager.
    POST "/issues/{id}/restore" 200
        bin::restore_issue(IssuePath) -> Restored;
    /// Bring a deleted task, document or file back, by its own id.
    POST "/bin/{id}/restore" 200
        bin::restore_from_bin(RecordPath<BinEntryId>) -> Restored;
    /// Remove a deleted task, document or file for good. For a manager of the task.
    DELETE "/bin/{id}" 200
        bin::purge_from_bin(RecordPath<BinEntryId>) -> Done;
}
