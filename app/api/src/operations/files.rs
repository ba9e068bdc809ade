use foldback_model::files::{AddFile, Attachment, FilePart, ReadFile};
use foldback_model::{Done, FileId, RecordPath};
use foldback_model::issues::{ListOnIssue};

operations! {
    tag "files":

    /// List a task's files, newest first.
    GET "/issues/{id}/attachments" 200
        files::list_attachments(ListOnIssue) -> Vec<Attachment>, tool;
    /// Attach a file of up to 1 MiB to a task, as text or in base64. Upload a larger one.
    POST "/issues/{id}/files" 201
        files::add_file(AddFile) -> Attachment, tool;
    /// Read a file: text in parts of 32 kB, or an image of up to 2 MiB. Download any other.
    GET "/attachments/{id}/part" 200
        files::read_file(ReadFile) -> FilePart, tool;
    /// Put a task's file in the bin, or delete a draft. An agent deletes only its own.
    DELETE "/attachments/{id}" 200
        files::delete_attachment(RecordPath<FileId>) -> Done;
}
