//! Deciding, withdrawing and resubmitting an approval.

use foldback_api::{approve, reject, request_revision, resubmit_approval, withdraw_approval};
use foldback_model::agents::AgentConfig;
use foldback_model::approvals::{Approval, ApprovalStatus, Decision, ResubmitApproval};
use foldback_model::overview::Workspace;
use foldback_model::{ApiError, Choice, Moment, Subject};
use leptos::prelude::*;

use super::request::{RequestFields, payload_from};
use crate::components::{Button, Disclosure, Fields, Form, Pinned, TextArea, ago};
use crate::directory::Directory;
use crate::pages::agents::{changed_fields, config_fields};
use crate::screen::{Question, Then, screen};

pub fn view(workspace: &Workspace, approval: &Approval) -> AnyView {
    let id = approval.id;
    let open = approval.status.is_undecided() && workspace.may_write();
    let outcome = match approval.decided_at {
        None => view! { <p class="text-soft">"Waiting for the board."</p> }.into_any(),
        Some(at) => {
            let by = approval
                .decided_by_user_id
                .clone()
                .map(|id| format!(" by {}", workspace.name_of(&Subject::User(id))));
            view! {
                <p>{approval.status.label()} {by} ", " {ago(at)}</p>
                {approval
                    .decision_note
                    .clone()
                    .map(|note| {
                        view! {
                            <blockquote class="border-l-2 pl-3 whitespace-pre-line wrap-anywhere">
                                {note}
                            </blockquote>
                        }
                    })}
            }
            .into_any()
        }
    };
    let withdraw = (open && answers_for(workspace, approval)).then(|| {
        let question = Question {
            title: "Withdraw this request?".into(),
            text: finality(approval),
            verb: "Withdraw",
        };
        let action = move || async move {
            withdraw_approval(Decision {
                id,
                decision_note: None,
                expected_updated_at: None,
            })
            .await
            .map(|_| Then::Refresh)
        };
        view! {
            <Button class="danger justify-self-start" question action>
                "Withdraw"
            </Button>
        }
    });
    view! {
        <section aria-label="Decision" class="card grid grid-cols-1 gap-3 p-4">
            <h2>"Decision"</h2>
            {outcome}
            {open.then(|| decision_form(approval))}
        </section>
        {withdraw}
    }
    .into_any()
}

fn answers_for(workspace: &Workspace, approval: &Approval) -> bool {
    workspace.may_write() && approval.responsible_user_id.as_ref() == Some(&workspace.user.id)
}

fn finality(approval: &Approval) -> String {
    format!(
        "This cannot be undone.{}",
        if approval.hired_agent_id().is_some() {
            " The agent is terminated."
        } else {
            ""
        }
    )
}

fn decision_form(approval: &Approval) -> AnyView {
    let screen = screen();
    let id = approval.id;
    let version = Moment(approval.updated_at).to_string();
    let question = Question {
        title: "Reject this request?".into(),
        text: finality(approval),
        verb: "Reject",
    };
    let submit = move |fields: Fields| {
        let question = question.clone();
        async move {
            let decision = Decision {
                id,
                decision_note: fields.option("Note")?,
                expected_updated_at: fields.option("Version")?,
            };
            match fields.verb() {
                "Approve" => approve(decision).await?,
                "Request revision" => request_revision(decision).await?,
                "Reject" if screen.confirm(question).await => reject(decision).await?,
                "Reject" => return Ok(Then::Stay),
                _ => return Err(ApiError::invalid("Decision", "press one of the buttons")),
            };
            Ok(Then::Refresh)
        }
    };
    let others: &[_] = if approval.status == ApprovalStatus::Pending {
        &["Request revision", "Reject"]
    } else {
        &["Reject"]
    };
    view! {
        <Form verb="Approve" others submit>
            <TextArea label="Note" placeholder="Optional; the requester reads it" />
            <Pinned version />
        </Form>
    }
    .into_any()
}

pub fn resubmit_form(workspace: &Workspace, approval: &Approval) -> Option<AnyView> {
    if approval.status != ApprovalStatus::RevisionRequested || !answers_for(workspace, approval) {
        return None;
    }
    let id = approval.id;
    let payload = approval.payload.as_object()?.clone();
    let hire: Option<AgentConfig> = approval
        .hired_agent_id()
        .and_then(|_| serde_json::from_value(approval.payload.clone()).ok());
    let text = |field: &str| {
        approval.payload[field]
            .as_str()
            .unwrap_or_default()
            .to_owned()
    };
    let inputs = match &hire {
        Some(config) => config_fields(workspace, approval.hired_agent_id(), Some(config)),
        None => view! { <RequestFields title=text("title") summary=text("summary") /> }.into_any(),
    };
    let submit = move |fields: Fields| {
        let payload = match &hire {
            Some(config) => changed_fields(&fields, Some(config)),
            None => payload_from(&fields)
                .map(|edited| payload.clone().into_iter().chain(edited).collect()),
        };
        async move {
            resubmit_approval(ResubmitApproval {
                id,
                payload: Some(payload?),
            })
            .await
            .map(|_| Then::Refresh)
        }
    };
    Some(
        view! {
            <Disclosure label="Revise">
                <Form verb="Resubmit" submit>
                    {inputs}
                </Form>
            </Disclosure>
        }
        .into_any(),
    )
}
