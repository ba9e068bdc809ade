//! Rewriting a request that was sent back, and putting it before the board again.

use foldback_api::resubmit_approval;
use foldback_model::approvals::{Approval, Payload, ResubmitApproval};
use foldback_model::{AgentId, ApiResult, JsonObject};
use icondata_lu::LuPencil;
use leptos::either::Either;
use leptos::prelude::*;

use super::page::Shown;
use crate::components::approval_links::{RequestFields, RequestForm};
use crate::components::{Button, Dialog, Form, Icon};
use crate::data::use_save;
use crate::overlays::use_overlays;
use crate::pages::agents::{AgentFields, AgentForm, ConnectionDialog, confirm_dropped_secrets};

#[derive(Clone, Copy)]
enum Revision {
    Hire(AgentId, StoredValue<AgentForm>),
    Request(RequestForm),
}

impl Revision {
    fn of(approval: &Approval) -> Self {
        if let Payload::Hire(hire) = approval.payload() {
            let form = AgentForm::new(hire.config.as_ref());
            return Self::Hire(hire.agent_id, StoredValue::new(form));
        }
        let request = approval.free_form();
        let form = RequestForm::holding(
            request.title.unwrap_or_default(),
            request.summary.unwrap_or_default(),
        );
        Self::Request(form)
    }

    /// For a hire, the fields to change. Otherwise the whole payload, with the fields that the form lacks as they were.
    fn payload(self, approval: &Approval) -> ApiResult<JsonObject> {
        let edited = match self {
            Self::Hire(_, form) => return form.get_value().changes(),
            Self::Request(form) => form.payload()?,
        };
        let mut payload = approval.payload.as_object().cloned().unwrap_or_default();
        for (field, value) in edited {
            // The form shows only text, so a blank field says nothing about a value of another kind.
            if !value.is_null() || approval.payload[&field].is_string() {
                payload.insert(field, value);
            }
        }
        Ok(payload)
    }
}

#[component]
pub(super) fn Revise(shown: Shown) -> impl IntoView {
    let overlays = use_overlays();
    let is_open = RwSignal::new(false);
    let close = Callback::new(move |()| is_open.set(false));
    // Made outside the dialog, so that closing it to read the request again loses nothing.
    let revision = Revision::of(&shown.approval.get_untracked());
    let save = use_save(move |_| {
        let payload = revision.payload(&shown.approval.read());
        async move {
            let payload = payload?;
            if let Revision::Hire(agent_id, _) = revision
                && !confirm_dropped_secrets(overlays, agent_id, &payload).await?
            {
                return Ok(());
            }
            let request = ResubmitApproval {
                id: shown.id,
                payload: Some(payload),
            };
            shown
                .seen
                .note_own_resubmission(resubmit_approval(request).await?);
            shown.query.refresh().await;
            close.try_run(());
            Ok(())
        }
    });
    let objection = move || {
        let html = shown.data.read().decision_note_html.clone()?;
        Some(view! { <div class="prose rounded-lg bg-review-wash px-3 py-2.5" inner_html=html /> })
    };
    let fields = move || match revision {
        Revision::Hire(agent_id, form) => {
            Either::Left(view! { <AgentFields form=form.get_value() agent_id /> })
        }
        Revision::Request(form) => Either::Right(view! { <RequestFields form /> }),
    };
    let connection_dialog = match revision {
        Revision::Hire(_, form) => Some(view! { <ConnectionDialog form=form.get_value() /> }),
        Revision::Request(_) => None,
    };
    view! {
        <Button class="primary" on:click=move |_| is_open.set(true)>
            <Icon glyph=LuPencil class="size-3.5" />
            "Revise"
        </Button>
        <Dialog open=is_open on_close=close title="Revise the request" class="wide">
            {objection}
            <Form save verb="Resubmit" cancel=close>
                {fields()}
            </Form>
        </Dialog>
        {connection_dialog}
    }
}
