//! The offer that an admin gets on every not-found task page, hidden or missing alike, and what it lets them read.

use foldback_api::get_issue;
use foldback_model::issues::{GetIssue, IssueDetail};
use foldback_model::{ApiError, Choice};
use icondata_lu::LuShieldAlert;
use leptos::prelude::*;

use crate::components::{Button, Dialog, Field, Form, Icon, PriorityIcon, StatusIcon, TextInput};
use crate::data::{Save, use_save};
use crate::lazy::on_demand;

#[component]
pub fn BreakGlassOffer(identifier: String, read: RwSignal<Option<IssueDetail>>) -> impl IntoView {
    offer(StoredValue::new(identifier), read)
}

on_demand!(
    fn offer(identifier: StoredValue<String>, read: RwSignal<Option<IssueDetail>>) {
        view! { <Offer identifier=identifier.get_value() read /> }
    }
);

#[component]
fn Offer(identifier: String, read: RwSignal<Option<IssueDetail>>) -> impl IntoView {
    let is_open = RwSignal::new(false);
    let close = Callback::new(move |()| is_open.set(false));
    let reason = Field::new("Reason");
    let save = use_save(move |_| {
        let id = identifier.parse().map_err(|_| ApiError::not_found("Task"));
        let reason = reason.parse();
        async move {
            let request = GetIssue {
                html: true,
                break_glass: true,
                reason: Some(reason?),
                ..GetIssue::of(id?)
            };
            read.try_set(Some(get_issue(request).await?));
            Ok(())
        }
    });
    view! {
        <div class="grid justify-items-center p-4">
            <Button class="quiet" on:click=move |_| is_open.set(true)>
                <Icon glyph=LuShieldAlert />
                "Break-glass access"
            </Button>
        </div>
        <Dialog open=is_open on_close=close title="Break the glass?">
            <ReasonForm save reason close />
        </Dialog>
    }
}

#[component]
fn ReasonForm(save: Save, reason: Field, close: Callback<()>) -> impl IntoView {
    view! {
        <Form save verb="Read the task" cancel=close>
            <p class="text-soft">
                "In an emergency, an admin may read a private task once. It gives no lasting access, and it is never silent."
            </p>
            <p class="notice">
                "If the task exists, its readers get a notice with your name and your reason, and the audit log records the read. "
                "Neither can be removed."
            </p>
            <TextInput field=reason placeholder="The task's readers will see it" autofocus=true />
        </Form>
    }
}

on_demand!(
    fn what_was_read(detail: StoredValue<IssueDetail>) {
        view! { <ReadTask detail=detail.get_value() /> }
    }
);

/// Its code came with the dialog's.
#[component]
pub fn BreakGlassRead(detail: IssueDetail) -> impl IntoView {
    what_was_read(StoredValue::new(detail))
}

/// The socket does not watch this task, because it would report it lost at once.
#[component]
fn ReadTask(detail: IssueDetail) -> impl IntoView {
    let issue = detail.issue;
    view! {
        <section aria-label="Break-glass read" class="page-body narrow gap-4">
            <p class="notice flex items-center gap-2.5">
                <Icon glyph=LuShieldAlert />
                "This read was recorded, and the task's readers were told. Leaving the page ends it."
            </p>
            <h1 class="task-title">
                <span class="font-normal text-soft">{issue.identifier}</span>
                " "
                {issue.title}
            </h1>
            <p class="flex items-center gap-2">
                <StatusIcon status=issue.status />
                <span class="mr-3">{issue.status.label()}</span>
                <PriorityIcon priority=issue.priority />
                {format!("{} priority", issue.priority.label())}
            </p>
            <div class="prose" inner_html=detail.description_html.unwrap_or_default() />
        </section>
    }
}
