use foldback_model::*;

operations! {
    /// Create a document, or add a revision to it. An edit of anything but the latest revision is refused.
    PUT "/issues/{id}/documents/{key}" 201 issues::put_document(PutDocument) -> Document;
    /// List a task's documents, oldest first.
    GET "/issues/{id}/documents" 200 issues::list_documents(ListDocuments) -> Vec<Document>;
    /// Read a document.
    GET "/issues/{id}/documents/{key}" 200 issues::get_document(GetDocument) -> Document;
    /// Delete a document with all its revisions. For the board.
    DELETE "/issues/{id}/documents/{key}" 200 issues::delete_document(DeleteDocument) -> Done;
    /// List a document's revisions, newest first.
    GET "/issues/{id}/documents/{key}/revisions" 200
        issues::list_document_revisions(ListDocumentRevisions) -> Vec<DocumentRevision>;
    /// Bring back an earlier text, as a new revision.
    POST "/issues/{id}/documents/{key}/revisions/{revisionId}/restore" 200
        issues::restore_document_revision(RestoreDocumentRevision) -> Document;
}
