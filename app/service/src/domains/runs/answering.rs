//! In a conversation, what a program prints or a service replies is its answer, unless it has written a comment.

use foldback_model::issues::AddComment;
use foldback_model::runs::{RunEventKind, RunStatus};
use foldback_model::{ApiError, ApiResult, ErrorCode, RunId, first_chars};
use serde_json::{Value, json};

use super::plain_text::plain;
use super::{Claimed, Ending, Launch};
use crate::domains::issues;
use crate::kernel::Caller;

const MAX_ANSWER_CHARS: usize = 100_000;

impl Claimed {
    /// `stdout` is masked already. An engine posts its own answer, and on any task.
    pub(super) async fn answer_with_output(&self, ending: &Ending, stdout: &str) {
        let is_engine = matches!(self.launch, Ok(Launch::Acp(_)));
        let has_answered = ending.status == RunStatus::Succeeded && !stdout.trim().is_empty();
        if is_engine || !has_answered || self.issue_id.is_none() {
            return;
        }
        let posting = async { post_answer(&self.caller().await?, self.id, stdout).await };
        // The token of a run that was ended from elsewhere is refused.
        if let Err(error) = self.service.in_time(Box::pin(posting)).await
            && error.code != ErrorCode::Unauthenticated
        {
            let warning = format!("The answer could not be posted: {error}");
            let _ = self.note(RunEventKind::Warning, &warning, json!({})).await;
        }
    }
}

/// `caller` is the run itself, and `output` is masked already. It does nothing on a task that is no conversation.
pub(super) async fn post_answer(caller: &Caller, run_id: RunId, output: &str) -> ApiResult<()> {
    let Some(issue_id) = caller.current_issue() else {
        return Ok(());
    };
    let task = match caller.issue(&issue_id.into()).await {
        Ok(task) if task.is_conversation => task,
        Err(error) if error.code != ErrorCode::NotFound => return Err(error),
        _ => return Ok(()),
    };
    let has_commented = sqlx::query_scalar!(
        r#"SELECT EXISTS (SELECT FROM issue_comments WHERE issue_id = $1 AND created_by_run_id = $2) AS "found!""#,
        task.id as _,
        run_id as _,
    )
    .fetch_one(caller.pool())
    .await?;
    let answer = answer_in(output);
    if has_commented || answer.is_empty() {
        return Ok(());
    }
    let body = answer.parse();
    let comment = AddComment {
        id: task.id.into(),
        body: body.map_err(|problem: String| ApiError::invalid("body", problem))?,
        reopen: None,
        attachment_ids: None,
        idempotency_key: None,
    };
    Box::pin(issues::add_comment(caller, comment)).await?;
    Ok(())
}

/// The `summary` of a JSON object that has one, or else all of the output.
fn answer_in(output: &str) -> String {
    let reply = serde_json::from_str::<Value>(output).unwrap_or_default();
    let text = plain(reply["summary"].as_str().unwrap_or(output));
    let text = text.trim();
    let start = first_chars(text, MAX_ANSWER_CHARS);
    if start.len() < text.len() {
        return format!("{start}\n\nThe answer is cut here. The run's page has the rest.");
    }
    text.to_owned()
}
