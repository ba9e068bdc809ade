//! Reads of one task, and the list.

use foldback_model::files::Attachment;
use foldback_model::issues::{
    Comment, Document, DocumentSummary, GetDocument, GetIssue, Interaction, Issue, IssueDetail,
    IssueQuery, ListComments, ListOnIssue,
};
use foldback_model::plugin_host::{
    BlockerEdges, FileContent, HostAttachment, HostDocument, HostIssue, HostPage, HostQuery,
};
use foldback_model::plugins::Capability::Read;
use foldback_model::{ApiResult, Direction, ErrorCode, IssueRef};

use crate::domains::{files, issues};
use crate::kernel::{Caller, Page, PluginCaller};
use crate::views::issue_views;

const MAX_FILE_BYTES: i32 = 16 << 20;

/// Some of Paperclip's methods give null or an empty list where others say that nothing was found.
fn if_found<T>(outcome: ApiResult<T>) -> ApiResult<Option<T>> {
    match outcome {
        Ok(found) => Ok(Some(found)),
        Err(error) if error.code == ErrorCode::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

fn on_issue(page: HostPage) -> ListOnIssue {
    ListOnIssue {
        id: page.issue_id,
        limit: page.limit,
        offset: page.offset,
        cursor: page.cursor,
    }
}

pub async fn host_list_issues(plugin: &PluginCaller, input: HostQuery) -> ApiResult<Page<Issue>> {
    let caller = plugin.with(Read, input.company_id)?;
    let query = IssueQuery {
        project_id: Vec::from_iter(input.project_id),
        parent_id: Vec::from_iter(input.parent_id),
        assignee_agent_id: Vec::from_iter(input.assignee_agent_id),
        status: Vec::from_iter(input.status),
        label_id: Vec::from_iter(input.label_id),
        goal_id: Vec::from_iter(input.goal_id),
        due: Vec::from_iter(input.due),
        due_from: input.due_from,
        due_to: input.due_to,
        q: input.q,
        limit: input.limit,
        offset: input.offset,
        cursor: input.cursor,
        ..IssueQuery::of(input.company_id)
    };
    issues::list_issues(caller, query).await
}

pub async fn host_get_issue(
    plugin: &PluginCaller,
    input: HostIssue,
) -> ApiResult<Option<IssueDetail>> {
    let caller = plugin.with(Read, input.company_id)?;
    let outcome = issue_views::get_issue(caller, GetIssue::of(input.issue_id)).await;
    if_found(outcome)
}

pub async fn host_list_comments(
    plugin: &PluginCaller,
    input: HostPage,
) -> ApiResult<Page<Comment>> {
    let caller = plugin.with(Read, input.company_id)?;
    let query = ListComments {
        id: input.issue_id,
        limit: input.limit,
        offset: input.offset,
        cursor: input.cursor,
        order: Some(Direction::Asc),
        after: None,
        after_comment_id: None,
        html: false,
    };
    let outcome = issues::list_comments(caller, query).await;
    Ok(if_found(outcome)?.unwrap_or_default())
}

pub async fn host_list_attachments(
    plugin: &PluginCaller,
    input: HostPage,
) -> ApiResult<Page<Attachment>> {
    let caller = plugin.with(Read, input.company_id)?;
    let outcome = files::list_attachments(caller, on_issue(input)).await;
    Ok(if_found(outcome)?.unwrap_or_default())
}

pub async fn host_list_interactions(
    plugin: &PluginCaller,
    input: HostPage,
) -> ApiResult<Page<Interaction>> {
    let caller = plugin.with(Read, input.company_id)?;
    let outcome = issues::list_interactions(caller, on_issue(input)).await;
    Ok(if_found(outcome)?.unwrap_or_default())
}

pub async fn host_get_attachment_content(
    plugin: &PluginCaller,
    input: HostAttachment,
) -> ApiResult<Option<FileContent>> {
    let caller = plugin.with(Read, input.company_id)?;
    let outcome = files::open_file(caller, input.attachment_id).await;
    let Some(file) = if_found(outcome)? else {
        return Ok(None);
    };
    let asked = input.max_bytes.map_or(MAX_FILE_BYTES, |bytes| bytes.get());
    let limit = asked.min(MAX_FILE_BYTES);
    if file.attachment.byte_size > i64::from(limit) {
        return Err(ErrorCode::TooLarge.because(format!("This file is larger than {limit} bytes")));
    }
    file.encoded().await.map(Some)
}

pub async fn host_list_documents(
    plugin: &PluginCaller,
    input: HostIssue,
) -> ApiResult<Vec<DocumentSummary>> {
    let caller = plugin.with(Read, input.company_id)?;
    let issue = caller.issue(&input.issue_id).await?;
    issues::readable_summaries(caller.pool(), issue.member(), &[issue.id]).await
}

pub async fn host_get_document(plugin: &PluginCaller, input: HostDocument) -> ApiResult<Document> {
    let caller = plugin.with(Read, input.company_id)?;
    let document = GetDocument {
        id: input.issue_id,
        key: input.key,
        html: false,
    };
    issues::get_document(caller, document).await
}

pub async fn host_get_relations(
    plugin: &PluginCaller,
    input: HostIssue,
) -> ApiResult<BlockerEdges> {
    let caller = plugin.with(Read, input.company_id)?;
    relations(caller, &input.issue_id).await
}

pub(super) async fn relations(caller: &Caller, reference: &IssueRef) -> ApiResult<BlockerEdges> {
    let issue = caller.issue(reference).await?;
    let mut edges = issues::readable_blockers(caller.pool(), issue.member(), &[issue.id]).await?;
    Ok(edges.remove(&issue.id).unwrap_or_default())
}
