//! The `foldback` command: its flags, its database and its HTTP server.

mod addresses;
mod assets;
mod audit;
mod backup;
mod cli;
mod courier;
mod database;
mod demo;
mod doctor;
mod files;
mod import;
mod inspection;
mod limits;
mod observe;
mod outbound;
mod pages;
mod postgres;
mod runner;
mod secret_key;
mod serve;
mod signals;
mod user;

use std::process::ExitCode;

use clap::Parser;
pub use courier::Courier;
pub use runner::Runner;
pub use serve::app;

/// Runs the command line. An `async fn` here would be compiled again in `main.rs`, with all that it
/// awaits.
#[tokio::main]
pub async fn run() -> ExitCode {
    inspection::choose_signatures();
    cli::Cli::parse().run().await
}
