//! Status cards: saved filters, worked out for whoever is looking. A card is its maker's until they share it.

mod editing;
mod evaluate;
mod reading;
mod rows;

pub(crate) use editing::can_change;
pub use editing::update_status_card as set_status_card_query;
pub use editing::{create_status_card, delete_status_card, update_status_card};
pub(crate) use evaluate::push_any_query;
pub use reading::{dry_run_status_card, get_status_card, list_status_cards};
pub(crate) use rows::find_in_company;
