//! The offer that an admin gets on every not-found task page, hidden or missing alike.

use foldback_api::get_issue;
use foldback_model::issues::{GetIssue, IssueDetail};
use foldback_model::{ApiError, Choice};
use leptos::prelude::*;
use leptos_router::hooks::use_params_map;

use crate::components::{Disclosure, Fields, Form, Input};
use crate::screen::{Question, Then, screen};

#[component]
pub fn BreakGlass() -> impl IntoView {
    let screen = screen();
    let params = use_params_map();
    let read = RwSignal::new(None::<IssueDetail>);
    let submit = move |fields: Fields| async move {
        let id = params
            .get_untracked()
            .get("id")
            .and_then(|id| id.parse().ok())
            .ok_or_else(|| ApiError::not_found("Task"))?;
        let request = GetIssue {
            html: true,
            break_glass: true,
            reason: Some(fields.get("Reason")?),
            ..GetIssue::of(id)
        };
        let text = "If the task exists, its readers get a notice with your name and your reason, and the audit log records the read. \
                    Neither can be removed.";
        if screen
            .confirm(Question {
                title: "Break the glass?".into(),
                text: text.into(),
                verb: "Read the task",
            })
            .await
        {
            read.try_set(Some(get_issue(request).await?));
        }
        Ok(Then::Stay)
    };
    view! {
        <div class="mx-auto grid w-full max-w-2xl grid-cols-1 gap-4">
            <div class="text-center [&_.card]:text-left" hidden=move || read.read().is_some()>
                <Disclosure label="Break-glass access">
                    <p class="mb-3 text-soft">
                        "In an emergency, an admin may read a private task once. It grants nothing, and it is never silent."
                    </p>
                    <Form verb="Continue" inline=true submit>
                        <Input label="Reason" placeholder="The task's readers will see it" />
                    </Form>
                </Disclosure>
            </div>
            {move || read.get().map(result)}
        </div>
    }
}

fn result(
    IssueDetail {
        issue,
        description_html,
        ..
    }: IssueDetail,
) -> impl IntoView {
    view! {
        <section aria-label="Break-glass read" class="card grid grid-cols-1 gap-3 p-4">
            <p class="notice">
                "This read was recorded, and the task's readers were told. Leaving the page ends it."
            </p>
            <h2 class="text-base wrap-anywhere">
                {format!("{} {}", issue.identifier, issue.title)}
            </h2>
            <p class="hint">
                {format!("{} · {} priority", issue.status.label(), issue.priority.label())}
            </p>
            <div class="prose" inner_html=description_html.unwrap_or_default() />
        </section>
    }
}
