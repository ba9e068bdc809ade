//! The values under `env` and `headers`, at any depth of an agent's settings. Stored, each is a string of
//! ciphertext; shown, each is a mask. [`named_secrets`] are treated alike.

use std::collections::BTreeSet;

use foldback_model::agents::{AgentConfig, SECRET_MASK};
use serde_json::{Value, json};

use super::named_secrets;

/// The fields of a configuration that can hold secrets.
pub(super) const SETTINGS_FIELDS: [&str; 2] = ["adapterConfig", "runtimeConfig"];

pub(crate) fn holds_secrets(key: &str) -> bool {
    key.eq_ignore_ascii_case("env") || key.eq_ignore_ascii_case("headers")
}

/// In Paperclip's shapes: an object for a variable, a string for a header.
pub(super) fn mask_in(container: &str) -> Value {
    if container.eq_ignore_ascii_case("env") {
        json!({ "type": "plain", "value": SECRET_MASK })
    } else {
        SECRET_MASK.into()
    }
}

/// Calls `visit` with each stored secret's container (None for a named one), name and value.
fn visit_secrets(settings: &mut Value, visit: &mut dyn FnMut(Option<&str>, &str, &mut Value)) {
    match settings {
        Value::Array(items) => items.iter_mut().for_each(|item| visit_secrets(item, visit)),
        Value::Object(fields) => {
            for (key, value) in fields {
                match value {
                    Value::Object(secrets) if holds_secrets(key) => {
                        for (name, secret) in secrets {
                            visit(Some(key), name, secret);
                        }
                    }
                    _ if named_secrets::is_secret(key, value) => visit(None, key, value),
                    _ => visit_secrets(value, visit),
                }
            }
        }
        _ => {}
    }
}

pub(crate) fn mask(settings: &mut Value) {
    visit_secrets(settings, &mut |container, _, secret| {
        *secret = container.map_or(SECRET_MASK.into(), mask_in);
    });
}

pub(super) fn mask_config(config: &mut AgentConfig) {
    mask(&mut config.adapter_config);
    mask(&mut config.runtime_config);
}

/// Each secret's ciphertext. Equal secrets under equal names have the same.
pub(super) fn all_of(config: &AgentConfig) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    let mut settings = json!([config.adapter_config, config.runtime_config]);
    visit_secrets(&mut settings, &mut |_, _, secret| {
        found.insert(secret.to_string());
    });
    found
}

pub(super) fn paths_in(config: &AgentConfig) -> BTreeSet<Vec<String>> {
    let settings =
        json!({ "adapterConfig": config.adapter_config, "runtimeConfig": config.runtime_config });
    let mut found = BTreeSet::new();
    collect_paths(&settings, &mut Vec::new(), &mut found);
    found
}

fn collect_paths(settings: &Value, path: &mut Vec<String>, found: &mut BTreeSet<Vec<String>>) {
    let in_container = path.last().is_some_and(|name| holds_secrets(name));
    match settings {
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                path.push(index.to_string());
                collect_paths(item, path, found);
                path.pop();
            }
        }
        Value::Object(fields) => {
            for (name, value) in fields {
                path.push(name.clone());
                if in_container || named_secrets::is_secret(name, value) {
                    found.insert(path.clone());
                } else {
                    collect_paths(value, path, found);
                }
                path.pop();
            }
        }
        _ => {}
    }
}

/// Puts each secret's clear text in its place, and returns the names with their texts. `open` takes a name and a
/// ciphertext. The error is the name of one that did not open.
pub(crate) fn open_all(
    settings: &mut Value,
    open: &dyn Fn(&str, &str) -> Option<String>,
) -> Result<Vec<(String, String)>, String> {
    let mut opened = Vec::new();
    let mut failed = None;
    visit_secrets(settings, &mut |container, name, secret| {
        let sealed = match container {
            Some(_) => secret.as_str(),
            None => named_secrets::ciphertext(secret),
        };
        let Some(clear) = sealed.and_then(|sealed| open(name, sealed)) else {
            failed = Some(name.to_owned());
            return;
        };
        *secret = clear.as_str().into();
        opened.push((name.to_owned(), clear));
    });
    match failed {
        Some(name) => Err(name),
        None => Ok(opened),
    }
}

pub(crate) fn masked(settings: &Value) -> Value {
    let mut settings = settings.clone();
    mask(&mut settings);
    settings
}

/// For a whole configuration as the ledger stores it.
pub(super) fn masked_snapshot(mut snapshot: Value) -> Value {
    for field in SETTINGS_FIELDS {
        if let Some(settings) = snapshot.get_mut(field) {
            mask(settings);
        }
    }
    snapshot
}
