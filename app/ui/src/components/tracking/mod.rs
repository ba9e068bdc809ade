//! Labels, due dates and goals: how they look on a task, and how they are chosen.

mod days;
mod due_picker;
mod label_picker;
mod pickers;
mod tags;
mod typed_day;

pub use days::{DAY_NAMES, Urgency, date_name, day_name};
pub use pickers::{Target, open_picker};
pub use tags::{DueTag, LabelChip, LabelDot, LabelTags, label_names};
