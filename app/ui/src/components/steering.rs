//! What a person should know of an agent's configuration before giving it private work.

use foldback_api::get_agent_trust;
use foldback_model::agents::{GetTrust, SteeringChange};
use foldback_model::overview::Workspace;
use foldback_model::{AgentId, ApiResult, IssueId, Subject};
use leptos::prelude::GetValue;

use crate::directory::Directory;
use crate::screen::Screen;

/// "Maya", "you", or "Scout, acting for Maya".
pub fn last_changer(workspace: &Workspace, change: &SteeringChange) -> String {
    let person = match change.user_id.clone().map(Subject::User) {
        Some(user) if user == workspace.me() => "you".into(),
        Some(user) => workspace.name_of(&user),
        None => "someone unknown".into(),
    };
    match change.changed_by_agent_id {
        Some(id) => format!(
            "{}, acting for {person}",
            workspace.name_of(&Subject::Agent(id))
        ),
        None => person,
    }
}

/// None if the user trusts the agent as it stands, or set it up themselves. `task_id` is a task that they manage.
pub async fn steering_warning(
    screen: Screen,
    agent_id: AgentId,
    task_id: Option<IssueId>,
) -> ApiResult<Option<String>> {
    let request = GetTrust {
        id: agent_id.into(),
        company_id: None,
        issue_id: task_id.map(Into::into),
    };
    let trust = get_agent_trust(request).await?;
    let Some(workspace) = screen.workspace.get_value() else {
        return Ok(None);
    };
    let change = &trust.last_change;
    let is_own =
        change.changed_by_agent_id.is_none() && change.user_id.as_ref() == Some(&workspace.user.id);
    // An agent's own act for someone counts as their first use, so that alone would not warn everyone.
    let is_unfamiliar = !is_own && (trust.first_use || trust.last_changer_can_read == Some(false));
    if !is_unfamiliar && !trust.suspended {
        return Ok(None);
    }

    let name = workspace.name_of(&Subject::Agent(agent_id));
    let mut sentences = Vec::new();
    if trust.first_use {
        sentences.push(format!("You have not given {name} private work before."));
    }
    let can_read = match trust.last_changer_can_read {
        _ if change.user_id.as_ref() == Some(&workspace.user.id) => "",
        Some(true) => ", who can read this task",
        Some(false) => ", who cannot read this task",
        None => "",
    };
    let changer = last_changer(&workspace, change);
    sentences.push(format!(
        "{name} was last configured by {changer}{can_read}."
    ));
    sentences.push("Whoever configures an agent decides where its input goes.".into());
    // A first use trusts the agent as it stands, even while someone else's trust in it is suspended.
    if trust.suspended && !trust.first_use {
        sentences.push("Its access will wait until you confirm that change on its page.".into());
    }
    Ok(Some(sentences.join(" ")))
}
