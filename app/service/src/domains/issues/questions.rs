//! Checks what an interaction asks, and that the answers fit it.

use std::collections::HashSet;

use foldback_model::issues::{
    Answer, Confirmation, InteractionKind, Question, Questionnaire, SelectionMode,
};
use foldback_model::{ApiError, ApiResult, JsonObject, Name, Note, decode};

const MAX_QUESTIONS: usize = 50;
const MAX_OPTIONS: usize = 100;

pub(super) fn check_payload(kind: InteractionKind, payload: &JsonObject) -> ApiResult<()> {
    match kind {
        InteractionKind::RequestConfirmation => {
            let Confirmation { prompt } = decode("payload", payload.clone())?;
            if prompt.content().is_none() {
                return Err(ApiError::invalid("payload.prompt", "must not be blank"));
            }
            Ok(())
        }
        InteractionKind::AskUserQuestions => {
            let Questionnaire { questions } = decode("payload", payload.clone())?;
            check_questions(&questions)
        }
    }
}

fn check_questions(questions: &[Question]) -> ApiResult<()> {
    let invalid = |problem: String| Err(ApiError::invalid("payload.questions", problem));
    if !(1..=MAX_QUESTIONS).contains(&questions.len()) {
        return invalid(format!("must hold 1 to {MAX_QUESTIONS} questions"));
    }
    if questions
        .iter()
        .any(|question| question.options.len() > MAX_OPTIONS)
    {
        return invalid(format!("must each have at most {MAX_OPTIONS} options"));
    }
    let repeats_a_question = has_repeats(questions.iter().map(|question| &question.id));
    if repeats_a_question || questions.iter().any(repeats_an_option) {
        return invalid("must not repeat the id of a question, or of an option within one".into());
    }
    Ok(())
}

fn repeats_an_option(question: &Question) -> bool {
    has_repeats(question.options.iter().map(|option| &option.id))
}

fn has_repeats<'a>(mut ids: impl Iterator<Item = &'a Name>) -> bool {
    let mut seen = HashSet::<&str>::new();
    ids.any(|id| !seen.insert(id))
}

pub(super) fn check_answers(questions: &[Question], answers: &[Answer]) -> ApiResult<()> {
    for Answer { question_id, .. } in answers {
        if !questions.iter().any(|question| question.id == *question_id) {
            return invalid_answers(format!("there is no question {question_id}"));
        }
    }
    if has_repeats(answers.iter().map(|answer| &answer.question_id)) {
        return invalid_answers("must answer each question once".into());
    }
    for question in questions {
        let answer = answers
            .iter()
            .find(|answer| answer.question_id == question.id);
        check_answer(question, answer)?;
    }
    Ok(())
}

fn check_answer(question: &Question, answer: Option<&Answer>) -> ApiResult<()> {
    let id = &question.id;
    let chosen: &[Name] = answer.map_or(&[], |answer| &answer.option_ids);
    for choice in chosen {
        if !question.options.iter().any(|option| option.id == *choice) {
            return invalid_answers(format!("question {id} has no option {choice}"));
        }
    }
    if chosen.len() > 1 && question.selection_mode == SelectionMode::Single {
        return invalid_answers(format!("question {id} takes one option"));
    }
    let other_text = answer.and_then(|answer| answer.other_text.as_ref());
    let is_answered = !chosen.is_empty() || other_text.and_then(Note::content).is_some();
    let is_required = question.required.unwrap_or(true);
    if is_required && !is_answered {
        return invalid_answers(format!("question {id} needs an answer"));
    }
    Ok(())
}

fn invalid_answers(problem: String) -> ApiResult<()> {
    Err(ApiError::invalid("answers", problem))
}
