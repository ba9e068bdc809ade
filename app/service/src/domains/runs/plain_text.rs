//! Drops colour codes and other terminal escapes from a program's output.

use anstream::adapter::StripBytes;

/// Takes a stream chunk by chunk, because an escape may span two.
#[derive(Default)]
pub(super) struct PlainText(StripBytes);

impl PlainText {
    pub fn next(&mut self, chunk: &str) -> String {
        let mut plain = Vec::new();
        for (place, line) in chunk.split('\n').enumerate() {
            if place > 0 {
                plain.push(b'\n');
                // An escape that is never closed must not hide all that follows.
                self.0 = StripBytes::new();
            }
            plain.extend(self.0.strip_next(line.as_bytes()).flatten());
        }
        String::from_utf8_lossy(&plain).into_owned()
    }
}

pub(super) fn plain(text: &str) -> String {
    PlainText::default().next(text)
}
