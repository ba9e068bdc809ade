//! Warns of the settings that have no effect. They are stored all the same, because Paperclip's clients send some.

use foldback_model::agents::{AdapterType, AgentConfig};
use foldback_model::{Choice, first_chars};

const MAX_NAMED: usize = 20;
const MAX_NAME_CHARS: usize = 100;

pub(super) fn warnings(config: &AgentConfig) -> Vec<String> {
    let adapter = config.adapter().unwrap_or(AdapterType::Process);
    let unused = config.unused_settings();
    let named = unused.iter().take(MAX_NAMED);
    let mut warnings: Vec<_> = named.map(|path| warning(path, adapter)).collect();
    if unused.len() > MAX_NAMED {
        let unnamed = unused.len() - MAX_NAMED;
        warnings.push(format!("More settings have no effect: {unnamed}"));
    }
    warnings
}

fn warning(path: &[&str], adapter: AdapterType) -> String {
    let read_by = match path {
        ["adapterConfig", ..] => format!("the {} adapter", adapter.as_str()),
        _ => "Foldback".to_owned(),
    };
    let names = path.iter().map(|name| first_chars(name, MAX_NAME_CHARS));
    let path = Vec::from_iter(names).join(".");
    format!("{path} has no effect, because {read_by} has no such setting")
}
