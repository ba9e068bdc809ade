//! The task list, the page of one task, and the sections of that page.

pub mod list;
pub mod parts;
pub mod task;
