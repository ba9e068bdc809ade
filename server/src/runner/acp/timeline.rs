//! Records an engine's steps in its run's log, without secrets and within limits, and finds its final answer.

use std::collections::HashSet;
use std::time::Duration;

use agent_client_protocol::v1::schema::{MessageId, SessionUpdate};
use foldback_model::runs::{RunEventKind, Step, ToolStep};
use foldback_service::runs::Claimed;
use serde_json::json;
use tokio::sync::mpsc::{self, Receiver, Sender};
use tokio::time::{Instant, timeout_at};

use super::answer::Answer;
use super::steps;
use crate::runner::cleaner::Cleaner;
use crate::runner::output::Sink;

const MAX_WAITING_STEPS: usize = 64;
/// A model sends a few letters at a time. They are gathered for this long, and logged as one step.
const GATHERING_TIME: Duration = Duration::from_millis(200);
const MAX_TEXT_BYTES: usize = 32 << 10;
const MAX_LIST_ENTRIES: usize = 100;
const MAX_TIMELINE_MIB: usize = 32;

/// Where an engine's updates go.
#[derive(Clone)]
pub(super) struct Updates(Sender<Update>);

struct Update {
    step: Step,
    /// Some engines say which message a piece belongs to.
    message_id: Option<MessageId>,
}

impl Updates {
    pub async fn send(&self, update: SessionUpdate) {
        let message_id = match &update {
            SessionUpdate::AgentMessageChunk(chunk) => chunk.message_id.clone(),
            _ => None,
        };
        if let Some(step) = steps::of(update) {
            let _ = self.0.send(Update { step, message_id }).await;
        }
    }

    pub async fn have_room(&self) {
        drop(self.0.reserve().await);
    }
}

/// The future records until every [`Updates`] is dropped, and then gives the answer.
pub(super) fn recorder<'a>(
    run: &'a Claimed,
    sink: &'a Sink,
) -> (Updates, impl Future<Output = String> + 'a) {
    let (sender, steps) = mpsc::channel(MAX_WAITING_STEPS);
    let recorder = Recorder {
        run,
        sink,
        words: None,
        message_id: None,
        answer: Answer::default(),
        calls: HashSet::new(),
        logged_bytes: 0,
    };
    (Updates(sender), recorder.record(steps))
}

struct Recorder<'a> {
    run: &'a Claimed,
    sink: &'a Sink,
    words: Option<Words<'a>>,
    message_id: Option<MessageId>,
    answer: Answer,
    calls: HashSet<String>,
    logged_bytes: usize,
}

/// A message or a thought that is still arriving.
struct Words<'a> {
    is_thought: bool,
    /// A secret may span pieces.
    cleaner: Cleaner<'a>,
    gathered: String,
    due: Instant,
}

