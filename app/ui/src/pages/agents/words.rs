//! How pages put an agent's job, and its way of running, into words.

use foldback_model::Choice;
use foldback_model::agents::{AgentConfig, AgentRole, Engine};
use serde_json::Value;

use super::form::Way;

/// "Support analyst · QA". The general role adds nothing to a title.
pub fn job_of(title: Option<String>, role: AgentRole) -> String {
    match title {
        Some(title) if role == AgentRole::General => title,
        Some(title) => format!("{title} · {}", role.label()),
        None => role.label().into(),
    }
}

/// "Claude Code · claude-sonnet-4-5". `program` is an engine, or the name of an operator's command.
pub fn engine_and_model(program: &str, model: Option<&str>) -> String {
    let name = program
        .parse::<Engine>()
        .map_or(program, |engine| engine.label());
    match model {
        Some(model) => format!("{name} · {model}"),
        None => name.into(),
    }
}

/// Says what a configuration only implies: that there is nothing to start, or else whether it is contained.
pub fn with_plain_way(mut config: Value) -> Value {
    let Ok(typed) = foldback_api::rpc::decode::<AgentConfig>(&config) else {
        return config;
    };
    if !config.is_object() {
        return config;
    }
    if Way::of(&typed) == Way::Elsewhere {
        config["adapterType"] = "Works elsewhere".into();
    } else if typed.runtime_config.is_object() {
        config["runtimeConfig"]["contained"] = typed.is_contained().into();
    }
    config
}
