//! A change of an agent that waits for the user, who confirms it or rolls it back.

use foldback_api::{preview_rollback, roll_back_config, trust_agent};
use foldback_model::agents::{
    AgentTrust, ConfirmTrust, FieldChange, RevisionNumber, RevisionPath, RollBack,
};
use foldback_model::overview::Workspace;
use foldback_model::{AgentId, ApiResult, ConfigRevisionId, Subject};
use leptos::prelude::*;

use crate::components::{Button, ago, diff_view, last_changer};
use crate::directory::Directory;
use crate::screen::{Question, Screen, Then, screen};

/// For the agent's page. The inbox frames `pending_change` itself.
pub fn panel(workspace: &Workspace, trust: &AgentTrust) -> Option<AnyView> {
    if !trust.suspended {
        return None;
    }
    let panel = view! {
        <section aria-label="Change to confirm" class="card grid grid-cols-1 gap-3 border-bad p-4">
            <div>
                <h2>"Change to confirm"</h2>
                <p class="mt-0.5 text-soft">
                    "This agent has changed since it was trusted, so its access to private work that you shared or manage is suspended."
                </p>
            </div>
            {pending_change(workspace, trust)}
        </section>
    };
    Some(panel.into_any())
}

pub fn pending_change(workspace: &Workspace, trust: &AgentTrust) -> AnyView {
    let screen = screen();
    let agent_id = trust.agent_id;
    let shown = trust.clone();
    let confirm = move || confirm(screen, shown.clone());
    let roll_back = trust.trusted_revision_id.map(|revision_id| {
        let action = move || roll_back(screen, agent_id, revision_id);
        view! { <Button action>"Roll back"</Button> }
    });
    let buttons = workspace.may_write().then(|| {
        view! {
            <div class="actions">
                <Button class="primary" action=confirm>
                    "Confirm"
                </Button>
                {roll_back}
            </div>
        }
    });
    let changer = last_changer(workspace, &trust.last_change);
    view! {
        <div class="rounded-md bg-shade p-3">{diff_view(workspace, &trust.changes)}</div>
        <p class="hint wrap-anywhere">
            {format!("It was last configured by {changer}, ")} {ago(trust.last_change.created_at)}
            "."
        </p>
        {buttons}
    }
    .into_any()
}

/// The page's diff can change just before a click. The question's cannot, and only its revision is confirmed.
async fn confirm(screen: Screen, trust: AgentTrust) -> ApiResult<Then> {
    let name = screen.name_of(&Subject::Agent(trust.agent_id));
    let question = Question {
        title: format!("Trust {name} with this change?"),
        text: "It will read your private work again, and may send it wherever this configuration says.".into(),
        verb: "Confirm",
    };
    if !ask(screen, question, trust.changes).await {
        return Ok(Then::Stay);
    }
    trust_agent(ConfirmTrust {
        id: trust.agent_id.into(),
        company_id: None,
        revision_number: RevisionNumber::clamped(trust.revision_number),
    })
    .await?;
    screen.say(format!("Confirmed the change to {name}"));
    Ok(Then::Refresh)
}

/// A rollback restores the whole configuration, so it may undo more than the diff of the steering shows.
async fn roll_back(
    screen: Screen,
    agent_id: AgentId,
    revision_id: ConfigRevisionId,
) -> ApiResult<Then> {
    let name = screen.name_of(&Subject::Agent(agent_id));
    let preview = preview_rollback(RevisionPath {
        id: agent_id.into(),
        company_id: None,
        revision_id,
    })
    .await?;
    let question = Question {
        title: format!("Roll {name} back to the trusted configuration?"),
        text: "Exactly this will change, as a new revision. Permissions stay as they are.".into(),
        verb: "Roll back",
    };
    if !ask(screen, question, preview.changes).await {
        return Ok(Then::Stay);
    }
    roll_back_config(RollBack {
        id: agent_id.into(),
        company_id: None,
        revision_id,
        reason: None,
        expected_revision: Some(RevisionNumber::clamped(preview.from)),
    })
    .await?;
    screen.say(format!("Rolled {name} back"));
    Ok(Then::Refresh)
}

async fn ask(screen: Screen, question: Question, changes: Vec<FieldChange>) -> bool {
    let workspace = screen.workspace.get_value();
    let evidence = move || {
        workspace
            .as_ref()
            .map(|workspace| diff_view(workspace, &changes))
    };
    screen.confirm_showing(question, evidence).await
}
