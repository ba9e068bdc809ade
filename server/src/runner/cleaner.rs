//! Turns a stream's bytes into text without secrets.

use encoding_rs::{Decoder, UTF_8};
use foldback_model::agents::SECRET_MASK;
use foldback_service::agents::log_masking::is_inside_a_number;

/// Holds back what may be the start of a character or of a secret, until the next bytes settle it.
pub(super) struct Cleaner<'a> {
    decoder: Decoder,
    pending: String,
    /// The character before `pending`.
    before: Option<char>,
    secrets: &'a [String],
}

impl<'a> Cleaner<'a> {
    pub fn new(secrets: &'a [String]) -> Self {
        Self {
            decoder: UTF_8.new_decoder_without_bom_handling(),
            pending: String::new(),
            before: None,
            secrets,
        }
    }

    pub fn clean(&mut self, bytes: &[u8], last: bool) -> String {
        self.decode(bytes, last);
        let mut clean = String::new();
        let mut rest = self.pending.as_str();
        while let Some(next) = rest.chars().next() {
            let may_become_secret =
                !last && self.secrets.iter().any(|secret| secret.starts_with(rest));
            if may_become_secret {
                break;
            }
            let length = match self.secret_at_start(rest) {
                Some(secret) => {
                    clean += SECRET_MASK;
                    secret.len()
                }
                None => {
                    clean.push(next);
                    next.len_utf8()
                }
            };
            let (taken, after) = rest.split_at(length);
            self.before = taken.chars().next_back();
            rest = after;
        }
        self.pending = rest.into();
        clean
    }

    fn decode(&mut self, bytes: &[u8], last: bool) {
        let room = self.decoder.max_utf8_buffer_length(bytes.len());
        self.pending.reserve(room.unwrap_or_default());
        let _ = self
            .decoder
            .decode_to_string(bytes, &mut self.pending, last);
    }

    fn secret_at_start(&self, text: &str) -> Option<&'a str> {
        for secret in self.secrets {
            if let Some(after) = text.strip_prefix(secret)
                && !is_inside_a_number(self.before, secret, after.chars().next())
            {
                return Some(secret);
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wherever_the_bytes_are_cut_the_text_is_the_same() {
        let secrets = [
            "sécret-long".to_owned(),
            "sécret".to_owned(),
            "8000".to_owned(),
        ];
        let bytes = [
            "a sécret-long, ssécret 48000 80001 8000 한 ".as_bytes(),
            b"\xFF s\xC3",
        ]
        .concat();
        for size in 1..bytes.len() {
            let mut cleaner = Cleaner::new(&secrets);
            let text = bytes
                .chunks(size)
                .map(|chunk| cleaner.clean(chunk, false))
                .collect::<String>()
                + &cleaner.clean(b"", true);
            assert_eq!(
                text,
                format!(
                    "a {SECRET_MASK}, s{SECRET_MASK} 48000 80001 {SECRET_MASK} 한 \u{FFFD} s\u{FFFD}"
                )
            );
        }
    }
}
