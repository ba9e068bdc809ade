//! Confirmations and questions on a task. Each is as readable as its task, and is settled once.

use foldback_model::InteractionStatus::{Accepted, Answered, Cancelled, Pending, Rejected};
use foldback_model::{
    ApiError, ApiResult, Choice, ContinuationPolicy, CreateInteraction, ErrorCode, Interaction,
    InteractionKind, InteractionStatus, IssueRef, ListOnIssue, Note, ResolverPolicy,
    RespondToInteraction, SettleInteraction,
};
use serde_json::{Value, json};
use uuid::Uuid;

use super::questions;
use crate::access::{Change, Lock, Need, ReadableIssue};
use crate::idempotency::{self, Claim};
use crate::paging::{Age, Window};
use crate::runs::wakes;
use crate::{Caller, Created, Page};

pub async fn create_interaction(
    caller: &Caller,
    input: CreateInteraction,
) -> ApiResult<Created<Interaction>> {
    questions::check_payload(input.kind, &input.payload)?;
    let (mut change, issue) = caller.change_issue(&input.id, Lock::Shared).await?;
    let id = match idempotency::claim(
        &mut change.tx,
        caller,
        ("interaction", issue.id),
        &input.idempotency_key,
        &input,
    )
    .await?
    {
        Claim::New(id) => id,
        Claim::Replay(id) => return find(&mut change, &issue, id).await.map(Created::earlier),
    };
    let interaction = sqlx::query_as!(
        Interaction,
        "INSERT INTO interactions (id, company_id, issue_id, kind, title, summary, payload, continuation_policy,
             resolver_policy, created_by_user_id, created_by_agent_id)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) RETURNING *",
        id,
        issue.company_id,
        issue.id,
        input.kind,
        input.title.as_deref(),
        input.summary.as_ref().and_then(Note::content),
        Value::Object(input.payload),
        input.continuation_policy.unwrap_or(ContinuationPolicy::WakeAssignee),
        input.resolver_policy.unwrap_or(ResolverPolicy::HumanOnly),
        change.member.person_id(),
        change.member.agent_id(),
    )
    .fetch_one(&mut *change.tx)
    .await?;
    change.audit(
        "issue.interaction_created",
        issue.id,
        json!({ "interactionId": id }),
    );
    change.commit().await?;
    Ok(Created::fresh(interaction))
}

pub async fn list_interactions(
    caller: &Caller,
    input: ListOnIssue,
) -> ApiResult<Page<Interaction>> {
    let issue = caller.issue(&input.id).await?;
    let window = Window::newest(input.limit, input.offset, &input.cursor)?;
    let interactions = sqlx::query_as!(
        Interaction,
        "SELECT * FROM interactions WHERE issue_id = $1 AND (created_at, id) < ($2, $3)
         ORDER BY created_at DESC, id DESC LIMIT $4 OFFSET $5",
        issue.id,
        window.after.time(),
        window.after.id(),
        window.fetch,
        window.offset,
    );
    window
        .bounded_page(interactions.fetch(caller.pool()), |row| {
            Age::new(row.created_at, row.id)
        })
        .await
}

pub async fn accept_interaction(
    caller: &Caller,
    input: SettleInteraction,
) -> ApiResult<Interaction> {
    settle_with_reason(caller, input, Accepted).await
}

pub async fn reject_interaction(
    caller: &Caller,
    input: SettleInteraction,
) -> ApiResult<Interaction> {
    settle_with_reason(caller, input, Rejected).await
}

pub async fn cancel_interaction(
    caller: &Caller,
    input: SettleInteraction,
) -> ApiResult<Interaction> {
    settle_with_reason(caller, input, Cancelled).await
}

async fn settle_with_reason(
    caller: &Caller,
    input: SettleInteraction,
    outcome: InteractionStatus,
) -> ApiResult<Interaction> {
    let result = json!({ "version": 1, "outcome": outcome, "reason": input.reason.as_ref().and_then(Note::content) });
    settle(caller, (&input.id, input.interaction_id), outcome, |_| {
        Ok(result)
    })
    .await
}

pub async fn respond_to_interaction(
    caller: &Caller,
    input: RespondToInteraction,
) -> ApiResult<Interaction> {
    settle(
        caller,
        (&input.id, input.interaction_id),
        Answered,
        |interaction| {
            questions::check_answers(&interaction.questions(), &input.answers)?;
            let mut result = json!({ "version": 1, "answers": input.answers });
            if let Some(summary) = &input.summary_markdown {
                result["summaryMarkdown"] = json!(summary);
            }
            Ok(result)
        },
    )
    .await
}

async fn settle(
    caller: &Caller,
    (task, id): (&IssueRef, Uuid),
    outcome: InteractionStatus,
    result: impl FnOnce(&Interaction) -> ApiResult<Value>,
) -> ApiResult<Interaction> {
    let (mut change, issue) = caller.change_issue(task, Lock::Shared).await?;
    let interaction = find(&mut change, &issue, id).await?;
    let is_author = interaction.author() == Some(change.member.subject());
    match interaction.resolver_policy {
        _ if outcome == Cancelled && is_author => {}
        _ if outcome == Cancelled => change.member.require(Need::Board)?,
        ResolverPolicy::HumanOnly => change.member.require(Need::Board)?,
        ResolverPolicy::NotCreator if is_author => {
            return Err(ErrorCode::Forbidden.because("Its author may not answer this"));
        }
        ResolverPolicy::NotCreator | ResolverPolicy::Anyone => {}
    }
    if interaction.status != Pending {
        let problem = format!(
            "This interaction is {} already",
            interaction.status.label().to_lowercase()
        );
        return Err(ErrorCode::InteractionAlreadyResolved.because(problem));
    }
    if let (InteractionKind::RequestConfirmation, Answered)
    | (InteractionKind::AskUserQuestions, Accepted) = (interaction.kind, outcome)
    {
        return Err(ErrorCode::Unsupported
            .because("A confirmation takes accept, and questions take respond"));
    }
    let settled = sqlx::query_as!(
        Interaction,
        "UPDATE interactions SET status = $2, result = $3, resolved_by_user_id = $4, resolved_by_agent_id = $5, resolved_at = now()
         WHERE id = $1 RETURNING *",
        id,
        outcome,
        result(&interaction)?,
        change.member.person_id(),
        change.member.agent_id(),
    )
    .fetch_one(&mut *change.tx)
    .await?;
    let wakes_assignee = match interaction.continuation_policy {
        ContinuationPolicy::None => false,
        ContinuationPolicy::WakeAssignee => outcome != Cancelled,
        ContinuationPolicy::WakeAssigneeOnAccept => matches!(outcome, Accepted | Answered),
    };
    if wakes_assignee {
        wakes::answered(&mut change, &issue, id).await?;
    }
    change.audit(
        "issue.interaction_resolved",
        issue.id,
        json!({ "interactionId": id, "status": outcome }),
    );
    change.commit().await?;
    Ok(settled)
}

async fn find(change: &mut Change, issue: &ReadableIssue, id: Uuid) -> ApiResult<Interaction> {
    let query = sqlx::query_as!(
        Interaction,
        "SELECT * FROM interactions WHERE issue_id = $1 AND id = $2",
        issue.id,
        id
    );
    query
        .fetch_optional(&mut *change.tx)
        .await?
        .ok_or_else(|| ApiError::not_found("Interaction"))
}
