//! A reply in a form that can be compared, and how two of them differ.

use std::collections::BTreeSet;

use foldback_testkit::*;

use crate::world::{KEYS, Labels, MARKER};

/// A reply with labels in place of its ids, times and tokens.
#[derive(Clone)]
pub struct Observation {
    pub status: u16,
    pub headers: String,
    pub body: String,
}

impl Observation {
    pub fn of(reply: &Reply, labels: &Labels) -> Self {
        let mut headers = String::new();
        for (name, value) in &reply.headers {
            // Ids and times differ in length, and only a reply that is long enough to compress has `vary`.
            if !["x-request-id", "content-length", "vary"].contains(&name.as_str()) {
                headers += &format!("{name}: {}\n", value.to_str().unwrap());
            }
        }
        let mut body = reply.text.clone();
        if let Some(nonce) = nonce_of(reply) {
            headers = headers.replace(nonce, "");
            body = without_clock_times(&body.replace(nonce, ""));
            body = without_avatar_looks(&body);
            // A link escapes the hyphens of ids and identifiers, which would hide them from the labels.
            body = body.replace("%2D", "-");
        }
        Self {
            status: reply.status,
            headers: labels.apply(&headers),
            body: labels.apply(&body),
        }
    }

    /// Adds the next page of a list.
    pub fn append(&mut self, page: Self) {
        self.headers += &page.headers;
        self.body = format!(r#"{{"page":{},"next":{}}}"#, self.body, page.body);
    }

    /// For the reply to an unused identifier or URL key, which it may repeat.
    pub fn with_real_keys(mut self) -> Self {
        for key in KEYS {
            self.headers = self.headers.replace(key.unused, key.real);
            self.body = self.body.replace(key.unused, key.real);
        }
        self
    }

    pub fn markers(&self) -> BTreeSet<String> {
        markers_in(&format!("{} {}", self.headers, self.body))
    }

    pub fn difference(&self, other: &Self) -> Option<String> {
        if self.status != other.status {
            let ours = format!("{} {:.150}", self.status, self.body);
            return Some(format!("{ours}, not {} {:.150}", other.status, other.body));
        }
        body_difference(&self.body, &other.body)
            .or_else(|| text_difference(&self.headers, &other.headers))
    }
}

/// The words that start with the marker, in lower case. The hidden task's identifier counts as one.
pub fn markers_in(text: &str) -> BTreeSet<String> {
    let text = text.to_ascii_lowercase();
    let mut found = BTreeSet::new();
    for (start, _) in text.match_indices(&MARKER.to_ascii_lowercase()) {
        let word = text[start..].chars().take_while(char::is_ascii_alphabetic);
        found.insert(word.collect());
    }
    for key in KEYS.map(|key| key.real.to_ascii_lowercase()) {
        if text.contains(&key) {
            found.insert(key);
        }
    }
    found
}

fn nonce_of(reply: &Reply) -> Option<&str> {
    let policy = reply.header("content-security-policy")?;
    policy.split("'nonce-").nth(1)?.split('\'').next()
}

/// Keeps only the `datetime` of each `<time>`, because "just now" can turn into "1 min ago" between two requests.
fn without_clock_times(page: &str) -> String {
    let mut parts = page.split("<time ");
    let mut kept = parts.next().unwrap().to_owned();
    for part in parts {
        let (element, rest) = part.split_once("</time>").unwrap();
        let (_, instant) = element.split_once("datetime=\"").unwrap();
        let (instant, _) = instant.split_once('"').unwrap();
        kept += &format!("<time {instant}>{rest}");
    }
    kept
}

/// An avatar's colour and sign follow from an id, which is random. Its name and whether it is at work are kept.
fn without_avatar_looks(page: &str) -> String {
    let mut parts = page.split(" data-tint=");
    let mut kept = parts.next().unwrap().to_owned();
    for part in parts {
        let (look, rest) = part.split_once("</span>").unwrap();
        let is_working = look.contains("data-working");
        kept += &format!(" working={is_working}>{rest}");
    }
    kept
}

fn body_difference(ours: &str, theirs: &str) -> Option<String> {
    if ours == theirs {
        return None;
    }
    let Ok(our_json) = serde_json::from_str(ours) else {
        return text_difference(ours, theirs);
    };
    let Ok(their_json) = serde_json::from_str(theirs) else {
        return text_difference(ours, theirs);
    };
    // An object that is keyed by id has another order in each world, so equal JSON may be unequal text.
    let mut differences = Vec::new();
    json_differences("", &our_json, &their_json, &mut differences);
    differences.truncate(4);
    if differences.is_empty() {
        None
    } else {
        Some(differences.join("; "))
    }
}

fn json_differences(path: &str, ours: &Value, theirs: &Value, found: &mut Vec<String>) {
    match (ours, theirs) {
        _ if ours == theirs => {}
        // A preview lists people in the order of their random ids.
        _ if ["/gains", "/loses"].contains(&path) && sorted(ours) == sorted(theirs) => {}
        (Value::Object(our_fields), Value::Object(their_fields))
            if our_fields.keys().eq(their_fields.keys()) =>
        {
            for (name, value) in our_fields {
                json_differences(&format!("{path}/{name}"), value, &theirs[name], found);
            }
        }
        (Value::Array(our_items), Value::Array(their_items))
            if our_items.len() == their_items.len() =>
        {
            for (index, item) in our_items.iter().enumerate() {
                json_differences(&format!("{path}/{index}"), item, &theirs[index], found);
            }
        }
        (Value::Array(our_items), Value::Array(their_items)) => {
            let only_ours = our_items.iter().find(|item| !their_items.contains(item));
            let only_theirs = their_items.iter().find(|item| !our_items.contains(item));
            let example = json!(only_ours.or(only_theirs)).to_string();
            let counts = format!("{} items, not {}", our_items.len(), their_items.len());
            found.push(format!("{path} has {counts}; one is {example:.400}"));
        }
        _ => {
            let ours = ours.to_string();
            let theirs = theirs.to_string();
            found.push(format!("{path} is {ours:.200}, not {theirs:.200}"));
        }
    }
}

fn sorted(list: &Value) -> Vec<String> {
    let mut items: Vec<_> = list.items().iter().map(Value::to_string).collect();
    items.sort();
    items
}

/// Quotes both texts around the place where they part.
fn text_difference(ours: &str, theirs: &str) -> Option<String> {
    if ours == theirs {
        return None;
    }
    let pairs = ours.chars().zip(theirs.chars());
    let shared = pairs.take_while(|(a, b)| a == b).count();
    let excerpt = |text: &str| -> String {
        let around = text.chars().skip(shared.saturating_sub(80));
        around.take(200).collect()
    };
    Some(format!("…{}…, not …{}…", excerpt(ours), excerpt(theirs)))
}

#[test]
fn markers_are_found_in_any_letter_case() {
    let found = markers_in("/projects/hushplan, HUSHTITLE and acm-101");
    assert_eq!(Vec::from_iter(found), ["acm-101", "hushplan", "hushtitle"]);
}
