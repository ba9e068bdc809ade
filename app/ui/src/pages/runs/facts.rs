//! Who ran, for whom, why and when.

use foldback_model::runs::{Reach, Run, RunContent};
use foldback_model::{Choice, Subject};
use leptos::prelude::*;

use super::attempts::attempts;
use super::page::is_engine;
use crate::components::runs::{duration, tokens, wake_label};
use crate::components::{Ago, Person};
use crate::wording::spending;

pub(super) fn facts(run: &Run, content: RunContent) -> impl IntoView + use<> {
    // An engine's run has these two beside its answer.
    let cost = (!is_engine(run)).then(|| {
        let usage = &run.usage_json;
        let amount = spending(usage.cost_cents, usage.has_unmetered);
        let tokens = tokens(usage.tokens());
        view! {
            <dt>"Cost"</dt>
            <dd>{format!("{amount} · {tokens}")}</dd>
        }
    });
    let reach = (!is_engine(run) && content.reach != Reach::Uncontained).then(|| {
        view! {
            <dt>"Reach"</dt>
            <dd>{content.reach.label()}</dd>
        }
    });
    let mut reason = wake_label(&content.wake_reason);
    if content.coalesced_count > 0 {
        reason += &format!(", and {} more", content.coalesced_count);
    }
    let took = run.duration_ms.map(|time| {
        view! {
            <dt>"Took"</dt>
            <dd>{duration(time)}</dd>
        }
    });
    let attempts = attempts(&content);
    let agent_id = run.agent_id;
    let queued_at = run.created_at;
    view! {
        <dl class="properties grid-cols-[5rem_minmax(0,1fr)] items-center gap-y-3 lg:pt-1">
            <dt>"Agent"</dt>
            <dd>
                <a class="hover:underline" href=format!("/agents/{agent_id}")>
                    <Person subject=Subject::Agent(agent_id) />
                </a>
            </dd>
            <dt>"Acts for"</dt>
            <dd>
                <Person subject=Subject::User(content.responsible_user_id) />
            </dd>
            <dt>"Reason"</dt>
            <dd class="wrap-anywhere">{reason}</dd>
            {attempts}
            <dt>"Queued"</dt>
            <dd>
                <Ago time=queued_at />
            </dd>
            {took}
            {cost}
            {reach}
        </dl>
    }
}
