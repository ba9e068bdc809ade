//! Saves an edit of an agent, after asking about what it would lose: a colleague's change, or secrets.

use foldback_api::{diff_config, preview_dropped_secrets, update_agent};
use foldback_model::agents::{Agent, DiffConfig, FieldChange, RevisionNumber, UpdateAgent};
use foldback_model::{AgentId, ApiError, ApiResult, ErrorCode, JsonObject};
use icondata_lu::LuKeyRound;
use leptos::prelude::*;
use serde_json::{Value, json};

use crate::components::Icon;
use crate::components::diff::Diff;
use crate::components::fields::field_name;
use crate::overlays::{Overlays, Question};
use crate::wording::counted;

pub struct Edit {
    pub agent_id: AgentId,
    /// The revision that was on the screen when the editing began.
    pub base_revision: i32,
    /// Only those that were changed, as a PATCH names them.
    pub fields: JsonObject,
    /// Whether someone else's change since then bears on this edit.
    pub is_affected_by: fn(&FieldChange) -> bool,
}

impl Edit {
    /// None if the person thought better of it.
    pub async fn save(self, overlays: Overlays) -> ApiResult<Option<Agent>> {
        let Some(revision) = self.review_newer_changes(overlays).await? else {
            return Ok(None);
        };
        if !confirm_dropped_secrets(overlays, self.agent_id, &self.fields).await? {
            return Ok(None);
        }
        let update = UpdateAgent {
            expected_revision: Some(RevisionNumber::clamped(revision)),
            ..as_update(self.agent_id, &self.fields)?
        };
        update_agent(update).await.map(Some).map_err(reword_stale)
    }

    /// Returns the revision that the person has now seen, and agrees to save on top of.
    async fn review_newer_changes(&self, overlays: Overlays) -> ApiResult<Option<i32>> {
        let since = DiffConfig {
            id: self.agent_id.into(),
            company_id: None,
            from: Some(RevisionNumber::clamped(self.base_revision)),
            to: None,
        };
        let newer = diff_config(since).await?;
        let changes = Vec::from_iter(newer.changes.into_iter().filter(self.is_affected_by));
        if changes.is_empty() {
            return Ok(Some(newer.to));
        }
        let evidence = move || {
            let sides = ("When you began".to_owned(), "Now".to_owned());
            view! { <Diff changes=changes.clone() sides /> }
        };
        let question = Question::new("This agent was changed while you were editing", "Save mine")
            .text("Saving replaces only the fields that you edited. The change below stays in the history.")
            .evidence(evidence);
        Ok(overlays.confirm(question).await.then_some(newer.to))
    }
}

fn as_update(agent_id: AgentId, fields: &JsonObject) -> ApiResult<UpdateAgent> {
    let mut update = Value::Object(fields.clone());
    update["id"] = json!(agent_id);
    foldback_api::rpc::decode(&update)
}

/// True if changing these fields drops no secret, or the person agrees to lose them.
pub async fn confirm_dropped_secrets(
    overlays: Overlays,
    agent_id: AgentId,
    fields: &JsonObject,
) -> ApiResult<bool> {
    if !fields.contains_key("adapterConfig") && !fields.contains_key("runtimeConfig") {
        return Ok(true);
    }
    let dropped = preview_dropped_secrets(as_update(agent_id, fields)?)
        .await?
        .paths;
    if dropped.is_empty() {
        return Ok(true);
    }
    let title = format!(
        "Drop {}?",
        counted(dropped.len() as i64, "secret", "secrets")
    );
    let mut question = Question::new(title, "Drop and save").dangerous();
    let settings = fields.get("adapterConfig").and_then(Value::as_object);
    let mut names = settings.into_iter().flat_map(JsonObject::keys);
    if names.any(|name| ["url", "command", "engine"].contains(&name.as_str())) {
        question = question.text(
            "A stored secret never follows an agent to another engine, command or URL. To keep one, cancel and type it again.",
        );
    }
    let question = question
        .text("The agent will no longer have these:")
        .evidence(move || secret_list(&dropped));
    Ok(overlays.confirm(question).await)
}

fn secret_list(paths: &[Vec<String>]) -> AnyView {
    let rows = paths.iter().map(|path| {
        view! {
            <li class="row wrap-anywhere">
                <Icon glyph=LuKeyRound class="text-soft" />
                {field_name(path)}
            </li>
        }
    });
    view! { <ul class="rows">{rows.collect_view()}</ul> }.into_any()
}

/// The API's wording tells a program to load the agent again, which a page has done by itself.
pub fn reword_stale(error: ApiError) -> ApiError {
    if error.code != ErrorCode::StaleRevision {
        return error;
    }
    error.code.because(
        "Someone has just changed this agent, so nothing was saved. Try again to see their change.",
    )
}
