//! Gemini CLI.

use foldback_model::agents::Engine;
use serde_json::{Value, json};

use super::{Setup, Start, provider_variables};

const POLICY: &str = include_str!("gemini.toml");
/// `core` covers the main loop and the small jobs around it. The others are the sub-agents.
const MODEL_SCOPES: [&str; 4] = ["core", "cli_help", "codebase_investigator", "generalist"];

pub(super) fn start(setup: &Setup) -> Start {
    let mut start = Start::on_node(Engine::Gemini, setup);
    start.skills_folder = ".gemini/skills".into();
    // `session/set_mode` would announce the mode in a message.
    let mode = if setup.asks() { "default" } else { "yolo" };
    start.arguments.push("--acp".into());
    start.arguments.push(format!("--approval-mode={mode}"));
    // In a folder that it does not trust, it uses no MCP server.
    start.set("GEMINI_CLI_TRUST_WORKSPACE", "true");
    start.set("GEMINI_CLI_NO_RELAUNCH", "true");
    if let Some(gateway) = &setup.gateway {
        start.variables.extend(provider_variables(gateway));
    }

    let mut settings = settings();
    if let Some(model) = setup.model {
        start.arguments.push(format!("--model={model}"));
        settings["modelConfigs"] = only_model(model);
    }
    start.write(".gemini/settings.json", settings.to_string());
    start.write(".gemini/policies/foldback.toml", POLICY.into());
    start
}

fn settings() -> Value {
    json!({
        "security": { "auth": { "selectedType": "gemini-api-key" } },
        "privacy": { "usageStatisticsEnabled": false },
        "telemetry": { "enabled": false },
        "general": {
            "enableAutoUpdate": false,
            "enableAutoUpdateNotification": false,
            "maxAttempts": 5,
            "sessionRetention": { "enabled": false },
        },
        "advanced": { "ignoreLocalEnv": true },
        "tools": { "useRipgrep": false, "shell": { "enableInteractiveShell": false } },
        // With the first, it fetches pages itself, through the proxy. The second makes it read `modelIdResolutions`.
        "experimental": { "directWebFetch": true, "dynamicModelConfiguration": true },
    })
}

fn only_model(model: &str) -> Value {
    let in_scope = |scope: &str| json!({ "match": { "overrideScope": scope }, "modelConfig": { "model": model } });
    json!({
        "customOverrides": MODEL_SCOPES.map(in_scope),
        "modelIdResolutions": { model: { "default": model, "contexts": [] } },
    })
}
