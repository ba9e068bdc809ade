//! Sending by hand, and the record of what was sent.

use std::collections::BTreeSet;

use foldback_model::{
    ApiError, ApiResult, Delivery, Done, ErrorCode, ListDeliveries, ListOnIssue, MessageKind,
    Publish, RecordPath,
};
use serde_json::json;
use sqlx::{Postgres, QueryBuilder};
use uuid::Uuid;

use crate::access::{Change, Lock, Member, Need, ReadableIssue};
use crate::idempotency::{self, Claim};
use crate::paging::{Age, Window};
use crate::{Caller, Page, issues};

const MAX_RECIPIENTS: usize = 100;

pub async fn publish(caller: &Caller, input: Publish) -> ApiResult<Vec<Delivery>> {
    let (mut change, issue) = caller.change_issue(&input.id, Lock::Shared).await?;
    let kind = kind(&mut change, &issue, &input).await?;
    let (receiver_id, recipients) = destination(&mut change, &input).await?;
    let (Claim::New(id) | Claim::Replay(id)) = idempotency::claim(
        &mut change.tx,
        caller,
        ("publication", issue.id),
        &input.idempotency_key,
        &input,
    )
    .await?;
    let queued = sqlx::query!(
        "INSERT INTO deliveries (company_id, receiver_id, channel_id, recipient_user_id, kind, issue_id, comment_id, run_id, publication_id)
         SELECT $1, $2, $3, recipient, $5, $6, $7, $8, $9 FROM unnest($4::text[]) recipient
         WHERE NOT EXISTS (SELECT FROM deliveries WHERE issue_id = $6 AND publication_id = $9)",
        issue.company_id,
        receiver_id,
        input.channel_id,
        &recipients as &[Option<String>],
        kind,
        issue.id,
        input.comment_id,
        input.run_id,
        id,
    );
    if queued.execute(&mut *change.tx).await?.rows_affected() > 0 {
        change.audit("issue.sent", issue.id, json!({ "receiverId": receiver_id, "channelId": input.channel_id, "recipientUserIds": input.recipient_user_ids }));
    }
    let mut query = select(&change.member);
    query
        .push(" AND d.issue_id = ")
        .push_bind(issue.id)
        .push(" AND publication_id = ")
        .push_bind(id)
        .push(" ORDER BY d.created_at");
    let deliveries = query.build_query_as().fetch_all(&mut *change.tx).await?;
    change.commit().await?;
    Ok(deliveries)
}

