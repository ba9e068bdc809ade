//! The form that hires an agent, revises a hire, and edits an agent's settings.

mod fields;
mod running;
mod secrets;
mod state;

pub use fields::{AgentFields, BudgetField, InstructionsField, ProfileFields, ReasonField};
pub use running::RunningFields;
pub use state::{AgentForm, Way};
