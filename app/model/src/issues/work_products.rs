//! What a task has produced elsewhere, such as a pull request.

use macro_rules_attribute::apply;
use serde_json::Value;

use crate::{
    AgentId, CompanyId, IdempotencyKey, IssueId, IssueRef, JsonObject, Line, Name, Note, Patch,
    Time, Title, WorkProductId,
};

pub type WebAddress = Line<4000>;
pub type StateName = Line<60>;

choice! {
    WorkProductType in "work_product_type" {
        PullRequest = "pull_request" "Pull request",
        PreviewUrl = "preview_url" "Preview",
        RuntimeService = "runtime_service" "Service",
        Branch = "branch" "Branch",
        Commit = "commit" "Commit",
        Artifact = "artifact" "Artifact",
        Document = "document" "Document",
    }
}

#[apply(Output!)]
pub struct WorkProduct {
    pub id: WorkProductId,
    pub company_id: CompanyId,
    pub issue_id: IssueId,
    pub r#type: WorkProductType,
    pub provider: String,
    pub title: String,
    pub url: Option<String>,
    pub external_id: Option<String>,
    pub status: String,
    pub review_state: String,
    pub is_primary: bool,
    pub summary: Option<String>,
    pub metadata: Option<Value>,
    pub created_by_agent_id: Option<AgentId>,
    /// Whoever added it, or whom the agent that did acted for.
    pub responsible_user_id: Option<String>,
    pub created_at: Time,
    pub updated_at: Time,
}

#[apply(Input!)]
pub struct CreateWorkProduct {
    pub id: IssueRef,
    pub r#type: WorkProductType,
    /// Where it lives, such as `github`.
    pub provider: Name,
    pub title: Title,
    /// An http or https URL.
    pub url: Option<WebAddress>,
    pub external_id: Option<Title>,
    /// Defaults to `active`.
    pub status: Option<StateName>,
    /// Defaults to `none`.
    pub review_state: Option<StateName>,
    /// True takes the mark from the task's other product of this type.
    pub is_primary: Option<bool>,
    pub summary: Option<Note>,
    pub metadata: Option<JsonObject>,
    pub idempotency_key: Option<IdempotencyKey>,
}

#[apply(Input!)]
pub struct UpdateWorkProduct {
    pub id: WorkProductId,
    pub r#type: Option<WorkProductType>,
    pub provider: Option<Name>,
    pub title: Option<Title>,
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub url: Patch<WebAddress>,
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub external_id: Patch<Title>,
    pub status: Option<StateName>,
    pub review_state: Option<StateName>,
    pub is_primary: Option<bool>,
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub summary: Patch<Note>,
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub metadata: Patch<JsonObject>,
}

impl UpdateWorkProduct {
    pub fn of(id: WorkProductId) -> Self {
        Self {
            id,
            r#type: None,
            provider: None,
            title: None,
            url: Patch::Keep,
            external_id: Patch::Keep,
            status: None,
            review_state: None,
            is_primary: None,
            summary: Patch::Keep,
            metadata: Patch::Keep,
        }
    }
}
