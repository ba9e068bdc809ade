//! Asking an agent a question.
//!
//! A conversation is a private task in its person's personal project, assigned to the agent. Its messages are comments,
//! so the task's rules decide who reads it, and the runs domain wakes the agent as it does for any comment.

mod messages;
mod read;
mod refusals;
mod start;
mod turn_into_task;

pub use messages::send_message;
pub use read::{get_conversation, list_conversations};
pub use refusals::list_agents_to_ask;
pub use start::start_conversation;
pub use turn_into_task::turn_into_task;
