//! Restores an earlier configuration, after showing exactly what that changes.

use foldback_api::{preview_rollback, roll_back_config};
use foldback_model::agents::{ConfigDiff, RevisionNumber, RevisionPath, RollBack};
use foldback_model::{AgentId, ApiError, ApiResult, ConfigRevisionId};
use leptos::prelude::*;

use super::saving::reword_stale;
use crate::components::diff::Diff;
use crate::components::{Field, TextInput};
use crate::overlays::{Overlays, Question};

const REASON: &str = "Reason";

/// False if nothing was changed.
pub async fn roll_back(
    overlays: Overlays,
    agent_id: AgentId,
    revision_id: ConfigRevisionId,
) -> ApiResult<bool> {
    let path = RevisionPath {
        id: agent_id.into(),
        company_id: None,
        revision_id,
    };
    let preview = preview_rollback(path).await?;
    if preview.changes.is_empty() {
        overlays.say("The agent is configured like this already");
        return Ok(false);
    }

    // The question may outlive the part of the page that asked it, so no component owns this.
    let typed = ArcRwSignal::new(String::new());
    if !overlays
        .confirm(question(preview.clone(), typed.clone()))
        .await
    {
        return Ok(false);
    }
    let reason = typed.get_untracked().parse();
    let request = RollBack {
        id: agent_id.into(),
        company_id: None,
        revision_id,
        reason: Some(reason.map_err(|problem| ApiError::invalid(REASON, problem))?),
        expected_revision: Some(RevisionNumber::clamped(preview.from)),
    };
    roll_back_config(request).await.map_err(reword_stale)?;
    overlays.say(format!("Rolled back to revision {}", preview.to));
    Ok(true)
}

fn question(preview: ConfigDiff, reason: ArcRwSignal<String>) -> Question {
    let title = format!("Roll back to revision {}?", preview.to);
    let evidence = move || {
        let sides = ("Now".to_owned(), "After rolling back".to_owned());
        let field = Field {
            label: REASON,
            text: reason.clone().into(),
        };
        view! {
            <div class="grid grid-cols-1 gap-4">
                <Diff changes=preview.changes.clone() sides />
                <TextInput
                    field
                    optional=true
                    placeholder="Optional. Everyone in the company can read it."
                />
            </div>
        }
    };
    Question::new(title, "Roll back")
        .text("Exactly this will change, as a new revision. Permissions stay as they are.")
        .evidence(evidence)
}
