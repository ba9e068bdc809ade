//! Writes. A capability does not stand in for reading the task, and a reply does not stand in for `issues.read`.

use foldback_model::Capability::{Read, Write};
use foldback_model::{
    AddComment, ApiError, ApiResult, BlockerEdges, Comment, CreateIssue, CreatedIssue,
    HostBlockers, HostComment, HostUpdate, UpdatedIssue, clipped, decode,
};

use super::reads::relations;
use crate::issues::{self, BlockerEdit};
use crate::{Created, PluginCaller};

pub async fn host_create_issue(
    plugin: &PluginCaller,
    input: CreateIssue,
) -> ApiResult<Created<CreatedIssue>> {
    issues::create_issue(plugin.with(Write, input.company_id)?, input).await
}

pub async fn host_update_issue(
    plugin: &PluginCaller,
    input: HostUpdate,
) -> ApiResult<Option<UpdatedIssue>> {
    let caller = plugin.with(Write, input.company_id)?;
    let mut fields = input.patch;
    for (name, value) in input
        .fields
        .into_iter()
        .chain([("id".into(), input.issue_id.to_string().into())])
    {
        if fields.insert(name.clone(), value).is_some() {
            return Err(ApiError::invalid(&clipped(&name), "is given twice"));
        }
    }
    let updated = issues::update_issue(caller, decode("", fields)?).await?;
    Ok(plugin
        .with(Read, input.company_id)
        .is_ok()
        .then_some(updated))
}

pub async fn host_create_comment(
    plugin: &PluginCaller,
    input: HostComment,
) -> ApiResult<Created<Comment>> {
    let HostComment {
        company_id,
        issue_id: id,
        body,
        idempotency_key,
    } = input;
    issues::add_comment(
        plugin.with(Write, company_id)?,
        AddComment {
            id,
            body,
            idempotency_key,
            reopen: None,
            attachment_ids: None,
        },
    )
    .await
}

pub async fn host_set_blocked_by(
    plugin: &PluginCaller,
    input: HostBlockers,
) -> ApiResult<BlockerEdges> {
    edit(plugin, input, BlockerEdit::Replace).await
}

pub async fn host_add_blockers(
    plugin: &PluginCaller,
    input: HostBlockers,
) -> ApiResult<BlockerEdges> {
    edit(plugin, input, BlockerEdit::Add).await
}

pub async fn host_remove_blockers(
    plugin: &PluginCaller,
    input: HostBlockers,
) -> ApiResult<BlockerEdges> {
    edit(plugin, input, BlockerEdit::Remove).await
}

async fn edit(
    plugin: &PluginCaller,
    input: HostBlockers,
    edit: BlockerEdit,
) -> ApiResult<BlockerEdges> {
    let caller = plugin.with(Write, input.company_id)?;
    issues::edit_blockers(caller, &input.issue_id, edit, input.blocker_issue_ids).await?;
    let Ok(reader) = plugin.with(Read, input.company_id) else {
        return Ok(BlockerEdges::default());
    };
    relations(reader, &input.issue_id).await
}
