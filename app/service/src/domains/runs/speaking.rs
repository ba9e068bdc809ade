//! What the server writes on a task in the name of a run's engine: its answer, and its requests for permission.

use foldback_model::issues::{
    AddComment, ContinuationPolicy, CreateInteraction, InteractionKind, InteractionStatus,
    ResolverPolicy,
};
use foldback_model::{ApiError, ApiResult, InteractionId, JsonObject, first_chars};

use super::Claimed;
use crate::domains::issues;

const MAX_PROMPT_CHARS: usize = 19_000;

impl Claimed {
    /// Posts the final answer, unless the run has no task or has commented on it.
    pub async fn comment_if_silent(&self, answer: &str) -> ApiResult<()> {
        let Some(issue_id) = self.issue_id else {
            return Ok(());
        };
        let has_commented = sqlx::query_scalar!(
            r#"SELECT EXISTS (SELECT FROM issue_comments WHERE issue_id = $1 AND created_by_run_id = $2) AS "found!""#,
            issue_id as _,
            self.id as _,
        )
        .fetch_one(&self.service.pool)
        .await?;
        if has_commented {
            return Ok(());
        }
        let body = answer.parse();
        let comment = AddComment {
            id: issue_id.into(),
            body: body.map_err(|problem| ApiError::invalid("body", problem))?,
            reopen: None,
            attachment_ids: None,
            idempotency_key: None,
        };
        issues::add_comment(&self.caller().await?, comment).await?;
        Ok(())
    }

    /// Asks the people on the task. The question ends with the run. None if the run has no task.
    pub async fn ask_permission(&self, action: &str) -> ApiResult<Option<InteractionId>> {
        let Some(issue_id) = self.issue_id else {
            return Ok(None);
        };
        let mut prompt = first_chars(action, MAX_PROMPT_CHARS).to_owned();
        if prompt.len() < action.len() {
            prompt += "\n\nThe request is longer than this, and you would allow the rest too.";
        }
        let question = CreateInteraction {
            id: issue_id.into(),
            kind: InteractionKind::RequestConfirmation,
            payload: JsonObject::from_iter([
                ("prompt".to_owned(), prompt.into()),
                ("permissionForRunId".to_owned(), self.id.to_string().into()),
            ]),
            title: "May I use this tool?".parse().ok(),
            summary: None,
            // The run is still there to take the answer.
            continuation_policy: Some(ContinuationPolicy::None),
            resolver_policy: Some(ResolverPolicy::HumanOnly),
            idempotency_key: None,
        };
        let asked = issues::create_interaction(&self.caller().await?, question).await?;
        Ok(Some(asked.value.id))
    }

    /// None while nobody has answered.
    pub async fn is_permitted(&self, question_id: InteractionId) -> ApiResult<Option<bool>> {
        let status = sqlx::query_scalar!(
            "SELECT status FROM interactions WHERE id = $1",
            question_id as _
        )
        .fetch_optional(&self.service.pool)
        .await?;
        Ok(match status {
            Some(InteractionStatus::Pending) => None,
            other => Some(other == Some(InteractionStatus::Accepted)),
        })
    }
}
