//! Cuts a request down to what may be sent. The provider gets the checked value written anew, and never the engine's
//! own bytes, in which it might read a repeated field differently.

use std::collections::BTreeSet;

use axum::body::Bytes;
use foldback_service::metering::Demand;
use serde_json::{Map, Value, json};

use super::content::Walk;
use super::protocol::{Field, Protocol};
use super::route::{Action, Route};
use super::usage::tokens_in;

/// A parsed value takes far more memory than its text.
const MAX_VALUES: usize = 1_000_000;
const MAX_MODEL_NAME: usize = 200;
/// For a request that sets no limit. Few models can write more.
const LONGEST_ANSWER: u64 = 128_000;
/// What a provider adds to a prompt, to explain tools for instance.
const PROMPT_OVERHEAD: usize = 2_000;
/// What web tools may add to a prompt.
const LONGEST_CONTEXT: usize = 1_000_000;
/// A model with one of these words in its name searches the web by itself, or stands for one that may.
const BROWSING_WORDS: [&str; 8] = [
    "online",
    "search",
    "research",
    "sonar",
    "perplexity",
    "compound",
    "preset",
    "openrouter",
];

pub(super) struct Screened {
    pub route: Route,
    pub body: Bytes,
    pub demand: Demand,
    pub left_out: BTreeSet<String>,
}

/// `may_browse` lets the provider search and read the public web. The error is a sentence without its full stop.
pub(super) fn screen(route: Route, body: &[u8], may_browse: bool) -> Result<Screened, String> {
    let mut walk = Walk::new(route.protocol, may_browse);
    let mut fields = Map::new();
    for (name, mut value) in parse(body)? {
        match route.protocol.field(&name) {
            Field::Content => walk.field(&name, &mut value)?,
            Field::Setting => {}
            _ if value.is_null() || name == "store" => continue,
            Field::Stored => {
                return Err(format!(
                    "A run cannot use {name}, which names something that the provider stores"
                ));
            }
            Field::Unknown => {
                walk.left_out.insert(format!("the field {name}"));
                continue;
            }
        }
        fields.insert(name, value);
    }

    let mut request = Value::Object(fields);
    let model = model_of(&route, &request, may_browse)?;
    match route.protocol {
        Protocol::Responses => keep_stateless(&mut request, route.action)?,
        Protocol::Chat => ask_for_usage(&mut request),
        Protocol::Messages | Protocol::Gemini => {}
    }
    let body = serde_json::to_vec(&request).map_err(|error| error.to_string())?;
    // No token is shorter than a byte.
    let most_input = body.len() + PROMPT_OVERHEAD + if walk.browses { LONGEST_CONTEXT } else { 0 };
    let demand = Demand {
        model,
        likely_input: tokens_in(body.len().saturating_sub(walk.encoded_bytes)),
        most_input: most_input.try_into().unwrap_or(u32::MAX),
        most_output: most_output(&request).try_into().unwrap_or(u32::MAX),
    };
    Ok(Screened {
        route,
        body: body.into(),
        demand,
        left_out: walk.left_out,
    })
}

fn parse(body: &[u8]) -> Result<Map<String, Value>, String> {
    let starts_value = |byte: &&u8| matches!(**byte, b',' | b'[' | b'{');
    if body.len() > MAX_VALUES && body.iter().filter(starts_value).count() > MAX_VALUES {
        return Err(format!(
            "A request may have {MAX_VALUES} commas and opening brackets"
        ));
    }
    serde_json::from_slice(body)
        .or_else(|_| serde_json::from_slice(&without_lone_surrogates(body)))
        .map_err(|error| format!("The request is not a JSON object: {error}"))
}

/// JavaScript writes half of a pair when it cuts a text within an emoji, and each later call would repeat it.
fn without_lone_surrogates(body: &[u8]) -> Vec<u8> {
    const ESCAPE: usize = r"\u0000".len();
    let unit_at = |index: usize| {
        let digits = body.get(index..index + ESCAPE)?.strip_prefix(br"\u")?;
        u16::from_str_radix(std::str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut mended = body.to_vec();
    let mut index = 0;
    while index < body.len() {
        index += match (unit_at(index), unit_at(index + ESCAPE)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => 2 * ESCAPE,
            (Some(0xD800..=0xDFFF), _) => {
                mended[index..index + ESCAPE].copy_from_slice(br"\ufffd");
                ESCAPE
            }
            // What a backslash escapes may be another backslash.
            _ if body[index] == b'\\' => 2,
            _ => 1,
        };
    }
    mended
}

fn model_of(route: &Route, request: &Value, may_browse: bool) -> Result<String, String> {
    let in_body = request["model"].as_str();
    let model = route
        .model
        .as_deref()
        .or(in_body)
        .unwrap_or_default()
        .trim();
    if model.is_empty() || model.len() > MAX_MODEL_NAME || model.contains(char::is_control) {
        return Err(format!(
            "Name a model, in at most {MAX_MODEL_NAME} characters"
        ));
    }
    let lower_case = model.to_lowercase();
    let mut words = lower_case.split(|letter: char| !letter.is_ascii_alphabetic());
    if !may_browse && words.any(|word| BROWSING_WORDS.contains(&word)) {
        return Err(format!(
            "The model {model} may search the web, which a run on private work may not"
        ));
    }
    Ok(model.to_owned())
}

/// OpenAI stores a response unless it is told not to, and hands it to whoever has the same key and its id.
fn keep_stateless(request: &mut Value, action: Action) -> Result<(), String> {
    if action == Action::Generate {
        request["store"] = false.into();
    }
    let items = request.get_mut("input").and_then(Value::as_array_mut);
    for item in items.into_iter().flatten() {
        let is_bare = item["type"].is_null() && item["role"].is_null();
        if is_bare || item["type"] == "item_reference" {
            return Err(
                "Send each item whole, because a run cannot use items that the provider stores"
                    .into(),
            );
        }
        let would_be_looked_up = item["type"] == "reasoning" && item["encrypted_content"].is_null();
        if would_be_looked_up && let Some(fields) = item.as_object_mut() {
            fields.shift_remove("id");
        }
    }
    Ok(())
}

/// A stream of Chat Completions reports its usage only when asked to.
fn ask_for_usage(request: &mut Value) {
    let is_stream = request["stream"] == true;
    // Some servers would take 1 or "yes" for true.
    request["stream"] = is_stream.into();
    if is_stream {
        request["stream_options"] = json!({ "include_usage": true });
    }
}

fn most_output(request: &Value) -> u64 {
    let largest = |pointers: &[&str]| {
        let numbers = pointers
            .iter()
            .filter_map(|pointer| request.pointer(pointer)?.as_u64());
        numbers.filter(|number| *number > 0).max()
    };
    // Gemini's limit is not read, because it does not cover the thinking of every model.
    let length = largest(&[
        "/max_tokens",
        "/max_completion_tokens",
        "/max_output_tokens",
    ]);
    let answers = largest(&[
        "/n",
        "/generationConfig/candidateCount",
        "/generationConfig/candidate_count",
        "/generation_config/candidateCount",
        "/generation_config/candidate_count",
    ]);
    length
        .unwrap_or(LONGEST_ANSWER)
        .saturating_mul(answers.unwrap_or(1))
}
