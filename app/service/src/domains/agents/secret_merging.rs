//! Merges a patch into settings that hold secrets.
//!
//! A secret that is sent in clear is encrypted. One that is sent as the mask, or not sent, keeps its stored value,
//! unless the settings are *redirected*: their `url` or `command` has changed. It is then dropped, so that nobody can
//! send a secret that they do not know to a place of their choice.

use foldback_model::agents::SECRET_MASK;
use foldback_model::{ApiError, ApiResult, JsonObject, clipped};
use serde_json::{Value, json};

use super::named_secrets::{SEALED_PREFIX, is_secret};
use super::secrets::holds_secrets;

/// The settings that say where secrets are sent.
const DESTINATIONS: [&str; 3] = ["url", "command", "engine"];

/// Takes a secret's name and clear text, and gives its ciphertext.
pub(super) type Seal<'a> = &'a mut dyn FnMut(&str, &str) -> ApiResult<String>;

/// Applies an RFC 7396 patch to `base`, which is `stored` less whatever is being replaced.
/// All three are objects of `adapterConfig` and `runtimeConfig`.
pub(super) fn merge(
    stored: &Value,
    mut base: Value,
    mut patch: Value,
    seal: Seal<'_>,
) -> ApiResult<Value> {
    tag(&mut patch, "", seal)?;
    json_patch::merge(&mut base, &patch);
    let redirected = is_redirected(&base["adapterConfig"], &stored["adapterConfig"]);
    untag(&mut base, stored, "", redirected)?;
    seal_named(&mut base, &patch, stored, "", redirected, seal)?;
    Ok(base)
}

fn is_redirected(settings: &Value, stored: &Value) -> bool {
    // A destination with a password in it is itself a secret, and may have come back as the mask.
    let is_kept = |key: &str| settings[key] == SECRET_MASK && is_secret(key, &stored[key]);
    DESTINATIONS
        .iter()
        .any(|key| settings[key] != stored[key] && !is_kept(key))
}

fn child_path(path: &str, key: &str) -> String {
    let joined = format!("{path}.{}", clipped(key));
    joined.trim_start_matches('.').into()
}

fn nothing_to_keep(path: &str) -> ApiError {
    ApiError::invalid(path, "is masked, but has no stored value to keep")
}

/// Makes each secret under a patch's `env` and `headers` `[ciphertext]` if it came in clear, and `[]` if it came as
/// the mask. After the merge, both can then be told from a stored secret, which is a string.
fn tag(patch: &mut Value, path: &str, seal: Seal<'_>) -> ApiResult<()> {
    for (key, value) in children(patch) {
        let path = child_path(path, &key);
        if !holds_secrets(&key) {
            tag(value, &path, seal)?;
            continue;
        }
        match value {
            Value::Null => {}
            Value::Object(secrets) => tag_container(&key, secrets, &path, seal)?,
            _ => {
                return Err(ApiError::invalid(
                    &path,
                    "must be an object of names and values",
                ));
            }
        }
    }
    Ok(())
}

fn tag_container(
    container: &str,
    secrets: &mut JsonObject,
    path: &str,
    seal: Seal<'_>,
) -> ApiResult<()> {
    for (name, secret) in secrets {
        // Null removes the secret.
        if secret.is_null() {
            continue;
        }
        let clear = clear_text(container, name, secret)
            .map_err(|problem| ApiError::invalid(&child_path(path, name), problem))?;
        *secret = if clear == SECRET_MASK {
            json!([])
        } else {
            json!([seal(name, clear)?])
        };
    }
    Ok(())
}

