//! An engine's npm packages. A lock file pins each by version and checksum, and names no registry.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::ensure;
use foldback_model::agents::Engine;
use serde_json::Value;

use super::run;
use crate::engines::layout;
use crate::tools;

const LOCK_FILE: &str = "package-lock.json";

fn lock(engine: Engine) -> &'static str {
    match engine {
        Engine::Claude => include_str!("locks/claude.json"),
        Engine::Codex => include_str!("locks/codex.json"),
        Engine::Gemini => include_str!("locks/gemini.json"),
        Engine::Opencode => include_str!("locks/opencode.json"),
    }
}

/// The `package.json` from which the lock file was made.
fn manifest(engine: Engine) -> Value {
    let lock: Value = serde_json::from_str(lock(engine)).unwrap_or_default();
    lock["packages"][""].clone()
}

pub fn pinned_version(engine: Engine) -> String {
    let package = match engine {
        Engine::Claude => "@agentclientprotocol/claude-agent-acp",
        Engine::Codex => "@agentclientprotocol/codex-acp",
        Engine::Gemini => "@google/gemini-cli",
        Engine::Opencode => "opencode-ai",
    };
    let manifest = manifest(engine);
    let version = manifest["dependencies"][package].as_str();
    version.unwrap_or_default().to_owned()
}

pub(super) fn are_current(folder: &Path, engine: Engine) -> bool {
    let installed = fs::read_to_string(folder.join(LOCK_FILE)).unwrap_or_default();
    installed == lock(engine) && missing_part(folder, engine).is_none()
}

fn missing_part(folder: &Path, engine: Engine) -> Option<String> {
    let parts = [Some(layout::program(engine)), layout::helper_folder(engine)];
    parts
        .into_iter()
        .flatten()
        .find(|part| !folder.join(part).exists())
}

/// Returns the folder that it made inside `draft`.
pub(super) fn install(draft: &Path, node: &Path, engine: Engine) -> anyhow::Result<PathBuf> {
    let folder = draft.join("engine");
    fs::create_dir(&folder)?;
    fs::write(folder.join("package.json"), manifest(engine).to_string())?;
    fs::write(folder.join(LOCK_FILE), lock(engine))?;

    let mut npm = Command::new(node.join("bin/node"));
    npm.arg(node.join("bin/npm"))
        .args([
            "ci",
            "--ignore-scripts",
            "--include=optional",
            "--loglevel=error",
        ])
        .args([
            "--no-audit",
            "--no-fund",
            "--no-update-notifier",
            "--logs-max=0",
        ])
        .arg("--cache")
        .arg(draft.join("cache"))
        .current_dir(&folder);
    if let Some(settings) = machine_wide_settings() {
        npm.arg("--globalconfig").arg(settings);
    }
    run("npm", &mut npm)?;

    // npm passes over a native program that it cannot fetch, because each platform's is optional.
    let missing = missing_part(&folder, engine);
    ensure!(
        missing.is_none(),
        "npm did not fetch {}; check the network and the free disk space",
        missing.unwrap_or_default()
    );
    remove_unused_build(&folder, engine)?;
    Ok(folder)
}

/// Our npm reads the user's settings by itself, but would not find those of the machine's own npm.
fn machine_wide_settings() -> Option<String> {
    let npm = tools::on_path("npm")?;
    let output = Command::new(npm)
        .args(["config", "get", "globalconfig"])
        .output()
        .ok()?;
    let file = String::from_utf8(output.stdout).ok()?.trim().to_owned();
    Path::new(&file).is_file().then_some(file)
}

/// For x64, npm fetches two builds of OpenCode, of 200 MB each.
fn remove_unused_build(folder: &Path, engine: Engine) -> std::io::Result<()> {
    let build = folder.join(format!("node_modules/opencode-{}", layout::platform()));
    let is_used = folder.join(layout::program(engine)).starts_with(&build);
    if build.exists() && !is_used {
        fs::remove_dir_all(build)?;
    }
    Ok(())
}
