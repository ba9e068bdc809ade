//! Foldback's pages. They are rendered on the server and hydrated in the browser.

mod app;
mod components;
mod directory;
mod live;
mod page;
mod pages;
mod screen;
mod shell;

pub use app::{App, document};
