//! Changing one property of one task or of many, wherever they are shown.

mod access;
mod button;
mod property;
mod saving;

pub use button::PropertyButton;
pub use property::{Edit, PROPERTY_KEYS, Property, priority_items, status_items};
pub use saving::{TaskEdits, use_task_edits};
