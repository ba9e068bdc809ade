//! Which tools a request may offer. The engine carries out a *client* tool, and the provider a *hosted* one.

use serde_json::Value;

use super::protocol::Protocol;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum ToolKind {
    Client,
    /// The provider searches or reads the public web.
    Web,
    /// The provider runs code, reads its own files, calls an MCP server or another model, or does something unknown.
    OtherHosted,
}

/// Returns its name too, for a message.
pub(super) fn kind_of(protocol: Protocol, tool: &Value) -> (ToolKind, &str) {
    let Some(fields) = tool.as_object() else {
        return (ToolKind::OtherHosted, "without a type");
    };
    if protocol == Protocol::Gemini {
        // One entry may hold several tools, and the one that reaches furthest decides.
        let kinds = fields.keys().map(|name| (gemini_kind(name), name.as_str()));
        let furthest = kinds.reduce(|one, other| if other.0 > one.0 { other } else { one });
        return furthest.unwrap_or((ToolKind::Client, ""));
    }
    // Some servers read names in any letter case, and would take `Type` for the type.
    let is_second_type = |name: &String| name != "type" && name.eq_ignore_ascii_case("type");
    if fields.keys().any(is_second_type) {
        return (ToolKind::OtherHosted, "with two types");
    }
    let name = match &tool["type"] {
        Value::Null => "custom",
        other => other.as_str().unwrap_or("without a type"),
    };
    (typed_kind(name, tool), name)
}

fn typed_kind(name: &str, tool: &Value) -> ToolKind {
    // A version is a date, as in `bash_20250124`.
    let family = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '_');
    let environment = &tool["environment"];
    match family {
        "function" | "custom" | "namespace" => ToolKind::Client,
        "bash" | "text_editor" | "memory" | "local_shell" | "apply_patch" => ToolKind::Client,
        "computer" | "computer_use_preview" => ToolKind::Client,
        "shell" if environment.is_null() || environment["type"] == "local" => ToolKind::Client,
        // These search only the request's own tools.
        "tool_search" | "tool_search_tool_regex" | "tool_search_tool_bm" => ToolKind::Client,
        "web_search" | "web_search_preview" | "web_fetch" => ToolKind::Web,
        _ => ToolKind::OtherHosted,
    }
}

fn gemini_kind(name: &str) -> ToolKind {
    match name {
        "functionDeclarations" | "function_declarations" => ToolKind::Client,
        "googleSearch" | "google_search" | "urlContext" | "url_context" => ToolKind::Web,
        _ => ToolKind::OtherHosted,
    }
}
