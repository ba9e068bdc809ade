//! Turns a stream's bytes into text without secrets.

use encoding_rs::{Decoder, UTF_8};
use foldback_model::SECRET_MASK;

/// Holds back what may be the start of a character or of a secret, until the next bytes settle it.
pub(super) struct Cleaner<'a> {
    decoder: Decoder,
    pending: String,
    secrets: &'a [String],
}

impl<'a> Cleaner<'a> {
    pub fn new(secrets: &'a [String]) -> Self {
        Self {
            decoder: UTF_8.new_decoder_without_bom_handling(),
            pending: String::new(),
            secrets,
        }
    }

    pub fn clean(&mut self, bytes: &[u8], last: bool) -> String {
        self.pending.reserve(
            self.decoder
                .max_utf8_buffer_length(bytes.len())
                .unwrap_or_default(),
        );
        let _ = self
            .decoder
            .decode_to_string(bytes, &mut self.pending, last);
        let mut clean = String::new();
        let mut rest = self.pending.as_str();
        while let Some(next) = rest.chars().next() {
            if !last
                && self
                    .secrets
                    .iter()
                    .any(|secret| secret.len() > rest.len() && secret.starts_with(rest))
            {
                break;
            }
            let secret = self.secrets.iter().find(|secret| rest.starts_with(*secret));
            let (taken, after) = rest.split_at(secret.map_or(next.len_utf8(), String::len));
            clean += if secret.is_some() { SECRET_MASK } else { taken };
            rest = after;
        }
        self.pending = rest.into();
        clean
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wherever_the_bytes_are_cut_the_text_is_the_same() {
        let secrets = ["sécret-long".to_owned(), "sécret".to_owned()];
        let bytes = ["a sécret-long, ssécret 한 ".as_bytes(), b"\xFF s\xC3"].concat();
        for size in 1..bytes.len() {
            let mut cleaner = Cleaner::new(&secrets);
            let text = bytes
                .chunks(size)
                .map(|chunk| cleaner.clean(chunk, false))
                .collect::<String>()
                + &cleaner.clean(b"", true);
            assert_eq!(
                text,
                format!("a {SECRET_MASK}, s{SECRET_MASK} 한 \u{FFFD} s\u{FFFD}")
            );
        }
    }
}
