//! Asking the board for something other than a hire.

use foldback_api::create_approval;
use foldback_model::approvals::{ApprovalType, CreateApproval};
use foldback_model::overview::Workspace;
use foldback_model::{ApiResult, IssueId, JsonObject, Note, Title};
use leptos::prelude::*;
use serde_json::json;

use crate::components::{Disclosure, Fields, Form, Input, TextArea};
use crate::screen::Then;

#[component]
pub fn RequestFields(
    #[prop(optional)] title: String,
    #[prop(optional)] summary: String,
) -> impl IntoView {
    view! {
        <Input label="Request" placeholder="What the board should approve" value=title />
        <TextArea label="Summary" placeholder="What it needs to know to decide" value=summary />
    }
}

pub fn payload_from(fields: &Fields) -> ApiResult<JsonObject> {
    let title = fields.get::<Title>("Request")?;
    let summary = fields.option::<Note>("Summary")?;
    Ok([
        ("title".into(), json!(title)),
        ("summary".into(), json!(summary)),
    ]
    .into_iter()
    .collect())
}

pub fn request_form(workspace: &Workspace, issue_id: Option<IssueId>) -> AnyView {
    let company_id = workspace.company.id;
    let submit = move |fields: Fields| async move {
        let approval = create_approval(CreateApproval {
            company_id,
            r#type: ApprovalType::RequestBoardApproval,
            payload: payload_from(&fields)?,
            issue_id: issue_id.map(Into::into),
            issue_ids: None,
            requested_by_agent_id: None,
            idempotency_key: None,
        });
        Ok(Then::Go(format!("/approvals/{}", approval.await?.id)))
    };
    let audience = if issue_id.is_some() {
        "Whoever reads this task will read the request."
    } else {
        "Everyone in the company will read it."
    };
    view! {
        <Disclosure label="Request approval">
            <Form verb="Send request" submit>
                <RequestFields />
                <p class="hint -mt-2">{audience}</p>
            </Form>
        </Disclosure>
    }
    .into_any()
}
