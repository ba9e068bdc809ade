//! The form that answers a set of questions, or settles a confirmation.

use foldback_api::{
    accept_interaction, cancel_interaction, reject_interaction, respond_to_interaction,
};
use foldback_model::issues::{
    Answer, Interaction, InteractionKind, Question, QuestionOption, RespondToInteraction,
    SelectionMode, SettleInteraction,
};
use foldback_model::{ApiResult, ErrorCode, Name};
use leptos::html::Input;
use leptos::prelude::*;

use crate::components::{Button, Field, Form, FormError, SubmitButton, bind_text};
use crate::data::use_save;
use crate::store::{keep_draft, use_store};

#[derive(Clone, Copy, Default)]
enum Decision {
    /// Confirms, or sends the answers.
    #[default]
    Agree,
    Decline,
    Dismiss,
}

/// What is chosen and typed for one question.
#[derive(Clone)]
struct Reply {
    question: Question,
    chosen: RwSignal<Vec<Name>>,
    words: Field,
}

impl Reply {
    fn to(question: Question) -> Self {
        Self {
            question,
            chosen: RwSignal::new(Vec::new()),
            words: Field::new("In your own words"),
        }
    }

    fn answer(&self) -> ApiResult<Answer> {
        let answer = Answer {
            question_id: self.question.id.clone(),
            option_ids: self.chosen.get_untracked(),
            other_text: self.words.optional()?,
        };
        let is_blank = answer.option_ids.is_empty() && answer.other_text.is_none();
        if is_blank && self.question.required != Some(false) {
            return Err(ErrorCode::InvalidInput
                .because(format!("Answer this first: {}", self.question.prompt)));
        }
        Ok(answer)
    }
}

#[component]
pub fn AnswerForm(asked: Interaction, on_settled: Callback<Interaction>) -> impl IntoView {
    let interaction_id = asked.id;
    let task_id = asked.issue_id;
    let is_confirmation = asked.kind == InteractionKind::RequestConfirmation;
    let replies = StoredValue::new(Vec::from_iter(asked.questions().into_iter().map(Reply::to)));
    let reason = Field::new("Reason");
    let decision = StoredValue::new(Decision::default());
    let save = use_save(move |_| {
        let decided = std::mem::take(&mut *decision.write_value());
        async move {
            let settle = SettleInteraction {
                id: task_id.into(),
                interaction_id,
                reason: reason.optional()?,
            };
            let settled = match decided {
                Decision::Decline => reject_interaction(settle).await?,
                Decision::Dismiss => cancel_interaction(settle).await?,
                Decision::Agree if is_confirmation => accept_interaction(settle).await?,
                Decision::Agree => respond(settle, replies.get_value()).await?,
            };
            on_settled.try_run(settled);
            Ok(())
        }
    });
    let decide = move |decided| {
        if !untrack(|| save.is_pending()) {
            decision.set_value(decided);
            save.run();
        }
    };

    let questions = replies.get_value().into_iter().map(|reply| {
        let group = format!("answer {interaction_id} {}", reply.question.id);
        view! { <QuestionFields reply group /> }
    });
    let questions = questions.collect_view();
    view! {
        <Form save class="grid grid-cols-1 gap-3">
            {questions}
            {is_confirmation
                .then(|| {
                    view! { <LineInput field=reason placeholder="Add a reason, if you like" /> }
                })}
            <FormError save />
            <div class="form-buttons">
                <SubmitButton save>
                    {if is_confirmation { "Confirm" } else { "Answer" }}
                </SubmitButton>
                <Button on:click=move |_| decide(Decision::Decline)>"Decline"</Button>
                <Button class="quiet" on:click=move |_| decide(Decision::Dismiss)>
                    "Dismiss"
                </Button>
            </div>
        </Form>
    }
}

async fn respond(settle: SettleInteraction, replies: Vec<Reply>) -> ApiResult<Interaction> {
    let response = RespondToInteraction {
        id: settle.id,
        interaction_id: settle.interaction_id,
        answers: replies
            .iter()
            .map(Reply::answer)
            .collect::<ApiResult<_>>()?,
        summary_markdown: None,
    };
    respond_to_interaction(response).await
}

/// `group` is unique to the question.
#[component]
fn QuestionFields(reply: Reply, group: String) -> impl IntoView {
    let store = use_store();
    let Reply {
        question,
        chosen,
        words,
    } = reply;
    keep_draft(group.clone(), words.text);
    let takes_one = question.selection_mode == SelectionMode::Single;
    let options = question.options.into_iter().map(|QuestionOption { id, label }| {
        let choose = move |is_checked: bool| {
            let mut chosen = chosen.write();
            chosen.retain(|other| !takes_one && *other != id);
            if is_checked {
                chosen.push(id.clone());
            }
        };
        view! {
            <label class="check rounded-md border px-2.5 py-1.5 hover:bg-shade has-checked:border-accent/50 has-checked:bg-accent-wash max-md:py-2.5">
                <input
                    type=if takes_one { "radio" } else { "checkbox" }
                    name=group.clone()
                    disabled=move || !store.hydrated()
                    on:change:target=move |event| choose(event.target().checked())
                />
                <span class="min-w-0 wrap-anywhere">{label.to_string()}</span>
            </label>
        }
    });
    let options = options.collect_view();
    view! {
        <fieldset class="grid min-w-0 grid-cols-1 gap-1.5">
            <legend class="mb-2 font-medium whitespace-pre-wrap wrap-anywhere">
                {question.prompt.to_string()}
            </legend>
            {options}
            <LineInput field=words placeholder="Or in your own words" />
        </fieldset>
    }
}

/// A field that only its placeholder explains.
#[component]
fn LineInput(field: Field, placeholder: &'static str) -> impl IntoView {
    let input = NodeRef::<Input>::new();
    bind_text(move || input.get().map(Into::into), field.text);
    view! {
        <input
            node_ref=input
            class="control"
            autocomplete="off"
            aria-label=field.label
            placeholder=placeholder
            on:input:target=move |event| field.text.set(event.target().value())
        />
    }
}
