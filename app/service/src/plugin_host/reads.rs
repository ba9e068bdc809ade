//! Reads of one task, and the list.

use foldback_model::Capability::Read;
use foldback_model::{
    ApiResult, Attachment, BlockerEdges, Comment, Direction, Document, DocumentSummary, ErrorCode,
    FileContent, GetDocument, GetIssue, HostAttachment, HostDocument, HostIssue, HostPage,
    HostQuery, Interaction, Issue, IssueDetail, IssueQuery, IssueRef, ListComments, ListOnIssue,
};

use crate::{Caller, Page, PluginCaller, files, issues};

const MAX_FILE_BYTES: i32 = 16 << 20;

/// A soft read gives nothing where others say that nothing was found.
fn soft<T: Default>(outcome: ApiResult<T>) -> ApiResult<T> {
    outcome.or_else(|error| {
        if error.code == ErrorCode::NotFound {
            Ok(T::default())
        } else {
            Err(error)
        }
    })
}

fn on_issue(
    HostPage {
        issue_id: id,
        limit,
        offset,
        cursor,
        ..
    }: HostPage,
) -> ListOnIssue {
    ListOnIssue {
        id,
        limit,
        offset,
        cursor,
    }
}

pub async fn host_list_issues(plugin: &PluginCaller, input: HostQuery) -> ApiResult<Page<Issue>> {
    let query = IssueQuery {
        company_id: input.company_id,
        project_id: Vec::from_iter(input.project_id),
        parent_id: Vec::from_iter(input.parent_id),
        assignee_agent_id: Vec::from_iter(input.assignee_agent_id),
        status: Vec::from_iter(input.status),
        q: input.q,
        limit: input.limit,
        offset: input.offset,
        cursor: input.cursor,
        ..IssueQuery::default()
    };
    issues::list_issues(plugin.with(Read, input.company_id)?, query).await
}

pub async fn host_get_issue(
    plugin: &PluginCaller,
    input: HostIssue,
) -> ApiResult<Option<IssueDetail>> {
    soft(
        issues::get_issue(
            plugin.with(Read, input.company_id)?,
            GetIssue::of(input.issue_id),
        )
        .await
        .map(Some),
    )
}

pub async fn host_list_comments(
    plugin: &PluginCaller,
    input: HostPage,
) -> ApiResult<Page<Comment>> {
    let HostPage {
        company_id,
        issue_id: id,
        limit,
        offset,
        cursor,
    } = input;
    let query = ListComments {
        id,
        limit,
        offset,
        cursor,
        order: Some(Direction::Asc),
        after: None,
        after_comment_id: None,
        html: false,
    };
    soft(issues::list_comments(plugin.with(Read, company_id)?, query).await)
}

pub async fn host_list_attachments(
    plugin: &PluginCaller,
    input: HostPage,
) -> ApiResult<Page<Attachment>> {
    soft(files::list_attachments(plugin.with(Read, input.company_id)?, on_issue(input)).await)
}

pub async fn host_list_interactions(
    plugin: &PluginCaller,
    input: HostPage,
) -> ApiResult<Page<Interaction>> {
    soft(issues::list_interactions(plugin.with(Read, input.company_id)?, on_issue(input)).await)
}

pub async fn host_get_attachment_content(
    plugin: &PluginCaller,
    input: HostAttachment,
) -> ApiResult<Option<FileContent>> {
    let Some(file) = soft(
        files::open_file(plugin.with(Read, input.company_id)?, input.attachment_id)
            .await
            .map(Some),
    )?
    else {
        return Ok(None);
    };
    let limit = input
        .max_bytes
        .map_or(MAX_FILE_BYTES, |bytes| bytes.get().min(MAX_FILE_BYTES));
    if file.attachment.byte_size > limit.into() {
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
    let document = GetDocument {
        id: input.issue_id,
        key: input.key,
        html: false,
    };
    issues::get_document(plugin.with(Read, input.company_id)?, document).await
}

pub async fn host_get_relations(
    plugin: &PluginCaller,
    input: HostIssue,
) -> ApiResult<BlockerEdges> {
    relations(plugin.with(Read, input.company_id)?, &input.issue_id).await
}

pub(super) async fn relations(caller: &Caller, reference: &IssueRef) -> ApiResult<BlockerEdges> {
    let issue = caller.issue(reference).await?;
    Ok(
        issues::readable_blockers(caller.pool(), issue.member(), &[issue.id])
            .await?
            .remove(&issue.id)
            .unwrap_or_default(),
    )
}
