//! A test's run: how far it has come, and then its answer, or why it failed and what to do.

use foldback_api::get_run;
use foldback_model::runs::{Run, RunContent, RunErrorCode, RunStatus};
use foldback_model::{RecordPath, RunId};
use leptos::prelude::*;

use crate::components::runs::{RunBadge, duration, run_remark, tokens};
use crate::data::{Change, Entity, Loaded, part, use_query};
use crate::store::use_store;
use crate::wording::usage_cost;

/// The failures that are mended in the company's model connections.
const CURES: [(RunErrorCode, &str); 3] = [
    (
        RunErrorCode::ModelKeyRefused,
        "An admin can give the model connection a new key.",
    ),
    (
        RunErrorCode::ModelUnreachable,
        "Check the model connection's URL, and that this server can reach it.",
    ),
    (
        RunErrorCode::ModelNotPriced,
        "Choose a model that has a price, or have an admin add one to the connection.",
    ),
];

#[component]
pub(super) fn TestRun(id: RunId) -> impl IntoView {
    let query = use_query(|| (), move |_, ()| get_run(RecordPath { id })).refresh_on(
        |change, run: &Run| {
            let may_end_its_wait = matches!(change.entity(), Some(Entity::Agent(_)));
            let is_of_a_run = matches!(change, Change::Run { .. });
            matches!(change, Change::Costs)
                || (run.status.is_live() && (is_of_a_run || may_end_its_wait))
        },
    );
    let children = move |run: Signal<Run>| {
        view! {
            {move || outcome(&run.get())}
            <div class="flex flex-wrap items-center gap-x-3 gap-y-1.5">
                <RunBadge status=part(run, |run| run.status) />
                <span class="min-w-0 text-soft wrap-anywhere">{move || facts(&run.get())}</span>
                <a class="link ml-auto" href=format!("/runs/{id}")>
                    "Open the run"
                </a>
            </div>
        }
    };
    view! { <Loaded query children /> }
}

fn outcome(run: &Run) -> AnyView {
    let Some(content) = &run.content else {
        return remark(run_remark(run));
    };
    match run.status {
        RunStatus::Queued if content.waiting_for.is_some() => remark(run_remark(run)),
        RunStatus::Queued => remark("Waits for its turn".into()),
        RunStatus::Running => remark("It has started. Waiting for its answer…".into()),
        RunStatus::Succeeded => answer(content),
        _ => failure(content),
    }
}

fn remark(text: String) -> AnyView {
    view! { <p class="text-soft">{text}</p> }.into_any()
}

fn answer(content: &RunContent) -> AnyView {
    let result = content.result_json.as_ref();
    let Some(summary) = result.and_then(|result| result["summary"].as_str()) else {
        return remark("It ran to its end, and gave no answer.".into());
    };
    let summary = summary.to_owned();
    view! {
        <blockquote class="border-l-2 border-good pl-3 leading-relaxed whitespace-pre-wrap wrap-anywhere">
            {summary}
        </blockquote>
    }
    .into_any()
}

fn failure(content: &RunContent) -> AnyView {
    let cause = content.error.clone();
    let cause = cause.unwrap_or_else(|| "It ended without an answer".into());
    let cure = cure(content.error_code.as_deref().unwrap_or_default());
    view! {
        <p class="notice bad whitespace-pre-wrap">{cause}</p>
        {cure}
    }
    .into_any()
}

fn cure(error_code: &str) -> AnyView {
    let is = |code: RunErrorCode| error_code == <&str>::from(code);
    if let Some((_, cure)) = CURES.into_iter().find(|(code, _)| is(*code)) {
        let href = use_store().path("settings/models");
        let cure = view! {
            <p>
                {cure} " " <a class="link" href=href>
                    "Open the model connections"
                </a>
            </p>
        };
        return cure.into_any();
    }
    let cure = if is(RunErrorCode::McpFailed) {
        "The engine did not get Foldback's tools. Ask whoever runs this server to install it again, and to run foldback doctor."
    } else if is(RunErrorCode::Timeout) {
        "Raise its time limit in its settings, or choose a faster model."
    } else {
        return ().into_any();
    };
    view! { <p>{cure}</p> }.into_any()
}

/// "claude-sonnet-4-5 · 1.2k tokens · $0.004 · 3.1 s".
fn facts(run: &Run) -> String {
    let usage = &run.usage_json;
    let used = usage.tokens();
    let model = run.content.as_ref().and_then(|run| run.model.clone());
    let facts = [
        model,
        (used > 0).then(|| tokens(used)),
        usage_cost(usage),
        run.duration_ms.map(duration),
    ];
    Vec::from_iter(facts.into_iter().flatten()).join(" · ")
}
