use foldback_model::files::{Attachment};
use foldback_model::{Done, FileId, RecordPath};
use foldback_model::issues::{ListOnIssue};

operations! {
    tag "files":

    /// List a task's files, newest first.
    GET "/issues/{id}/attachments" 200
        files::list_attachments(ListOnIssue) -> Vec<Attachment>;
    /// Delete a file. An agent deletes only its own.
    DELETE "/attachments/{id}" 200
        files::delete_attachment(RecordPath<FileId>) -> Done;
}
