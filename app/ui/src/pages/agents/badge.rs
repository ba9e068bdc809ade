//! An agent's status, as a badge.

use foldback_model::Choice;
use foldback_model::agents::AgentStatus;
use leptos::prelude::*;

#[component]
pub fn AgentBadge(#[prop(into)] status: Signal<AgentStatus>) -> impl IntoView {
    let class = move || match status.get() {
        AgentStatus::Active | AgentStatus::Running => "badge good",
        AgentStatus::PendingApproval | AgentStatus::Paused => "badge accent",
        AgentStatus::Error | AgentStatus::Terminated => "badge bad",
        AgentStatus::Idle => "badge",
    };
    let words = move || match status.get() {
        AgentStatus::Running => "Working",
        AgentStatus::Error => "Last run failed",
        other => other.label(),
    };
    view! {
        <span class=class data-agent-status="">
            {words}
        </span>
    }
}
