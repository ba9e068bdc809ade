//! Deciding and withdrawing an approval.

use foldback_api::{approve, reject, request_revision, withdraw_approval};
use foldback_model::approvals::{Approval, ApprovalStatus, Decision};
use foldback_model::{ApiResult, Choice, ErrorCode, Moment, Subject};
use icondata_lu::{LuBan, LuCheck, LuUndo2, LuX};
use leptos::ev::MouseEvent;
use leptos::prelude::*;

use super::page::Shown;
use super::revise::Revise;
use crate::components::{ActionButton, Ago, Button, Field, FormError, Icon, Name, TextArea};
use crate::data::{Save, part, use_command, use_save};
use crate::overlays::{Question, use_overlays};
use crate::store::{keep_draft, use_store};

#[derive(Clone, Copy, PartialEq)]
enum Answer {
    Approve,
    RequestRevision,
    Reject,
}

#[component]
pub(super) fn DecisionPanel(shown: Shown) -> impl IntoView {
    let store = use_store();
    let status = part(shown.approval, |approval| approval.status);
    let can_decide = part(shown.data, |data| data.can_decide);
    let can_rewrite = part(shown.data, |data| data.can_rewrite);
    let note = part(shown.data, |data| data.decision_note_html.clone());
    let note = move || {
        note.get()
            .map(|html| view! { <div class="prose px-4 py-3" inner_html=html /> })
    };

    // These outlive the form, so that a refusal is still shown when someone else's decision has closed it.
    let typed_note = Field::new("Note");
    let answer = StoredValue::new(Answer::Approve);
    let save = use_decision(shown, typed_note, answer);
    let is_open = move || status.get().is_undecided();
    view! {
        <section
            aria-label="Decision"
            class="card divide-y overflow-hidden shadow-xs"
            data-approval=move || status.get().as_str()
        >
            <div class="bg-(--wash) px-4 py-3">
                <h2 class="text-(--tone)">"Decision"</h2>
                <p class="mt-0.5">{move || outcome(&shown.approval.read())}</p>
            </div>
            {note}
            <Show when=move || {
                status.get() == ApprovalStatus::RevisionRequested && can_rewrite.get()
            }>
                <div class="grid p-4">
                    <Revise shown />
                </div>
            </Show>
            <Show when=move || is_open() && can_decide.get()>
                <DecisionForm shown note=typed_note answer save />
            </Show>
            <Show when=move || is_open() && store.may_write() && !can_decide.get()>
                <p class="px-4 py-3 text-soft">"Only an admin can change the company's budget."</p>
            </Show>
            <div class="p-3 not-has-[p]:hidden">
                <FormError save />
            </div>
        </section>
    }
}

fn outcome(approval: &Approval) -> AnyView {
    let Some(time) = approval.decided_at else {
        return "Waiting for the board.".into_any();
    };
    let decider = approval.decided_by_user_id.clone();
    let decider = decider.map(|id| {
        view! {
            " by "
            <Name subject=Subject::User(id) />
        }
    });
    view! {
        {approval.status.label()}
        {decider}
        ", "
        <Ago time />
    }
    .into_any()
}

/// Sends `answer` for the version that is on the page when it runs. The server refuses it for any other.
fn use_decision(shown: Shown, note: Field, answer: StoredValue<Answer>) -> Save {
    let store = use_store();
    let overlays = use_overlays();
    let draft_key = move || format!("decision {}", shown.id);
    keep_draft(draft_key(), note.text);
    use_save(move |_| {
        let answer = answer.get_value();
        let approval = shown.approval.get_untracked();
        let decision_note = note.optional();
        async move {
            let decision = Decision {
                id: approval.id,
                decision_note: decision_note?,
                expected_updated_at: Some(Moment(approval.updated_at)),
            };
            let question =
                Question::new("Reject this request?", "Reject").text(finality(&approval));
            if answer == Answer::Reject && !overlays.confirm(question.dangerous()).await {
                return Ok(());
            }
            let outcome = send(answer, decision).await;
            if outcome.is_ok() {
                note.clear();
                store.discard_draft(&draft_key());
            }
            shown.query.refresh().await;
            outcome
        }
    })
}

