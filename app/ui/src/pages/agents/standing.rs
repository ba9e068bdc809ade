//! An agent's status and permissions, with the controls that change them.

use foldback_api::{pause_agent, resume_agent, terminate_agent, update_agent_permissions};
use foldback_model::Choice;
use foldback_model::agents::{Agent, AgentStatus, UpdatePermissions};
use foldback_model::overview::Workspace;
use leptos::prelude::*;

use crate::components::{Button, Picker, Section};
use crate::directory::Directory;
use crate::screen::{Question, Then, screen};

pub fn status_badge(status: AgentStatus) -> AnyView {
    let colours = match status {
        AgentStatus::Active | AgentStatus::Running => "bg-good-wash text-good",
        AgentStatus::PendingApproval | AgentStatus::Paused => "bg-accent-wash text-accent",
        AgentStatus::Error | AgentStatus::Terminated => "bg-bad-wash text-bad",
        AgentStatus::Idle => "",
    };
    view! { <span class=format!("badge {colours}")>{status.label()}</span> }.into_any()
}

pub fn controls(workspace: &Workspace, agent: &Agent) -> Option<AnyView> {
    let id = agent.id;
    let paused = agent.status == AgentStatus::Paused;
    let toggle = move || async move {
        if paused {
            resume_agent(id.into()).await
        } else {
            pause_agent(id.into()).await
        }
        .map(|_| Then::Refresh)
    };
    let toggle = agent.status.is_working().then(
        || view! { <Button action=toggle>{if paused { "Resume" } else { "Pause" }}</Button> },
    );
    let text =
        "Its keys stop working at once, and it cannot be brought back. Its history stays.".into();
    let question = Question {
        title: format!("Terminate {}?", agent.config.name),
        text,
        verb: "Terminate",
    };
    let action = move || async move { terminate_agent(id.into()).await.map(|_| Then::Refresh) };
    let allowed = workspace.may_write() && agent.status != AgentStatus::Terminated;
    allowed.then(|| {
        view! {
            {toggle}
            <Button class="danger" question action>
                "Terminate"
            </Button>
        }
        .into_any()
    })
}

pub fn permissions(workspace: &Workspace, agent: &Agent) -> AnyView {
    let screen = screen();
    let id = agent.id;
    let held = agent.config.permissions;
    let disabled = !workspace.may_write() || !agent.status.is_working();
    let row = move |label: &'static str, value: bool, hires: bool| {
        let pick = move |value: String| {
            let value = value.parse().ok();
            let (can_create_agents, can_assign_tasks) =
                if hires { (value, None) } else { (None, value) };
            let update = UpdatePermissions {
                id: id.into(),
                company_id: None,
                can_create_agents,
                can_assign_tasks,
                reason: None,
                expected_revision: None,
            };
            screen.act(async move {
                update_agent_permissions(update)
                    .await
                    .map(|_| Then::Refresh)
            });
        };
        let options = vec![
            ("true".into(), "Allowed".into()),
            ("false".into(), "Not allowed".into()),
        ];
        view! {
            <dt>{label}</dt>
            <dd>
                <Picker label options value=value.to_string() pick disabled />
            </dd>
        }
    };
    view! {
        <Section title="Permissions">
            <dl class="properties">
                {row("Hire agents", held.can_create_agents, true)}
                {row("Assign tasks", held.can_assign_tasks, false)}
            </dl>
        </Section>
    }
    .into_any()
}
