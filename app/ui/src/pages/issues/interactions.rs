//! The confirmations and questions that wait on a task, and their answers.

use foldback_api::{
    accept_interaction, cancel_interaction, reject_interaction, respond_to_interaction,
};
use foldback_model::issues::{
    Answer, Interaction, InteractionKind, InteractionStatus, Question, RespondToInteraction,
    SelectionMode, SettleInteraction,
};
use foldback_model::overview::Workspace;
use foldback_model::{ApiResult, Choice, Subject};
use leptos::prelude::*;

use crate::components::{Fields, Form, Input, Section, ago, keyed_rows, person};
use crate::directory::Directory;
use crate::screen::Then;

pub fn view(workspace: &Workspace, newest_first: Vec<Interaction>) -> AnyView {
    if newest_first.is_empty() {
        return ().into_any();
    }
    let oldest_first = newest_first.into_iter().rev();
    let cards = keyed_rows(
        oldest_first,
        |asked| asked.id,
        |asked| card(workspace, asked),
    );
    view! {
        <Section title="Questions">
            <ol class="grid grid-cols-1 gap-3">{cards}</ol>
        </Section>
    }
    .into_any()
}

fn card(workspace: &Workspace, interaction: Interaction) -> AnyView {
    let pending = interaction.status == InteractionStatus::Pending;
    let texts = [
        interaction.summary.as_deref(),
        interaction.payload["prompt"].as_str(),
    ];
    let texts = texts
        .into_iter()
        .flatten()
        .map(|text| view! { <p class="whitespace-pre-wrap wrap-anywhere">{text.to_owned()}</p> })
        .collect_view();
    let content = if pending && workspace.may_write() {
        form(interaction.clone())
    } else {
        outcome(workspace, &interaction)
    };
    view! {
        <li class=format!(
            "card grid grid-cols-1 gap-3 p-3 {}",
            if pending { "border-accent" } else { "" },
        )>
            <div class="flex items-center gap-2 font-medium">
                {interaction.author().map(|author| person(workspace, &author))}
                <span class="hint grow">{ago(interaction.created_at)}</span>
                <span class=format!(
                    "badge {}",
                    if pending { "bg-accent-wash text-accent" } else { "" },
                )>{interaction.status.label()}</span>
            </div>
            {interaction
                .title
                .map(|title| view! { <h3 class="font-semibold wrap-anywhere">{title}</h3> })}
            {texts}
            {content}
        </li>
    }
    .into_any()
}

fn outcome(workspace: &Workspace, interaction: &Interaction) -> AnyView {
    let result = interaction.result.clone().unwrap_or_default();
    let answers: Vec<Answer> =
        serde_json::from_value(result["answers"].clone()).unwrap_or_default();
    let row = |question: Question| {
        let answer = answers
            .iter()
            .find(|answer| answer.question_id == question.id);
        let chosen = question
            .options
            .iter()
            .filter(|option| answer.is_some_and(|answer| answer.option_ids.contains(&option.id)));
        let words: Vec<_> = chosen
            .map(|option| &*option.label)
            .chain(answer.and_then(|answer| answer.other_text.as_deref()))
            .collect();
        view! {
            <p class="wrap-anywhere">
                <span class="text-soft">{format!("{} ", question.prompt)}</span>
                {words.join(", ")}
            </p>
        }
    };
    let resolver = Subject::either(
        interaction.resolved_by_user_id.as_deref(),
        interaction.resolved_by_agent_id,
    );
    let reason = result["reason"]
        .as_str()
        .map(|reason| format!(": {reason}"))
        .unwrap_or_default();
    let by = resolver.map(|resolver| {
        format!(
            "{} by {}{reason}",
            interaction.status.label(),
            workspace.name_of(&resolver)
        )
    });
    view! {
        {interaction.questions().into_iter().map(row).collect_view()}
        <p class="hint wrap-anywhere">{by}</p>
    }
    .into_any()
}

fn form(interaction: Interaction) -> AnyView {
    let questions = interaction.questions();
    let confirms = interaction.kind == InteractionKind::RequestConfirmation;
    let inputs = questions.iter().map(question).collect_view();
    let submit = move |fields: Fields| {
        let id = interaction.issue_id.into();
        let interaction_id = interaction.id;
        let answers = answers(&questions, &fields);
        async move {
            let settle = SettleInteraction {
                id,
                interaction_id,
                reason: fields.option("Reason")?,
            };
            match fields.verb() {
                "Decline" => reject_interaction(settle).await?,
                "Dismiss" => cancel_interaction(settle).await?,
                _ if confirms => accept_interaction(settle).await?,
                _ => {
                    respond_to_interaction(RespondToInteraction {
                        id: settle.id,
                        interaction_id,
                        answers: answers?,
                        summary_markdown: None,
                    })
                    .await?
                }
            };
            Ok(Then::Refresh)
        }
    };
    view! {
        <Form
            verb=if confirms { "Confirm" } else { "Answer" }
            others=&["Decline", "Dismiss"]
            submit
        >
            {inputs}
            {confirms
                .then(|| view! { <Input label="Reason" placeholder="Optional" optional=true /> })}
        </Form>
    }
    .into_any()
}

fn question(question: &Question) -> AnyView {
    let kind = if question.selection_mode == SelectionMode::Single {
        "radio"
    } else {
        "checkbox"
    };
    let options = question.options.iter().map(|option| {
        view! {
            <label class="flex items-center gap-2 wrap-anywhere">
                <input
                    type=kind
                    name=format!("option {}", question.id)
                    value=option.id.to_string()
                    class="accent-indigo-600"
                />
                {option.label.to_string()}
            </label>
        }
    });
    view! {
        <fieldset class="grid grid-cols-1 gap-1.5">
            <legend class="mb-1.5 font-medium whitespace-pre-wrap wrap-anywhere">
                {question.prompt.to_string()}
            </legend>
            {options.collect_view()}
            <input
                class="control"
                name=format!("words {}", question.id)
                aria-label="In your own words"
                placeholder="Or in your own words"
            />
        </fieldset>
    }
    .into_any()
}

fn answers(questions: &[Question], fields: &Fields) -> ApiResult<Vec<Answer>> {
    let answer = |Question { id, .. }: &Question| {
        let option_ids = fields
            .all(&format!("option {id}"))
            .filter_map(|id| id.parse().ok())
            .collect();
        Ok(Answer {
            question_id: id.clone(),
            option_ids,
            other_text: fields.option(&format!("words {id}"))?,
        })
    };
    questions.iter().map(answer).collect()
}
