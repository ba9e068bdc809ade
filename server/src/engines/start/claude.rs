//! Claude Code, behind its ACP adapter.

use foldback_model::agents::Engine;
use serde_json::json;

use super::{Setup, Start};

const SWITCHES: [(&str, &str); 8] = [
    ("DISABLE_AUTOUPDATER", "1"),
    ("DISABLE_TELEMETRY", "1"),
    ("DISABLE_ERROR_REPORTING", "1"),
    ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
    // Only Anthropic's own servers can load tools on demand.
    ("ENABLE_TOOL_SEARCH", "false"),
    // Newer models would get no tools for a plan, which the run page shows.
    ("CLAUDE_CODE_ENABLE_TODO_TOOLS", "1"),
    // It tries even a refused key again, by default for minutes.
    ("CLAUDE_CODE_MAX_RETRIES", "4"),
    // Otherwise it refuses to work unasked for a server that runs as root.
    ("IS_SANDBOX", "1"),
];

/// It picks other models for sub-agents and small jobs unless each of these is set.
const MODEL_VARIABLES: [&str; 6] = [
    "ANTHROPIC_MODEL",
    "ANTHROPIC_DEFAULT_FABLE_MODEL",
    "ANTHROPIC_DEFAULT_OPUS_MODEL",
    "ANTHROPIC_DEFAULT_SONNET_MODEL",
    "ANTHROPIC_DEFAULT_HAIKU_MODEL",
    "CLAUDE_CODE_SUBAGENT_MODEL",
];

pub(super) fn start(setup: &Setup) -> Start {
    let mut start = Start::on_node(Engine::Claude, setup);
    start.skills_folder = ".claude/skills".into();
    start.mode = Some(if setup.asks() {
        "default"
    } else {
        "bypassPermissions"
    });
    for (name, value) in SWITCHES {
        start.set(name, value);
    }
    if let Some(model) = setup.model {
        for name in MODEL_VARIABLES {
            start.set(name, model);
        }
    }
    if let Some(gateway) = &setup.gateway {
        let key_name = if gateway.subscription {
            "CLAUDE_CODE_OAUTH_TOKEN"
        } else {
            "ANTHROPIC_API_KEY"
        };
        start.set("ANTHROPIC_BASE_URL", gateway.url);
        start.set(key_name, gateway.key);
    }

    let settings = json!({
        "permissions": {
            "allow": ["mcp__foldback", "Skill"],
            // The provider would do the search, and a run is over before any timer fires.
            "deny": ["WebSearch", "CronCreate", "CronDelete", "CronList", "ScheduleWakeup"],
        },
        // It would ask Anthropic about each host that it fetches from.
        "skipWebFetchPreflight": true,
    });
    start.write(".claude/settings.json", settings.to_string());

    // The workspace's settings, hooks and MCP servers are ignored, and its instructions are brought back by an import.
    // A title saves the model call that would make one up.
    let options =
        json!({ "settingSources": ["user"], "strictMcpConfig": true, "title": "Foldback" });
    start.session_meta = json!({ "claudeCode": { "options": options } })
        .as_object()
        .cloned();
    let instructions = setup.folder.join("CLAUDE.md");
    start.write(
        ".claude/CLAUDE.md",
        format!("@{}\n", instructions.display()),
    );
    start
}
