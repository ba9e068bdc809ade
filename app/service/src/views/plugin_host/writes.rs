//! Writes. A plugin can change only tasks that are open to it, and is shown the result only if it has `issues.read`.

use foldback_model::issues::{
    AddComment, Comment, CreateIssue, CreatedIssue, UpdateIssue, UpdatedIssue,
};
use foldback_model::plugin_host::{BlockerEdges, HostBlockers, HostComment, HostUpdate};
use foldback_model::plugins::Capability::{Read, Write};
use foldback_model::{ApiError, ApiResult, clipped, decode};

use super::reads::relations;
use crate::domains::issues::{self, BlockerEdit};
use crate::kernel::{Created, PluginCaller};

pub async fn host_create_issue(
    plugin: &PluginCaller,
    input: CreateIssue,
) -> ApiResult<Created<CreatedIssue>> {
    let caller = plugin.with(Write, input.company_id)?;
    issues::create_issue(caller, input).await
}

/// The reply is null for a plugin that cannot read tasks.
pub async fn host_update_issue(
    plugin: &PluginCaller,
    input: HostUpdate,
) -> ApiResult<Option<UpdatedIssue>> {
    let caller = plugin.with(Write, input.company_id)?;
    let can_read = plugin.with(Read, input.company_id).is_ok();
    let updated = issues::update_issue(caller, as_update(input)?).await?;
    if can_read {
        Ok(Some(updated))
    } else {
        Ok(None)
    }
}

/// Merges the fields under `patch` with those beside it.
fn as_update(input: HostUpdate) -> ApiResult<UpdateIssue> {
    let mut fields = input.patch;
    let id = ("id".to_owned(), input.issue_id.to_string().into());
    for (name, value) in input.fields.into_iter().chain([id]) {
        if fields.insert(name.clone(), value).is_some() {
            return Err(ApiError::invalid(&clipped(&name), "is given twice"));
        }
    }
    decode("", fields)
}

pub async fn host_create_comment(
    plugin: &PluginCaller,
    input: HostComment,
) -> ApiResult<Created<Comment>> {
    let caller = plugin.with(Write, input.company_id)?;
    let comment = AddComment {
        id: input.issue_id,
        body: input.body,
        idempotency_key: input.idempotency_key,
        reopen: None,
        attachment_ids: None,
    };
    issues::add_comment(caller, comment).await
}

pub async fn host_set_blocked_by(
    plugin: &PluginCaller,
    input: HostBlockers,
) -> ApiResult<BlockerEdges> {
    edit_blockers(plugin, input, BlockerEdit::Replace).await
}

pub async fn host_add_blockers(
    plugin: &PluginCaller,
    input: HostBlockers,
) -> ApiResult<BlockerEdges> {
    edit_blockers(plugin, input, BlockerEdit::Add).await
}

pub async fn host_remove_blockers(
    plugin: &PluginCaller,
    input: HostBlockers,
) -> ApiResult<BlockerEdges> {
    edit_blockers(plugin, input, BlockerEdit::Remove).await
}

/// The reply is empty for a plugin that cannot read tasks.
async fn edit_blockers(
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
