//! What the form holds. It yields only what was changed, so settings that it does not show survive a save.

use foldback_model::agents::{AdapterType, AgentConfig, AgentRole, Reason};
use foldback_model::{AgentId, ApiError, ApiResult, JsonObject, Name, Note};
use leptos::prelude::*;
use serde_json::{Value, json};

use super::secrets::{SecretKind, Secrets};
use crate::components::Field;
use crate::wording::dollars;

const COMMAND: &str = "adapterConfig.command";
const URL: &str = "adapterConfig.url";
const TIME_LIMIT: &str = "adapterConfig.timeoutSec";
const TIMER: &str = "runtimeConfig.heartbeat.enabled";
const INTERVAL: &str = "runtimeConfig.heartbeat.intervalSec";

/// How an agent's work starts.
#[derive(Clone, Copy, PartialEq)]
pub enum Way {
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
            Some(AdapterType::Http) if has("url") => Self::Request,
            Some(AdapterType::Process) | None if has("command") => Self::Command,
            _ => Self::Elsewhere,
        }
    }
}

/// The configuration that the form was filled from.
#[derive(Clone)]
struct Stored {
    config: Value,
    way: Way,
}

#[derive(Clone, Copy)]
pub struct AgentForm {
    stored: RwSignal<Stored>,
    pub(super) role: RwSignal<AgentRole>,
    pub(super) manager: RwSignal<Option<AgentId>>,
    pub(super) budget: Field,
    pub(super) way: RwSignal<Way>,
    pub(super) command: Field,
    pub(super) url: Field,
    pub(super) time_limit: Field,
    pub(super) has_timer: RwSignal<bool>,
    pub(super) interval: Field,
    pub(super) variables: Secrets,
    pub(super) headers: Secrets,
    pub(super) reason: Field,
    pub name: Field,
    pub title: Field,
    pub instructions: Field,
}

impl AgentForm {
    /// Without a configuration, it hires.
    pub fn new(config: Option<&AgentConfig>) -> Self {
        let blank = Stored {
            config: json!({ "role": AgentRole::General, "adapterType": AdapterType::Process, "budgetMonthlyCents": 0 }),
            way: Way::Elsewhere,
        };
        let form = Self {
            way: RwSignal::new(blank.way),
            stored: RwSignal::new(blank),
            name: Field::new("Name"),
            title: Field::new("Title"),
            role: RwSignal::new(AgentRole::General),
            manager: RwSignal::new(None),
            instructions: Field::new("Instructions"),
            budget: Field::new("Monthly budget"),
            command: Field::new("Command"),
            url: Field::new("URL"),
            time_limit: Field::new("Time limit"),
            has_timer: RwSignal::new(false),
            interval: Field::new("Timer interval"),
            variables: Secrets::new(SecretKind::Variable),
            headers: Secrets::new(SecretKind::Header),
            reason: Field::new("Reason"),
        };
        if let Some(config) = config {
            form.fill(config);
        }
        form
    }

    /// Replaces whatever was typed.
    pub fn fill(self, config: &AgentConfig) {
        let stored = json!(config);
        let texts = [
            (self.name, "name"),
            (self.title, "title"),
            (self.instructions, "capabilities"),
            (self.command, COMMAND),
            (self.url, URL),
            (self.time_limit, TIME_LIMIT),
            (self.interval, INTERVAL),
        ];
        for (field, path) in texts {
            field.text.set(text_at(&stored, path));
        }
        self.budget.text.set(match config.budget_monthly_cents {
            0 => String::new(),
            cents => dollars(cents.into()),
        });
        self.role.set(config.role);
        self.manager.set(config.reports_to);
        self.has_timer.set(*value_at(&stored, TIMER) == true);
        self.variables.fill(&config.adapter_config);
        self.headers.fill(&config.adapter_config);
        self.reason.clear();

        let way = Way::of(config);
        self.way.set(way);
        self.stored.set(Stored {
            config: stored,
            way,
        });
    }

