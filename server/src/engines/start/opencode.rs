//! OpenCode.

use foldback_model::agents::Engine;
use foldback_model::connections::Provider;
use serde_json::{Value, json};

use super::{Gateway, Setup, Start, text};
use crate::engines::layout;

const COMPATIBLE: &str = "@ai-sdk/openai-compatible";
const SWITCHES: [&str; 6] = [
    "OPENCODE_DISABLE_AUTOUPDATE",
    "OPENCODE_DISABLE_DEFAULT_PLUGINS",
    "OPENCODE_DISABLE_LSP_DOWNLOAD",
    "OPENCODE_DISABLE_MODELS_FETCH",
    "OPENCODE_DISABLE_PROJECT_CONFIG",
    "OPENCODE_PURE",
];

pub(super) fn start(setup: &Setup) -> Start {
    let mut start = Start {
        program: setup.program(Engine::Opencode),
        arguments: vec!["acp".into()],
        skills_folder: ".config/opencode/skills".into(),
        ..Start::default()
    };
    if let Some(ripgrep) = layout::helper_folder(Engine::Opencode) {
        start
            .path
            .push(layout::engine_folder(setup.engines, Engine::Opencode).join(ripgrep));
    }
    for name in SWITCHES {
        start.set(name, "true");
    }
    start.set("OPENCODE_CONFIG_CONTENT", &settings(setup).to_string());

    // It fetches its plugin library from npm at each start, unless it finds these.
    let lock = json!({ "packages": { "": { "dependencies": { "@opencode-ai/plugin": "*" } } } });
    start.write(".config/opencode/package-lock.json", lock.to_string());
    start.write(".config/opencode/node_modules/.keep", String::new());
    start
}

fn settings(setup: &Setup) -> Value {
    let acting = if setup.asks() { "ask" } else { "allow" };
    let mut settings = json!({
        "share": "disabled",
        "snapshot": false,
        "formatter": false,
        "lsp": false,
        "agent": { "title": { "disable": true } },
        // Switching off the workspace's settings switches off its instructions too.
        "instructions": [text(&setup.folder.join("AGENTS.md"))],
        "permission": { "bash": acting, "edit": acting, "webfetch": acting, "external_directory": "allow" },
        // Without this, a "no" to one question would end the run.
        "experimental": { "continue_loop_on_deny": true },
    });
    let mut model = setup.model.map(String::from);
    if let Some(gateway) = &setup.gateway {
        // Without this, it would fall back on its makers' own free models.
        settings["enabled_providers"] = json!(["foldback"]);
        if let Some(name) = setup.model {
            settings["provider"] = json!({ "foldback": provider(gateway, name) });
            model = Some(format!("foldback/{name}"));
        }
    }
    if let Some(model) = model {
        settings["model"] = json!(model);
        settings["small_model"] = json!(model);
    }
    settings
}

fn provider(gateway: &Gateway, model: &str) -> Value {
    let (library, version) = match gateway.provider {
        Provider::Anthropic => ("@ai-sdk/anthropic", "v1"),
        Provider::Gemini => ("@ai-sdk/google", "v1beta"),
        Provider::Openai if needs_responses(model) => ("@ai-sdk/openai", "v1"),
        Provider::Openai => (COMPATIBLE, "v1"),
    };
    // A compatible server's model may refuse a whole request that holds an image.
    let inputs = if library == COMPATIBLE {
        json!(["text"])
    } else {
        json!(["text", "image", "pdf"])
    };
    json!({
        "npm": library,
        "options": { "baseURL": format!("{}/{version}", gateway.url), "apiKey": gateway.key },
        "models": { model: { "modalities": { "input": inputs, "output": ["text"] } } },
    })
}

/// OpenAI's reasoning models refuse the plain Chat Completions request that every compatible server accepts.
fn needs_responses(model: &str) -> bool {
    let generation = model
        .strip_prefix("gpt-")
        .and_then(|rest| rest.chars().next());
    matches!(generation, Some('5'..='9'))
        || ["o1", "o3", "o4"]
            .iter()
            .any(|family| model.starts_with(family))
}
