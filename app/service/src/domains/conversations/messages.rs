//! Going on with a conversation.

use foldback_model::ApiResult;
use foldback_model::conversations::SendMessage;
use foldback_model::issues::{AddComment, Comment};

use super::{read, refusals};
use crate::domains::issues;
use crate::kernel::{Caller, Created};

pub async fn send_message(caller: &Caller, input: SendMessage) -> ApiResult<Created<Comment>> {
    let task = read::find(caller, &input.id).await?;
    refusals::require_can_go_on(caller.pool(), &task).await?;
    let comment = AddComment {
        id: task.id.into(),
        body: input.body,
        // Many agents mark their task as done once they have answered.
        reopen: Some(true),
        attachment_ids: None,
        idempotency_key: input.idempotency_key,
    };
    Box::pin(issues::add_comment(caller, comment)).await
}
