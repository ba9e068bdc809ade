//! Where an agent's unfinished task stands, and telling a person when it has stalled.
//!
//! The rule itself is `standing_of`, in `migrations/schema/17_standing.sql`. This domain only ever tells: it wakes an
//! agent when a person asks for that, and at no other time.

mod checking;
mod links;
mod reading;
mod stall;
mod trying_again;

pub use checking::{check_queued, sweep};
pub use reading::get_standing;
pub use trying_again::try_again;

pub(crate) use reading::load_standing;
pub(crate) use stall::{Stall, describe_stalls};
