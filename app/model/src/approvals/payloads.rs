//! What the payload of each type of approval holds.
//!
//! The board must see exactly what was sent, so an [`Approval`] keeps its payload as JSON. These types are how code
//! reads and writes it. Clients and imports can send any object, so reading never fails.

use macro_rules_attribute::apply;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use crate::agents::AgentConfig;
use crate::approvals::{Approval, ApprovalType};
use crate::{AgentId, Choice, JsonObject, first_chars};

const TITLE_CHARS: usize = 200;

#[derive(Clone, Debug)]
pub enum Payload {
    Hire(Box<HireRequest>),
    Budget(BudgetRequest),
    /// Also a payload that lacks the fields of its approval's type.
    FreeForm(FreeFormRequest),
}

/// The pending agent that the board is asked to approve.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HireRequest {
    pub agent_id: AgentId,
    /// With its secrets masked. None for an imported hire that describes its agent in another way.
    #[serde(flatten)]
    pub config: Option<AgentConfig>,
}

/// These edit a hire's payload as JSON, so that its other fields stay exactly as they were sent.
impl HireRequest {
    /// Empties the settings, for a reader who may not see the agent's.
    pub fn drop_settings(payload: &mut Value) {
        payload["adapterConfig"] = json!({});
        payload["runtimeConfig"] = json!({});
    }

    /// Removes the agent's id if it is this one, and returns whether it was.
    pub fn remove_agent_id(payload: &mut JsonObject, agent_id: AgentId) -> bool {
        let names_agent = payload.get("agentId") == Some(&json!(agent_id));
        if names_agent {
            payload.remove("agentId");
        }
        names_agent
    }
}

/// The server's question to the board when a monthly budget is reached.
#[apply(Output!)]
pub struct BudgetRequest {
    pub title: String,
    pub summary: String,
    pub limit_cents: i32,
    pub spent_cents: crate::Money,
    pub proposed_budget_cents: i32,
}

/// The fields that have a meaning in a request that someone wrote. It may have any others.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct FreeFormRequest {
    #[serde(deserialize_with = "text_or_none")]
    pub title: Option<String>,
    #[serde(deserialize_with = "text_or_none")]
    pub summary: Option<String>,
}

/// The part of a hire that a list needs, which is cheaper to read than its configuration.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct HiredAgent {
    agent_id: AgentId,
    #[serde(default, deserialize_with = "text_or_none")]
    name: Option<String>,
}

fn text_or_none<'de, D: Deserializer<'de>>(field: D) -> Result<Option<String>, D::Error> {
    match Value::deserialize(field)? {
        Value::String(text) => Ok(Some(text)),
        _ => Ok(None),
    }
}

impl Approval {
    pub fn payload(&self) -> Payload {
        let typed = match self.r#type {
            ApprovalType::HireAgent => Box::deserialize(&self.payload).map(Payload::Hire),
            ApprovalType::BudgetOverrideRequired => {
                BudgetRequest::deserialize(&self.payload).map(Payload::Budget)
            }
            ApprovalType::ApproveCeoStrategy | ApprovalType::RequestBoardApproval => {
                return Payload::FreeForm(self.free_form());
            }
        };
        typed.unwrap_or_else(|_| Payload::FreeForm(self.free_form()))
    }

    /// The payload's title and summary, whatever the approval's type.
    pub fn free_form(&self) -> FreeFormRequest {
        FreeFormRequest::deserialize(&self.payload).unwrap_or_default()
    }

    /// What a page calls it. `search.sql` in the service derives the same.
    pub fn title(&self) -> String {
        let title = match (self.hired_agent_name(), self.free_form().title) {
            (Some(name), _) => format!("Hire {name}"),
            (None, Some(title)) if !title.trim().is_empty() => title,
            _ => self.r#type.label().to_owned(),
        };
        first_chars(&title, TITLE_CHARS).to_owned()
    }

    pub fn hired_agent_id(&self) -> Option<AgentId> {
        Some(self.hired_agent()?.agent_id)
    }

    pub fn hired_agent_name(&self) -> Option<String> {
        self.hired_agent()?.name
    }

    fn hired_agent(&self) -> Option<HiredAgent> {
        if self.r#type != ApprovalType::HireAgent {
            return None;
        }
        HiredAgent::deserialize(&self.payload).ok()
    }
}
