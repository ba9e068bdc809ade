//! Collects the fields that differ from a stored configuration. A path is its keys, joined by dots.

use foldback_model::agents::AdapterType;
use foldback_model::{Choice, JsonObject};
use leptos::prelude::*;
use serde_json::{Value, json};

use super::Way;
use crate::components::Field;

pub const COMMAND: &str = "adapterConfig.command";
pub const ARGUMENTS: &str = "adapterConfig.args";
pub const URL: &str = "adapterConfig.url";

pub fn value_at<'a>(config: &'a Value, path: &str) -> &'a Value {
    path.split('.').fold(config, |value, key| &value[key])
}

pub fn text_at(config: &Value, path: &str) -> String {
    match value_at(config, path) {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

pub struct Patch<'a> {
    pub stored: &'a Value,
    pub fields: JsonObject,
}

impl<'a> Patch<'a> {
    pub fn of(stored: &'a Value) -> Self {
        let fields = JsonObject::new();
        Self { stored, fields }
    }

    /// A one-line field drops line ends. That must not count as a change, which for a URL would drop the secrets.
    pub fn differs(&self, path: &str, field: Field) -> bool {
        let one_line = |text: String| text.replace(['\r', '\n'], "").trim().to_owned();
        one_line(field.text.get()) != one_line(text_at(self.stored, path))
    }

    /// Does nothing if that is the stored value.
    pub fn set(&mut self, path: &str, value: Value) {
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
    pub fn switch(&mut self, from: Way, to: Way) {
        match to {
            Way::Engine => self.set_adapter(AdapterType::Acp),
            Way::Command => self.set_adapter(AdapterType::Process),
            Way::Request => self.set_adapter(AdapterType::Http),
            Way::Elsewhere => {
                if from == Way::Engine {
                    self.set_adapter(AdapterType::Process);
                }
                self.set(COMMAND, Value::Null);
                self.set(URL, Value::Null);
            }
        }
    }

    fn set_adapter(&mut self, adapter: AdapterType) {
        self.set("adapterType", json!(adapter));
        for setting in AdapterType::ALL.iter().flat_map(|any| any.settings()) {
            if !adapter.settings().contains(setting) {
                self.set(&format!("adapterConfig.{setting}"), Value::Null);
            }
        }
    }
}
