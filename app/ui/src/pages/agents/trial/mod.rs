//! The Test button: one run with no task, whose outcome shows on the agent's page.

mod outcome;

use foldback_api::wake_agent;
use foldback_model::agents::{Agent, AgentStatus, PauseReason};
use foldback_model::runs::{WakeAgent, WakeReason, Woken};
use foldback_model::{AgentId, ApiError, ApiResult, ErrorCode, IdempotencyKey, RunId};
use icondata_lu::{LuFlaskConical, LuX};
use leptos::html::Section;
use leptos::prelude::*;

use self::outcome::TestRun;
use crate::components::{ActionButton, FormError, Icon, IconButton};
use crate::data::{Save, use_save};
use crate::dom;
use crate::store::{AppStore, use_store};

#[derive(Clone, Copy)]
pub struct Trial {
    start: Save,
    has_edits: Signal<bool>,
    is_shown: RwSignal<bool>,
    run_id: RwSignal<Option<RunId>>,
}

fn arrival_key(agent_id: AgentId) -> String {
    format!("test {agent_id}")
}

/// Makes the agent's page begin with a test. A test costs money, so no address can ask for one.
pub fn test_on_arrival(store: AppStore, agent_id: AgentId) {
    store.save_draft(&arrival_key(agent_id), &true);
}

impl Trial {
    /// `save_edits` gives false if the person thought better of saving.
    pub fn new<F>(
        agent: Signal<Agent>,
        has_edits: Signal<bool>,
        save_edits: impl Fn() -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = ApiResult<bool>> + 'static,
    {
        let store = use_store();
        let agent_id = agent.read_untracked().id;
        let is_shown = RwSignal::new(false);
        let run_id = RwSignal::new(None);
        let start = use_save(move |key| {
            let saving = save_edits();
            is_shown.set(true);
            run_id.set(None);
            async move {
                if !saving.await? {
                    is_shown.try_set(false);
                    return Ok(());
                }
                if let Some(obstacle) = agent.try_with_untracked(obstacle).flatten() {
                    return Err(obstacle);
                }
                run_id.try_set(Some(wake(agent_id, key).await?));
                Ok(())
            }
        });
        Effect::new(move || {
            let key = arrival_key(agent_id);
            if store.draft::<bool>(&key).is_some() {
                store.discard_draft(&key);
                start.run();
            }
        });
        Self {
            start,
            has_edits,
            is_shown,
            run_id,
        }
    }
}

/// The server refuses such a wake too, but without saying which cause applies.
fn obstacle(agent: &Agent) -> Option<ApiError> {
    let problem = match (agent.status, agent.pause_reason) {
        (AgentStatus::Paused, Some(PauseReason::Budget)) => {
            "It is paused, because a budget is spent. Raise the budget, and test again."
        }
        (AgentStatus::Paused, _) => "It is paused. Resume it, and test again.",
        _ => return None,
    };
    Some(ErrorCode::AgentNotActive.because(problem))
}

async fn wake(agent_id: AgentId, idempotency_key: Option<IdempotencyKey>) -> ApiResult<RunId> {
    let request = WakeAgent {
        id: agent_id.into(),
        company_id: None,
        source: None,
        trigger_detail: None,
        reason: WakeReason::AgentTest.to_string().parse().ok(),
        payload: None,
        idempotency_key,
    };
    match wake_agent(request).await? {
        Woken::Queued(run) => Ok(run.id),
        Woken::Skipped { .. } => {
            Err(ErrorCode::Unsupported.because("This agent is set to run only on its timer"))
        }
    }
}

#[component]
pub fn TestButton(trial: Trial) -> impl IntoView {
    view! {
        <ActionButton action=trial.start>
            <Icon glyph=LuFlaskConical class="size-3.5" />
            {move || if trial.has_edits.get() { "Save and test" } else { "Test" }}
        </ActionButton>
    }
}

#[component]
pub fn TrialPanel(trial: Trial) -> impl IntoView {
    let panel = NodeRef::<Section>::new();
    // The button stays in view while a long form scrolls, and the panel does not.
    Effect::new(move || {
        trial.run_id.track();
        if let Some(panel) = panel.get() {
            dom::reveal(&panel);
        }
    });
    let run = move || trial.run_id.get().map(|id| view! { <TestRun id /> });
    view! {
        <Show when=move || trial.is_shown.get()>
            <section
                node_ref=panel
                aria-label="Test"
                class="card grid scroll-mt-28 grid-cols-1 gap-2.5 p-4 shadow-xs"
            >
                <div class="flex items-center gap-2">
                    <Icon glyph=LuFlaskConical class="text-soft" />
                    <h2 class="flex-1">"Test"</h2>
                    <IconButton
                        glyph=LuX
                        label="Close the test"
                        class="-my-1 -mr-1.5"
                        on:click=move |_| trial.is_shown.set(false)
                    />
                </div>
                <div aria-live="polite" class="grid grid-cols-1 gap-2.5">
                    <Show when=move || trial.start.is_pending()>
                        <p class="text-soft">"Starting the test…"</p>
                    </Show>
                    <FormError save=trial.start />
                    {run}
                </div>
            </section>
        </Show>
    }
}
