//! Finds an engine's final answer among its messages.

use agent_client_protocol::v1::schema::MessageId;

/// More than is kept, so that a secret is masked whole before the answer is cut.
const MAX_BYTES: usize = 1 << 20;

/// The latest message.
#[derive(Default)]
pub(super) struct Answer {
    text: String,
    message_id: Option<MessageId>,
    is_superseded: bool,
}

impl Answer {
    pub fn add(&mut self, piece: &str, message_id: Option<&MessageId>) {
        // An engine that gives the model's messages ids sends its own notices without one.
        let is_notice = message_id.is_none() && self.message_id.is_some();
        if is_notice {
            return;
        }
        if message_id != self.message_id.as_ref() {
            self.message_id = message_id.cloned();
            self.supersede();
        }
        if self.is_superseded && !piece.trim().is_empty() {
            self.is_superseded = false;
            self.text.clear();
        }
        if self.text.len() < MAX_BYTES {
            self.text += piece;
        }
    }

    /// Further words begin another message.
    pub fn supersede(&mut self) {
        self.is_superseded = true;
    }

    pub fn into_text(self) -> String {
        self.text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_engines_notices_are_no_part_of_the_answer() {
        let id = MessageId::new("1");
        let mut answer = Answer::default();
        answer.add("Warning: an unknown model", None);
        answer.add("All ", Some(&id));
        answer.add("done", Some(&id));
        answer.add("Warning: a long session", None);
        assert_eq!(answer.into_text(), "All done");
    }
}
