//! The kinds of connection that the form offers.

use foldback_model::connections::Provider;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Address {
    Providers,
    Fixed(&'static str),
    Typed,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Preset {
    pub label: &'static str,
    /// The protocols that it can speak, the usual one first.
    pub providers: &'static [Provider],
    pub address: Address,
    pub subscription: bool,
    pub key_hint: &'static str,
}

pub(super) const PRESETS: [Preset; 7] = [
    Preset {
        label: "Anthropic",
        providers: &[Provider::Anthropic],
        address: Address::Providers,
        subscription: false,
        key_hint: "From the Claude Console. It is stored encrypted, and never shown again.",
    },
    Preset {
        label: "OpenAI",
        providers: &[Provider::Openai],
        address: Address::Providers,
        subscription: false,
        key_hint: "From the OpenAI Platform. It is stored encrypted, and never shown again.",
    },
    Preset {
        label: "Gemini",
        providers: &[Provider::Gemini],
        address: Address::Providers,
        subscription: false,
        key_hint: "From Google AI Studio. It is stored encrypted, and never shown again.",
    },
    Preset {
        label: "OpenRouter",
        providers: &[Provider::Openai, Provider::Anthropic],
        address: Address::Fixed("https://openrouter.ai/api/v1"),
        subscription: false,
        key_hint: "From OpenRouter's settings. It is stored encrypted, and never shown again.",
    },
    Preset {
        label: "Claude subscription",
        providers: &[Provider::Anthropic],
        address: Address::Providers,
        subscription: true,
        key_hint: "What “claude setup-token” prints. It works with Claude Code only. Its calls show as not metered, so budgets do not count them.",
    },
    Preset {
        label: "ChatGPT subscription",
        providers: &[Provider::Openai],
        address: Address::Providers,
        subscription: true,
        key_hint: "The access_token in ~/.codex/auth.json, which has to be replaced when it expires. It works with Codex only. Its calls show as not metered, so budgets do not count them.",
    },
    Preset {
        label: "Other or local server",
        providers: &[Provider::Openai, Provider::Anthropic, Provider::Gemini],
        address: Address::Typed,
        subscription: false,
        key_hint: "Leave it empty if the server needs none.",
    },
];

impl Preset {
    /// Its protocols that are among those wanted.
    pub fn providers_among(self, wanted: &[Provider]) -> Vec<Provider> {
        let mut providers = self.providers.to_vec();
        providers.retain(|provider| wanted.contains(provider));
        providers
    }
}

pub(super) fn key_label(subscription: bool) -> &'static str {
    if subscription { "Token" } else { "API key" }
}
