//! Keeps an agent's secrets out of the records of its runs.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use foldback_model::AgentId;
use foldback_model::agents::SECRET_MASK;
use serde_json::Value;

use super::settings;
use crate::domains::agents::{AgentRecord, log_masking};
use crate::kernel::Settings;

/// A shorter value is no secret, and masking it would garble the log.
const SHORTEST_SECRET: usize = 4;
/// The operator's own variables that are safe to show.
const PLAIN_VARIABLES: [&str; 7] = ["HOME", "LANG", "LC_ALL", "PATH", "SHELL", "TERM", "USER"];

/// Each spelling of the secrets that a run with these settings is given, of those that `is_masked` picks by name and value.
pub(crate) fn secrets_of(
    agent_id: AgentId,
    adapter_config: &Value,
    server: &Settings,
    is_masked: fn(&str, &str) -> bool,
) -> BTreeSet<String> {
    let (_, mut given) = settings::decrypt(agent_id, adapter_config, server).unwrap_or_default();
    for (name, value) in &server.launch.variables {
        if let Some(value) = value
            && !PLAIN_VARIABLES.contains(&name.as_str())
        {
            given.push((name.clone(), value.clone()));
        }
    }
    given.retain(|(name, value)| is_masked(name, value));

    let mut spelt = BTreeSet::new();
    for (_, secret) in &given {
        spelt.extend(spellings(secret));
        if let Some(token) = secret.strip_prefix("Bearer ") {
            spelt.extend(spellings(token));
        }
    }
    spelt
}

/// What no record of this agent's runs may show, with `others`, longest first.
pub(crate) fn log_secrets(
    agent: &AgentRecord,
    server: &Settings,
    mut others: BTreeSet<String>,
) -> Vec<String> {
    let config = &agent.config.adapter_config;
    others.extend(secrets_of(agent.id, config, server, log_masking::is_masked));
    let mut secrets = Vec::from_iter(others);
    secrets.sort_by_key(|secret| Reverse(secret.len()));
    secrets
}

/// A secret as a program may print it: bare, or inside a JSON string, once or twice over.
fn spellings(secret: &str) -> Vec<String> {
    if secret.len() < SHORTEST_SECRET {
        return Vec::new();
    }
    let once = json_escaped(secret);
    let twice = json_escaped(&once);
    let in_ascii = ascii_escaped(&once);
    vec![secret.to_owned(), once, twice, in_ascii]
}

fn json_escaped(text: &str) -> String {
    let quoted = Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

/// As Python writes JSON.
fn ascii_escaped(text: &str) -> String {
    let units = text.encode_utf16().map(|unit| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    });
    units.collect()
}

/// Masks one secret at a time, in the order given. A single pass from left to right would let a short secret that
/// overlaps the start of a long one leave most of the long one in the text.
pub(crate) fn masked(text: &str, secrets: &[String]) -> String {
    let mut text = text.to_owned();
    for secret in secrets {
        text = without(secret, &text);
    }
    text
}

fn without(secret: &str, text: &str) -> String {
    let mut masked = String::new();
    let mut copied = 0;
    for (start, _) in text.match_indices(secret) {
        let end = start + secret.len();
        let before = text[..start].chars().next_back();
        let after = text[end..].chars().next();
        if !log_masking::is_inside_a_number(before, secret, after) {
            masked += &text[copied..start];
            masked += SECRET_MASK;
            copied = end;
        }
    }
    masked + &text[copied..]
}

/// Masks names as well as values.
pub(crate) fn masked_json(value: Value, secrets: &[String]) -> Value {
    match value {
        Value::String(text) => masked(&text, secrets).into(),
        Value::Array(items) => items
            .into_iter()
            .map(|item| masked_json(item, secrets))
            .collect(),
        Value::Object(fields) => fields
            .into_iter()
            .map(|(name, item)| (masked(&name, secrets), masked_json(item, secrets)))
            .collect(),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_numeric_secret_is_masked_only_where_it_is_the_whole_number() {
        let text = masked("8000 48000 80001 x8000", &["8000".into()]);
        assert_eq!(text, format!("{SECRET_MASK} 48000 80001 x{SECRET_MASK}"));
    }

    #[test]
    fn the_longer_of_two_overlapping_secrets_is_masked_whole() {
        let text = masked(
            "abcd-long-secret",
            &["cd-long-secret".into(), "abcd".into()],
        );
        assert_eq!(text, format!("ab{SECRET_MASK}"));
    }
}
