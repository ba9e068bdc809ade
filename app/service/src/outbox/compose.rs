//! Reads a message's text as its audience would, with the ordinary operations.

use foldback_model::{
    ApiResult, Choice, ErrorCode, Issue, IssueQuery, IssueSort, Limit, MessageKind, Moment,
};
use serde_json::{Value, json};

use super::{Attempt, Outcome};
use crate::chat::identities;
use crate::{Caller, issues};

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

type Content = (String, Option<String>, Value);

impl Attempt {
    /// To be called at the last moment, because it is the check of access.
    pub async fn compose(&self) -> Result<Message, Outcome> {
        let is_direct = self.recipient_user_id.is_some();
        match self.addressed_content().await {
            Ok(Ok((address, (text, path, data)))) => Ok(Message {
                address,
                is_direct,
                text,
                path,
                data,
            }),
            Ok(Err(why)) => Err(Outcome::Withheld(why)),
            Err(error) if error.code != ErrorCode::NotFound => Err(Outcome::Postponed(error.error)),
            Err(_) if is_direct => Err(Outcome::Withheld(
                "The recipient cannot read it, or it was deleted",
            )),
            Err(_) => Err(Outcome::Withheld("It is not open work, or it was deleted")),
        }
    }

    async fn addressed_content(&self) -> ApiResult<Result<(String, Content), &'static str>> {
        let db = &self.service.pool;
        let recipient = self.recipient_user_id.as_deref();
        let address = match recipient {
            Some(user_id) if self.kind == MessageKind::LinkCode => {
                return self.link_code(user_id).await;
            }
            Some(user_id) => {
                let known = sqlx::query_scalar!(
                    "SELECT address FROM known_recipients WHERE receiver_id = $1 AND user_id = $2",
                    self.receiver_id,
                    user_id
                );
                known.fetch_optional(db).await?.flatten()
            }
            None => self.channel.clone(),
        };
        let Some(address) = address else {
            return Ok(Err("The recipient has left, or is no longer linked"));
        };
        let audience = self
            .service
            .audience(self.id, self.company_id, recipient.map(Into::into));
        let content = if self.kind == MessageKind::Digest {
            self.digest(&audience).await?
        } else {
            self.task(&audience).await?
        };
        Ok(content.map(|content| (address, content)))
    }

    async fn link_code(&self, user_id: &str) -> ApiResult<Result<(String, Content), &'static str>> {
        let Some((address, code)) =
            identities::new_code(&self.service.pool, self.receiver_id, user_id).await?
        else {
            return Ok(Err("The code is no longer wanted"));
        };
        let text = format!(
            "Your Foldback link code is {code}. Enter it on your account page, and give it to nobody. If you did not ask for it, ignore it."
        );
        Ok(Ok((address, (text, None, json!({ "code": code })))))
    }

    async fn task(&self, audience: &Caller) -> ApiResult<Result<Content, &'static str>> {
        let issue = audience
            .issue(&self.issue_id.unwrap_or_default().into())
            .await?;
        let path = Some(format!("/issues/{}", issue.identifier));
        if self.is_about_private_work(&issue).await? {
            let text = format!(
                "{} is private. Open it to read what was sent to you.",
                issue.identifier
            );
            let data = json!({ "issue": { "id": issue.id, "identifier": issue.identifier } });
            return Ok(Ok((text, path, data)));
        }
        let heading = format!("{} {}", issue.identifier, issue.title);
        let mut data = json!({ "issue": *issue });
        let standing = format!(
            "{} · {} priority",
            issue.status.label(),
            issue.priority.label()
        );
        let text = if let Some(id) = self.comment_id {
            let comment = issues::find_comment(audience.pool(), &issue, id).await?;
            if comment.deleted_at.is_some() {
                return Ok(Err("The comment was deleted"));
            }
            let author = sqlx::query_scalar!(
                "SELECT name FROM users WHERE id = $1 UNION ALL SELECT name FROM agents WHERE id = $2",
                comment.author_user_id,
                comment.author_agent_id
            );
            let author = author
                .fetch_optional(audience.pool())
                .await?
                .flatten()
                .unwrap_or("Foldback".into());
            data["comment"] = json!(comment);
            format!("{author} commented on {heading}\n{}", comment.body)
        } else if let Some(id) = self.run_id {
            let run = audience.run(id).await?.into_inner();
            let output = run
                .content
                .iter()
                .flat_map(|run| [&run.error, &run.stdout_excerpt])
                .flatten()
                .map(|text| text.trim());
            data["run"] = json!(run);
            format!(
                "{}'s run on {heading}: {}\n{}",
                run.agent_name,
                run.status.label(),
                Vec::from_iter(output).join("\n")
            )
        } else if self.kind == MessageKind::IssueUpdated {
            format!("Changed: {heading}\n{standing}")
        } else {
            let lead = if self.kind == MessageKind::IssueCreated {
                "New: "
            } else {
                ""
            };
            format!(
                "{lead}{heading}\n{standing}\n{}",
                issue.description.as_deref().unwrap_or_default()
            )
        };
        Ok(Ok((text.trim().into(), path, data)))
    }

    /// A direct message about it holds no text, because whoever runs the receiver reads it too.
    async fn is_about_private_work(&self, issue: &Issue) -> ApiResult<bool> {
        if self.recipient_user_id.is_none() {
            return Ok(false);
        }
        let run_is_private = sqlx::query_scalar!(
            r#"SELECT visibility_of($1) = 'private' AS "private!""#,
            self.run_id
        );
        Ok(issue.visibility.is_private() || run_is_private.fetch_one(&self.service.pool).await?)
    }

    async fn digest(&self, audience: &Caller) -> ApiResult<Result<Content, &'static str>> {
        let since = self.since.unwrap_or(self.created_at);
        let query = IssueQuery {
            company_id: self.company_id,
            updated_since: Some(Moment(since)),
            sort_field: Some(IssueSort::Updated),
            limit: Some(Limit::clamped(DIGEST_TASKS)),
            ..IssueQuery::default()
        };
        let count = issues::count_issues(audience, query.clone()).await?.count;
        let tasks = issues::list_issues(audience, query).await?.items;
        if tasks.is_empty() {
            return Ok(Err("No open task has changed"));
        }
        let lines: Vec<_> = tasks
            .iter()
            .map(|task| {
                format!(
                    "• {} {} ({})",
                    task.identifier,
                    task.title,
                    task.status.label()
                )
            })
            .collect();
        let text = format!(
            "Tasks changed since {}: {count}\n{}",
            since.format("%-d %B, %H:%M UTC"),
            lines.join("\n")
        );
        Ok(Ok((
            text,
            None,
            json!({ "since": since, "count": count, "issues": tasks }),
        )))
    }
}
