//! The form for an agent's configuration. It sends only what was changed, so settings that it does not show survive.

use foldback_model::agents::{AdapterType, AgentConfig, AgentRole, Reason};
use foldback_model::overview::Workspace;
use foldback_model::{AgentId, ApiError, ApiResult, Cents, JsonObject, Name, Note, Subject};
use leptos::prelude::*;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::components::{Fields, Input, Select, TextArea, cents, dollars};
use crate::directory::{Directory, options_of, or_none, parse_subject, subject_value};

/// Stands for a stored secret in a text area.
const KEPT: &str = "••••••";
/// Label, path under `adapterConfig`, and what separates a name from its value.
const SECRETS: [(&str, &str, &str); 2] = [("Environment", "env", "="), ("Headers", "headers", ":")];

/// What the form starts from when it hires.
fn current(config: Option<&AgentConfig>) -> Value {
    config.map_or_else(
        || json!({ "role": "general", "adapterType": "process", "budgetMonthlyCents": 0 }),
        |config| json!(config),
    )
}

pub fn config_fields(
    workspace: &Workspace,
    agent_id: Option<AgentId>,
    config: Option<&AgentConfig>,
) -> AnyView {
    let current = current(config);
    let text = |pointer: &str| match current.pointer(pointer) {
        None | Some(Value::Null) => String::new(),
        Some(value) => value.as_str().map_or_else(|| value.to_string(), Into::into),
    };
    let input = |label, pointer, placeholder| view! { <Input label value=text(pointer) placeholder optional=true /> };
    let manager = config
        .and_then(|config| config.reports_to)
        .map(Subject::Agent);
    let managers = workspace.subject_options(manager.as_ref(), |subject| {
        subject.agent_id().is_some_and(|id| Some(id) != agent_id)
    });
    let budget = current["budgetMonthlyCents"]
        .as_i64()
        .filter(|cents| *cents > 0)
        .map(dollars)
        .unwrap_or_default();
    let [env, headers] = SECRETS.map(|(label, key, separator)| {
        let names = current["adapterConfig"][key]
            .as_object()
            .into_iter()
            .flat_map(|secrets| secrets.keys());
        let value: String = names
            .map(|name| format!("{name}{separator}{KEPT}\n"))
            .collect();
        view! {
            <TextArea
                label
                value
                placeholder=if key == "env" { "NAME=value" } else { "Name: value" }
            />
        }
    });
    let mut adapters = options_of::<AdapterType>();
    let adapter = text("/adapterType");
    // An imported agent may have an adapter that cannot be chosen here.
    if adapter.parse::<AdapterType>().is_err() {
        adapters.push((adapter.clone(), adapter.clone()));
    }
    let timer_is_on = current["runtimeConfig"]["heartbeat"]["enabled"] == true;
    let timer = vec![("false".into(), "Off".into()), ("true".into(), "On".into())];
    view! {
        <div class="grid gap-4 sm:grid-cols-2">
            <Input label="Name" value=text("/name") />
            {input("Title", "/title", "Optional")}
            <Select label="Role" options={options_of::<AgentRole>()} value=text("/role") />
            <Select
                label="Reports to"
                options=or_none("The board", managers)
                value=manager.as_ref().map(subject_value).unwrap_or_default()
            />
        </div>
        <TextArea
            label="Capabilities"
            placeholder="What it does, and how"
            value=text("/capabilities")
        />
        <div class="grid gap-4 sm:grid-cols-3">
            <Input
                label="Monthly budget"
                placeholder="Dollars; empty for no limit"
                value=budget
                optional=true
            />
            <Select label="Heartbeat" options=timer value=timer_is_on.to_string() />
            {input("Heartbeat interval", "/runtimeConfig/heartbeat/intervalSec", "Seconds")}
            <Select label="Adapter" options=adapters value=adapter />
            {input("Command", "/adapterConfig/command", "For a process")}
            {input("Timeout", "/adapterConfig/timeoutSec", "Seconds")}
        </div>
        {input("URL", "/adapterConfig/url", "For HTTP")}
        <div class="grid gap-4 sm:grid-cols-2">{env} {headers}</div>
        <p class="hint -mt-2">
            "One secret a line. They are encrypted and never shown again; leave the dots to keep one. \
             Changing the command or the URL drops those that you do not type again."
        </p>
        <Input
            label="Reason"
            placeholder="Optional; everyone in the company can read it"
            optional=true
        />
    }
    .into_any()
}

