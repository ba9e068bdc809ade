//! The task that a routine makes, and its two policies, as a form.

mod fields;
mod form;

pub use fields::{PolicyFields, TemplateFields};
pub use form::{Template, TemplateForm};
