//! Keeps the start and the end of a stream of any length. The end often holds the answer.

use std::collections::VecDeque;

use super::cleaner::Cleaner;

pub(super) struct Trimmer<'a> {
    secrets: &'a [String],
    cleaner: Cleaner<'a>,
    head_bytes: usize,
    tail_bytes: usize,
    total_bytes: usize,
    /// The tail, and enough before it to recognise a secret that the cut would split.
    recent: VecDeque<u8>,
    max_recent_bytes: usize,
}

impl<'a> Trimmer<'a> {
    pub fn new(secrets: &'a [String], head_bytes: usize, tail_bytes: usize) -> Self {
        let longest_secret = secrets.iter().map(String::len).max().unwrap_or_default();
        Self {
            secrets,
            cleaner: Cleaner::new(secrets),
            head_bytes,
            tail_bytes,
            total_bytes: 0,
            recent: VecDeque::new(),
            max_recent_bytes: tail_bytes + longest_secret,
        }
    }

    /// Whether all that has come so far was passed on.
    pub fn is_live(&self) -> bool {
        self.total_bytes <= self.head_bytes
    }

    /// Returns the text that can be logged now.
    pub fn push(&mut self, bytes: &[u8]) -> String {
        let room = self.head_bytes.saturating_sub(self.total_bytes);
        self.total_bytes += bytes.len();
        self.recent.extend(bytes);
        let excess = self.recent.len().saturating_sub(self.max_recent_bytes);
        self.recent.drain(..excess);
        self.cleaner.clean(&bytes[..bytes.len().min(room)], false)
    }

    /// Returns the rest of the text, once the stream has ended.
    pub fn finish(&mut self) -> String {
        let recent = self.recent.make_contiguous();
        let unlogged = self.total_bytes.saturating_sub(self.head_bytes);
        if unlogged <= self.tail_bytes {
            return self.cleaner.clean(&recent[recent.len() - unlogged..], true);
        }
        let mut cut = recent.len() - self.tail_bytes;
        while cut < recent.len() && splits_something(recent, cut, self.secrets) {
            cut += 1;
        }
        let tail = &recent[cut..];
        // A new cleaner, because what the old one holds back may be half of a secret.
        let text = Cleaner::new(self.secrets).clean(tail, true);
        format!("\n[{} bytes are left out]\n{text}", unlogged - tail.len())
    }
}

/// Whether a cut before this byte would fall inside a character or a secret.
fn splits_something(bytes: &[u8], cut: usize, secrets: &[String]) -> bool {
    let continues_character = bytes[cut] & 0b1100_0000 == 0b1000_0000;
    let splits = |secret: &String| {
        let mut starts = (cut + 1).saturating_sub(secret.len())..cut;
        starts.any(|start| bytes[start..].starts_with(secret.as_bytes()))
    };
    continues_character || secrets.iter().any(splits)
}

#[cfg(test)]
mod tests {
    use foldback_model::agents::SECRET_MASK;

    use super::*;

    #[test]
    fn wherever_the_cuts_fall_the_end_is_kept_and_no_part_of_a_secret_is() {
        let secrets = ["QWXYZ".to_owned()];
        let stream = "a QWXYZ 한 QWXYZQWXYZ é QWXYZ end";
        for head in 0..stream.len() {
            for tail in 3..stream.len() {
                let mut trimmer = Trimmer::new(&secrets, head, tail);
                let mut text = String::new();
                for chunk in stream.as_bytes().chunks(3) {
                    text += &trimmer.push(chunk);
                }
                text += &trimmer.finish();

                assert!(text.ends_with("end"), "{text}");
                assert!(
                    !text.contains(['Q', 'W', 'X', 'Y', 'Z', '\u{FFFD}']),
                    "{text}"
                );
                if head + tail >= stream.len() {
                    assert_eq!(text, stream.replace("QWXYZ", SECRET_MASK));
                } else {
                    assert!(text.contains("left out"), "{text}");
                }
            }
        }
    }
}
