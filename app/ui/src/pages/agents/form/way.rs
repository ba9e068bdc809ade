//! How an agent's work starts.

use foldback_model::agents::{AdapterType, AgentConfig};

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Engine,
    Command,
    Request,
    /// Foldback does not start it.
    Elsewhere,
}

impl Way {
    pub fn of(config: &AgentConfig) -> Self {
        let has = |key: &str| {
            config.adapter_config[key]
                .as_str()
                .is_some_and(|text| !text.is_empty())
        };
        match config.adapter() {
            Some(AdapterType::Acp) if has("engine") || has("command") => Self::Engine,
            Some(AdapterType::Http) if has("url") => Self::Request,
            Some(AdapterType::Process) | None if has("command") => Self::Command,
            _ => Self::Elsewhere,
        }
    }
}
