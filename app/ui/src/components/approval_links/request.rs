//! Asking the board for something other than a hire.

use foldback_api::create_approval;
use foldback_model::approvals::{ApprovalType, CreateApproval, Relationship};
use foldback_model::issues::Issue;
use foldback_model::{ApiResult, JsonObject, Note, Title};
use leptos::prelude::*;
use serde_json::json;

use super::chain::relationship_items;
use crate::address::use_navigator;
use crate::components::{Dialog, Field, Form, Select, TextInput};
use crate::data::use_save;
use crate::editor::MarkdownEditor;
use crate::lazy::on_demand;
use crate::store::{keep_draft, use_store};

/// What a person writes in a request.
#[derive(Clone, Copy)]
pub struct RequestForm {
    title: Field,
    summary: Field,
}

impl RequestForm {
    pub fn holding(title: String, summary: String) -> Self {
        Self {
            title: Field::holding("Request", title),
            summary: Field::holding("Summary", summary),
        }
    }

    pub fn payload(self) -> ApiResult<JsonObject> {
        let title = self.title.parse::<Title>()?;
        let summary = self.summary.optional::<Note>()?;
        let fields = [
            ("title".to_owned(), json!(title)),
            ("summary".to_owned(), json!(summary)),
        ];
        Ok(JsonObject::from_iter(fields))
    }
}

#[component]
pub fn RequestFields(form: RequestForm) -> impl IntoView {
    view! {
        <TextInput field=form.title placeholder="What the board should approve" autofocus=true />
        <div class="grid grid-cols-1 gap-1.5">
            <span aria-hidden="true" class="font-medium">
                {form.summary.label}
            </span>
            <MarkdownEditor
                label=form.summary.label
                text=form.summary.text
                placeholder="What it needs to know to decide"
            />
        </div>
    }
}

/// Goes to the new approval once it is sent.
#[component]
pub fn RequestDialog(
    #[prop(into)] open: Signal<bool>,
    on_close: Callback<()>,
    /// The task to link it to.
    #[prop(optional_no_strip)]
    task: Option<Signal<Issue>>,
) -> impl IntoView {
    view! {
        <Dialog open on_close title="Request approval" class="wide">
            {request_form(task, on_close)}
        </Dialog>
    }
}

on_demand!(
    fn request_form(task: Option<Signal<Issue>>, cancel: Callback<()>) {
        view! { <NewRequest task cancel /> }
    }
);

#[component]
fn NewRequest(task: Option<Signal<Issue>>, cancel: Callback<()>) -> impl IntoView {
    let store = use_store();
    let navigator = use_navigator();
    let issue_id = task.map(|task| task.read_untracked().id);
    let form = RequestForm::holding(String::new(), String::new());
    let relationship = RwSignal::new(Relationship::Blocks);

    let place = issue_id.map_or(store.company_id().uuid(), |id| id.uuid());
    let draft_key = move |field: Field| format!("request {} {place}", field.label);
    for field in [form.title, form.summary] {
        keep_draft(draft_key(field), field.text);
    }

    let save = use_save(move |idempotency_key| {
        let payload = form.payload();
        let relationship = issue_id.map(|_| relationship.get_untracked());
        async move {
            let request = CreateApproval {
                company_id: store.company_id(),
                r#type: ApprovalType::RequestBoardApproval,
                payload: payload?,
                issue_id: issue_id.map(Into::into),
                issue_ids: None,
                relationship,
                requested_by_agent_id: None,
                idempotency_key,
            };
            let approval = create_approval(request).await?;
            for field in [form.title, form.summary] {
                store.discard_draft(&draft_key(field));
            }
            if cancel.try_run(()).is_some() {
                navigator.go(&format!("/approvals/{}", approval.id));
            }
            Ok(())
        }
    });
    let is_private = move || task.is_some_and(|task| task.read().visibility.is_private());
    let audience = match task {
        Some(_) => "Whoever can read this task will read the request.",
        None => "Everyone in the company will read it.",
    };
    let relationship_field =
        task.map(|_| view! { <Select label="Relationship" value=relationship options=relationship_items() /> });
    view! {
        <Form save verb="Send request" cancel>
            <RequestFields form />
            {relationship_field}
            <p class="notice" class:plain=move || !is_private()>
                {audience}
            </p>
        </Form>
    }
}
