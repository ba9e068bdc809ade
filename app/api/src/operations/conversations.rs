use foldback_model::companies::GetCompany;
use foldback_model::conversations::{AgentToAsk, Conversation, ConversationDetail, ListConversations, SendMessage, StartConversation, TurnIntoTask};
use foldback_model::issues::{Comment, Issue, IssuePath};

operations! {
    tag "conversations":

    /// Ask an agent a question, in a new private conversation. For the board.
    POST "/companies/{companyId}/conversations" 201
        conversations::start_conversation(StartConversation) -> Conversation;
    /// List your own conversations, the latest first.
    GET "/companies/{companyId}/conversations" 200
        conversations::list_conversations(ListConversations) -> Vec<Conversation>;
    /// List the agents by name, each with the reason why it cannot be asked, if there is one. For the board.
    GET "/companies/{companyId}/agents-to-ask" 200
        conversations::list_agents_to_ask(GetCompany) -> Vec<AgentToAsk>, internal;
    /// Read a conversation. Its messages and runs are those of the task with the same id.
    GET "/conversations/{id}" 200
        conversations::get_conversation(IssuePath) -> ConversationDetail;
    /// Send a message, which wakes the agent even if it has closed the task. For the board.
    POST "/conversations/{id}/messages" 201
        conversations::send_message(SendMessage) -> Comment;
    /// Turn a conversation into a private task in the backlog. For its managers.
    POST "/conversations/{id}/turn-into-task" 200
        conversations::turn_into_task(TurnIntoTask) -> Issue;
}
