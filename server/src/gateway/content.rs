//! Walks a request's messages and tools, for whatever would make the provider fetch something or read what it stores.
//!
//! It goes by the names of fields and not by the types of blocks, so that it also covers kinds of content that are new.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::protocol::Protocol;
use super::tools::{self, ToolKind};

/// Without underscores and in lower case, as [`plain`] gives them.
const STORED_NAMES: [&str; 6] = [
    "fileid",
    "fileids",
    "fileuri",
    "containerid",
    "cachedcontent",
    "vectorstoreids",
];
/// The arguments and results of client tools, and the sources of earlier answers. The provider reads them as text.
const TEXT_NAMES: [&str; 5] = ["args", "arguments", "response", "citations", "annotations"];
const WEB_RESULTS: [&str; 3] = [
    "web_search_tool_result",
    "web_fetch_tool_result",
    "web_search_call",
];

pub(super) struct Walk {
    protocol: Protocol,
    may_browse: bool,
    /// What was taken out of the request.
    pub left_out: BTreeSet<String>,
    /// Whether a web tool stays in it, whose results are input of any length.
    pub browses: bool,
    /// The size of its images, files and sealed thoughts, which says little of their tokens.
    pub encoded_bytes: usize,
}

impl Walk {
    pub fn new(protocol: Protocol, may_browse: bool) -> Self {
        Self {
            protocol,
            may_browse,
            left_out: BTreeSet::new(),
            browses: false,
            encoded_bytes: 0,
        }
    }

    /// Checks the value of a field. The parser has bounded its depth.
    pub fn field(&mut self, name: &str, value: &mut Value) -> Result<(), String> {
        let name = plain(name);
        match name.as_str() {
            "tools" => self.tools(value),
            // Anthropic's way to add a tool in the middle of a conversation.
            "definition" => self.one_tool(value),
            _ if TEXT_NAMES.contains(&name.as_str()) => Ok(()),
            _ => self.value(&name, value),
        }
    }

    fn value(&mut self, name: &str, value: &mut Value) -> Result<(), String> {
        match value {
            Value::String(text) => self.text(name, text),
            Value::Array(items) => items.iter_mut().try_for_each(|item| self.value(name, item)),
            Value::Object(block) => self.block(block),
            _ => Ok(()),
        }
    }

    fn block(&mut self, block: &mut Map<String, Value>) -> Result<(), String> {
        let kind = block.get("type").and_then(Value::as_str);
        let kind = kind.unwrap_or_default().to_owned();
        if self.may_browse && WEB_RESULTS.contains(&kind.as_str()) {
            return Ok(());
        }
        for (name, value) in block {
            let is_arguments = name == "input" && kind.ends_with("tool_use");
            let is_plain_document = name == "data" && kind == "text" && value.is_string();
            if !is_arguments && !is_plain_document {
                self.field(name, value)?;
            }
        }
        Ok(())
    }

    fn text(&mut self, name: &str, text: &str) -> Result<(), String> {
        if STORED_NAMES.contains(&name) {
            return Err("A run cannot use files or caches that the provider stores".into());
        }
        let is_address = ["url", "urls", "uri"].iter().any(|end| name.ends_with(end));
        let is_data = matches!(name, "data" | "filedata");
        // Base64 has no colon, and some servers take a URL in its place.
        let is_link = is_address || (is_data && text.contains(':'));
        if is_link && !text.starts_with("data:") {
            return Err(
                "Send images and files inline, because the provider may not fetch a URL".into(),
            );
        }
        if is_address || is_data || name == "encryptedcontent" || name.ends_with("signature") {
            self.encoded_bytes += text.len();
        }
        Ok(())
    }

    fn one_tool(&mut self, tool: &mut Value) -> Result<(), String> {
        let mut list = Value::Array(vec![tool.take()]);
        self.tools(&mut list)?;
        *tool = list.get_mut(0).map(Value::take).unwrap_or_default();
        Ok(())
    }

    /// Leaves hosted tools out, because an engine may offer one in every request. A request that has no other tool
    /// was made for that one, and is refused, or the model would invent the result.
    fn tools(&mut self, list: &mut Value) -> Result<(), String> {
        let offered = match list {
            Value::Null => return Ok(()),
            Value::Array(offered) => offered,
            _ => return Err("The tools must be a list".into()),
        };
        let mut refused = None;
        for mut tool in std::mem::take(offered) {
            let (kind, name) = tools::kind_of(self.protocol, &tool);
            let is_browsing = kind == ToolKind::Web && self.may_browse;
            if kind != ToolKind::Client && !is_browsing {
                let what = format!("the provider's own tool {name}");
                self.left_out.insert(what.clone());
                refused = Some(what);
                continue;
            }
            self.browses |= is_browsing;
            if let Some(members) = tool.get_mut("tools") {
                self.tools(members)?;
            }
            offered.push(tool);
        }
        match refused {
            Some(what) if offered.is_empty() => Err(format!("This run may not use {what}")),
            _ => Ok(()),
        }
    }
}

/// Gemini takes `file_uri` for `fileUri`, and some servers take any letter case.
fn plain(name: &str) -> String {
    let mut plain = name.to_ascii_lowercase();
    plain.retain(|letter| letter != '_');
    plain
}
