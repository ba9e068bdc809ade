//! Keeps the provider's key out of whatever comes back from it.

use foldback_model::agents::SECRET_MASK;
use serde_json::Value;

/// A local server's key may be an ordinary word, and masking that would garble the model's answers.
const SHORTEST_KEY_IN_ANSWERS: usize = 16;
/// Providers quote this much of each end of a key that they refuse.
const QUOTED_END: usize = 4;

/// The key as it is, and as JSON may spell it.
pub(super) struct KeyMask(Vec<String>);

impl KeyMask {
    pub fn new(key: Option<&str>) -> Self {
        let Some(key) = key.filter(|key| key.len() >= QUOTED_END) else {
            return Self(Vec::new());
        };
        let quoted = Value::from(key).to_string();
        let escaped = &quoted[1..quoted.len() - 1];
        let mut spellings = vec![
            key.to_owned(),
            escaped.to_owned(),
            escaped.replace('/', "\\/"),
        ];
        spellings.dedup();
        Self(spellings)
    }

    /// For a frame of an answer.
    pub fn answer(&self, frame: Vec<u8>) -> Vec<u8> {
        let text = String::from_utf8_lossy(&frame);
        let is_quoted =
            |key: &String| key.len() >= SHORTEST_KEY_IN_ANSWERS && text.contains(key.as_str());
        if self.0.iter().any(is_quoted) {
            return self.error(&text).into_bytes();
        }
        frame
    }

    /// For an error, or a header.
    pub fn error(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for key in &self.0 {
            text = text.replace(key.as_str(), SECRET_MASK);
        }
        text
    }

    /// For a refusal of the key, which may show its ends, as in `sk-ab***wxyz`.
    pub fn refusal(&self, text: &str) -> String {
        let key = self.0.first().map_or("", String::as_str);
        let start = key.get(..QUOTED_END);
        let end = key.get(key.len().saturating_sub(QUOTED_END)..);
        let ends = [start, end].map(|part| part.filter(|part| !part.is_empty()));
        let words = text.split(' ').map(|word| {
            let shows_key = ends.iter().flatten().any(|part| word.contains(*part));
            if shows_key { SECRET_MASK } else { word }
        });
        words.collect::<Vec<_>>().join(" ")
    }
}
