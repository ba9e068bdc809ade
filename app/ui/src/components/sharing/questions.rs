//! Asks before a change of access, showing who gains and who loses.

use foldback_api::preview_access;
use foldback_model::issues::UpdateIssue;
use foldback_model::oversight::{AccessChange, PreviewAccess};
use foldback_model::{ApiResult, ErrorCode, IssueId};
use futures::FutureExt;
use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use leptos::wasm_split::{SplitLoaderError, wasm_split};

use super::ends::{Length, LengthChoice};
use super::preview::{change_view, named_in};
use crate::components::Checkbox;
use crate::overlays::{Overlays, Question, use_overlays};
use crate::store::{AppStore, use_store};

#[derive(Clone, Copy)]
pub struct AccessQuestions {
    pub(super) store: AppStore,
    pub(super) overlays: Overlays,
}

pub fn use_access_questions() -> AccessQuestions {
    AccessQuestions {
        store: use_store(),
        overlays: use_overlays(),
    }
}

/// What a question shows under its text.
#[derive(Clone, Default)]
pub(super) struct Evidence {
    pub change: AccessChange,
    pub extra: Option<Extra>,
    pub warning: Option<String>,
    /// Offers a choice of how long a share lasts, and holds the answer.
    pub length: Option<ArcRwSignal<Length>>,
}

/// A further step that a question offers, with the preview of the whole change if it is taken.
#[derive(Clone)]
pub(super) struct Extra {
    pub label: String,
    pub hint: &'static str,
    pub change: AccessChange,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Answer {
    No,
    Yes,
    YesWithExtra,
}

impl From<AccessChange> for Evidence {
    fn from(change: AccessChange) -> Self {
        Self {
            change,
            ..Self::default()
        }
    }
}

impl AccessQuestions {
    /// Previews an update of a task that the user manages, and asks. It saves nothing.
    pub async fn confirm_update(self, question: Question, update: &UpdateIssue) -> ApiResult<bool> {
        let mut request = PreviewAccess::from(update);
        request.summary = true;
        let task_id = update.id.id();
        let agent_id = update.assignee_agent_id.new_value().copied();
        let gather = async move {
            let change = preview_access(request).await?;
            let mut evidence = Evidence::from(change);
            if let Some(agent_id) = agent_id {
                evidence.warning = self.agent_warning(agent_id, task_id).await?;
            }
            Ok(evidence)
        };
        Ok(self.ask(question, gather.boxed_local()).await? != Answer::No)
    }

    /// Asks about a change that the caller has previewed already.
    pub async fn confirm_change(self, question: Question, change: AccessChange) -> ApiResult<bool> {
        let gather = async move { Ok(Evidence::from(change)) };
        Ok(self.ask(question, gather.boxed_local()).await? != Answer::No)
    }

    /// Asks, and then lets the readers of the work above a task read it.
    pub async fn lift_seal(self, id: IssueId) -> ApiResult<()> {
        let question = Question::new("Lift the seal?", "Lift seal")
            .text("Everyone who can read the work above the task will be able to read it and its subtasks.");
        let update = UpdateIssue {
            inherit_access: Some(true),
            ..UpdateIssue::of(id)
        };
        self.update_if_confirmed(question, update).await
    }

    pub(super) async fn update_if_confirmed(
        self,
        question: Question,
        update: UpdateIssue,
    ) -> ApiResult<()> {
        if self.confirm_update(question, &update).await? {
            self.store.edit_task(update).await?;
        }
        Ok(())
    }

    /// The answer is no if the user goes to another page while the evidence is gathered.
    pub(super) async fn ask(
        self,
        question: Question,
        gather: LocalBoxFuture<'static, ApiResult<Evidence>>,
    ) -> ApiResult<Answer> {
        let page = location().pathname().ok();
        let (evidence, draw) = futures::future::join(gather, evidence_code()).await;
        let evidence = evidence?;
        let Ok(draw) = draw else {
            return Err(ErrorCode::Unavailable.because("Cannot reach the server. Try again."));
        };
        let mut named = named_in(&evidence.change);
        named.extend(
            evidence
                .extra
                .iter()
                .flat_map(|extra| named_in(&extra.change)),
        );
        self.store.load_names(named).await?;
        if location().pathname().ok() != page {
            return Ok(Answer::No);
        }

        let ticked = ArcRwSignal::new(false);
        let shown = ticked.clone();
        let question = question.evidence(move || draw(evidence.clone(), shown.clone().into()));
        if !self.overlays.confirm(question).await {
            return Ok(Answer::No);
        }
        if ticked.get_untracked() {
            return Ok(Answer::YesWithExtra);
        }
        Ok(Answer::Yes)
    }
}

type DrawEvidence = fn(Evidence, RwSignal<bool>) -> AnyView;

/// It is fetched with the other dialogs' code, and before the question opens, so that nobody agrees without seeing it.
#[wasm_split(dialogs, wasm_split_path = ::leptos::wasm_split, fallible)]
fn evidence_code() -> Result<DrawEvidence, SplitLoaderError> {
    Ok(evidence_view)
}

fn evidence_view(evidence: Evidence, ticked: RwSignal<bool>) -> AnyView {
    let Evidence {
        change,
        extra,
        warning,
        length,
    } = evidence;
    let warning = warning.map(|warning| {
        view! {
            <p role="note" class="notice whitespace-pre-line">
                {warning}
            </p>
        }
    });
    let length = length.map(|length| view! { <LengthChoice length=length.into() /> });
    let offer = extra.as_ref().map(|extra| {
        let label = extra.label.clone();
        let hint = extra.hint;
        view! {
            <div class="rounded-lg border bg-shade px-3 py-2.5 font-medium">
                <Checkbox label hint checked=ticked />
            </div>
        }
    });
    let outcome = move || match &extra {
        Some(extra) if ticked.try_get() == Some(true) => change_view(&extra.change),
        _ => change_view(&change),
    };
    view! {
        <div class="grid grid-cols-1 gap-3">
            {warning} {length} {offer} <div aria-live="polite" class="grid grid-cols-1 gap-3">
                {outcome}
            </div>
        </div>
    }
    .into_any()
}
