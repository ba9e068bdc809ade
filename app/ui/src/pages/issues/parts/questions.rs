//! The questions and confirmations that wait on a task, and what became of them.

use foldback_model::issue_views::TaskSections;
use foldback_model::issues::{Answer, Interaction, InteractionStatus, Question};
use foldback_model::{Choice, Subject};
use leptos::prelude::*;

use super::answer_form::AnswerForm;
use crate::components::{Ago, Name, Person, Rows, Section};
use crate::data::part;
use crate::lazy::on_demand;
use crate::store::use_store;

#[component]
pub fn Questions(sections: Signal<TaskSections>, on_change: Callback<()>) -> impl IntoView {
    let oldest_first = part(sections, |sections| {
        Vec::from_iter(sections.interactions.iter().rev().cloned())
    });
    view! {
        <Show when=move || !oldest_first.read().is_empty()>
            <Section title="Questions">
                <ol class="grid grid-cols-1 gap-2.5">
                    <Rows each=oldest_first key=|asked| asked.id let:loaded>
                        <QuestionCard loaded on_change />
                    </Rows>
                </ol>
            </Section>
        </Show>
    }
}

#[component]
pub fn QuestionCard(loaded: Signal<Interaction>, on_change: Callback<()>) -> impl IntoView {
    let store = use_store();
    // A question is settled once, so the reply to an answer is its last state.
    let settled = RwSignal::new(None);
    let asked = Memo::new(move |_| settled.get().unwrap_or_else(|| loaded.get()));
    let on_settled = Callback::new(move |reply| {
        settled.set(Some(reply));
        on_change.run(());
    });
    let is_waiting = move || asked.read().status == InteractionStatus::Pending;
    let badge = move || match asked.read().status {
        InteractionStatus::Pending => "badge accent",
        InteractionStatus::Accepted | InteractionStatus::Answered => "badge good",
        InteractionStatus::Rejected | InteractionStatus::Cancelled => "badge",
    };

    let first = loaded.get_untracked();
    let author = first.author().map(|subject| view! { <Person subject /> });
    let texts = [first.summary.as_deref(), first.payload["prompt"].as_str()];
    let texts = texts.into_iter().flatten().map(|text| {
        view! { <p class="whitespace-pre-wrap wrap-anywhere">{text.to_owned()}</p> }
    });
    let texts = texts.collect_view();
    view! {
        <li
            class="card grid grid-cols-1 gap-2.5 p-3.5 data-waiting:border-accent/50 data-waiting:shadow-xs"
            data-waiting=is_waiting
        >
            <div class="flex items-center gap-2 font-medium">
                {author} <span class="hint grow">
                    <Ago time=first.created_at />
                </span> <span class=badge>{move || asked.read().status.label().to_owned()}</span>
            </div>
            {first
                .title
                .map(|title| view! { <h3 class="font-semibold wrap-anywhere">{title}</h3> })}
            {texts}
            <Show
                when=move || store.hydrated() && is_waiting() && store.may_write()
                fallback=move || move || outcome(asked.get())
            >
                {form_to_answer(asked, on_settled)}
            </Show>
        </li>
    }
}

on_demand!(
    fn form_to_answer(asked: Memo<Interaction>, on_settled: Callback<Interaction>) {
        view! { <AnswerForm asked=asked.get_untracked() on_settled /> }
    }
);

fn outcome(asked: Interaction) -> impl IntoView {
    let result = asked.result.clone().unwrap_or_default();
    let answers: Vec<Answer> = foldback_api::rpc::decode(&result["answers"]).unwrap_or_default();
    let rows = asked.questions().into_iter().map(|question| {
        let answer = answers
            .iter()
            .find(|answer| answer.question_id == question.id);
        let words = answer.map(|answer| answer_in_words(&question, answer));
        view! {
            <p class="wrap-anywhere">
                <span class="text-soft">{format!("{} ", question.prompt)}</span>
                <span class="font-medium">{words}</span>
            </p>
        }
    });
    let rows = rows.collect_view();
    let reason = result["reason"]
        .as_str()
        .map(|reason| format!(": {reason}"));
    let resolver = Subject::either(
        asked.resolved_by_user_id.as_deref(),
        asked.resolved_by_agent_id,
    );
    let verdict = resolver.map(|subject| {
        view! {
            <p class="hint wrap-anywhere">
                {format!("{} by ", asked.status.label())} <Name subject /> {reason}
            </p>
        }
    });
    (rows, verdict)
}

fn answer_in_words(question: &Question, answer: &Answer) -> String {
    let chosen = question
        .options
        .iter()
        .filter(|option| answer.option_ids.contains(&option.id));
    let mut words = Vec::from_iter(chosen.map(|option| &*option.label));
    words.extend(answer.other_text.as_deref());
    words.join(", ")
}
