use foldback_model::bin::DeleteIssue;
use foldback_model::issues::{AccessGrant, AddComment, Comment, CommentPath, Count, CreateInteraction, CreateIssue, CreateSubtask, CreateWorkProduct, CreatedIssue, DeleteDocument, DescriptionRevision, Document, DocumentRevision, GetDocument, Interaction, Issue, IssuePath, IssueQuery, ListComments, ListDocumentRevisions, ListDocuments, ListOnIssue, ListRelated, Mention, PrivacyConstraints, PutDocument, RespondToInteraction, RestoreDocumentRevision, RevokeGrant, SettleInteraction, ShareIssue, Sharing, TickChecklist, Ticked, UpdateComment, UpdateIssue, UpdateWorkProduct, UpdatedIssue, WorkProduct};
use foldback_model::{Done, RecordPath, WorkProductId};

operations! {
    tag "issues":

    /// Create a task.
    POST "/companies/{companyId}/issues" 201
        issues::create_issue(CreateIssue) -> CreatedIssue, tool;
    /// Create a subtask.
    POST "/issues/{id}/children" 201
        issues::create_subtask(CreateSubtask) -> CreatedIssue;
    /// List the tasks that you can read.
    GET "/companies/{companyId}/issues" 200
        issues::list_issues(IssueQuery) -> Vec<Issue>, tool;
    /// Count the tasks that the list would hold over all its pages.
    GET "/companies/{companyId}/issues/count" 200
        issues::count_issues(IssueQuery) -> Count, heavy_read;
    /// List the tasks that a task waits for, holds up, mentions or is mentioned in, lowest number first.
    GET "/issues/{id}/related" 200
        issues::list_related_issues(ListRelated) -> Vec<Mention>;
    /// Change a task. Everything in the request takes effect together, or nothing does.
    PATCH "/issues/{id}" 200
        issues::update_issue(UpdateIssue) -> UpdatedIssue, tool;
    /// Put a task in the bin, with its subtasks if you ask. For its manager.
    DELETE "/issues/{id}" 200
        issues::delete_issue(DeleteIssue) -> Issue;

    /// List a task's earlier titles and descriptions, newest first.
    GET "/issues/{id}/description-revisions" 200
        issues::list_description_revisions(ListOnIssue) -> Vec<DescriptionRevision>;
    /// Comment on a task.
    POST "/issues/{id}/comments" 201
        issues::add_comment(AddComment) -> Comment, tool;
    /// List a task's comments, newest first unless `order` is `asc`.
    GET "/issues/{id}/comments" 200
        issues::list_comments(ListComments) -> Vec<Comment>, tool;
    /// Read a comment.
    GET "/issues/{id}/comments/{commentId}" 200
        issues::get_comment(CommentPath) -> Comment;
    /// Replace a comment's text. For its author.
    PATCH "/issues/{id}/comments/{commentId}" 200
        issues::update_comment(UpdateComment) -> Comment;
    /// Tick or clear a box of a checklist, in the description or in a comment of your own.
    POST "/issues/{id}/checklist" 200
        issues::tick_checklist(TickChecklist) -> Ticked, internal;
    /// Empty a comment, leaving a tombstone. For its author.
    DELETE "/issues/{id}/comments/{commentId}" 200
        issues::delete_comment(CommentPath) -> Comment;

    /// List every reason why someone reads a private task. For its manager.
    GET "/issues/{id}/access-grants" 200
        issues::list_access_grants(IssuePath) -> Vec<AccessGrant>;
    /// Let a person or an agent read a private task and everything under it. For its manager.
    POST "/issues/{id}/access-grants" 201
        issues::share_issue(ShareIssue) -> AccessGrant;
    /// End a grant that was made on this task. For its manager.
    POST "/issues/{id}/access-grants/{grantId}/revoke" 200
        issues::revoke_access_grant(RevokeGrant) -> AccessGrant;
    /// Learn what keeps a task from being published. For its manager.
    GET "/issues/{id}/privacy-constraints" 200
        issues::get_privacy_constraints(IssuePath) -> PrivacyConstraints;
    /// Read a task's reasons, seals and constraints in one call. For its manager.
    GET "/issues/{id}/sharing" 200
        issues::get_sharing(IssuePath) -> Sharing;

    /// Create a document, or add a revision to it. An edit of anything but the latest revision is refused.
    PUT "/issues/{id}/documents/{key}" 201
        issues::put_document(PutDocument) -> Document, tool;
    /// List a task's documents, oldest first.
    GET "/issues/{id}/documents" 200
        issues::list_documents(ListDocuments) -> Vec<Document>;
    /// Read a document.
    GET "/issues/{id}/documents/{key}" 200
        issues::get_document(GetDocument) -> Document, tool;
    /// Put a document in the bin, with all its revisions. For the board.
    DELETE "/issues/{id}/documents/{key}" 200
        issues::delete_document(DeleteDocument) -> Done;
    /// List a document's revisions, newest first.
    GET "/issues/{id}/documents/{key}/revisions" 200
        issues::list_document_revisions(ListDocumentRevisions) -> Vec<DocumentRevision>;
    /// Bring back an earlier text, as a new revision.
    POST "/issues/{id}/documents/{key}/revisions/{revisionId}/restore" 200
        issues::restore_document_revision(RestoreDocumentRevision) -> Document;

    /// Record something that a task has produced.
    POST "/issues/{id}/work-products" 201
        issues::create_work_product(CreateWorkProduct) -> WorkProduct, tool;
    /// List a task's work products: the primary ones, then the newest.
    GET "/issues/{id}/work-products" 200
        issues::list_work_products(IssuePath) -> Vec<WorkProduct>, tool;
    /// Change a work product.
    PATCH "/work-products/{id}" 200
        issues::update_work_product(UpdateWorkProduct) -> WorkProduct, tool;
    /// Delete a work product.
    DELETE "/work-products/{id}" 200
        issues::delete_work_product(RecordPath<WorkProductId>) -> WorkProduct;

    /// Ask for a confirmation, or ask questions.
    POST "/issues/{id}/interactions" 201
        issues::create_interaction(CreateInteraction) -> Interaction, tool;
    /// List a task's interactions, newest first.
    GET "/issues/{id}/interactions" 200
        issues::list_interactions(ListOnIssue) -> Vec<Interaction>, tool;
    /// Confirm.
    POST "/issues/{id}/interactions/{interactionId}/accept" 200
        issues::accept_interaction(SettleInteraction) -> Interaction;
    /// Decline to confirm, or to answer.
    POST "/issues/{id}/interactions/{interactionId}/reject" 200
        issues::reject_interaction(SettleInteraction) -> Interaction;
    /// Answer questions.
    POST "/issues/{id}/interactions/{interactionId}/respond" 200
        issues::respond_to_interaction(RespondToInteraction) -> Interaction;
    /// Withdraw an interaction. For its author and the board.
    POST "/issues/{id}/interactions/{interactionId}/cancel" 200
        issues::cancel_interaction(SettleInteraction) -> Interaction;
}
