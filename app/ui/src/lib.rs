//! Foldback's pages. They are rendered on the server and hydrated in the browser.
//!
//! `store` holds what all pages share, `data` loads the rest and keeps it current, and `shell` is the frame around
//! `pages`.

#[macro_use]
mod data;

mod address;
mod app;
mod components;
mod dom;
mod editor;
mod lazy;
mod new_task;
mod overlays;
mod pages;
mod shell;
mod store;
mod wording;

pub use app::{App, document};
