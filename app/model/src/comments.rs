//! A task's thread.

use macro_rules_attribute::apply;
use uuid::Uuid;

use crate::{
    ActorType, Cursor, Direction, IdempotencyKey, IssueRef, Limit, Markdown, Offset, Subject, Time,
};

#[apply(Output!)]
#[cfg_attr(feature = "server", derive(sqlx::FromRow))]
pub struct Comment {
    pub id: Uuid,
    pub company_id: Uuid,
    pub issue_id: Uuid,
    /// Empty once deleted.
    pub body: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "server", sqlx(skip))]
    pub body_html: Option<String>,
    pub author_type: ActorType,
    pub author_user_id: Option<String>,
    pub author_agent_id: Option<Uuid>,
    pub on_behalf_of_user_id: Option<String>,
    pub created_by_run_id: Option<Uuid>,
    /// `{kind, tone, title}` on a notice from the system, whose body is plain text.
    pub presentation: Option<serde_json::Value>,
    pub created_at: Time,
    pub deleted_at: Option<Time>,
}

impl Comment {
    /// Whoever wrote it, or whom the agent that did acted for.
    pub fn person_id(&self) -> Option<&str> {
        self.author_user_id
            .as_deref()
            .or(self.on_behalf_of_user_id.as_deref())
    }

    pub fn author(&self) -> Option<Subject> {
        Subject::either(self.author_user_id.as_deref(), self.author_agent_id)
    }
}

#[apply(Input!)]
pub struct AddComment {
    pub id: IssueRef,
    pub body: Markdown,
    /// True also moves a done or cancelled task back to `todo`.
    pub reopen: Option<bool>,
    /// Attachments of this task that belong to the comment.
    pub attachment_ids: Option<Vec<Uuid>>,
    pub idempotency_key: Option<IdempotencyKey>,
}

#[apply(Input!)]
pub struct ListComments {
    pub id: IssueRef,
    pub order: Option<Direction>,
    /// Only the comments that follow this one in the chosen order.
    pub after: Option<Uuid>,
    /// The same as `after`.
    pub after_comment_id: Option<Uuid>,
    /// Adds `bodyHtml`: the body, rendered and sanitised.
    #[serde(default)]
    pub html: bool,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

impl ListComments {
    pub fn of(id: Uuid) -> Self {
        Self {
            id: id.into(),
            order: None,
            after: None,
            after_comment_id: None,
            html: false,
            limit: None,
            offset: None,
            cursor: None,
        }
    }
}

#[apply(Input!)]
pub struct CommentPath {
    pub id: IssueRef,
    pub comment_id: Uuid,
}

#[apply(Input!)]
pub struct RenderMarkdown {
    pub company_id: Uuid,
    pub text: Markdown,
}

#[apply(Output!)]
pub struct Rendered {
    pub html: String,
}
