//! Reading one conversation, and listing your own.

use foldback_model::conversations::{Conversation, ConversationDetail, ListConversations};
use foldback_model::issues::IssuePath;
use foldback_model::{AgentId, ApiError, ApiResult, CompanyId, IssueId, IssueRef};

use super::refusals;
use crate::kernel::paging::{Age, Window};
use crate::kernel::{Caller, Page, Permission, ReadableIssue};

const NOUN: &str = "Conversation";

/// A task that is no conversation is missing here, as a hidden one is.
pub(super) async fn find(caller: &Caller, reference: &IssueRef) -> ApiResult<ReadableIssue> {
    let task = caller.issue(reference).await;
    let task = task.map_err(|error| error.about(NOUN))?;
    require_conversation(&task)?;
    Ok(task)
}

pub(super) fn require_conversation(task: &ReadableIssue) -> ApiResult<()> {
    if task.is_conversation {
        return Ok(());
    }
    Err(ApiError::not_found(NOUN))
}

pub async fn get_conversation(caller: &Caller, input: IssuePath) -> ApiResult<ConversationDetail> {
    let task = find(caller, &input.id).await?;
    let refusal = match refusals::require_can_go_on(caller.pool(), &task).await {
        Ok(()) => None,
        Err(error) if error.status() < 500 => Some(error.error),
        Err(error) => return Err(error),
    };
    Ok(ConversationDetail {
        conversation: Conversation::from(&*task),
        refusal,
        can_manage: task.managed().is_ok(),
    })
}

pub async fn list_conversations(
    caller: &Caller,
    input: ListConversations,
) -> ApiResult<Page<Conversation>> {
    let member = caller.member(input.company_id, Permission::Person)?;
    let window = Window::newest(input.limit, input.offset, &input.cursor)?;
    let conversations = sqlx::query_as!(
        Conversation,
        r#"SELECT id AS "id!: IssueId", company_id AS "company_id!: CompanyId", identifier AS "identifier!",
               title AS "title!", assignee_agent_id AS "agent_id?: AgentId", created_at AS "created_at!",
               updated_at AS "updated_at!"
           FROM readable_issues($1)
           WHERE is_conversation AND responsible_user_id = $2 AND ($3::uuid IS NULL OR assignee_agent_id = $3)
               AND (updated_at, id) < ($4, $5)
           ORDER BY updated_at DESC, id DESC LIMIT $6 OFFSET $7"#,
        member.reader() as _,
        member.user_id(),
        input.agent_id as _,
        window.after.time(),
        window.after.id(),
        window.fetch,
        window.offset,
    )
    .fetch_all(caller.pool())
    .await?;
    Ok(window.page(conversations, |last| Age::new(last.updated_at, last.id)))
}
