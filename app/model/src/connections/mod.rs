//! Model connections: where a company's agents reach a model, with which key, and at what prices.

use macro_rules_attribute::apply;

use crate::{CompanyId, ConnectionId, Time};

choice! {
    /// The protocol that a connection's server speaks.
    Provider in "model_provider" {
        Anthropic = "anthropic" "Anthropic",
        Openai = "openai" "OpenAI",
        Gemini = "gemini" "Gemini",
    }
}

/// What a model costs, in cents for a million tokens.
#[apply(Input!)]
pub struct ModelPrice {
    pub model: String,
    pub input_cents_per_million: f64,
    pub output_cents_per_million: f64,
    /// For input that is read from the provider's cache. Defaults to the price of input.
    pub cached_input_cents_per_million: Option<f64>,
    /// For input that is written to the provider's cache. Defaults to the price of input.
    pub cache_write_cents_per_million: Option<f64>,
}

/// No reply holds its key.
#[apply(Output!)]
pub struct ModelConnection {
    pub id: ConnectionId,
    pub company_id: CompanyId,
    pub name: String,
    pub provider: Provider,
    pub base_url: String,
    /// True if its key is the token of a subscription, whose calls have no price.
    pub subscription: bool,
    pub prices: Vec<ModelPrice>,
    pub created_at: Time,
}
