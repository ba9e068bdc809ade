//! Follows what a call has used, from the provider's own fields. What those have not covered yet is estimated.

#[cfg(test)]
mod tests;

use foldback_service::metering::Tokens;
use serde_json::Value;

use super::protocol::Protocol;

const BYTES_PER_TOKEN: usize = 4;
/// Where the protocols put what the model writes, in a stream and in a plain answer.
const WRITTEN: [&str; 5] = ["delta", "choices", "candidates", "content", "output"];
/// The fields in those that hold its words.
const WORDS: [&str; 9] = [
    "delta",
    "text",
    "content",
    "thinking",
    "reasoning",
    "reasoning_content",
    "refusal",
    "partial_json",
    "arguments",
];

/// An estimate.
pub(super) fn tokens_in(bytes: usize) -> u32 {
    bytes
        .div_ceil(BYTES_PER_TOKEN)
        .try_into()
        .unwrap_or(u32::MAX)
}

pub(super) struct Usage {
    protocol: Protocol,
    likely_input: u32,
    /// How much of that is taken to come from the provider's cache.
    likely_cached: u32,
    reported: Tokens,
    /// How much the model has written since the provider last counted its output.
    uncounted_bytes: usize,
    /// What the provider said, if it gave up after it had begun to answer.
    pub error: Option<String>,
}

impl Usage {
    pub fn new(protocol: Protocol, likely_input: u32, cached_before: u32) -> Self {
        Self {
            protocol,
            likely_input,
            likely_cached: cached_before.min(likely_input),
            reported: Tokens::default(),
            uncounted_bytes: 0,
            error: None,
        }
    }

    /// Takes in one event of a stream, or a whole answer.
    pub fn read(&mut self, event: &Value) {
        for name in WRITTEN {
            self.uncounted_bytes += written_bytes(name, &event[name], false);
        }
        let report = match self.protocol {
            Protocol::Messages => anthropic(own_or_inner(event, "message", "usage")),
            Protocol::Responses => responses(own_or_inner(event, "response", "usage")),
            Protocol::Chat => chat(&event["usage"]),
            Protocol::Gemini => gemini(&event["usageMetadata"]),
        };
        self.take(report);

        let error = own_or_inner(event, "response", "error");
        if !error.is_null() || event["type"] == "error" {
            let message = error["message"].as_str().or(event["message"].as_str());
            self.error = Some(message.map_or_else(|| error.to_string(), String::from));
        }
    }

    /// Each report holds totals so far. A count that it leaves out, or gives as 0, stands as it was.
    fn take(&mut self, report: Tokens) {
        let known = &mut self.reported;
        if report.output > 0 {
            known.output = report.output;
            self.uncounted_bytes = 0;
        }
        // A report that counts a wholly cached prompt does mean its 0.
        let is_whole_prompt = self.protocol != Protocol::Messages && report.cache_read > 0;
        if report.input > 0 || is_whole_prompt {
            known.input = report.input;
        }
        known.cache_read = known.cache_read.max(report.cache_read);
        // Anthropic's last event repeats the sum of the writes, without saying how long each is kept.
        let written = known.cache_write.saturating_add(known.hour_cache_write);
        let written = written.max(report.cache_write.saturating_add(report.hour_cache_write));
        known.hour_cache_write = known.hour_cache_write.max(report.hour_cache_write);
        known.cache_write = written - known.hour_cache_write;
    }

    pub fn tokens(&self) -> Tokens {
        let mut tokens = self.reported;
        tokens.output = tokens
            .output
            .saturating_add(tokens_in(self.uncounted_bytes));
        let failed_at_once = self.error.is_some() && tokens.output == 0;
        if !self.is_input_counted() && !failed_at_once {
            tokens.input = self.likely_input - self.likely_cached;
            tokens.cache_read = self.likely_cached;
        }
        tokens
    }