/// Its errors never quote the secret.
fn clear_text<'a>(container: &str, name: &str, secret: &'a Value) -> Result<&'a str, &'static str> {
    let text = if secret["type"] == "plain" {
        secret["value"].as_str()
    } else {
        secret.as_str()
    };
    let text = text.ok_or(r#"must be a string or {"type": "plain", "value": …}"#)?;
    let is_header = container.eq_ignore_ascii_case("headers");
    let is_allowed = |c: char| {
        c.is_ascii_alphanumeric() || c == '_' || (is_header && "!#$%&'*+-.^`|~".contains(c))
    };
    if name.is_empty() || !name.chars().all(is_allowed) {
        Err("is not a valid name")
    } else if is_header && text.contains(['\r', '\n']) {
        Err("must be one line")
    } else {
        Ok(text)
    }
}

/// Leaves only ciphertext under `env` and `headers`.
fn untag(merged: &mut Value, stored: &Value, path: &str, redirected: bool) -> ApiResult<()> {
    let redirected = redirected || is_redirected(merged, stored);
    let in_array = merged.is_array();
    for (key, value) in children(merged) {
        let stored = match key.parse::<usize>() {
            Ok(index) if in_array => &stored[index],
            _ => &stored[&key],
        };
        let path = child_path(path, &key);
        match value {
            Value::Object(secrets) if holds_secrets(&key) => {
                untag_container(secrets, stored, &path, redirected)?
            }
            _ => untag(value, stored, &path, redirected)?,
        }
    }
    Ok(())
}

fn untag_container(
    secrets: &mut JsonObject,
    stored: &Value,
    path: &str,
    redirected: bool,
) -> ApiResult<()> {
    for (name, tagged) in std::mem::take(secrets) {
        if tagged.is_null() {
            continue;
        }
        if let Some(newly_sealed) = tagged.get(0) {
            secrets.insert(name, newly_sealed.clone());
            continue;
        }
        let kept = &stored[&name];
        if kept.is_null() {
            return Err(nothing_to_keep(&child_path(path, &name)));
        }
        if !redirected {
            secrets.insert(name, kept.clone());
        }
    }
    Ok(())
}

/// The objects and arrays within an object or array, and whatever stands where secrets should.
fn children(parent: &mut Value) -> Vec<(String, &mut Value)> {
    let mut children = Vec::new();
    match parent {
        Value::Object(fields) => {
            for (key, value) in fields {
                children.push((key.clone(), value));
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                children.push((index.to_string(), item));
            }
        }
        _ => {}
    }
    children.retain(|(key, value)| value.is_object() || value.is_array() || holds_secrets(key));
    children
}

/// Encrypts, keeps or drops the named secrets, in settings that `patch` has just been merged into.
pub(super) fn seal_named(
    merged: &mut Value,
    patch: &Value,
    stored: &Value,
    path: &str,
    redirected: bool,
    seal: Seal<'_>,
) -> ApiResult<()> {
    if let Value::Array(items) = merged {
        for (index, item) in items.iter_mut().enumerate() {
            let path = child_path(path, &index.to_string());
            seal_named(item, &patch[index], &stored[index], &path, redirected, seal)?;
        }
        return Ok(());
    }
    let redirected = redirected || is_redirected(merged, stored);
    let Some(fields) = merged.as_object_mut() else {
        return Ok(());
    };
    for (name, mut value) in std::mem::take(fields) {
        let path = child_path(path, &name);
        let stored = &stored[&name];
        let sent = &patch[&name];
        let has_new_text = sent.is_string() && sent != SECRET_MASK;
        let keeps_secret = is_secret(&name, stored) && value.is_string() && !has_new_text;
        if keeps_secret {
            if redirected {
                continue;
            }
            value = stored.clone();
        } else if let Some(clear) = sent.as_str()
            && is_secret(&name, &value)
        {
            if clear == SECRET_MASK {
                return Err(nothing_to_keep(&path));
            }
            let sealed = seal(&name, clear)?;
            value = format!("{SEALED_PREFIX}{sealed}").into();
        } else if !holds_secrets(&name) {
            seal_named(&mut value, sent, stored, &path, redirected, seal)?;
        }
        fields.insert(name, value);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domains::agents::secrets::mask_in;

    fn merged(stored: Value, patch: Value) -> ApiResult<Value> {
        merge(&stored, stored.clone(), patch, &mut |_, secret| {
            Ok(format!("sealed {secret}"))
        })
    }

    #[test]
    fn a_secret_is_kept_replaced_or_removed() {
        let stored = json!({ "env": { "A": "a", "B": "b", "C": "c", "D": "d" } });
        let patch = json!({ "env": { "B": mask_in("env"), "C": "new", "D": null } });
        assert_eq!(
            merged(stored, patch).unwrap(),
            json!({ "env": { "A": "a", "B": "b", "C": "sealed new" } })
        );
    }

    #[test]
    fn a_nested_destination_guards_only_the_secrets_beside_it() {
        let stored =
            json!({ "env": { "A": "a" }, "tools": [{ "url": "x", "headers": { "B": "b" } }] });
        let tools = |url| json!({ "tools": [{ "url": url, "headers": { "B": SECRET_MASK } }] });
        assert_eq!(merged(stored.clone(), tools("x")).unwrap(), stored);
        assert_eq!(
            merged(stored, tools("y")).unwrap(),
            json!({ "env": { "A": "a" }, "tools": [{ "url": "y", "headers": {} }] })
        );
    }

    #[test]
    fn a_caller_cannot_supply_ciphertext_or_move_a_secret() {
        let stored = json!({ "env": { "A": "a" } });
        assert!(merged(stored.clone(), json!({ "env": { "B": ["a"] } })).is_err());
        assert!(merged(stored, json!({ "headers": { "A": SECRET_MASK } })).is_err());
    }
}
