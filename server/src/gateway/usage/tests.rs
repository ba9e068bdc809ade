use serde_json::json;

use super::*;

const LIKELY_INPUT: u32 = 777;

fn usage_after(protocol: Protocol, events: &[Value]) -> Usage {
    let mut usage = Usage::new(protocol, LIKELY_INPUT, 0);
    for event in events {
        usage.read(event);
    }
    usage
}

/// Input, cache reads, cache writes, cache writes for an hour, and output.
fn counts(protocol: Protocol, events: &[Value]) -> [u32; 5] {
    let used = usage_after(protocol, events).tokens();
    [
        used.input,
        used.cache_read,
        used.cache_write,
        used.hour_cache_write,
        used.output,
    ]
}

#[test]
fn anthropic_reports_totals_and_counts_its_cache_apart() {
    let usage = json!({
        "input_tokens": 10,
        "cache_read_input_tokens": 200,
        "cache_creation_input_tokens": 30,
        "cache_creation": { "ephemeral_5m_input_tokens": 25, "ephemeral_1h_input_tokens": 5 },
        "output_tokens": 1,
    });
    let last =
        json!({ "input_tokens": null, "cache_creation_input_tokens": 30, "output_tokens": 50 });
    let events = [
        json!({ "type": "message_start", "message": { "usage": usage } }),
        json!({ "type": "content_block_delta", "delta": { "type": "text_delta", "text": "12345678" } }),
        json!({ "type": "message_delta", "usage": { "output_tokens": 20 } }),
        json!({ "type": "message_delta", "delta": { "stop_reason": "end_turn" }, "usage": last }),
    ];
    assert_eq!(counts(Protocol::Messages, &events), [10, 200, 25, 5, 50]);
    assert_eq!(
        counts(Protocol::Messages, &events[..2]),
        [10, 200, 25, 5, 3]
    );
}

#[test]
fn anthropics_compaction_is_counted_from_its_iterations() {
    let iterations = json!([
        { "type": "compaction", "input_tokens": 900, "output_tokens": 40 },
        { "type": "message", "input_tokens": 100, "output_tokens": 2 },
    ]);
    let answer =
        json!({ "usage": { "input_tokens": 100, "output_tokens": 2, "iterations": iterations } });
    assert_eq!(counts(Protocol::Messages, &[answer]), [1000, 0, 0, 0, 42]);
}

#[test]
fn a_response_counts_its_cache_within_its_input_however_it_ends() {
    let usage = json!({
        "input_tokens": 1200,
        "input_tokens_details": { "cached_tokens": 200, "cache_write_tokens": 100 },
        "output_tokens": 50,
        "output_tokens_details": { "reasoning_tokens": 30 },
    });
    for ending in [
        "response.completed",
        "response.incomplete",
        "response.failed",
    ] {
        let events = [
            json!({ "type": "response.created", "response": { "usage": null, "error": null } }),
            json!({ "type": "response.output_text.delta", "delta": "123456789" }),
            json!({ "type": ending, "response": { "usage": usage } }),
        ];
        assert_eq!(counts(Protocol::Responses, &events), [900, 200, 100, 0, 50]);
        assert_eq!(
            counts(Protocol::Responses, &events[..2]),
            [LIKELY_INPUT, 0, 0, 0, 3]
        );
        assert_eq!(usage_after(Protocol::Responses, &events[..2]).error, None);
    }
}

#[test]
fn chat_counts_thinking_that_is_only_in_the_total_and_takes_zeros_for_no_report() {
    let zeros = json!({ "prompt_tokens": 0, "completion_tokens": 0 });
    let usage = json!({
        "prompt_tokens": 1200,
        "prompt_tokens_details": { "cached_tokens": 200 },
        "completion_tokens": 50,
        "total_tokens": 1280,
    });
    let events = [
        json!({ "choices": [{ "delta": { "role": "assistant", "content": "1234" } }], "usage": zeros }),
        json!({ "choices": [], "usage": usage }),
    ];
    assert_eq!(counts(Protocol::Chat, &events), [1000, 200, 0, 0, 80]);
    assert_eq!(
        counts(Protocol::Chat, &events[..1]),
        [LIKELY_INPUT, 0, 0, 0, 1]
    );
}

#[test]
fn gemini_counts_its_cache_within_its_prompt_and_its_thinking_apart() {
    let call = json!({ "functionCall": { "name": "run", "args": { "command": "12345678" } } });
    let usage = json!({
        "promptTokenCount": 1200,
        "cachedContentTokenCount": 200,
        "toolUsePromptTokenCount": 7,
        "candidatesTokenCount": 50,
        "thoughtsTokenCount": 30,
    });
    let events = [
        json!({ "candidates": [{ "content": { "parts": [call] } }], "usageMetadata": { "promptTokenCount": 1200 } }),
        json!({ "candidates": [{ "finishReason": "STOP" }], "usageMetadata": usage }),
    ];
    assert_eq!(counts(Protocol::Gemini, &events), [1007, 200, 0, 0, 80]);
    assert_eq!(counts(Protocol::Gemini, &events[..1]), [1200, 0, 0, 0, 2]);
}

#[test]
fn an_error_in_place_of_an_answer_costs_nothing() {
    for event in [
        json!({ "type": "error", "error": { "type": "overloaded_error", "message": "Busy" } }),
        json!({ "type": "error", "message": "Busy" }),
        json!({ "type": "response.failed", "response": { "error": { "message": "Busy" } } }),
    ] {
        let usage = usage_after(Protocol::Responses, &[event]);
        assert_eq!(usage.error.as_deref(), Some("Busy"));
        assert_eq!(usage.tokens(), Tokens::default());
    }
}

#[test]
fn absurd_counts_do_not_overflow() {
    let usage =
        json!({ "promptTokenCount": -5, "candidatesTokenCount": 1e30, "thoughtsTokenCount": 1e30 });
    let events = [json!({ "usageMetadata": usage }), json!("text"), json!([1])];
    assert_eq!(
        counts(Protocol::Gemini, &events),
        [LIKELY_INPUT, 0, 0, 0, u32::MAX]
    );
}
