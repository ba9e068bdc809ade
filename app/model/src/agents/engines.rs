//! The engines that the `acp` adapter knows how to install and start.

use crate::connections::Provider;

choice! {
    Engine {
        Claude = "claude" "Claude Code",
        Codex = "codex" "Codex",
        Gemini = "gemini" "Gemini CLI",
        Opencode = "opencode" "OpenCode",
    }
}

impl Engine {
    /// The providers whose protocol it speaks.
    pub fn providers(self) -> &'static [Provider] {
        match self {
            Self::Claude => &[Provider::Anthropic],
            Self::Codex => &[Provider::Openai],
            Self::Gemini => &[Provider::Gemini],
            Self::Opencode => &[Provider::Openai, Provider::Anthropic, Provider::Gemini],
        }
    }

    /// A subscription works only with its provider's own engine.
    pub fn can_use(self, provider: Provider, is_subscription: bool) -> bool {
        let takes_subscriptions = matches!(self, Self::Claude | Self::Codex);
        self.providers().contains(&provider) && (takes_subscriptions || !is_subscription)
    }
}

choice! {
    /// What happens when an engine asks whether it may use a tool.
    PermissionMode {
        Allow = "allow" "Allow, inside the sandbox",
        Ask = "ask" "Ask on the task",
    }
}
