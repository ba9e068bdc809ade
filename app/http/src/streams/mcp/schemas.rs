//! Describes a tool in the part of JSON Schema that every provider accepts.
//!
//! Gemini refuses a list of types, a null among an enum's values, most formats, and an object within the input that
//! has no properties. OpenAI refuses an input without `properties`. Whatever a schema leaves out, the operation
//! still checks.

use foldback_model::JsonObject;
use rmcp::model::{Tool, ToolAnnotations};
use serde_json::{Value, json};

use super::arguments::{AGENT_FIELDS, CLEARED_FIELDS, PAGE_SIZE};
use crate::Operation;

/// A tool accepts these, but they are of no use to an agent, and every model call pays for the list of tools.
const UNLISTED: [&str; 12] = [
    "afterCommentId",
    "afterId",
    "batchId",
    "format",
    "handoffFromId",
    "html",
    "icon",
    "inheritAccess",
    "metadata",
    "requestedByAgentId",
    "restoreHidden",
    "runtimeConfig",
];
const DEFAULTED: [&str; 2] = ["agentId", "expectedStatuses"];

pub(super) fn describe(operation: &Operation, knows_company: bool) -> Tool {
    let route = &operation.route;
    let fields = operation.input["properties"].as_object();
    let mut properties = JsonObject::new();
    for (name, schema) in fields.into_iter().flatten() {
        if is_listed(operation, name, knows_company) {
            properties.insert(name.clone(), property(operation, name, schema));
        }
    }
    if can_be_cut(operation) {
        let more = json!({ "type": "string", "description": "Only after a result with `cut`." });
        properties.insert("more".into(), more);
    }

    let required = operation.input["required"].as_array();
    let required = required.into_iter().flatten().filter_map(Value::as_str);
    let required: Vec<_> = required
        .filter(|name| properties.contains_key(*name) && !DEFAULTED.contains(name))
        .collect();
    let mut schema = JsonObject::new();
    schema.insert("type".into(), "object".into());
    schema.insert("properties".into(), properties.into());
    if !required.is_empty() {
        schema.insert("required".into(), required.into());
    }

    let description = format!("{}{}", route.doc.trim(), advice(route.name));
    let hints = ToolAnnotations::new().read_only(route.method.is_safe());
    Tool::new(route.name, description, schema).with_annotations(hints)
}

fn is_listed(operation: &Operation, name: &str, knows_company: bool) -> bool {
    match name {
        "companyId" => !knows_company,
        // A model that sends every argument would clear the labels. It can add and remove them.
        "labelIds" => operation.route.name != "update_issue",
        "offset" => operation.field("cursor").is_none(),
        _ => !UNLISTED.contains(&name),
    }
}

fn can_be_cut(operation: &Operation) -> bool {
    let route = &operation.route;
    route.method.is_safe() && !["who_am_i", "read_file"].contains(&route.name)
}

/// What a model needs to know beyond the operation's summary.
fn advice(tool: &str) -> &'static str {
    match tool {
        "get_heartbeat_context" => {
            " It lists the task's files and documents, but not its comments."
        }
        "list_issues" => " Descriptions are shortened; get_heartbeat_context has the whole.",
        "list_agents" => " get_agent adds the settings.",
        "hire_agent" => " Call get_hiring_options first, and send your task as sourceIssueId.",
        "create_approval" => " Send your task as issueId.",
        _ => "",
    }
}

fn property(operation: &Operation, name: &str, schema: &Value) -> Value {
    let mut property = simplified(schema);
    if let Some(properties) = usual_properties(operation.route.name, name) {
        property["properties"] = properties;
    }
    let is_on_task = operation.route.path.starts_with("/api/issues/");
    match name {
        "id" if is_on_task => property["description"] = "The task, such as ACM-7.".into(),
        "limit" => property["description"] = format!("Defaults to {PAGE_SIZE}.").into(),
        "cursor" => property["description"] = "The `nextCursor` of the page before.".into(),
        _ => {}
    }
    if AGENT_FIELDS.contains(&name) {
        add_sentence(&mut property, "An agent's id, or `me`.");
    }
    if operation.route.name == "update_issue" && CLEARED_FIELDS.contains(&name) {
        add_sentence(&mut property, "`none` clears it.");
    }
    property
}

fn add_sentence(property: &mut Value, sentence: &str) {
    property["description"] = match property["description"].as_str() {
        Some(before) => format!("{}. {sentence}", before.trim_end_matches('.')).into(),
        None => sentence.into(),
    };
}

fn simplified(schema: &Value) -> Value {
    let only_type = match &schema["type"] {
        Value::Array(types) => types.iter().find(|name| *name != "null"),
        single => Some(single),
    };
    let mut simple = json!({ "type": only_type });
    if let Some(description) = schema["description"].as_str() {
        simple["description"] = description.replace('\n', " ").into();
    }
    if let Some(values) = schema["enum"].as_array() {
        simple["enum"] = values.iter().filter_map(Value::as_str).collect();
    }
    if let Some(items) = schema.get("items") {
        simple["items"] = simplified(items);
    }
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        simple["properties"][name] = simplified(field);
    }
    simple
}

/// The fields that are usually sent in an object that takes any.
fn usual_properties(tool: &str, field: &str) -> Option<Value> {
    let texts = |names: &[&str]| -> Value {
        let text = json!({ "type": "string" });
        names.iter().map(|name| (*name, text.clone())).collect()
    };
    let list_of = |properties: Value| json!({ "type": "array", "items": { "type": "object", "properties": properties } });
    match (tool, field) {
        ("create_approval" | "resubmit_approval", "payload") => Some(texts(&["title", "summary"])),
        ("create_interaction", "payload") => {
            let mut question = texts(&["id", "prompt"]);
            question["selectionMode"] = json!({ "type": "string", "enum": ["single", "multi"] });
            question["options"] = list_of(texts(&["id", "label"]));
            let mut payload = texts(&["prompt"]);
            payload["questions"] = list_of(question);
            Some(payload)
        }
        ("hire_agent", "adapterConfig") => Some(texts(&[
            "engine",
            "connectionId",
            "model",
            "instructions",
            "command",
        ])),
        _ => None,
    }
}
