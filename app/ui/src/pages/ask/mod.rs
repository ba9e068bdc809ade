//! Asking an agent a question, and the conversation that follows.

mod actions;
mod answer;
mod composer;
mod conversation;
mod earlier;
mod messages;
mod progress;
mod start;
mod turns;

pub use conversation::ConversationPage;
pub use start::AskPage;
