//! One firing: it makes a task, joins an unfinished one, or is skipped. The routine's row is locked throughout.

use foldback_model::issues::{CreateIssue, IssueStatus, Visibility};
use foldback_model::routines::{ConcurrencyPolicy, FiringSource, FiringStatus};
use foldback_model::{
    ApiError, ApiResult, CommentFacts, CommentId, ErrorCode, Event, FiringId, IssueId, IssueState,
    Patch, Time, TriggerId,
};
use sqlx::PgConnection;

use super::record::Record;
use crate::domains::issues::{create_for_routine, store};
use crate::kernel::{Change, PartLock};

/// Why a routine fires.
pub(super) struct Occasion {
    pub id: FiringId,
    pub source: FiringSource,
    pub trigger_id: Option<TriggerId>,
    pub scheduled_for: Option<Time>,
    /// Quoted already.
    pub payload: Option<String>,
    /// The task of the run that fires it.
    pub handoff_id: Option<IssueId>,
    /// By these, a webhook that is sent again is known.
    pub delivery_digest: Option<Vec<u8>>,
    pub signature_digest: Option<Vec<u8>>,
}

impl Occasion {
    pub fn new(source: FiringSource, trigger_id: Option<TriggerId>) -> Self {
        Self {
            id: FiringId::random(),
            source,
            trigger_id,
            scheduled_for: None,
            payload: None,
            handoff_id: None,
            delivery_digest: None,
            signature_digest: None,
        }
    }
}

/// What came of a firing.
pub(super) struct Outcome {
    pub status: FiringStatus,
    pub issue_id: Option<IssueId>,
    /// The firing that made that task, if this one did not.
    pub joined_id: Option<FiringId>,
    pub reason: Option<String>,
}

impl Outcome {
    pub fn without_task(status: FiringStatus, reason: impl Into<String>) -> Self {
        Self {
            status,
            issue_id: None,
            joined_id: None,
            reason: Some(reason.into()),
        }
    }
}

/// The change's member can read the routine. An error below 500 says why it cannot make its task.
pub(super) async fn fire(
    change: &mut Change,
    routine: &Record,
    occasion: &Occasion,
) -> ApiResult<()> {
    let outcome = match join_unfinished(change, routine, occasion).await? {
        Some(outcome) => outcome,
        None => make_task(change, routine, occasion).await?,
    };
    let user_id = change.member.user_id().to_owned();
    note(&mut change.tx, routine, occasion, &user_id, &outcome).await?;
    change.emit(Event::RoutineFired {
        id: routine.id,
        firing_id: occasion.id,
    });
    Ok(())
}

/// None if a new task is called for.
async fn join_unfinished(
    change: &mut Change,
    routine: &Record,
    occasion: &Occasion,
) -> ApiResult<Option<Outcome>> {
    let status = match routine.concurrency_policy {
        ConcurrencyPolicy::AlwaysEnqueue => return Ok(None),
        ConcurrencyPolicy::CoalesceIfActive => FiringStatus::Coalesced,
        ConcurrencyPolicy::SkipIfActive => FiringStatus::Skipped,
    };
    let earlier = sqlx::query!(
        r#"SELECT firing_id AS "firing_id!: FiringId", issue_id AS "issue_id!: IssueId"
           FROM (SELECT * FROM unfinished_tasks_of_routine($1, $2) ORDER BY fired_at DESC OFFSET 0) task
           WHERE has_readers_of_routine(($1).company_id, $2, scopes) LIMIT 1"#,
        change.member.reader() as _,
        routine.id as _,
    )
    .fetch_optional(&mut *change.tx)
    .await?;
    let Some(earlier) = earlier else {
        return Ok(None);
    };

    // It may be closed at this moment, and then nobody would see the payload.
    change.tx.take(PartLock::Task(earlier.issue_id)).await?;
    let task = change.issue(&earlier.issue_id.into()).await?;
    if task.status.is_closed() {
        return Ok(None);
    }
    if status == FiringStatus::Coalesced
        && let Some(payload) = &occasion.payload
    {
        // Unlike a person's comment, it is not searched for mentions and files.
        let comment_id = CommentId::random();
        store::contents::add_comment(change, &task, comment_id, payload, true).await?;
        change.emit(Event::TextWritten {
            issue_id: task.id,
            source_id: comment_id.uuid(),
            texts: vec![payload.clone()],
        });
        change.emit(Event::CommentAdded {
            id: task.id,
            comment_id,
            facts: CommentFacts {
                issue: IssueState::from(&*task),
                reopened: false,
                mentioned_agent_ids: Vec::new(),
            },
        });
    }
    Ok(Some(Outcome {
        status,
        issue_id: Some(task.id),
        joined_id: Some(earlier.firing_id),
        reason: None,
    }))
}

async fn make_task(
    change: &mut Change,
    routine: &Record,
    occasion: &Occasion,
) -> ApiResult<Outcome> {
    let parts = routine.description.iter().chain(&occasion.payload);
    let description = Vec::from_iter(parts.map(String::as_str)).join("\n\n");
    let title = routine.title.parse().map_err(ApiError::internal)?;
    let input = CreateIssue {
        description: Some(description.parse().map_err(ApiError::internal)?),
        status: Some(IssueStatus::Todo),
        priority: Some(routine.priority),
        // Not `open`, which would let a private run's task be open.
        visibility: routine
            .visibility
            .is_private()
            .then_some(Visibility::Private),
        parent_id: routine.parent_issue_id.map(Into::into),
        project_id: routine.project_id.map_or(Patch::Keep, Patch::Set),
        goal_id: routine.goal_id.map_or(Patch::Keep, Patch::Set),
        assignee_agent_id: routine.assignee_agent_id,
        ..CreateIssue::titled(routine.company_id, title)
    };
    let created = create_for_routine(change, routine.id, occasion.handoff_id, &input).await;
    Ok(Outcome {
        status: FiringStatus::IssueCreated,
        issue_id: Some(created.map_err(in_words_of_a_routine)?.id),
        joined_id: None,
        reason: None,
    })
}

/// Whoever can read a routine can read all that it names, so what is not found has been deleted.
fn in_words_of_a_routine(error: ApiError) -> ApiError {
    let cause = if error == ApiError::not_found("Task") {
        "The routine's parent task has been deleted"
    } else if error == ApiError::not_found("Project") {
        "The routine's project has been deleted"
    } else if error.code == ErrorCode::NotAMember {
        "The routine's agent has been terminated or deleted, or is not approved yet"
    } else {
        return error;
    };
    ErrorCode::FiringFailed.because(cause)
}

/// Records the firing. A failure does not use up a webhook's delivery id, so it can be sent again.
pub(super) async fn note(
    db: &mut PgConnection,
    routine: &Record,
    occasion: &Occasion,
    user_id: &str,
    outcome: &Outcome,
) -> ApiResult<()> {
    sqlx::query_file!(
        "src/domains/routines/note_firing.sql",
        occasion.id as _,
        routine.company_id as _,
        routine.id as _,
        occasion.trigger_id as _,
        occasion.source as _,
        occasion.scheduled_for,
        user_id,
        outcome.status as _,
        outcome.issue_id as _,
        outcome.joined_id as _,
        outcome.reason,
        occasion.delivery_digest,
        occasion.signature_digest,
    )
    .execute(db)
    .await?;
    Ok(())
}
