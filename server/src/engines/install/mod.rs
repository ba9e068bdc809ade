//! Installs an engine. Each part is made in a draft folder and then renamed, so nobody finds half of one.

mod node;
mod packages;

use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use foldback_model::Choice;
use foldback_model::agents::Engine;
pub(super) use packages::pinned_version;
use tempfile::TempDir;

use super::layout;

const DRAFT_PREFIX: &str = ".draft-";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    Missing,
    Current,
    /// Another version of Foldback installed it, or a part is gone.
    Stale,
}

pub(super) fn state(engines: &Path, engine: Engine) -> State {
    let folder = layout::engine_folder(engines, engine);
    if !folder.is_dir() {
        return State::Missing;
    }
    let has_node = node::is_current(&layout::node_folder(engines));
    if has_node && packages::are_current(&folder, engine) {
        State::Current
    } else {
        State::Stale
    }
}

/// Returns false if there was nothing to do. `engines` is an absolute path.
pub(super) async fn install(engines: &Path, engine: Engine) -> anyhow::Result<bool> {
    let unusable = || format!("cannot write to {}", engines.display());
    let _turn = wait_for_turn(engines).with_context(unusable)?;
    remove_drafts(engines);
    if state(engines, engine) == State::Current {
        return Ok(false);
    }

    let node = layout::node_folder(engines);
    if !node::is_current(&node) {
        eprintln!("Installing Node.js {}", node::VERSION);
        let draft = new_draft(engines).with_context(unusable)?;
        let made = node::install(draft.path()).await;
        publish(&made.context("cannot install Node.js")?, &node, draft)?;
    }

    let folder = layout::engine_folder(engines, engine);
    if !packages::are_current(&folder, engine) {
        let label = engine.label();
        eprintln!("Installing {label} from the npm registry");
        let draft = new_draft(engines).with_context(unusable)?;
        let made = packages::install(draft.path(), &node, engine);
        publish(
            &made.with_context(|| format!("cannot install {label}"))?,
            &folder,
            draft,
        )?;
    }
    Ok(true)
}

/// The lock lasts until the file is closed, or this process dies.
fn wait_for_turn(engines: &Path) -> std::io::Result<File> {
    fs::create_dir_all(engines)?;
    let file = File::create(engines.join(".lock"))?;
    match file.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => {
            eprintln!("Waiting for another installation to finish");
            file.lock()?;
        }
        Err(TryLockError::Error(error)) => return Err(error),
    }
    Ok(file)
}

/// Each has a name of its own, because the npm of a killed installation may still be writing to an earlier one.
fn new_draft(engines: &Path) -> std::io::Result<TempDir> {
    tempfile::Builder::new()
        .prefix(DRAFT_PREFIX)
        .tempdir_in(engines)
}

/// Removes what interrupted installations have left.
fn remove_drafts(engines: &Path) {
    for entry in engines.read_dir().into_iter().flatten().flatten() {
        if entry
            .file_name()
            .to_string_lossy()
            .starts_with(DRAFT_PREFIX)
        {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

/// What was in that place before is removed with the draft.
fn publish(made: &Path, place: &Path, draft: TempDir) -> anyhow::Result<()> {
    let unusable = || format!("cannot replace {}", place.display());
    if place.symlink_metadata().is_ok() {
        fs::rename(place, draft.path().join("replaced")).with_context(unusable)?;
    }
    fs::rename(made, place).with_context(unusable)
}

/// Runs a program to its end. The error holds what it complained of.
fn run(name: &str, command: &mut Command) -> anyhow::Result<()> {
    let output = command.stdin(Stdio::null()).output();
    let output = output.with_context(|| format!("cannot start {name}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "{name} failed ({}):\n{}",
        output.status,
        complaint.trim()
    );
    Ok(())
}
