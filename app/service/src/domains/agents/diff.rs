//! What differs between two stored configurations. Secrets are compared as ciphertext and shown as masks.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use foldback_model::ApiResult;
use foldback_model::agents::{FieldChange, SECRET_MASK, SpanKind, TextSpan};
use serde_json::Value;
use similar::{ChangeTag, TextDiff};

use super::{named_secrets, secrets};
use crate::kernel::cpu;

/// Shorter text reads better whole.
const LONG_TEXT_CHARS: usize = 40;
/// For all fields together. Past this, the diff is coarser but still right.
const WORD_DIFF_TIME: Duration = Duration::from_millis(50);

pub(super) fn changed_keys(before: &Value, after: &Value) -> Vec<String> {
    keys_of_both(before, after)
        .into_iter()
        .filter(|key| before[key] != after[key])
        .cloned()
        .collect()
}

/// The leaves that differ, without word-level detail.
pub(super) fn changes(before: &Value, after: &Value) -> Vec<FieldChange> {
    let mut found = Vec::new();
    collect_changes(&mut Vec::new(), before, after, &mut found);
    found
}

pub(super) async fn detailed_changes(before: &Value, after: &Value) -> ApiResult<Vec<FieldChange>> {
    let mut found = changes(before, after);
    let texts = found.iter().filter_map(long_texts);
    let bytes = texts.map(|(from, to)| from.len() + to.len()).sum();
    cpu::run(bytes, move || {
        let deadline = Instant::now() + WORD_DIFF_TIME;
        for change in &mut found {
            if let Some((from, to)) = long_texts(change) {
                change.words = word_diff(from, to, deadline);
            }
        }
        found
    })
    .await
}

/// The two sides, if they are to be compared word by word.
fn long_texts(change: &FieldChange) -> Option<(&str, &str)> {
    let from = change.from.as_str()?;
    let to = change.to.as_str()?;
    let is_long = |text: &str| text.chars().count() > LONG_TEXT_CHARS;
    if change.secret || !(is_long(from) || is_long(to)) {
        return None;
    }
    Some((from, to))
}

fn keys_of_both<'a>(before: &'a Value, after: &'a Value) -> BTreeSet<&'a String> {
    [before, after]
        .into_iter()
        .filter_map(Value::as_object)
        .flat_map(|fields| fields.keys())
        .collect()
}

fn collect_changes(
    path: &mut Vec<String>,
    before: &Value,
    after: &Value,
    found: &mut Vec<FieldChange>,
) {
    if before == after {
        return;
    }
    let keys = keys_of_both(before, after);
    let is_branch = |side: &Value| side.is_object() || side.is_null();
    let has_children = !keys.is_empty() && is_branch(before) && is_branch(after);
    if !has_children || secret_container(path).is_some() {
        found.push(leaf_change(path, before, after));
        return;
    }
    for key in keys {
        path.push(key.clone());
        collect_changes(path, &before[key], &after[key], found);
        path.pop();
    }
}

fn is_in_settings(path: &[String]) -> bool {
    path.first()
        .is_some_and(|field| secrets::SETTINGS_FIELDS.contains(&field.as_str()))
}

/// `env` or `headers`, if the path leads to a value right under one of them.
fn secret_container(path: &[String]) -> Option<&str> {
    match path {
        [.., parent, _] if is_in_settings(path) && secrets::holds_secrets(parent) => Some(parent),
        _ => None,
    }
}

fn leaf_change(path: &[String], before: &Value, after: &Value) -> FieldChange {
    let in_settings = is_in_settings(path);
    let container = secret_container(path);
    let name = path.last().map_or("", String::as_str);
    let is_named_secret = |side: &Value| in_settings && named_secrets::is_secret(name, side);
    let shown = |side: &Value| match container {
        Some(container) if !side.is_null() => secrets::mask_in(container),
        _ if is_named_secret(side) => SECRET_MASK.into(),
        _ if in_settings => secrets::masked(side),
        _ => side.clone(),
    };
    let from = shown(before);
    let to = shown(after);
    // An array is shown whole, so a secret inside one shows as two equal sides.
    let secret =
        container.is_some() || from == to || is_named_secret(before) || is_named_secret(after);
    FieldChange {
        path: path.to_vec(),
        from,
        to,
        secret,
        words: Vec::new(),
    }
}

struct Word<'a> {
    tag: ChangeTag,
    text: &'a str,
    is_changed: bool,
}

fn word_diff(from: &str, to: &str, deadline: Instant) -> Vec<TextSpan> {
    let diff = TextDiff::configure()
        .deadline(deadline)
        .diff_unicode_words(from, to);
    let mut words = Vec::new();
    for word in diff.iter_all_changes() {
        words.push(Word {
            tag: word.tag(),
            text: word.value(),
            is_changed: word.tag() != ChangeTag::Equal,
        });
    }
    join_changed_phrases(&mut words);

    let mut spans = Vec::new();
    for run in words.chunk_by(|a, b| a.is_changed == b.is_changed) {
        if run[0].is_changed {
            spans.push(span(SpanKind::Removed, run, ChangeTag::Insert));
            spans.push(span(SpanKind::Added, run, ChangeTag::Delete));
        } else {
            spans.push(span(SpanKind::Kept, run, ChangeTag::Insert));
        }
    }
    spans.retain(|span| !span.text.is_empty());
    spans
}

/// A space between two changed words counts as changed, so that a rewritten phrase reads as one change.
fn join_changed_phrases(words: &mut [Word<'_>]) {
    for index in 1..words.len().saturating_sub(1) {
        let follows_a_change = words[index - 1].tag != ChangeTag::Equal;
        let precedes_a_change = words[index + 1].tag != ChangeTag::Equal;
        if words[index].text == " " && follows_a_change && precedes_a_change {
            words[index].is_changed = true;
        }
    }
}

fn span(kind: SpanKind, words: &[Word<'_>], left_out: ChangeTag) -> TextSpan {
    let included = words.iter().filter(|word| word.tag != left_out);
    TextSpan {
        kind,
        text: included.map(|word| word.text).collect(),
    }
}