async fn send(answer: Answer, decision: Decision) -> ApiResult<()> {
    let outcome = match answer {
        Answer::Approve => approve(decision).await,
        Answer::RequestRevision => request_revision(decision).await,
        Answer::Reject => reject(decision).await,
    };
    match outcome {
        Err(error) if error.code == ErrorCode::StaleRevision => Err(error
            .code
            .because("Your answer was not saved, because this approval changed just before it")),
        other => other.map(drop),
    }
}

fn finality(approval: &Approval) -> &'static str {
    match approval.hired_agent_id() {
        Some(_) => "This cannot be undone. The agent is terminated.",
        None => "This cannot be undone.",
    }
}

#[component]
fn DecisionForm(
    shown: Shown,
    note: Field,
    answer: StoredValue<Answer>,
    save: Save,
) -> impl IntoView {
    let disabled = Signal::derive(move || shown.seen.has_unread_changes());
    let button = move |given: Answer,
                       class: &'static str,
                       glyph: icondata_core::Icon,
                       label: &'static str| {
        // The buttons move once an answer is saved, so the second click of a double click could land on another.
        let press = move |click: MouseEvent| {
            if click.detail() <= 1 && !save.is_pending() {
                answer.set_value(given);
                save.run();
            }
        };
        let is_busy = move || (save.is_pending() && answer.get_value() == given).to_string();
        view! {
            <Button class disabled attr:aria-busy=is_busy on:click=press>
                <Icon glyph class="size-3.5" />
                {label}
            </Button>
        }
    };
    let is_pending = move || shown.approval.read().status == ApprovalStatus::Pending;
    // A request that was sent back is its requester's turn, so approving it is not the first thing to do.
    let approve_anyway = move || button(Answer::Approve, "grow", LuCheck, "Approve");
    view! {
        <div class="grid grid-cols-1 gap-3 p-4">
            <TextArea field=note placeholder="Optional. The requester reads it." />
            <div class="flex flex-wrap gap-2">
                <Show when=is_pending fallback=approve_anyway>
                    {button(Answer::Approve, "primary w-full", LuCheck, "Approve")}
                    {button(Answer::RequestRevision, "grow", LuUndo2, "Request revision")}
                </Show>
                {button(Answer::Reject, "danger grow", LuX, "Reject")}
            </div>
            <Show when=move || disabled.get()>
                <div role="alert" class="grid gap-2 rounded-md bg-accent-wash p-3">
                    <p>
                        "The request changed while this page was open. Read it again before you decide."
                    </p>
                    <Button on:click=move |_| {
                        shown.seen.confirm_reading()
                    }>"I have read the new version"</Button>
                </div>
            </Show>
        </div>
    }
}

#[component]
pub(super) fn Withdraw(shown: Shown) -> impl IntoView {
    let overlays = use_overlays();
    let action = use_command(move |_| {
        let question = Question::new("Withdraw this request?", "Withdraw")
            .text(finality(&shown.approval.read()));
        async move {
            if !overlays.confirm(question.dangerous()).await {
                return Ok(());
            }
            let decision = Decision {
                id: shown.id,
                decision_note: None,
                expected_updated_at: None,
            };
            withdraw_approval(decision).await?;
            shown.query.refresh().await;
            Ok(())
        }
    });
    let is_offered = part(shown.data, |data| {
        data.can_rewrite && data.approval.status.is_undecided()
    });
    view! {
        <Show when=move || is_offered.get()>
            <ActionButton action class="quiet">
                <Icon glyph=LuBan class="size-3.5" />
                "Withdraw"
            </ActionButton>
        </Show>
    }
}
