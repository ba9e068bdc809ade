//! How pages put an agent's job, and its way of running, into words.

use foldback_model::Choice;
use foldback_model::agents::{AgentConfig, AgentRole};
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

/// Every configuration names an adapter, which would mislead where there is no command or URL to start.
pub fn with_plain_way(mut config: Value) -> Value {
    let typed = foldback_api::rpc::decode::<AgentConfig>(&config);
    let works_elsewhere = typed.is_ok_and(|typed| Way::of(&typed) == Way::Elsewhere);
    if works_elsewhere && config.is_object() {
        config["adapterType"] = "Works elsewhere".into();
    }
    config
}
