//! Confirmations and questions on a task. Each is as readable as its task, and is settled once.

use foldback_model::issues::InteractionStatus::{
    self, Accepted, Answered, Cancelled, Pending, Rejected,
};
use foldback_model::issues::{
    ContinuationPolicy, CreateInteraction, Interaction, InteractionKind, ListOnIssue,
    ResolverPolicy, RespondToInteraction, SettleInteraction,
};
use foldback_model::{
    ApiError, ApiResult, Choice, ErrorCode, Event, InteractionId, IssueRef, IssueState, Note,
};
use serde_json::{Value, json};

use super::questions;
use crate::kernel::idempotency::{self, Claim};
use crate::kernel::paging::{Age, Window};
use crate::kernel::{Caller, Change, Created, Lock, Member, Page, Permission, ReadableIssue};

pub async fn create_interaction(
    caller: &Caller,
    input: CreateInteraction,
) -> ApiResult<Created<Interaction>> {
    questions::check_payload(input.kind, &input.payload)?;
    let (mut change, issue) = caller.change_issue(&input.id, Lock::Shared).await?;
    let scope = ("interaction", Some(issue.id.uuid()));
    let claim = idempotency::claim(
        &mut change.tx,
        caller,
        scope,
        &input.idempotency_key,
        &input,
    )
    .await?;
    let id = match claim {
        Claim::New(id) => id,
        Claim::Replay(id) => {
            let earlier = find(&mut change, &issue, id).await?;
            change.discard().await?;
            return Ok(Created::earlier(earlier));
        }
    };
    let interaction = sqlx::query_as!(
        Interaction,
        "INSERT INTO interactions (id, company_id, issue_id, kind, title, summary, payload, continuation_policy,
             resolver_policy, created_by_user_id, created_by_agent_id)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) RETURNING *",
        id as _,
        issue.company_id as _,
        issue.id as _,
        input.kind,
        input.title.as_deref(),
        input.summary.as_ref().and_then(Note::content),
        Value::Object(input.payload),
        input.continuation_policy.unwrap_or(ContinuationPolicy::WakeAssignee),
        input.resolver_policy.unwrap_or(ResolverPolicy::HumanOnly),
        change.member.person_id(),
        change.member.agent_id() as _,
    )
    .fetch_one(&mut *change.tx)
    .await?;
    change.emit(Event::InteractionCreated {
        id: issue.id,
        interaction_id: id,
    });
    change.commit().await?;
    Ok(Created::fresh(interaction))
}

pub async fn list_interactions(
    caller: &Caller,
    input: ListOnIssue,
) -> ApiResult<Page<Interaction>> {
    let issue = caller.issue(&input.id).await?;
    let window = Window::newest(input.limit, input.offset, &input.cursor)?;
    let query = sqlx::query_as!(
        Interaction,
        "SELECT * FROM interactions WHERE issue_id = $1 AND (created_at, id) < ($2, $3)
         ORDER BY created_at DESC, id DESC LIMIT $4 OFFSET $5",
        issue.id as _,
        window.after.time(),
        window.after.id(),
        window.fetch,
        window.offset,
    );
    let interactions = query.fetch(caller.pool());
    window
        .bounded_page(interactions, |row| Age::new(row.created_at, row.id))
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
    let settling = Settling::begin(caller, &input.id, input.interaction_id, outcome).await?;
    let reason = input.reason.as_ref().and_then(Note::content);
    let result = json!({ "version": 1, "outcome": outcome, "reason": reason });
    settling.commit(result).await
}

pub async fn respond_to_interaction(
    caller: &Caller,
    input: RespondToInteraction,
) -> ApiResult<Interaction> {
    let settling = Settling::begin(caller, &input.id, input.interaction_id, Answered).await?;
    questions::check_answers(&settling.interaction.questions(), &input.answers)?;
    let mut result = json!({ "version": 1, "answers": input.answers });
    if let Some(summary) = &input.summary_markdown {
        result["summaryMarkdown"] = json!(summary);
    }
    settling.commit(result).await
}

