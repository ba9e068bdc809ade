//! The form that hires an agent, revises a hire, and edits an agent's settings.

mod choices;
mod engine;
mod engine_fields;
mod fields;
mod model_fields;
mod patch;
mod running;
mod secrets;
mod state;
mod way;

pub use choices::Choices;
pub use fields::{
    AgentFields, BudgetField, INSTRUCTIONS_HINT, INSTRUCTIONS_PLACEHOLDER, InstructionsField,
    ProfileFields, ReasonField,
};
pub use model_fields::ConnectionDialog;
pub use running::RunningFields;
pub use state::{AgentForm, InstructionsText};
pub use way::Way;
