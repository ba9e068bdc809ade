//! Makes any JSON fit a number of bytes, and finds again what was left out.
//!
//! A text loses its end, and a list its last items. An object shares its room between its fields, so the short ones
//! stay whole. Each cut is named by a *place*, such as `issue/description:30000`: the path to the value, and how many
//! of its bytes or items have been given.

use std::fmt::{self, Display};

use foldback_model::{ApiError, ApiResult, JsonObject};
use serde_json::{Value, json};
use uuid::Uuid;

const CUT_MARK: &str = "[… cut]";
/// What the record of one cut takes, beside its path.
const RECORD_BYTES: usize = 80;
/// Less of a field than this is not worth showing.
const MIN_SHARE: usize = 300;
const MAX_NAME_BYTES: usize = 64;

#[derive(Clone, Default)]
pub(super) struct Place {
    path: String,
    given: usize,
}

impl Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.path, self.given)
    }
}

impl Place {
    pub fn parse(more: &Value) -> ApiResult<Self> {
        let text = more.as_str().unwrap_or_default().trim();
        let (path, given) = text.rsplit_once(':').ok_or_else(no_such_place)?;
        Ok(Self {
            path: path.into(),
            given: given.parse().map_err(|_| no_such_place())?,
        })
    }

    /// What follows this place in a whole reply.
    pub fn rest_of(&self, reply: &Value) -> ApiResult<Value> {
        let mut steps = self.path.split('/').filter(|step| !step.is_empty());
        let value = steps.try_fold(reply, child).ok_or_else(no_such_place)?;
        let rest = match value {
            Value::Array(items) => items.get(self.given..).map(Value::from),
            Value::String(text) => text.get(self.given..).map(Value::from),
            other => other.to_string().get(self.given..).map(Value::from),
        };
        rest.ok_or_else(no_such_place)
    }

    fn inside(&self, step: &str) -> Self {
        let path = format!("{}/{step}", self.path);
        Self {
            path: path.trim_start_matches('/').into(),
            given: 0,
        }
    }

    fn record_bytes(&self) -> usize {
        RECORD_BYTES + self.path.len()
    }
}

fn no_such_place() -> ApiError {
    let problem = "must come from the `cut` of this call's result. \
        If it did, the record has changed: call again without it.";
    ApiError::invalid("more", problem)
}

/// A record in a list goes by its id, because its position moves when another is added.
fn child<'a>(parent: &'a Value, step: &str) -> Option<&'a Value> {
    let Value::Array(items) = parent else {
        return parent.get(step);
    };
    match step.parse::<usize>() {
        Ok(position) => items.get(position),
        Err(_) => items.iter().find(|item| item["id"] == step),
    }
}

pub(super) fn size(value: &Value) -> usize {
    value.to_string().len()
}

/// How many of the first items fit whole.
pub(super) fn fitting(items: &[Value], room: usize) -> usize {
    let mut used = 0;
    let fits = |item: &&Value| {
        used += size(item) + 1;
        used <= room
    };
    items.iter().take_while(fits).count()
}

/// Returns a record of each cut. `place` is where `value` begins in the whole reply.
pub(super) fn fit(value: &mut Value, room: usize, place: &Place) -> Vec<Value> {
    if size(value) <= room {
        return Vec::new();
    }
    match value {
        Value::String(text) => vec![fit_text(text, room, place)],
        Value::Array(items) => fit_list(items, room, place),
        Value::Object(fields) => match shares(fields, room, place) {
            Some(share) => fit_fields(fields, share, place),
            // Only free-form JSON has so many fields, or such names. It is given as text.
            None => {
                *value = Value::String(value.to_string());
                fit(value, room, place)
            }
        },
        _ => Vec::new(),
    }
}

fn fit_text(text: &mut String, room: usize, place: &Place) -> Value {
    let room = room.saturating_sub(place.record_bytes());
    let mut used = 0;
    let mut end = 0;
    for character in text.chars() {
        used += escaped_bytes(character);
        if used > room {
            break;
        }
        end += character.len_utf8();
    }
    let left = text.len() - end;
    text.truncate(end);
    text.push_str(CUT_MARK);
    record(place, end, format!("{left} bytes"))
}

/// The most that JSON takes for it.
fn escaped_bytes(character: char) -> usize {
    match character {
        '"' | '\\' | '\n' | '\r' | '\t' => 2,
        '\0'..' ' => 6,
        _ => character.len_utf8(),
    }
}

fn fit_list(items: &mut Vec<Value>, room: usize, place: &Place) -> Vec<Value> {
    let room = room.saturating_sub(place.record_bytes());
    let kept = fitting(items, room).max(1);
    let left = items.len().saturating_sub(kept);
    items.truncate(kept);

    let mut cuts = Vec::new();
    if let [only] = items.as_mut_slice() {
        let id = only["id"].as_str().filter(|id| id.parse::<Uuid>().is_ok());
        let step = id.map_or(place.given.to_string(), str::to_owned);
        cuts = fit(only, room, &place.inside(&step));
    }
    if left > 0 {
        cuts.push(record(place, kept, format!("{left} items")));
    }
    cuts
}

/// The room for each field that is too long to stay whole. None if the fields cannot be cut one by one.
fn shares(fields: &JsonObject, room: usize, place: &Place) -> Option<usize> {
    let is_plain = |name: &String| {
        let has_plain_letters = name.bytes().all(|byte| byte.is_ascii_alphanumeric());
        has_plain_letters && (1..=MAX_NAME_BYTES).contains(&name.len())
    };
    if !fields.keys().all(is_plain) {
        return None;
    }
    // A name comes with two quotes, a colon and a comma.
    let names: usize = fields.keys().map(|name| name.len() + 4).sum();
    let mut room = room.checked_sub(names)?;
    let mut sizes: Vec<_> = fields.values().map(size).collect();
    sizes.sort_unstable();
    for (shorter, &bytes) in sizes.iter().enumerate() {
        let share = room / (sizes.len() - shorter);
        if bytes > share {
            return (share >= MIN_SHARE + place.path.len()).then_some(share);
        }
        room -= bytes;
    }
    sizes.last().copied()
}

fn fit_fields(fields: &mut JsonObject, share: usize, place: &Place) -> Vec<Value> {
    let mut cuts = Vec::new();
    for (name, value) in fields {
        cuts.extend(fit(value, share, &place.inside(name)));
    }
    cuts
}

fn record(place: &Place, newly_given: usize, left_out: String) -> Value {
    let rest = Place {
        path: place.path.clone(),
        given: place.given + newly_given,
    };
    json!({ "more": rest.to_string(), "leftOut": left_out })
}
