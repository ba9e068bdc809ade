//! What the server writes on a task in the name of a run's engine: its answer, and its requests for permission.

use foldback_model::issues::{
    AddComment, ContinuationPolicy, CreateInteraction, InteractionKind, InteractionStatus,
    ResolverPolicy,
};
use foldback_model::{
    ApiError, ApiResult, Event, InteractionId, IssueId, IssueState, JsonObject, first_chars,
};

use super::Claimed;
use crate::domains::issues;
use crate::kernel::{Actor, Lock, Transaction};

const MAX_COMMENT_CHARS: usize = 200_000;
const MAX_PROMPT_CHARS: usize = 19_000;

/// A request for permission that waits on the run's task.
pub struct PermissionQuestion {
    id: InteractionId,
    issue_id: IssueId,
    issue: IssueState,
}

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
        let body = first_chars(answer, MAX_COMMENT_CHARS).parse();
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

    /// Asks the people on the task. None if the run has no task.
    pub async fn ask_permission(&self, action: &str) -> ApiResult<Option<PermissionQuestion>> {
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
                ("runId".to_owned(), self.id.to_string().into()),
            ]),
            title: "May I use this tool?".parse().ok(),
            summary: None,
            // The run is still there to take the answer.
            continuation_policy: Some(ContinuationPolicy::None),
            resolver_policy: Some(ResolverPolicy::HumanOnly),
            idempotency_key: None,
        };
        let caller = self.caller().await?;
        let issue = caller.issue(&question.id).await?;
        let asked = issues::create_interaction(&caller, question).await?;
        Ok(Some(PermissionQuestion {
            id: asked.value.id,
            issue_id,
            issue: IssueState::from(&*issue),
        }))
    }

    /// None while nobody has answered.
    pub async fn is_permitted(&self, question: &PermissionQuestion) -> ApiResult<Option<bool>> {
        let status = sqlx::query_scalar!(
            "SELECT status FROM interactions WHERE id = $1",
            question.id as _
        )
        .fetch_optional(&self.service.pool)
        .await?;
        Ok(match status {
            Some(InteractionStatus::Pending) => None,
            other => Some(other == Some(InteractionStatus::Accepted)),
        })
    }

    /// For a question that nobody waits for any more. The run may have ended, so this does not use its token.
    pub async fn withdraw(&self, question: &PermissionQuestion) -> ApiResult<()> {
        let mut tx = Transaction::locked(&self.service, self.company_id, Lock::Shared).await?;
        let withdrawn = sqlx::query!(
            r#"UPDATE interactions
               SET status = 'cancelled', resolved_by_agent_id = $2, resolved_at = now(),
                   result = '{"version": 1, "outcome": "cancelled", "reason": "The run has ended"}'
               WHERE id = $1 AND status = 'pending'"#,
            question.id as _,
            self.agent_id as _,
        )
        .execute(&mut *tx)
        .await?;
        if withdrawn.rows_affected() == 0 {
            return tx.discard().await;
        }
        let event = Event::InteractionResolved {
            id: question.issue_id,
            interaction_id: question.id,
            status: InteractionStatus::Cancelled,
            issue: question.issue,
            wakes_assignee: false,
        };
        let actor = Actor::Agent(self.agent_id, self.user_id.clone());
        tx.emit(self.company_id, actor, event);
        tx.commit().await
    }
}