impl Recorder<'_> {
    async fn record(mut self, mut steps: Receiver<Update>) -> String {
        loop {
            let gathering = self
                .words
                .as_ref()
                .filter(|words| !words.gathered.is_empty());
            let next = match gathering.map(|words| words.due) {
                Some(due) => timeout_at(due, steps.recv()).await,
                None => Ok(steps.recv().await),
            };
            match next {
                Ok(Some(update)) => self.add(update).await,
                Ok(None) => break,
                Err(_) => self.log_words().await,
            }
        }
        self.end_words().await;
        self.answer.into_text()
    }

    async fn add(&mut self, update: Update) {
        match update.step {
            Step::Message { text } => {
                self.answer.add(&text, update.message_id.as_ref());
                let is_in_message = self.words.as_ref().is_some_and(|words| !words.is_thought);
                if is_in_message && update.message_id != self.message_id {
                    self.add_words("\n\n", false).await;
                }
                self.message_id = update.message_id;
                self.add_words(&text, false).await;
            }
            Step::Thought { text } => self.add_words(&text, true).await,
            Step::Plan { mut entries } => {
                entries.truncate(MAX_LIST_ENTRIES);
                entries
                    .iter_mut()
                    .for_each(|entry| self.tidy(&mut entry.text));
                self.end_words().await;
                self.log(&Step::Plan { entries }).await;
            }
            Step::Tool(mut call) => {
                self.tidy_call(&mut call);
                let is_new = self.is_full() || self.calls.insert(call.id.clone());
                if is_new {
                    self.answer.supersede();
                    self.end_words().await;
                }
                self.log(&Step::Tool(call)).await;
            }
        }
    }

    async fn add_words(&mut self, text: &str, is_thought: bool) {
        if self
            .words
            .as_ref()
            .is_some_and(|words| words.is_thought != is_thought)
        {
            self.end_words().await;
        }
        let words = self.words.get_or_insert_with(|| Words {
            is_thought,
            cleaner: Cleaner::new(&self.run.secrets),
            gathered: String::new(),
            due: Instant::now(),
        });
        if words.gathered.is_empty() {
            words.due = Instant::now() + GATHERING_TIME;
        }
        words.gathered += &words.cleaner.clean(text.as_bytes(), false);
        if words.gathered.len() >= MAX_TEXT_BYTES || words.due <= Instant::now() {
            self.log_words().await;
        }
    }

    async fn end_words(&mut self) {
        if let Some(words) = &mut self.words {
            words.gathered += &words.cleaner.clean(b"", true);
        }
        self.log_words().await;
        self.words = None;
    }

    async fn log_words(&mut self) {
        let Some(words) = &mut self.words else { return };
        let is_thought = words.is_thought;
        let gathered = std::mem::take(&mut words.gathered);
        let mut rest = gathered.as_str();
        while !rest.is_empty() {
            let (piece, after) = rest.split_at(rest.floor_char_boundary(MAX_TEXT_BYTES));
            let text = piece.to_owned();
            let step = if is_thought {
                Step::Thought { text }
            } else {
                Step::Message { text }
            };
            self.log(&step).await;
            rest = after;
        }
    }

    fn tidy_call(&self, call: &mut ToolStep) {
        self.tidy(&mut call.id);
        for text in [&mut call.title, &mut call.input, &mut call.output]
            .into_iter()
            .flatten()
        {
            self.tidy(text);
        }
        let Some(edits) = &mut call.edits else { return };
        edits.truncate(MAX_LIST_ENTRIES);
        for edit in edits {
            if let Some(before) = &mut edit.before {
                // A secret of several lines is found only while it is whole.
                *before = self.run.masked(before);
                edit.after = self.run.masked(&edit.after);
                keep_what_differs(before, &mut edit.after);
                self.tidy(before);
            }
            self.tidy(&mut edit.path);
            self.tidy(&mut edit.after);
        }
    }

    /// Masks before it cuts, or the start of a secret could remain.
    fn tidy(&self, text: &mut String) {
        *text = self.run.masked(text);
        if text.len() > MAX_TEXT_BYTES {
            let kept = text.floor_char_boundary(MAX_TEXT_BYTES);
            let left_out = text.len() - kept;
            text.truncate(kept);
            *text += &format!("\n({left_out} more bytes are left out)");
        }
    }

    fn is_full(&self) -> bool {
        self.logged_bytes > MAX_TIMELINE_MIB << 20
    }

    async fn log(&mut self, step: &Step) {
        if self.is_full() {
            return;
        }
        let line = json!(step).to_string() + "\n";
        self.logged_bytes += line.len();
        self.sink.write_step(line).await;
        if self.is_full() {
            let warning = format!(
                "The timeline keeps the first {MAX_TIMELINE_MIB} MiB of steps, and the answer"
            );
            let _ = self
                .run
                .note(RunEventKind::Warning, &warning, json!({}))
                .await;
        }
    }
}

/// Some engines send a whole file twice for an edit of one line, which cutting a long one short would lose.
fn keep_what_differs(before: &mut String, after: &mut String) {
    const CONTEXT_LINES: usize = 3;
    if before.len().max(after.len()) <= MAX_TEXT_BYTES {
        return;
    }
    let old = Vec::from_iter(before.split_inclusive('\n'));
    let new = Vec::from_iter(after.split_inclusive('\n'));
    let is_same = |(old, new): &(&&str, &&str)| old == new;
    let same_start = old.iter().zip(&new).take_while(is_same).count();
    let ends = old[same_start..]
        .iter()
        .rev()
        .zip(new[same_start..].iter().rev());
    let same_end = ends.take_while(is_same).count();
    let start = same_start.saturating_sub(CONTEXT_LINES);
    let end = same_end.saturating_sub(CONTEXT_LINES);
    let kept_old = old[start..old.len() - end].concat();
    let kept_new = new[start..new.len() - end].concat();
    *before = kept_old;
    *after = kept_new;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_deep_in_a_long_file_is_kept_with_its_neighbours() {
        let lines =
            |middle: &str| format!("{}{middle}\n{}", "a\n".repeat(30_000), "z\n".repeat(30_000));
        let mut before = lines("old");
        let mut after = lines("new");
        keep_what_differs(&mut before, &mut after);
        assert_eq!(before, "a\na\na\nold\nz\nz\nz\n");
        assert_eq!(after, "a\na\na\nnew\nz\nz\nz\n");
    }
}
