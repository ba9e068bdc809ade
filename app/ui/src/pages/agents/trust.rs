//! A change to an agent that waits for you to confirm it or roll it back.

use foldback_api::trust_agent;
use foldback_model::agents::{AgentTrust, ConfirmTrust, RevisionNumber};
use foldback_model::{ApiResult, Subject};
use leptos::prelude::*;

use super::rollback::roll_back;
use crate::components::diff::Diff;
use crate::components::{ActionButton, Ago};
use crate::data::{part, use_command};
use crate::overlays::{Overlays, Question, use_overlays};
use crate::store::use_store;

/// The page that shows it draws the frame and the heading.
#[component]
pub fn ChangedAgent(
    #[prop(into)] trust: Signal<AgentTrust>,
    #[prop(into)] on_change: Callback<()>,
) -> impl IntoView {
    let store = use_store();
    let overlays = use_overlays();
    let confirm = use_command(move |_| {
        let trust = trust.get();
        let name = store.name(&Subject::Agent(trust.agent_id));
        async move {
            confirm(overlays, name, trust).await?;
            on_change.try_run(());
            Ok(())
        }
    });
    let undo = use_command(move |_| {
        let trust = trust.get();
        async move {
            if let Some(revision_id) = trust.trusted_revision_id {
                roll_back(overlays, trust.agent_id, revision_id).await?;
                on_change.try_run(());
            }
            Ok(())
        }
    });
    let changer = move || {
        let change = trust.get().last_change;
        let person = change.user_id.map(|id| store.name(&Subject::User(id)));
        let agent = change
            .changed_by_agent_id
            .map(|id| store.name(&Subject::Agent(id)));
        match (agent, person) {
            (Some(agent), Some(person)) => format!("{agent} for {person}"),
            (Some(name), None) | (None, Some(name)) => name,
            (None, None) => "someone unknown".into(),
        }
    };
    view! {
        <div class="grid grid-cols-1 gap-3">
            <Diff changes=part(trust, |trust| trust.changes.clone()) sides=sides() />
            <div class="flex flex-wrap items-center gap-2">
                <p class="hint min-w-0 flex-1 basis-56 wrap-anywhere">
                    "It was last configured by " {changer} ", "
                    <Ago time=part(trust, |trust| trust.last_change.created_at) /> "."
                </p>
                <Show when=move || store.may_write()>
                    <Show when=move || trust.read().trusted_revision_id.is_some()>
                        <ActionButton action=undo>"Roll back"</ActionButton>
                    </Show>
                    <ActionButton action=confirm class="primary">
                        "Confirm"
                    </ActionButton>
                </Show>
            </div>
        </div>
    }
}

fn sides() -> (String, String) {
    ("As it was trusted".into(), "Now".into())
}

/// The page's diff can change just before a click. The question's cannot, and only its revision is confirmed.
async fn confirm(overlays: Overlays, name: String, trust: AgentTrust) -> ApiResult<()> {
    let changes = trust.changes;
    let question = Question::new(format!("Trust {name} with this change?"), "Confirm")
        .text("It will read your private work again, and may send it wherever this configuration says.")
        .evidence(move || view! { <Diff changes=changes.clone() sides=sides() /> });
    if !overlays.confirm(question).await {
        return Ok(());
    }
    let request = ConfirmTrust {
        id: trust.agent_id.into(),
        company_id: None,
        revision_number: RevisionNumber::clamped(trust.revision_number),
    };
    trust_agent(request).await?;
    overlays.say(format!("Confirmed the change to {name}"));
    Ok(())
}
