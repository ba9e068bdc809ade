//! A provider's key, on its way to the server.

use std::fmt;
use std::str::FromStr;

/// A subscription's token can be a few thousand characters long.
const MAX_CHARS: usize = 8192;

/// Trimmed, and fit for a header. It may be blank.
#[derive(Clone, PartialEq, Eq)]
pub struct ProviderKey(String);

travels_as_string!([] ProviderKey, { "type": "string", "maxLength": MAX_CHARS });

impl ProviderKey {
    /// The key, unless it is blank.
    pub fn content(&self) -> Option<&str> {
        if self.0.is_empty() {
            return None;
        }
        Some(&self.0)
    }
}

impl FromStr for ProviderKey {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let key = text.trim();
        if !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err("must be the key alone: ASCII, with no spaces or line breaks".into());
        }
        if key.len() > MAX_CHARS {
            return Err(format!("must be at most {MAX_CHARS} characters"));
        }
        Ok(Self(key.into()))
    }
}

impl fmt::Display for ProviderKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl fmt::Debug for ProviderKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("ProviderKey(…)")
    }
}
