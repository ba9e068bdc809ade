//! Checks what an interaction asks, and that the answers fit it.

use std::collections::HashSet;

use foldback_model::{
    Answer, ApiError, ApiResult, Confirmation, InteractionKind, JsonObject, Question,
    Questionnaire, SelectionMode, decode,
};

const MAX_QUESTIONS: usize = 50;
const MAX_OPTIONS: usize = 100;

fn distinct<'a>(mut ids: impl Iterator<Item = &'a str>) -> bool {
    let mut seen = HashSet::new();
    ids.all(|id| seen.insert(id))
}

pub(super) fn check_payload(kind: InteractionKind, payload: &JsonObject) -> ApiResult<()> {
    if kind == InteractionKind::RequestConfirmation {
        let Confirmation { prompt } = decode("payload", payload.clone())?;
        return prompt
            .content()
            .map(drop)
            .ok_or_else(|| ApiError::invalid("payload.prompt", "must not be blank"));
    }
    let Questionnaire { questions } = decode("payload", payload.clone())?;
    let problem = if !(1..=MAX_QUESTIONS).contains(&questions.len()) {
        format!("must hold 1 to {MAX_QUESTIONS} questions")
    } else if questions
        .iter()
        .any(|question| question.options.len() > MAX_OPTIONS)
    {
        format!("must each have at most {MAX_OPTIONS} options")
    } else if !distinct(questions.iter().map(|question| &*question.id))
        || !questions
            .iter()
            .all(|question| distinct(question.options.iter().map(|option| &*option.id)))
    {
        "must not repeat the id of a question, or of an option within one".into()
    } else {
        return Ok(());
    };
    Err(ApiError::invalid("payload.questions", problem))
}

pub(super) fn check_answers(questions: &[Question], answers: &[Answer]) -> ApiResult<()> {
    let invalid = |problem: String| Err(ApiError::invalid("answers", problem));
    if let Some(stray) = answers.iter().find(|answer| {
        questions
            .iter()
            .all(|question| question.id != answer.question_id)
    }) {
        return invalid(format!("there is no question {}", stray.question_id));
    }
    if !distinct(answers.iter().map(|answer| &*answer.question_id)) {
        return invalid("must answer each question once".into());
    }
    for Question {
        id,
        selection_mode,
        required,
        options,
        ..
    } in questions
    {
        let answer = answers.iter().find(|answer| answer.question_id == *id);
        let chosen = answer.map_or(&[][..], |answer| &answer.option_ids);
        let in_own_words = answer
            .and_then(|answer| answer.other_text.as_ref()?.content())
            .is_some();
        if let Some(stray) = chosen
            .iter()
            .find(|chosen| options.iter().all(|option| option.id != **chosen))
        {
            return invalid(format!("question {id} has no option {stray}"));
        }
        if chosen.len() > 1 && *selection_mode == SelectionMode::Single {
            return invalid(format!("question {id} takes one option"));
        }
        if chosen.is_empty() && !in_own_words && *required != Some(false) {
            return invalid(format!("question {id} needs an answer"));
        }
    }
    Ok(())
}
