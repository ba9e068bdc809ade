//! What a person is told, and which tasks they follow.

mod item;
mod marks;

pub use item::*;
pub use marks::*;
