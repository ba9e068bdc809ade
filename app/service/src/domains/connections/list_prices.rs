//! The prices that a connection to a provider's own address starts with.
//!
//! They are the published standard rates for short prompts, as announced for January 2027.

use foldback_model::connections::{ModelPrice, Provider};

/// A model, and its cents for a million tokens of input, output, cached input and cache writes.
type Row = (&'static str, f64, f64, f64, Option<f64>);

const ANTHROPIC: &[Row] = &[
    ("claude-sonnet-5-5", 200.0, 1000.0, 10.0, Some(250.0)),
    ("claude-opus-5-5", 400.0, 2000.0, 20.0, Some(500.0)),
    ("claude-haiku-5-5", 10.0, 50.0, 1.0, Some(12.5)),
    ("claude-haiku-4-5", 100.0, 500.0, 10.0, Some(125.0)),
];

const OPENAI: &[Row] = &[
    ("gpt-6.2-sol", 200.0, 1000.0, 10.0, Some(250.0)),
    ("gpt-6.2-astra", 800.0, 4000.0, 40.0, Some(1000.0)),
    ("gpt-6-luna", 10.0, 50.0, 1.0, Some(12.5)),
];

const GEMINI: &[Row] = &[
    ("gemini-3.8-flash", 150.0, 750.0, 15.0, None),
    ("gemini-3.1-pro-preview", 200.0, 1200.0, 20.0, None),
    ("gemini-3.5-flash-lite", 30.0, 250.0, 3.0, None),
];

pub(super) fn of(provider: Provider) -> Vec<ModelPrice> {
    let rows = match provider {
        Provider::Anthropic => ANTHROPIC,
        Provider::Openai => OPENAI,
        Provider::Gemini => GEMINI,
    };
    rows.iter().map(price).collect()
}

fn price(&(model, input, output, cached_input, cache_write): &Row) -> ModelPrice {
    ModelPrice {
        model: model.into(),
        input_cents_per_million: input,
        output_cents_per_million: output,
        cached_input_cents_per_million: Some(cached_input),
        cache_write_cents_per_million: cache_write,
    }
}
