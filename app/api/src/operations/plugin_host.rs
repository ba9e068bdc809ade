use foldback_model::files::{Attachment};
use foldback_model::plugin_host::{BlockerEdges, FileContent, HostAttachment, HostBlockers, HostComment, HostDocument, HostIssue, HostPage, HostQuery, HostSubtree, HostSummary, HostUpdate, OrchestrationSummary, Subscribe, Subtree, Unsubscribe};
use foldback_model::issues::{Comment, CreateIssue, CreatedIssue, Document, DocumentSummary, Interaction, Issue, IssueDetail, UpdatedIssue};
use foldback_model::{Done};
use foldback_model::companies::{GetCompany};
use foldback_model::messaging::{NewReceiver, Receiver};

operations! {
    tag "plugin_host":

    /// List open tasks.
    POST "/plugin-host/issues.list" 200
        plugin_host::host_list_issues(HostQuery) -> Vec<Issue>;
    /// Read an open task; null for any other.
    POST "/plugin-host/issues.get" 200
        plugin_host::host_get_issue(HostIssue) -> Option<IssueDetail>;
    /// List an open task's comments, oldest first; empty for any other task.
    POST "/plugin-host/issues.listComments" 200
        plugin_host::host_list_comments(HostPage) -> Vec<Comment>;
    /// List an open task's files; empty for any other task.
    POST "/plugin-host/issues.listAttachments" 200
        plugin_host::host_list_attachments(HostPage) -> Vec<Attachment>;
    /// Read a file of an open task, in base64; null for any other.
    POST "/plugin-host/issues.getAttachmentContent" 200
        plugin_host::host_get_attachment_content(HostAttachment) -> Option<FileContent>;
    /// List an open task's confirmations and questions; empty for any other task.
    POST "/plugin-host/issues.listInteractions" 200
        plugin_host::host_list_interactions(HostPage) -> Vec<Interaction>;
    /// List an open task's documents, without their text.
    POST "/plugin-host/issueDocuments.list" 200
        plugin_host::host_list_documents(HostIssue) -> Vec<DocumentSummary>;
    /// Read a document of an open task.
    POST "/plugin-host/issueDocuments.get" 200
        plugin_host::host_get_document(HostDocument) -> Document;
    /// Read an open task and the open tasks under it.
    POST "/plugin-host/issues.getSubtree" 200
        plugin_host::host_get_subtree(HostSubtree) -> Subtree, heavy_read;
    /// Read the blockers, approvals, runs and costs of an open subtree.
    POST "/plugin-host/issues.getOrchestrationSummary" 200
        plugin_host::host_get_orchestration_summary(HostSummary) -> OrchestrationSummary, heavy_read;
    /// List the open tasks that a task waits for, and those that wait for it.
    POST "/plugin-host/issues.getRelations" 200
        plugin_host::host_get_relations(HostIssue) -> BlockerEdges;

    /// Create an open task.
    POST "/plugin-host/issues.create" 200
        plugin_host::host_create_issue(CreateIssue) -> CreatedIssue;
    /// Change an open task. The reply is null without `issues.read`.
    POST "/plugin-host/issues.update" 200
        plugin_host::host_update_issue(HostUpdate) -> Option<UpdatedIssue>;
    /// Comment on an open task.
    POST "/plugin-host/issues.createComment" 200
        plugin_host::host_create_comment(HostComment) -> Comment;
    /// Replace a task's open blockers. Private ones stay.
    POST "/plugin-host/issues.setBlockedBy" 200
        plugin_host::host_set_blocked_by(HostBlockers) -> BlockerEdges;
    /// Make a task wait for more open tasks.
    POST "/plugin-host/issues.addBlockers" 200
        plugin_host::host_add_blockers(HostBlockers) -> BlockerEdges;
    /// Stop a task waiting for these open tasks.
    POST "/plugin-host/issues.removeBlockers" 200
        plugin_host::host_remove_blockers(HostBlockers) -> BlockerEdges;

    /// Have changes to open work posted to a URL, signed as Standard Webhooks are.
    POST "/plugin-host/webhooks.subscribe" 200
        plugin_host::host_subscribe(Subscribe) -> NewReceiver;
    /// List your webhooks.
    POST "/plugin-host/webhooks.list" 200
        plugin_host::host_list_webhooks(GetCompany) -> Vec<Receiver>;
    /// End one of your webhooks.
    POST "/plugin-host/webhooks.unsubscribe" 200
        plugin_host::host_unsubscribe(Unsubscribe) -> Done;
}
