//! Puts a task's comments, runs and questions in the order of a conversation.

use foldback_model::Time;
use foldback_model::issue_views::Thread;
use foldback_model::issues::{Comment, Interaction, InteractionStatus};
use foldback_model::runs::Run;
use uuid::Uuid;

#[derive(Clone, PartialEq)]
pub(super) enum Turn {
    Message(Box<Comment>),
    Answer(Box<Answer>),
    Question(Box<Interaction>),
}

/// A run, with what it wrote.
#[derive(Clone, PartialEq)]
pub(super) struct Answer {
    pub run: Run,
    /// Each of its comments, rendered.
    pub texts: Vec<String>,
    /// Whether no other run follows it.
    pub is_last: bool,
}

impl Turn {
    pub fn id(&self) -> Uuid {
        match self {
            Self::Message(comment) => comment.id.uuid(),
            Self::Answer(answer) => answer.run.id.uuid(),
            Self::Question(asked) => asked.id.uuid(),
        }
    }

    /// A queued run comes last, because it will answer all that is said before it starts.
    fn time(&self) -> Time {
        match self {
            Self::Message(comment) => comment.created_at,
            Self::Answer(answer) => {
                let began = answer.run.started_at.or(answer.run.finished_at);
                began.unwrap_or(Time::MAX_UTC)
            }
            Self::Question(asked) => asked.created_at,
        }
    }
}

pub(super) fn turns(thread: &Thread, questions: &[Interaction]) -> Vec<Turn> {
    let mut answers = Vec::from_iter(thread.runs.iter().map(|run| Answer {
        run: run.clone(),
        texts: Vec::new(),
        is_last: false,
    }));
    let mut turns = Vec::new();
    for comment in thread
        .comments
        .iter()
        .filter(|comment| comment.deleted_at.is_none())
    {
        let wrote_it = |answer: &&mut Answer| comment.created_by_run_id == Some(answer.run.id);
        match answers.iter_mut().find(wrote_it) {
            Some(answer) => answer.texts.extend(comment.body_html.clone()),
            None => turns.push(Turn::Message(Box::new(comment.clone()))),
        }
    }
    turns.extend(
        answers
            .into_iter()
            .map(|answer| Turn::Answer(Box::new(answer))),
    );

    let start = turns.iter().map(Turn::time).min();
    for asked in questions {
        // The step that it was about shows what became of a request for permission.
        let is_permission = asked.payload["permissionForRunId"].is_string();
        let is_in_view = thread.earlier.is_none() || start <= Some(asked.created_at);
        if asked.status == InteractionStatus::Pending || (is_in_view && !is_permission) {
            turns.push(Turn::Question(Box::new(asked.clone())));
        }
    }

    turns.sort_by_key(Turn::time);
    for turn in turns.iter_mut().rev() {
        if let Turn::Answer(answer) = turn {
            answer.is_last = true;
            break;
        }
    }
    turns
}
