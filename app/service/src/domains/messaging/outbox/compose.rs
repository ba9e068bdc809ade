//! Writes a message's text. It reads the work with the ordinary operations, as the message's audience.

use foldback_model::issues::{Issue, IssueQuery, IssueSort};
use foldback_model::messaging::MessageKind;
use foldback_model::{ApiError, ApiResult, Choice, CommentId, ErrorCode, Limit, Moment, RunId};
use serde_json::{Value, json};

use super::{Attempt, Outcome};
use crate::domains::issues;
use crate::domains::messaging::identities::{self, LinkCode};
use crate::kernel::{Caller, ReadableIssue, markdown};

const DIGEST_TASKS: i32 = 50;

#[non_exhaustive]
pub struct Message {
    /// A channel's, or a person's.
    pub address: String,
    pub is_direct: bool,
    /// Plain, and not escaped for anything.
    pub text: String,
    /// The page to read more on.
    pub path: Option<String>,
    /// The records that the text was made from.
    pub data: Value,
}

/// The part of a [`Message`] that does not depend on where it goes.
struct Content {
    text: String,
    path: Option<String>,
    data: Value,
}

/// Why there is no message to send.
enum Obstacle {
    Withheld(&'static str),
    Error(ApiError),
}

impl From<ApiError> for Obstacle {
    fn from(error: ApiError) -> Self {
        Self::Error(error)
    }
}

impl Attempt {
    /// Call it just before sending, because this is where access is checked.
    pub async fn compose(&self) -> Result<Message, Outcome> {
        let message = self.message().await;
        message.map_err(|obstacle| self.outcome_of(obstacle))
    }

    fn is_direct(&self) -> bool {
        self.recipient_user_id.is_some()
    }

    fn outcome_of(&self, obstacle: Obstacle) -> Outcome {
        match obstacle {
            Obstacle::Withheld(why) => Outcome::Withheld(why),
            Obstacle::Error(error) if error.code != ErrorCode::NotFound => {
                Outcome::Postponed(error.error)
            }
            Obstacle::Error(_) if self.is_direct() => {
                Outcome::Withheld("The recipient cannot read it, or it was deleted")
            }
            Obstacle::Error(_) => Outcome::Withheld("It is not open work, or it was deleted"),
        }
    }

    async fn message(&self) -> Result<Message, Obstacle> {
        if self.kind == MessageKind::LinkCode
            && let Some(user_id) = &self.recipient_user_id
        {
            return self.link_code(user_id).await;
        }
        let Some(address) = self.address().await? else {
            return Err(Obstacle::Withheld(
                "The recipient has left, or is no longer linked",
            ));
        };
        let audience =
            self.service
                .audience(self.id, self.company_id, self.recipient_user_id.clone());
        let content = match self.kind {
            MessageKind::Digest => self.digest(&audience).await?,
            _ => self.about_task(&audience).await?,
        };
        Ok(Message {
            address,
            is_direct: self.is_direct(),
            text: content.text,
            path: content.path,
            data: content.data,
        })
    }

    async fn address(&self) -> ApiResult<Option<String>> {
        let Some(user_id) = &self.recipient_user_id else {
            return Ok(self.channel.clone());
        };
        let address = sqlx::query_scalar!(
            r#"SELECT address AS "address!" FROM known_recipients WHERE receiver_id = $1 AND user_id = $2"#,
            self.receiver_id as _,
            user_id,
        )
        .fetch_optional(&self.service.pool)
        .await?;
        Ok(address)
    }

    async fn link_code(&self, user_id: &str) -> Result<Message, Obstacle> {
        let link_code = identities::new_code(&self.service.pool, self.receiver_id, user_id).await?;
        let Some(LinkCode { code, address }) = link_code else {
            return Err(Obstacle::Withheld("The code is no longer wanted"));
        };
        let text = format!(
            "Your Foldback link code is {code}. Enter it on your account page, and give it to nobody. \
             If you did not ask for it, ignore it."
        );
        Ok(Message {
            address,
            is_direct: true,
            text,
            path: None,
            data: json!({ "code": code }),
        })
    }

