//! Long texts that belong to a task, such as its plan.

use std::fmt::{self, Display};
use std::str::FromStr;

use macro_rules_attribute::apply;

use crate::{
    AgentId, CompanyId, Cursor, DocumentId, DocumentRevisionId, IssueId, IssueRef, Limit, Name,
    Offset, Prose, Time, Title, paperclip,
};

pub type DocumentBody = Prose<500_000>;

pub const MAX_DOCUMENT_KEY_LENGTH: usize = 64;

/// Names a document within its task, in lower case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DocumentKey(String);

travels_as_string!([] DocumentKey, { "type": "string", "minLength": 1, "maxLength": 64 });

impl FromStr for DocumentKey {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let key = text.trim().to_lowercase();
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
        if (1..=MAX_DOCUMENT_KEY_LENGTH).contains(&key.len()) && key.chars().all(is_allowed) {
            Ok(Self(key))
        } else {
            Err("must be up to 64 of a-z, 0-9, - and _, such as plan".into())
        }
    }
}

impl Display for DocumentKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

choice! {
    DocumentFormat {
        Markdown = "markdown" "Markdown",
    }
}

#[apply(Output!)]
pub struct DocumentSummary {
    pub id: DocumentId,
    pub company_id: CompanyId,
    pub issue_id: IssueId,
    pub key: String,
    pub title: Option<String>,
    /// `baseRevisionId` takes it.
    pub latest_revision_id: DocumentRevisionId,
    pub latest_revision_number: i32,
    pub updated_by_user_id: Option<String>,
    pub updated_by_agent_id: Option<AgentId>,
    pub created_at: Time,
    pub updated_at: Time,
}

#[apply(Output!)]
pub struct Document {
    #[serde(flatten)]
    pub summary: DocumentSummary,
    #[serde(flatten, skip_deserializing)]
    pub paperclip: paperclip::DocumentFields,
    pub body: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body_html: Option<String>,
}

#[apply(Output!)]
pub struct DocumentRevision {
    pub id: DocumentRevisionId,
    pub company_id: CompanyId,
    pub document_id: DocumentId,
    pub revision_number: i32,
    pub title: Option<String>,
    pub body: String,
    pub change_summary: Option<String>,
    pub created_by_user_id: Option<String>,
    pub created_by_agent_id: Option<AgentId>,
    pub created_at: Time,
}

#[apply(Input!)]
pub struct PutDocument {
    pub id: IssueRef,
    pub key: DocumentKey,
    pub format: Option<DocumentFormat>,
    /// Left out, the title stays.
    pub title: Option<Name>,
    pub body: DocumentBody,
    pub change_summary: Option<Title>,
    /// The `latestRevisionId` that the edit started from. Needed unless the document is new.
    pub base_revision_id: Option<DocumentRevisionId>,
}

#[apply(Input!)]
pub struct GetDocument {
    pub id: IssueRef,
    pub key: DocumentKey,
    /// Adds `bodyHtml`: the body, rendered and sanitised.
    #[serde(default)]
    pub html: bool,
}

#[apply(Input!)]
pub struct DeleteDocument {
    pub id: IssueRef,
    pub key: DocumentKey,
}

#[apply(Input!)]
pub struct ListDocuments {
    pub id: IssueRef,
    /// Changes nothing: Foldback writes no documents of its own.
    pub include_system: Option<bool>,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

#[apply(Input!)]
pub struct ListDocumentRevisions {
    pub id: IssueRef,
    pub key: DocumentKey,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

#[apply(Input!)]
pub struct RestoreDocumentRevision {
    pub id: IssueRef,
    pub key: DocumentKey,
    pub revision_id: DocumentRevisionId,
}