    /// The fields of a hire or a PATCH that turn the stored configuration into what the form holds.
    pub fn changes(self) -> ApiResult<JsonObject> {
        let stored = self.stored.get();
        let mut patch = Patch::of(&stored.config);
        let is_hire = stored.config["name"].is_null();
        if is_hire || patch.differs("name", self.name) {
            patch.set("name", json!(self.name.parse::<Name>()?));
        }
        if patch.differs("title", self.title) {
            patch.set("title", json!(self.title.optional::<Name>()?));
        }
        if self.instructions.text.get() != text_at(&stored.config, "capabilities") {
            patch.set("capabilities", json!(self.instructions.optional::<Note>()?));
        }
        patch.set("role", json!(self.role.get()));
        patch.set("reportsTo", json!(self.manager.get()));
        self.budget.text.track();
        patch.set(
            "budgetMonthlyCents",
            json!(self.budget.cents()?.map_or(0, |cents| cents.get())),
        );

        let way = self.way.get();
        if way != stored.way {
            patch.switch_to(way);
        }
        match way {
            Way::Command => self.add_running(&mut patch, COMMAND, self.command, self.variables)?,
            Way::Request => self.add_running(&mut patch, URL, self.url, self.headers)?,
            Way::Elsewhere => {}
        }
        if !patch.fields.is_empty() {
            patch.set("reason", json!(self.reason.optional::<Reason>()?));
        }
        Ok(patch.fields)
    }

    pub fn is_edited(self) -> bool {
        self.changes().map_or(true, |changes| !changes.is_empty())
    }

    fn add_running(
        self,
        patch: &mut Patch,
        path: &str,
        destination: Field,
        secrets: Secrets,
    ) -> ApiResult<()> {
        let typed = destination.text.get();
        if typed.trim().is_empty() {
            return Err(ApiError::invalid(
                destination.label,
                "is needed to start the agent",
            ));
        }
        if patch.differs(path, destination) {
            patch.set(path, json!(typed.trim()));
        }
        if patch.differs(TIME_LIMIT, self.time_limit) {
            patch.set(TIME_LIMIT, seconds(self.time_limit)?);
        }

        let has_timer = self.has_timer.get();
        let had_timer = *value_at(patch.stored, TIMER) == true;
        if has_timer != had_timer {
            patch.set(TIMER, json!(has_timer));
        }
        if has_timer && (!had_timer || patch.differs(INTERVAL, self.interval)) {
            let interval = seconds(self.interval)?;
            if interval.as_f64().is_none_or(|seconds| seconds == 0.0) {
                return Err(ApiError::invalid(
                    self.interval.label,
                    "must be more than 0 seconds",
                ));
            }
            patch.set(INTERVAL, interval);
        }

        let changed_secrets = secrets.changes(&patch.stored["adapterConfig"])?;
        if !changed_secrets.is_empty() {
            let path = format!("adapterConfig.{}", secrets.kind.setting());
            patch.set(&path, Value::Object(changed_secrets));
        }
        Ok(())
    }
}

/// Null if the field is blank.
fn seconds(field: Field) -> ApiResult<Value> {
    let text = field.text.get();
    if text.trim().is_empty() {
        return Ok(Value::Null);
    }
    match text.trim().parse::<Value>() {
        Ok(number) if number.as_f64().is_some_and(|seconds| seconds >= 0.0) => Ok(number),
        _ => Err(ApiError::invalid(
            field.label,
            "must be a number of seconds",
        )),
    }
}

fn value_at<'a>(config: &'a Value, path: &str) -> &'a Value {
    path.split('.').fold(config, |value, key| &value[key])
}

fn text_at(config: &Value, path: &str) -> String {
    match value_at(config, path) {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

struct Patch<'a> {
    stored: &'a Value,
    fields: JsonObject,
}

impl<'a> Patch<'a> {
    fn of(stored: &'a Value) -> Self {
        let fields = JsonObject::new();
        Self { stored, fields }
    }

    /// A one-line field drops line ends. That must not count as a change, which for a URL would drop the secrets.
    fn differs(&self, path: &str, field: Field) -> bool {
        let one_line = |text: String| text.replace(['\r', '\n'], "").trim().to_owned();
        one_line(field.text.get()) != one_line(text_at(self.stored, path))
    }

    /// Does nothing if that is the stored value.
    fn set(&mut self, path: &str, value: Value) {
        if *value_at(self.stored, path) == value {
            return;
        }
        let mut keys = path.split('.');
        let top = self
            .fields
            .entry(keys.next().unwrap_or(path))
            .or_insert(Value::Null);
        *keys.fold(top, |parent, key| &mut parent[key]) = value;
    }

    /// Removes the settings that the new way would not read.
    fn switch_to(&mut self, way: Way) {
        let (adapter, other) = match way {
            Way::Command => (AdapterType::Process, AdapterType::Http),
            Way::Request => (AdapterType::Http, AdapterType::Process),
            Way::Elsewhere => {
                self.set(COMMAND, Value::Null);
                return self.set(URL, Value::Null);
            }
        };
        self.set("adapterType", json!(adapter));
        for setting in other.settings() {
            if !adapter.settings().contains(setting) {
                self.set(&format!("adapterConfig.{setting}"), Value::Null);
            }
        }
    }
}