    async fn about_task(&self, audience: &Caller) -> Result<Content, Obstacle> {
        let issue_id = self.issue_id.ok_or_else(|| ApiError::not_found("Issue"))?;
        let issue = audience.issue(&issue_id.into()).await?;
        // Whoever runs the receiver can read a direct message too, so it must not quote private work.
        if self.is_direct() && self.is_about_private_work(&issue).await? {
            return Ok(link_only(&issue));
        }
        if let Some(comment_id) = self.comment_id {
            return about_comment(audience, &issue, comment_id).await;
        }
        if let Some(run_id) = self.run_id {
            return about_run(audience, &issue, run_id).await;
        }
        let heading = heading(&issue);
        let standing = format!(
            "{} · {} priority",
            issue.status.label(),
            issue.priority.label()
        );
        let description = issue.description.as_deref().unwrap_or_default();
        let description = markdown::with_bare_mentions(description).await?;
        let text = match self.kind {
            MessageKind::IssueUpdated => format!("Changed: {heading}\n{standing}"),
            MessageKind::IssueCreated => format!("New: {heading}\n{standing}\n{description}"),
            _ => format!("{heading}\n{standing}\n{description}"),
        };
        Ok(Content::on_task(&issue, &text, json!({ "issue": *issue })))
    }

    async fn is_about_private_work(&self, issue: &Issue) -> ApiResult<bool> {
        if issue.visibility.is_private() {
            return Ok(true);
        }
        let run_is_private = sqlx::query_scalar!(
            r#"SELECT visibility_of($1) = 'private' AS "private!""#,
            self.run_id as _
        )
        .fetch_one(&self.service.pool)
        .await?;
        Ok(run_is_private)
    }

    async fn digest(&self, audience: &Caller) -> Result<Content, Obstacle> {
        let since = self.since.unwrap_or(self.created_at);
        let query = IssueQuery {
            updated_since: Some(Moment(since)),
            sort_field: Some(IssueSort::Updated),
            limit: Some(Limit::clamped(DIGEST_TASKS)),
            ..IssueQuery::of(self.company_id)
        };
        let count = issues::count_issues(audience, query.clone()).await?.count;
        let tasks = issues::list_issues(audience, query).await?.items;
        if tasks.is_empty() {
            return Err(Obstacle::Withheld("No open task has changed"));
        }

        let mut lines = vec![format!(
            "Tasks changed since {}: {count}",
            since.format("%-d %B, %H:%M UTC")
        )];
        for task in &tasks {
            lines.push(format!(
                "• {} {} ({})",
                task.identifier,
                task.title,
                task.status.label()
            ));
        }
        Ok(Content {
            text: lines.join("\n"),
            path: None,
            data: json!({ "since": since, "count": count, "issues": tasks }),
        })
    }
}

impl Content {
    fn on_task(issue: &Issue, text: &str, data: Value) -> Self {
        Self {
            text: text.trim().into(),
            path: Some(format!("/issues/{}", issue.identifier)),
            data,
        }
    }
}

fn heading(issue: &Issue) -> String {
    format!("{} {}", issue.identifier, issue.title)
}

fn link_only(issue: &Issue) -> Content {
    let text = format!(
        "{} is private. Open it to read what was sent to you.",
        issue.identifier
    );
    let data = json!({ "issue": { "id": issue.id, "identifier": issue.identifier } });
    Content::on_task(issue, &text, data)
}

async fn about_comment(
    audience: &Caller,
    issue: &ReadableIssue,
    id: CommentId,
) -> Result<Content, Obstacle> {
    let comment = issues::find_comment(audience.pool(), issue, id).await?;
    if comment.deleted_at.is_some() {
        return Err(Obstacle::Withheld("The comment was deleted"));
    }
    let author = sqlx::query_scalar!(
        r#"SELECT name AS "name!" FROM users WHERE id = $1 UNION ALL SELECT name FROM agents WHERE id = $2"#,
        comment.author_user_id,
        comment.author_agent_id as _,
    )
    .fetch_optional(audience.pool())
    .await
    .map_err(ApiError::from)?;
    let author = author.as_deref().unwrap_or("Foldback");
    let body = markdown::with_bare_mentions(&comment.body).await?;
    let text = format!("{author} commented on {}\n{body}", heading(issue));
    let data = json!({ "issue": **issue, "comment": comment });
    Ok(Content::on_task(issue, &text, data))
}

async fn about_run(audience: &Caller, issue: &Issue, id: RunId) -> Result<Content, Obstacle> {
    let run = audience.run(id).await?.into_inner();
    let mut lines = vec![format!(
        "{}'s run on {}: {}",
        run.agent_name,
        heading(issue),
        run.status.label()
    )];
    if let Some(content) = &run.content {
        for output in [&content.error, &content.stdout_excerpt]
            .into_iter()
            .flatten()
        {
            lines.push(output.trim().into());
        }
    }
    let data = json!({ "issue": issue, "run": run });
    Ok(Content::on_task(issue, &lines.join("\n"), data))
}
