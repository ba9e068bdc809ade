//! Where things are in the engines' folder. Nothing in it names its own path, so a sandbox can show it anywhere.

use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};

use foldback_model::Choice;
use foldback_model::agents::Engine;

pub fn folder(data_dir: &Path) -> PathBuf {
    data_dir.join("engines")
}

pub(super) fn engine_folder(engines: &Path, engine: Engine) -> PathBuf {
    engines.join(engine.as_str())
}

/// The Node.js that all engines share.
pub(super) fn node_folder(engines: &Path) -> PathBuf {
    engines.join("node")
}

/// This machine, as Node.js and npm name it.
pub(super) fn platform() -> String {
    let system = if OS == "macos" { "darwin" } else { OS };
    let processor = match ARCH {
        "x86_64" => "x64",
        "aarch64" => "arm64",
        other => other,
    };
    format!("{system}-{processor}")
}

/// The file that starts an engine, inside that engine's folder.
pub(super) fn program(engine: Engine) -> String {
    let path = match engine {
        Engine::Claude => "@agentclientprotocol/claude-agent-acp/dist/index.js".into(),
        Engine::Codex => "@agentclientprotocol/codex-acp/dist/index.js".into(),
        Engine::Gemini => "@google/gemini-cli/bundle/gemini.js".into(),
        // The baseline build runs on every x64 processor.
        Engine::Opencode if ARCH == "x86_64" => {
            format!("opencode-{}-baseline/bin/opencode", platform())
        }
        Engine::Opencode => format!("opencode-{}/bin/opencode", platform()),
    };
    format!("node_modules/{path}")
}

/// The folder of the native program that an engine starts in turn, inside that engine's folder.
pub(super) fn helper_folder(engine: Engine) -> Option<String> {
    let platform = platform();
    let path = match engine {
        Engine::Claude => format!("@anthropic-ai/claude-agent-sdk-{platform}"),
        Engine::Codex => format!("@openai/codex-{platform}"),
        Engine::Gemini => return None,
        // Without it, OpenCode would download one on its first search.
        Engine::Opencode => format!("@vscode/ripgrep-{platform}/bin"),
    };
    Some(format!("node_modules/{path}"))
}
