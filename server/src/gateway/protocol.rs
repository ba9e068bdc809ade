//! The four protocols, and the fields that a request in each may have.
//!
//! A field that is not listed is left out. It might make the provider call another host, use another model, or charge
//! more than the connection's prices say, as `mcp_servers`, `plugins`, `models` and `service_tier` do.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Protocol {
    /// Anthropic's.
    Messages,
    /// OpenAI's newer one.
    Responses,
    /// OpenAI's Chat Completions, which most compatible servers speak.
    Chat,
    Gemini,
}

/// Each is a list of names, with spaces between them.
struct Fields {
    content: &'static str,
    settings: &'static str,
    stored: &'static str,
}

pub(super) enum Field {
    /// It holds messages or tools, which are checked one by one.
    Content,
    /// It is passed on as it is.
    Setting,
    /// It names something that the provider has stored. Without it the request would mean something else.
    Stored,
    Unknown,
}

const MESSAGES: Fields = Fields {
    content: "messages system tools",
    settings: "model max_tokens stream temperature top_k top_p stop_sequences tool_choice thinking metadata \
        output_config output_format context_management cache_control",
    stored: "container",
};

const RESPONSES: Fields = Fields {
    content: "input instructions tools tool_choice",
    settings: "model max_output_tokens max_tool_calls stream stream_options temperature top_p top_logprobs \
        parallel_tool_calls reasoning text include truncation context_management metadata client_metadata user \
        safety_identifier prompt_cache_key prompt_cache_retention prompt_cache_options",
    stored: "previous_response_id conversation prompt",
};

const CHAT: Fields = Fields {
    content: "messages tools tool_choice prediction",
    settings: "model max_tokens max_completion_tokens n stream stream_options temperature top_p top_k min_p stop seed \
        frequency_penalty presence_penalty repetition_penalty logit_bias logprobs top_logprobs functions function_call \
        parallel_tool_calls response_format reasoning reasoning_effort thinking enable_thinking chat_template_kwargs \
        verbosity metadata usage user safety_identifier cache_control prompt_cache_key prompt_cache_retention \
        prompt_cache_options",
    stored: "",
};

/// Gemini takes each name in two spellings.
const GEMINI: Fields = Fields {
    content: "contents systemInstruction system_instruction tools generateContentRequest generate_content_request",
    settings: "generationConfig generation_config toolConfig tool_config safetySettings safety_settings",
    stored: "cachedContent cached_content",
};

impl Protocol {
    pub fn field(self, name: &str) -> Field {
        let fields = match self {
            Self::Messages => MESSAGES,
            Self::Responses => RESPONSES,
            Self::Chat => CHAT,
            Self::Gemini => GEMINI,
        };
        let is_in = |names: &str| names.split_whitespace().any(|listed| listed == name);
        if is_in(fields.content) {
            Field::Content
        } else if is_in(fields.settings) {
            Field::Setting
        } else if is_in(fields.stored) {
            Field::Stored
        } else {
            Field::Unknown
        }
    }
}
