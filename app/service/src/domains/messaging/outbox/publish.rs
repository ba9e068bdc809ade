//! Sending a task, a comment or a run's output by hand.

use std::collections::BTreeSet;

use foldback_model::messaging::{Delivery, MessageKind, Publish};
use foldback_model::{ApiError, ApiResult, ErrorCode, Event, ReceiverId};
use uuid::Uuid;

use super::deliveries;
use crate::domains::issues;
use crate::domains::messaging::receivers;
use crate::kernel::idempotency::{self, Claim};
use crate::kernel::{Caller, Change, Lock, ReadableIssue};

const MAX_RECIPIENTS: usize = 100;

struct Destination {
    receiver_id: ReceiverId,
    /// One for each message. A message to a channel has no recipient.
    recipients: Vec<Option<String>>,
}

pub async fn publish(caller: &Caller, input: Publish) -> ApiResult<Vec<Delivery>> {
    let (mut change, issue) = caller.change_issue(&input.id, Lock::Shared).await?;
    let kind = message_kind(&mut change, &issue, &input).await?;
    let destination = destination(&mut change, &input).await?;
    let scope = ("publication", Some(issue.id.uuid()));
    let claim = idempotency::claim::<Uuid>(
        &mut change.tx,
        caller,
        scope,
        &input.idempotency_key,
        &input,
    )
    .await?;
    let (Claim::New(publication_id) | Claim::Replay(publication_id)) = claim;

    // A retry finds its messages there already, and queues none.
    let queued = sqlx::query!(
        "INSERT INTO deliveries
             (company_id, receiver_id, channel_id, recipient_user_id, kind, issue_id, comment_id, run_id,
              publication_id)
         SELECT $1, $2, $3, recipient, $5, $6, $7, $8, $9 FROM unnest($4::text[]) recipient
         WHERE NOT EXISTS (SELECT FROM deliveries WHERE issue_id = $6 AND publication_id = $9)",
        issue.company_id as _,
        destination.receiver_id as _,
        input.channel_id as _,
        &destination.recipients as _,
        kind,
        issue.id as _,
        input.comment_id as _,
        input.run_id as _,
        publication_id,
    )
    .execute(&mut *change.tx)
    .await?;
    let deliveries = deliveries::of_publication(&mut change, issue.id, publication_id).await?;
    if queued.rows_affected() == 0 {
        change.discard().await?;
        return Ok(deliveries);
    }

    change.emit(Event::IssueSent {
        id: issue.id,
        receiver_id: destination.receiver_id,
        channel_id: input.channel_id,
        recipient_user_ids: input
            .recipient_user_ids
            .iter()
            .map(ToString::to_string)
            .collect(),
    });
    change.commit().await?;
    Ok(deliveries)
}

/// Also checks that the comment or the run belongs to the task, and that the caller can read it.
async fn message_kind(
    change: &mut Change,
    issue: &ReadableIssue,
    input: &Publish,
) -> ApiResult<MessageKind> {
    match (input.comment_id, input.run_id) {
        (None, None) => Ok(MessageKind::IssueSent),
        (Some(comment_id), None) => {
            issues::find_comment(&mut *change.tx, issue, comment_id).await?;
            Ok(MessageKind::CommentAdded)
        }
        (None, Some(run_id)) => {
            let run = change.member.run(&mut *change.tx, run_id).await?;
            let run_issue_id = run.content.as_ref().and_then(|content| content.issue_id);
            if run_issue_id != Some(issue.id) || run.status.is_live() {
                return Err(
                    ErrorCode::Unsupported.because("runId must name a finished run of this task")
                );
            }
            Ok(MessageKind::RunFinished)
        }
        (Some(_), Some(_)) => Err(ApiError::invalid(
            "runId",
            "cannot be sent together with commentId",
        )),
    }
}

async fn destination(change: &mut Change, input: &Publish) -> ApiResult<Destination> {
    let people = BTreeSet::from_iter(input.recipient_user_ids.iter().map(ToString::to_string));
    let noun = match (input.channel_id, input.receiver_id, people.len()) {
        (Some(_), None, 0) => "Channel",
        (None, Some(_), 1..=MAX_RECIPIENTS) => "Receiver",
        _ => {
            let problem = format!(
                "is needed, or else receiverId with 1 to {MAX_RECIPIENTS} recipientUserIds"
            );
            return Err(ApiError::invalid("channelId", problem));
        }
    };
    let receiver = sqlx::query!(
        r#"SELECT id, enabled,
               ARRAY(SELECT user_id FROM known_recipients WHERE receiver_id = r.id) AS "linked_user_ids!"
           FROM receivers r
           WHERE company_id = $1 AND plugin_id IS NULL
               AND id = coalesce($2, (SELECT receiver_id FROM channels WHERE id = $3))"#,
        change.company_id() as _,
        input.receiver_id as _,
        input.channel_id as _,
    )
    .fetch_optional(&mut *change.tx)
    .await?
    .ok_or_else(|| ApiError::not_found(noun))?;
    if !receiver.enabled {
        return Err(receivers::disabled());
    }
    if let Some(stranger) = people
        .iter()
        .find(|id| !receiver.linked_user_ids.contains(id))
    {
        let problem =
            format!("{stranger} is not a member who has linked an identity with this receiver");
        return Err(ErrorCode::NotLinked.because(problem));
    }

    let recipients = if people.is_empty() {
        vec![None]
    } else {
        people.into_iter().map(Some).collect()
    };
    Ok(Destination {
        receiver_id: receiver.id,
        recipients,
    })
}