    /// How much of this prompt is in the provider's cache now, if the provider has counted it.
    pub fn cached(&self) -> Option<u32> {
        let known = &self.reported;
        let written = known.cache_write.saturating_add(known.hour_cache_write);
        let cached = known.cache_read.saturating_add(written);
        self.is_input_counted().then_some(cached)
    }

    fn is_input_counted(&self) -> bool {
        self.reported.fresh_input() > 0 || self.reported.cache_read > 0
    }
}

/// A stream wraps the answer's fields in an object, in some of its events.
fn own_or_inner<'a>(event: &'a Value, wrapper: &str, name: &str) -> &'a Value {
    event.get(name).unwrap_or(&event[wrapper][name])
}

fn written_bytes(name: &str, value: &Value, is_in_arguments: bool) -> usize {
    let is_in_arguments = is_in_arguments || name == "args" || name == "input";
    match value {
        Value::String(text) if is_in_arguments || WORDS.contains(&name) => text.len(),
        Value::Array(items) => {
            let sizes = items
                .iter()
                .map(|item| written_bytes(name, item, is_in_arguments));
            sizes.sum()
        }
        Value::Object(fields) => {
            let sizes = fields
                .iter()
                .map(|(name, item)| written_bytes(name, item, is_in_arguments));
            sizes.sum()
        }
        _ => 0,
    }
}

fn count(number: &Value) -> u32 {
    // The cast saturates.
    number.as_f64().unwrap_or_default() as u32
}

/// Its `input_tokens` leaves out what was read from the cache or written to it.
fn anthropic(usage: &Value) -> Tokens {
    // A call that compacts its conversation has several iterations, and the outer counts leave that one out.
    let steps = match usage["iterations"].as_array() {
        Some(steps) if !steps.is_empty() => steps.as_slice(),
        _ => std::slice::from_ref(usage),
    };
    let sum = |pointer: &str| {
        let counts = steps.iter().filter_map(|step| step.pointer(pointer));
        counts.map(count).fold(0, u32::saturating_add)
    };
    let hour_cache_write = sum("/cache_creation/ephemeral_1h_input_tokens");
    Tokens {
        input: sum("/input_tokens"),
        cache_read: sum("/cache_read_input_tokens"),
        cache_write: sum("/cache_creation_input_tokens").saturating_sub(hour_cache_write),
        hour_cache_write,
        output: sum("/output_tokens"),
    }
}

fn responses(usage: &Value) -> Tokens {
    let prompt = count(&usage["input_tokens"]);
    openai(
        prompt,
        &usage["input_tokens_details"],
        count(&usage["output_tokens"]),
    )
}

fn chat(usage: &Value) -> Tokens {
    let prompt = count(&usage["prompt_tokens"]);
    // Some compatible servers count the model's thinking in the total only.
    let beyond_prompt = count(&usage["total_tokens"]).saturating_sub(prompt);
    let output = count(&usage["completion_tokens"]).max(beyond_prompt);
    openai(prompt, &usage["prompt_tokens_details"], output)
}

/// The prompt includes what was cached, and the output includes the thinking.
fn openai(prompt: u32, details: &Value, output: u32) -> Tokens {
    let cache_read = count(&details["cached_tokens"]);
    let cache_write = count(&details["cache_write_tokens"]);
    Tokens {
        input: prompt
            .saturating_sub(cache_read)
            .saturating_sub(cache_write),
        cache_read,
        cache_write,
        hour_cache_write: 0,
        output,
    }
}

/// The prompt includes what was cached. The thinking, and what hosted tools add to the prompt, are counted apart.
fn gemini(usage: &Value) -> Tokens {
    let cache_read = count(&usage["cachedContentTokenCount"]);
    let prompt = count(&usage["promptTokenCount"]).saturating_sub(cache_read);
    let answer = count(&usage["candidatesTokenCount"]);
    Tokens {
        input: prompt.saturating_add(count(&usage["toolUsePromptTokenCount"])),
        cache_read,
        output: answer.saturating_add(count(&usage["thoughtsTokenCount"])),
        ..Tokens::default()
    }
}