async fn kind(
    change: &mut Change,
    issue: &ReadableIssue,
    input: &Publish,
) -> ApiResult<MessageKind> {
    match (input.comment_id, input.run_id) {
        (None, None) => Ok(MessageKind::IssueSent),
        (Some(id), None) => issues::find_comment(&mut *change.tx, issue, id)
            .await
            .map(|_| MessageKind::CommentAdded),
        (None, Some(id)) => {
            let run = change.member.run(&mut *change.tx, id).await?;
            let on_task = run
                .content
                .as_ref()
                .is_some_and(|content| content.issue_id == Some(issue.id));
            if !on_task || run.status.is_live() {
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

/// The receiver, and a recipient for each message: none for a channel's.
async fn destination(
    change: &mut Change,
    input: &Publish,
) -> ApiResult<(Uuid, Vec<Option<String>>)> {
    let people: BTreeSet<_> = input
        .recipient_user_ids
        .iter()
        .map(|id| id.to_string())
        .collect();
    let noun = match (input.channel_id, input.receiver_id, people.len()) {
        (Some(_), None, 0) => "Channel",
        (None, Some(_), 1..=MAX_RECIPIENTS) => "Receiver",
        _ => {
            return Err(ApiError::invalid(
                "channelId",
                format!(
                    "is needed, or else receiverId with 1 to {MAX_RECIPIENTS} recipientUserIds"
                ),
            ));
        }
    };
    let receiver = sqlx::query!(
        r#"SELECT id, enabled, ARRAY(SELECT user_id FROM known_recipients WHERE receiver_id = r.id) AS "linked!" FROM receivers r
           WHERE company_id = $1 AND plugin_id IS NULL AND id = coalesce($2, (SELECT receiver_id FROM channels WHERE id = $3))"#,
        change.member.company_id(),
        input.receiver_id,
        input.channel_id,
    );
    let receiver = receiver
        .fetch_optional(&mut *change.tx)
        .await?
        .ok_or_else(|| ApiError::not_found(noun))?;
    if !receiver.enabled {
        return Err(ErrorCode::Unsupported.because("This receiver is disabled"));
    }
    if let Some(stranger) = people.iter().find(|id| !receiver.linked.contains(id)) {
        return Err(ErrorCode::NotLinked.because(format!(
            "{stranger} is not a member who has linked an identity with this receiver"
        )));
    }
    Ok((
        receiver.id,
        if people.is_empty() {
            vec![None]
        } else {
            people.into_iter().map(Some).collect()
        },
    ))
}

/// Ends in a `WHERE` clause on deliveries `d`.
fn select(member: &Member) -> QueryBuilder<Postgres> {
    let mut query = QueryBuilder::new(
        "SELECT d.id, d.receiver_id, r.name AS receiver_name, c.address AS channel, recipient_user_id, d.kind, task.id AS issue_id,
             task.identifier AS issue_identifier, d.status, attempts, problem, d.created_at,
             CASE d.status WHEN 'pending' THEN greatest(due_at, free_at) END AS next_attempt_at
         FROM deliveries d JOIN receivers r ON r.id = d.receiver_id LEFT JOIN channels c ON c.id = channel_id
         LEFT JOIN LATERAL (SELECT id, identifier FROM ",
    );
    member.push_relation(&mut query, "readable_issues");
    query
        .push(" WHERE id = d.issue_id OFFSET 0) task ON true WHERE d.company_id = ")
        .push_bind(member.company_id());
    query
}

async fn page(
    caller: &Caller,
    mut query: QueryBuilder<Postgres>,
    window: Window<Age>,
) -> ApiResult<Page<Delivery>> {
    query
        .push(" AND (d.created_at, d.id) < (")
        .push_bind(window.after.time())
        .push(", ")
        .push_bind(window.after.id());
    query
        .push(") ORDER BY d.created_at DESC, d.id DESC LIMIT ")
        .push_bind(window.fetch)
        .push(" OFFSET ")
        .push_bind(window.offset);
    let deliveries = query.build_query_as().fetch_all(caller.pool()).await?;
    Ok(window.page(deliveries, |delivery: &Delivery| {
        Age::new(delivery.created_at, delivery.id)
    }))
}

pub async fn list_publications(caller: &Caller, input: ListOnIssue) -> ApiResult<Page<Delivery>> {
    let issue = caller.issue(&input.id).await?;
    let mut query = select(issue.member());
    query
        .push(" AND publication_id IS NOT NULL AND d.issue_id = ")
        .push_bind(issue.id);
    page(
        caller,
        query,
        Window::newest(input.limit, input.offset, &input.cursor)?,
    )
    .await
}

pub async fn list_deliveries(caller: &Caller, input: ListDeliveries) -> ApiResult<Page<Delivery>> {
    let mut query = select(&caller.member(input.company_id, Need::Admin)?);
    if let Some(status) = input.status {
        query.push(" AND d.status = ").push_bind(status);
    }
    page(
        caller,
        query,
        Window::newest(input.limit, input.offset, &input.cursor)?,
    )
    .await
}

pub async fn retry_delivery(caller: &Caller, RecordPath { id }: RecordPath) -> ApiResult<Done> {
    let company_id = sqlx::query_scalar!("SELECT company_id FROM deliveries WHERE id = $1", id)
        .fetch_optional(caller.pool())
        .await?;
    let mut change = caller
        .change_holding(company_id, "Delivery", Lock::Shared, Need::Admin)
        .await?;
    let retried = sqlx::query!(
        "UPDATE deliveries SET status = 'pending', due_at = now(), attempts = CASE status WHEN 'failed' THEN 0 ELSE attempts END,
             failures = CASE status WHEN 'failed' THEN 0 ELSE failures END
         WHERE id = $1 AND status IN ('pending', 'failed')",
        id
    );
    if retried.execute(&mut *change.tx).await?.rows_affected() == 0 {
        return Err(ErrorCode::AlreadyDecided
            .because("Only a message that is waiting or has failed can be tried again"));
    }
    change.audit("delivery.retried", id, json!({}));
    change.commit().await?;
    Ok(Done::OK)
}
