//! Warns of the settings that have no effect. They are stored all the same, because Paperclip's clients send some.

use foldback_model::agents::{AdapterType, AgentConfig};
use foldback_model::first_chars;
use serde_json::Value;

const PROCESS: [&str; 6] = ["command", "args", "cwd", "env", "timeoutSec", "graceSec"];
const HTTP: [&str; 6] = [
    "url",
    "method",
    "headers",
    "payloadTemplate",
    "timeoutMs",
    "timeoutSec",
];
const RUNTIME: [&str; 1] = ["heartbeat"];
const HEARTBEAT: [&str; 4] = [
    "enabled",
    "intervalSec",
    "wakeOnDemand",
    "maxConcurrentRuns",
];

const MAX_NAMED: usize = 20;
const MAX_NAME_CHARS: usize = 100;

/// An object of settings, and the names in it that have an effect.
struct Group<'a> {
    path: &'static str,
    settings: &'a Value,
    known: &'static [&'static str],
    /// What reads these settings, as a warning names it.
    read_by: &'static str,
}

fn groups(config: &AgentConfig) -> [Group<'_>; 3] {
    let (adapter, adapter_settings) = match config.adapter() {
        Some(AdapterType::Http) => ("the http adapter", &HTTP),
        Some(AdapterType::Process) | None => ("the process adapter", &PROCESS),
    };
    [
        Group {
            path: "runtimeConfig.heartbeat",
            settings: &config.runtime_config["heartbeat"],
            known: &HEARTBEAT,
            read_by: "Foldback",
        },
        Group {
            path: "runtimeConfig",
            settings: &config.runtime_config,
            known: &RUNTIME,
            read_by: "Foldback",
        },
        Group {
            path: "adapterConfig",
            settings: &config.adapter_config,
            known: adapter_settings,
            read_by: adapter,
        },
    ]
}

pub(super) fn warnings(config: &AgentConfig) -> Vec<String> {
    let mut warnings = Vec::new();
    let mut unnamed = 0;
    for group in groups(config) {
        let Some(settings) = group.settings.as_object() else {
            continue;
        };
        for (name, value) in settings {
            if value.is_null() || group.known.contains(&name.as_str()) {
                continue;
            }
            if warnings.len() == MAX_NAMED {
                unnamed += 1;
                continue;
            }
            let Group { path, read_by, .. } = group;
            let name = first_chars(name, MAX_NAME_CHARS);
            warnings.push(format!(
                "{path}.{name} has no effect, because {read_by} has no such setting"
            ));
        }
    }
    if unnamed > 0 {
        warnings.push(format!("More settings have no effect: {unnamed}"));
    }
    warnings
}
