//! Codex, behind its ACP adapter.

use foldback_model::agents::Engine;
use serde_json::json;

use super::{Gateway, Setup, Start, text};

const SETTINGS: &str = include_str!("codex.toml");

pub(super) fn start(setup: &Setup) -> Start {
    let mut start = Start::on_node(Engine::Codex, setup);
    start.skills_folder = ".agents/skills".into();
    start.set("CODEX_HOME", &text(&setup.home.join(".codex")));
    start.set("NO_BROWSER", "1");
    // The adapter would otherwise drop the session's MCP server, because the settings name it too.
    start.set("DISABLE_MCP_CONFIG_FILTERING", "true");

    // In `read-only`, its own sandbox lets a command only read, and anything more is a question.
    let mode = if setup.asks() {
        "read-only"
    } else {
        "agent-full-access"
    };
    start.set("INITIAL_AGENT_MODE", mode);
    start.mode = Some(mode);

    let mut settings = String::new();
    if let Some(model) = setup.model {
        // A JSON string is a TOML string too.
        settings += &format!("model = {}\n", json!(model));
        // A resumed session keeps its earlier model unless it is told here.
        start.set("CODEX_CONFIG", &json!({ "model": model }).to_string());
    }
    match &setup.gateway {
        Some(gateway) => {
            settings += &provider(gateway);
            start.set("OPENAI_API_KEY", gateway.key);
        }
        None => start.set("DEFAULT_AUTH_REQUEST", r#"{"methodId":"api-key"}"#),
    }
    start.write(".codex/config.toml", settings + SETTINGS);
    start
}

fn provider(gateway: &Gateway) -> String {
    let url = json!(format!("{}/v1", gateway.url));
    let fields = format!(
        r#"name = "Foldback", base_url = {url}, env_key = "OPENAI_API_KEY", wire_api = "responses""#
    );
    format!("model_provider = \"foldback\"\nmodel_providers.foldback = {{ {fields} }}\n")
}
