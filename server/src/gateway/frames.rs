//! Splits an answer into frames, each of which can be read, masked and passed on by itself.
//!
//! A frame is one server-sent event, or one JSON object with whatever came before it. The second kind covers both a
//! plain answer and Gemini's stream, which is an array that arrives an element at a time.

use serde_json::{Deserializer, Value};

/// The last event of a Responses stream repeats the whole answer, which may hold images.
pub(super) const MAX_FRAME_BYTES: usize = 16 << 20;

/// Where the splitter stands in the frame that it has begun.
#[derive(Default)]
enum Place {
    /// Only white space has come. The first other byte gives the format, because not every server declares it.
    #[default]
    Start,
    Event {
        is_line_empty: bool,
    },
    Json {
        depth: usize,
    },
    JsonString {
        depth: usize,
        is_escaped: bool,
    },
}

#[derive(Default)]
pub(super) struct Frames {
    place: Place,
    unfinished: Vec<u8>,
}

impl Frames {
    /// Returns the frames that this chunk completes, or None if one is too large.
    pub fn push(&mut self, chunk: &[u8]) -> Option<Vec<Vec<u8>>> {
        let mut frames = Vec::new();
        let mut start = 0;
        for (index, byte) in chunk.iter().enumerate() {
            if self.place.ends_frame(*byte) {
                self.unfinished.extend_from_slice(&chunk[start..=index]);
                frames.push(std::mem::take(&mut self.unfinished));
                start = index + 1;
            }
        }
        self.unfinished.extend_from_slice(&chunk[start..]);
        (self.unfinished.len() <= MAX_FRAME_BYTES).then_some(frames)
    }

    /// What is left when the answer has ended.
    pub fn rest(self) -> Vec<u8> {
        self.unfinished
    }
}

impl Place {
    /// Moves past one byte.
    fn ends_frame(&mut self, byte: u8) -> bool {
        match (&mut *self, byte) {
            (Self::Start, b'{') => *self = Self::Json { depth: 1 },
            (Self::Start, b'[') => *self = Self::Json { depth: 0 },
            (Self::Start, _) if byte.is_ascii_whitespace() => {}
            (Self::Start, _) => {
                *self = Self::Event {
                    is_line_empty: false,
                }
            }

            (Self::Event { .. }, b'\r') => {}
            (Self::Event { is_line_empty }, b'\n') => {
                return std::mem::replace(is_line_empty, true);
            }
            (Self::Event { is_line_empty }, _) => *is_line_empty = false,

            (Self::Json { depth }, b'{') => *depth += 1,
            (Self::Json { depth }, b'}') => {
                *depth = depth.saturating_sub(1);
                return *depth == 0;
            }
            (Self::Json { depth }, b'"') => {
                *self = Self::JsonString {
                    depth: *depth,
                    is_escaped: false,
                }
            }
            (Self::Json { .. }, _) => {}

            (Self::JsonString { is_escaped, .. }, _) if *is_escaped => *is_escaped = false,
            (Self::JsonString { is_escaped, .. }, b'\\') => *is_escaped = true,
            (Self::JsonString { depth, .. }, b'"') => *self = Self::Json { depth: *depth },
            (Self::JsonString { .. }, _) => {}
        }
        false
    }
}

/// The JSON that a frame holds. A comment, or the `[DONE]` of Chat Completions, holds none.
pub(super) fn values_in(frame: &[u8]) -> Vec<Value> {
    let text = String::from_utf8_lossy(frame);
    let bare = text.trim_start_matches(['[', ',', ' ', '\t', '\r', '\n']);
    if bare.starts_with('{') {
        return parsed(bare);
    }
    let data = text.lines().filter_map(|line| line.strip_prefix("data:"));
    parsed(&data.collect::<String>())
}

fn parsed(json: &str) -> Vec<Value> {
    let values = Deserializer::from_str(json).into_iter::<Value>();
    values.map_while(Result::ok).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Also checks that the frames add up to the answer, wherever its chunks end.
    fn values(answer: &str) -> Vec<Value> {
        let split = |size: usize| {
            let mut frames = Frames::default();
            let chunks = answer.as_bytes().chunks(size);
            let mut all: Vec<_> = chunks
                .flat_map(|chunk| frames.push(chunk).unwrap())
                .collect();
            all.push(frames.rest());
            all
        };
        let whole = split(answer.len());
        assert_eq!(whole.concat(), answer.as_bytes());
        for size in 1..answer.len() {
            assert_eq!(split(size), whole);
        }
        whole.iter().flat_map(|frame| values_in(frame)).collect()
    }

    #[test]
    fn events_are_read_with_either_line_ending_and_over_several_lines() {
        let answer = ": hello\n\nevent: a\r\ndata: {\"a\":\r\ndata: 1}\r\n\r\ndata:{\"b\":\"é\"}\n\ndata: [DONE]\n\ndata: 3";
        assert_eq!(
            values(answer),
            [json!({ "a": 1 }), json!({ "b": "é" }), json!(3)]
        );
    }

    #[test]
    fn an_array_is_read_an_element_at_a_time() {
        let answer = r#" [{"a": {"b": "}\"{\\"}}
            , {"c": [{}]}]"#;
        let expected = [json!({ "a": { "b": "}\"{\\" } }), json!({ "c": [{}] })];
        assert_eq!(values(answer), expected);
    }

    #[test]
    fn a_frame_without_end_is_given_up() {
        let mut frames = Frames::default();
        assert!(frames.push(&vec![b'a'; MAX_FRAME_BYTES]).is_some());
        assert!(frames.push(b"a").is_none());
    }
}
