//! A connection, and the requests that change it.

use macro_rules_attribute::apply;

use crate::connections::{ModelPrice, ProviderKey};
use crate::{AgentId, CompanyId, ConnectionId, IdempotencyKey, Line, Name, Time};

choice! {
    /// The protocol that a connection's server speaks.
    Provider in "model_provider" {
        Anthropic = "anthropic" "Anthropic",
        Openai = "openai" "OpenAI",
        Gemini = "gemini" "Gemini",
    }
}

impl Provider {
    /// The address of the provider's own API.
    pub fn own_url(self, subscription: bool) -> &'static str {
        match self {
            Self::Anthropic => "https://api.anthropic.com/v1",
            Self::Openai if subscription => "https://chatgpt.com/backend-api/codex",
            Self::Openai => "https://api.openai.com/v1",
            Self::Gemini => "https://generativelanguage.googleapis.com/v1beta",
        }
    }

    pub fn is_own_url(self, base_url: &str) -> bool {
        base_url == self.own_url(false) || base_url == self.own_url(true)
    }
}

/// No reply holds its key.
#[apply(Output!)]
pub struct ModelConnection {
    pub id: ConnectionId,
    pub company_id: CompanyId,
    pub name: String,
    pub provider: Provider,
    pub base_url: String,
    pub has_key: bool,
    /// True if its key is the token of a subscription, whose calls have no price.
    pub subscription: bool,
    pub prices: Vec<ModelPrice>,
    /// The working agents that name it, among those whose configuration you can read.
    pub agent_ids: Vec<AgentId>,
    /// Its successor. A replaced connection works until it is deleted, so that an agent can be rolled back to it.
    pub replaced_by_id: Option<ConnectionId>,
    /// Why a run cannot use it, if so.
    pub problem: Option<String>,
    pub created_at: Time,
}

impl ModelConnection {
    pub const IN_USE: &str =
        "An agent still uses this connection. Choose another in its settings first.";
}

pub type BaseUrl = Line<2000>;

#[apply(Input!)]
pub struct CreateConnection {
    pub company_id: CompanyId,
    pub name: Name,
    pub provider: Provider,
    /// Defaults to the provider's own. Every member can read it, so it should hold no secret.
    pub base_url: Option<BaseUrl>,
    /// Required at the provider's own address, and for a subscription.
    pub api_key: Option<ProviderKey>,
    /// Whether `apiKey` is the token of a subscription. For `anthropic` and `openai` only.
    pub subscription: Option<bool>,
    /// At the provider's own address, it defaults to the list prices of a few models.
    pub prices: Option<Vec<ModelPrice>>,
    pub idempotency_key: Option<IdempotencyKey>,
}

#[apply(Input!)]
pub struct UpdateConnection {
    pub id: ConnectionId,
    pub name: Option<Name>,
    /// Replaces the whole table. Calls that were already made keep their cost.
    pub prices: Option<Vec<ModelPrice>>,
}

#[apply(Input!)]
pub struct ReplaceConnection {
    pub id: ConnectionId,
    /// Defaults to the present address.
    pub base_url: Option<BaseUrl>,
    /// The present key is never carried over.
    pub api_key: Option<ProviderKey>,
    pub idempotency_key: Option<IdempotencyKey>,
}
