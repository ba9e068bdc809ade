//! `foldback engine`.

use std::io::Write;
use std::path::Path;

use foldback_model::Choice;
use foldback_model::agents::Engine;

use super::install::{State, install, pinned_version, state};
use super::layout;
use crate::database::Storage;

#[derive(clap::Subcommand)]
pub enum EngineCommand {
    /// Install an engine into the data folder, or bring it to the version that this Foldback was tested with
    Install {
        /// claude, codex, gemini or opencode
        name: Engine,
    },
    /// Show which engines are installed
    List,
}

impl EngineCommand {
    pub async fn run(self, storage: &Storage) -> anyhow::Result<()> {
        match self {
            Self::Install { name } => {
                install_and_tell(&layout::folder(storage.data_dir()?), name).await
            }
            Self::List => {
                list(&layout::folder(storage.data_dir()?));
                Ok(())
            }
        }
    }
}

async fn install_and_tell(engines: &Path, engine: Engine) -> anyhow::Result<()> {
    let engines = std::path::absolute(engines)?;
    let was_needed = install(&engines, engine).await?;
    let label = engine.label();
    let place = layout::engine_folder(&engines, engine);
    if was_needed {
        println!("{label} is installed in {}.", place.display());
        println!("Open Foldback, and choose it for an agent. A running server needs no restart.");
    } else {
        println!("{label} is already installed in {}.", place.display());
    }
    Ok(())
}

fn list(engines: &Path) {
    for &engine in Engine::ALL {
        let name = engine.as_str();
        let label = engine.label();
        let version = pinned_version(engine);
        let state = describe(engine, state(engines, engine));
        // The reader may have gone, as `head` does.
        let _ = writeln!(std::io::stdout(), "{name:10}{label:13}{version:9}{state}");
    }
}

fn describe(engine: Engine, state: State) -> String {
    match state {
        State::Missing => "not installed".into(),
        State::Current => "installed".into(),
        State::Stale => format!("out of date or incomplete; run foldback engine install {engine}"),
    }
}

/// For `foldback doctor`. It is an error if an engine has to be installed again.
pub fn summary(engines: &Path) -> anyhow::Result<String> {
    let mut installed = Vec::new();
    let mut problems = Vec::new();
    for &engine in Engine::ALL {
        match state(engines, engine) {
            State::Missing => {}
            State::Current => installed.push(format!("{engine} {}", pinned_version(engine))),
            State::Stale => {
                problems.push(format!("{engine} is {}", describe(engine, State::Stale)))
            }
        }
    }
    anyhow::ensure!(problems.is_empty(), "{}", problems.join(". "));
    if installed.is_empty() {
        return Ok("none; foldback engine install NAME adds one".into());
    }
    Ok(installed.join(", "))
}