/// A pending interaction that the caller may give this outcome.
struct Settling {
    change: Change,
    issue: ReadableIssue,
    interaction: Interaction,
    outcome: InteractionStatus,
}

impl Settling {
    async fn begin(
        caller: &Caller,
        task: &IssueRef,
        id: InteractionId,
        outcome: InteractionStatus,
    ) -> ApiResult<Self> {
        let (mut change, issue) = caller.change_issue(task, Lock::Shared).await?;
        let interaction = find(&mut change, &issue, id).await?;
        require_right_to_settle(&change.member, &interaction, outcome)?;
        require_possible(&interaction, outcome)?;
        Ok(Self {
            change,
            issue,
            interaction,
            outcome,
        })
    }

    async fn commit(mut self, result: Value) -> ApiResult<Interaction> {
        let settled = sqlx::query_as!(
            Interaction,
            "UPDATE interactions
             SET status = $2, result = $3, resolved_by_user_id = $4, resolved_by_agent_id = $5, resolved_at = now()
             WHERE id = $1 RETURNING *",
            self.interaction.id as _,
            self.outcome,
            result,
            self.change.member.person_id(),
            self.change.member.agent_id() as _,
        )
        .fetch_one(&mut *self.change.tx)
        .await?;
        let wakes_assignee = match settled.continuation_policy {
            ContinuationPolicy::None => false,
            ContinuationPolicy::WakeAssignee => self.outcome != Cancelled,
            ContinuationPolicy::WakeAssigneeOnAccept => matches!(self.outcome, Accepted | Answered),
        };
        self.change.emit(Event::InteractionResolved {
            id: self.issue.id,
            interaction_id: settled.id,
            status: self.outcome,
            issue: IssueState::from(&*self.issue),
            wakes_assignee,
        });
        self.change.commit().await?;
        Ok(settled)
    }
}

/// Its author, or any board member, may cancel an interaction. Its policy says who may answer it.
fn require_right_to_settle(
    member: &Member,
    interaction: &Interaction,
    outcome: InteractionStatus,
) -> ApiResult<()> {
    let is_author = interaction.author() == Some(member.subject());
    if outcome == Cancelled {
        return if is_author {
            Ok(())
        } else {
            member.require(Permission::Board)
        };
    }
    match interaction.resolver_policy {
        ResolverPolicy::HumanOnly => member.require(Permission::Board),
        ResolverPolicy::NotCreator if is_author => {
            Err(ErrorCode::Forbidden.because("Its author may not answer this"))
        }
        ResolverPolicy::NotCreator | ResolverPolicy::Anyone => Ok(()),
    }
}

fn require_possible(interaction: &Interaction, outcome: InteractionStatus) -> ApiResult<()> {
    if interaction.status != Pending {
        let status = interaction.status.label().to_lowercase();
        let problem = format!("This question is {status} already");
        return Err(ErrorCode::InteractionAlreadyResolved.because(problem));
    }
    let suits_its_kind = match interaction.kind {
        InteractionKind::RequestConfirmation => outcome != Answered,
        InteractionKind::AskUserQuestions => outcome != Accepted,
    };
    if !suits_its_kind {
        return Err(ErrorCode::Unsupported
            .because("A confirmation takes accept, and questions take respond"));
    }
    Ok(())
}

async fn find(
    change: &mut Change,
    issue: &ReadableIssue,
    id: InteractionId,
) -> ApiResult<Interaction> {
    let query = sqlx::query_as!(
        Interaction,
        "SELECT * FROM interactions WHERE issue_id = $1 AND id = $2",
        issue.id as _,
        id as _,
    );
    let found = query.fetch_optional(&mut *change.tx).await?;
    found.ok_or_else(|| ApiError::not_found("Interaction"))
}
