//! Asking an agent a question. A conversation is a private task, and its messages are that task's comments.

use macro_rules_attribute::apply;

use crate::issues::Issue;
use crate::{
    AgentId, CompanyId, Cursor, IdempotencyKey, IssueId, IssueRef, Limit, Markdown, Offset, Time,
    Title,
};

#[apply(Output!)]
pub struct Conversation {
    /// Its task's id.
    pub id: IssueId,
    pub company_id: CompanyId,
    pub identifier: String,
    /// The first words of the first question.
    pub title: String,
    /// Null if the agent has given it up, or was removed from it.
    pub agent_id: Option<AgentId>,
    pub created_at: Time,
    pub updated_at: Time,
}

impl From<&Issue> for Conversation {
    fn from(task: &Issue) -> Self {
        Self {
            id: task.id,
            company_id: task.company_id,
            identifier: task.identifier.clone(),
            title: task.title.clone(),
            agent_id: task.assignee_agent_id,
            created_at: task.created_at,
            updated_at: task.updated_at,
        }
    }
}

#[apply(Output!)]
pub struct ConversationDetail {
    #[serde(flatten)]
    pub conversation: Conversation,
    /// Why a message of yours would be refused now.
    pub refusal: Option<String>,
    /// Whether you may delete it, or turn it into a task.
    pub can_manage: bool,
}

#[apply(Output!)]
pub struct AgentToAsk {
    pub id: AgentId,
    pub name: String,
    pub title: Option<String>,
    /// Why a question would be refused now.
    pub refusal: Option<String>,
}

#[apply(Input!)]
pub struct StartConversation {
    pub company_id: CompanyId,
    pub agent_id: AgentId,
    /// The question.
    pub body: Markdown,
    pub idempotency_key: Option<IdempotencyKey>,
}

#[apply(Input!)]
pub struct ListConversations {
    pub company_id: CompanyId,
    pub agent_id: Option<AgentId>,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

#[apply(Input!)]
pub struct SendMessage {
    pub id: IssueRef,
    pub body: Markdown,
    pub idempotency_key: Option<IdempotencyKey>,
}

#[apply(Input!)]
pub struct TurnIntoTask {
    pub id: IssueRef,
    /// Defaults to the conversation's.
    pub title: Option<Title>,
}