/// The fields of a hire or a PATCH that turn `config` into what the form holds.
pub fn changed_fields(fields: &Fields, config: Option<&AgentConfig>) -> ApiResult<JsonObject> {
    let current = current(config);
    // A text field drops line ends. That must not count as a change, which would drop the secrets.
    let destination = |label, key: &str| {
        let typed = fields.text(label);
        let stored = &current["adapterConfig"][key];
        let untouched = stored
            .as_str()
            .is_some_and(|stored| stored.replace(['\r', '\n'], "").trim() == typed.trim());
        if untouched {
            stored.clone()
        } else {
            json!(Some(typed.trim()).filter(|text| !text.is_empty()))
        }
    };
    let seconds = |label| match fields.text(label).trim() {
        "" => Ok(Value::Null),
        text => text
            .parse()
            .ok()
            .filter(Value::is_number)
            .ok_or_else(|| ApiError::invalid(label, "must be a number of seconds")),
    };
    let enabled = fields.text("Heartbeat") == "true";
    let stored_enabled = &current["runtimeConfig"]["heartbeat"]["enabled"];
    let wanted = [
        ("name", json!(fields.get::<Name>("Name")?)),
        ("title", json!(fields.option::<Name>("Title")?)),
        ("role", json!(fields.text("Role"))),
        (
            "reportsTo",
            json!(parse_subject(&fields.text("Reports to")).and_then(|manager| manager.agent_id())),
        ),
        (
            "capabilities",
            json!(fields.option::<Note>("Capabilities")?),
        ),
        (
            "budgetMonthlyCents",
            json!(cents(fields, "Monthly budget")?.unwrap_or(Cents::clamped(0))),
        ),
        ("adapterType", json!(fields.text("Adapter"))),
        ("adapterConfig.command", destination("Command", "command")),
        ("adapterConfig.url", destination("URL", "url")),
        ("adapterConfig.timeoutSec", seconds("Timeout")?),
        (
            "runtimeConfig.heartbeat.enabled",
            if !enabled && stored_enabled.is_null() {
                Value::Null
            } else {
                json!(enabled)
            },
        ),
        (
            "runtimeConfig.heartbeat.intervalSec",
            seconds("Heartbeat interval")?,
        ),
        ("reason", json!(fields.option::<Reason>("Reason")?)),
    ];
    let mut patch = json!({});
    for (path, value) in wanted {
        if *path.split('.').fold(&current, |value, key| &value[key]) != value {
            *path
                .split('.')
                .fold(&mut patch, |value, key| &mut value[key]) = value;
        }
    }
    for (label, key, separator) in SECRETS {
        for (name, value) in changed_secrets(
            &fields.text(label),
            separator,
            &current["adapterConfig"][key],
        )
        .map_err(|problem| ApiError::invalid(label, problem))?
        {
            patch["adapterConfig"][key][name] = value;
        }
    }
    typed(patch)
}

pub fn typed<T: DeserializeOwned>(fields: Value) -> ApiResult<T> {
    serde_json::from_value(fields).map_err(|problem| ApiError::invalid("Form", problem))
}

/// Null for each stored secret that is no longer listed, and the text of each that was typed.
fn changed_secrets(text: &str, separator: &str, stored: &Value) -> Result<JsonObject, String> {
    let mut changed: JsonObject = stored
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, _)| (name.clone(), Value::Null))
        .collect();
    for (number, line) in (1..)
        .zip(text.lines())
        .filter(|(_, line)| !line.trim().is_empty())
    {
        let (name, value) = line
            .split_once(separator)
            .ok_or_else(|| format!("line {number} needs a {separator} after its name"))?;
        match (name.trim(), value.trim()) {
            (name, KEPT) if !stored[name].is_null() => changed.remove(name),
            (name, value) if value.contains('•') => {
                return Err(format!("type the whole value of {name}, without the dots"));
            }
            (name, value) => changed.insert(name.into(), value.into()),
        };
    }
    Ok(changed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_secrets_that_were_touched_are_sent() {
        let stored = json!({ "KEEP": "x", "DROP": "x", "SET": "x" });
        let changed = changed_secrets("KEEP=••••••\r\n\r\n SET = a=b \r\n", "=", &stored).unwrap();
        assert_eq!(json!(changed), json!({ "DROP": null, "SET": "a=b" }));
        assert!(changed_secrets("RENAMED=••••••", "=", &stored).is_err());
    }
}
