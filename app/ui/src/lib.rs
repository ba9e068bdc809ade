//! Foldback's pages. They are rendered on the server and hydrated in the browser.

mod app;
mod components;
mod directory;
mod dom;
mod drafts;
mod finder;
mod live;
mod page;
mod pages;
mod problem;
mod screen;
mod sections;
mod shell;
mod shortcuts;

pub use app::{App, document};
