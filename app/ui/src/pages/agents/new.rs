//! The form that hires an agent.

use foldback_api::{get_issue, hire_agent};
use foldback_model::ApiResult;
use foldback_model::companies::Role;
use foldback_model::issues::{GetIssue, Issue};
use foldback_model::overview::Workspace;
use leptos::prelude::*;
use serde_json::{Value, json};

use super::config_form::{changed_fields, config_fields, typed};
use crate::components::{Fields, Form, Heading};
use crate::page::{Address, page, require_role};
use crate::screen::Then;

#[component]
pub fn NewAgentPage() -> impl IntoView {
    page(load, view)
}

async fn load(address: Address) -> ApiResult<(Workspace, Option<Issue>)> {
    let workspace = require_role(address.workspace().await?, Role::Member)?;
    let Some(id) = address.option("task")? else {
        return Ok((workspace, None));
    };
    Ok((workspace, Some(get_issue(GetIssue::of(id)).await?.issue)))
}

fn view(workspace: &Workspace, source: Option<Issue>, _: Address) -> AnyView {
    let company_id = workspace.company.id;
    let source_id = source.as_ref().map(|issue| issue.id);
    let submit = move |fields: Fields| async move {
        let mut hire = Value::Object(changed_fields(&fields, None)?);
        (hire["companyId"], hire["sourceIssueId"]) = (json!(company_id), json!(source_id));
        let hire = hire_agent(typed(hire)?).await?;
        Ok(Then::Go(hire.approval.map_or(
            format!("/agents/{}", hire.agent.id),
            |approval| format!("/approvals/{}", approval.id),
        )))
    };
    let source = source.map(|issue| {
        let href = format!("/issues/{}", issue.identifier);
        let text = format!("{} {}", issue.identifier, issue.title);
        let caution = issue.visibility.is_private().then(|| {
            view! {
                <p class="notice">
                    "That task is private, but once the agent is hired, the whole company will see it and its configuration."
                </p>
            }
        });
        view! {
            <p class="text-soft">
                "For " <a class="link" href=href>
                    {text}
                </a>
            </p>
            {caution}
        }
    });
    let verb = if workspace.company.require_board_approval_for_new_agents {
        "Ask the board"
    } else {
        "Hire"
    };
    let inputs = config_fields(workspace, None, None);
    view! {
        <div class="grid max-w-2xl grid-cols-1 gap-4">
            <Heading title="Hire an agent" />
            {source}
            <Form verb submit>
                {inputs}
            </Form>
        </div>
    }
    .into_any()
}
