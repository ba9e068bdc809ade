//! A receiver's channels, with what each subscribes to.

use std::collections::BTreeSet;

use foldback_model::{
    ApiError, ApiResult, Channel, Done, ErrorCode, MessageKind, PutChannel, RecordPath,
};
use serde_json::json;
use uuid::Uuid;

use super::receivers::change_receiver;
use crate::Caller;
use crate::access::{Change, Lock, Need};

const MAX_CHANNELS: usize = 100;

pub async fn put_channel(caller: &Caller, input: PutChannel) -> ApiResult<Channel> {
    let (mut change, receiver) = change_receiver(caller, input.id, Need::Admin).await?;
    if receiver
        .channels
        .iter()
        .filter(|channel| channel.address != *input.address)
        .count()
        >= MAX_CHANNELS
    {
        return Err(
            ErrorCode::TooMany.because(format!("A receiver has at most {MAX_CHANNELS} channels"))
        );
    }
    let channel = save(&mut change, &input).await?;
    change.commit().await?;
    Ok(channel)
}

pub(crate) async fn save(change: &mut Change, input: &PutChannel) -> ApiResult<Channel> {
    if input
        .events
        .iter()
        .any(|event| !MessageKind::EVENTS.contains(event))
    {
        return Err(ApiError::invalid(
            "events",
            format!(
                "must be among {}",
                MessageKind::EVENTS
                    .map(|event| event.to_string())
                    .join(", ")
            ),
        ));
    }
    let events = Vec::from_iter(BTreeSet::from_iter(input.events.iter().copied()));
    let channel = sqlx::query_as!(
        Channel,
        r#"INSERT INTO channels AS c (company_id, receiver_id, address, events, digest, digest_hour, next_digest_at)
           VALUES ($1, $2, $3, $4, $5, $6, next_digest($5, $6))
           ON CONFLICT (receiver_id, address) DO UPDATE SET events = $4, digest = $5, digest_hour = $6, next_digest_at = excluded.next_digest_at,
               digested_at = CASE WHEN c.digest IS NULL THEN now() ELSE c.digested_at END
           RETURNING id, receiver_id, address, events AS "events: Vec<MessageKind>", digest, digest_hour, next_digest_at"#,
        change.member.company_id(),
        input.id,
        &*input.address,
        &events as &[MessageKind],
        input.digest as _,
        input.digest_hour.map_or(PutChannel::DEFAULT_DIGEST_HOUR, |hour| hour.get()),
    )
    .fetch_one(&mut *change.tx)
    .await?;
    change.audit(
        "channel.saved",
        channel.id,
        json!({ "receiverId": input.id, "events": events, "digest": input.digest }),
    );
    Ok(channel)
}

pub async fn delete_channel(caller: &Caller, RecordPath { id }: RecordPath) -> ApiResult<Done> {
    let mut change = change_channel(caller, id).await?;
    sqlx::query!("DELETE FROM channels WHERE id = $1", id)
        .execute(&mut *change.tx)
        .await?;
    change.audit("channel.deleted", id, json!({}));
    change.commit().await?;
    Ok(Done::OK)
}

pub async fn send_digest(caller: &Caller, RecordPath { id }: RecordPath) -> ApiResult<Done> {
    let mut change = change_channel(caller, id).await?;
    let queued = sqlx::query!(
        "INSERT INTO deliveries (company_id, receiver_id, channel_id, kind, since)
         SELECT company_id, receiver_id, id, 'digest', now() - CASE digest WHEN 'weekly' THEN interval '7 days' ELSE '1 day' END
         FROM channels WHERE id = $1 AND receiver_id IN (SELECT id FROM live_receivers)",
        id,
    )
    .execute(&mut *change.tx)
    .await?;
    if queued.rows_affected() == 0 {
        return Err(ErrorCode::Unsupported.because("This receiver is disabled"));
    }
    change.audit("channel.digest_requested", id, json!({}));
    change.commit().await?;
    Ok(Done::OK)
}

async fn change_channel(caller: &Caller, id: Uuid) -> ApiResult<Change> {
    let company_id = sqlx::query_scalar!("SELECT company_id FROM channels WHERE id = $1", id)
        .fetch_optional(caller.pool())
        .await?;
    caller
        .change_holding(company_id, "Channel", Lock::Exclusive, Need::Admin)
        .await
}
