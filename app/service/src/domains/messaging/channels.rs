//! A receiver's channels, with what each subscribes to.

use foldback_model::messaging::{Channel, MessageKind, PutChannel, Receiver, SendDigest};
use foldback_model::{ApiError, ApiResult, ChannelId, Done, ErrorCode, Event, RecordPath};
use uuid::Uuid;

use super::receivers::{self, change_receiver};
use crate::kernel::idempotency::{self, Claim};
use crate::kernel::{Caller, Change, Lock, Permission};

const MAX_CHANNELS: usize = 100;

pub async fn add_channel(caller: &Caller, input: PutChannel) -> ApiResult<Channel> {
    let (change, receiver) = change_receiver(caller, input.id, Permission::Admin).await?;
    let address: &str = &input.address;
    let mut channels = receiver.channels.iter();
    if channels.any(|channel| channel.address == address) {
        let problem = format!("There is a channel {address} already. Edit that one instead.");
        return Err(ErrorCode::AlreadyExists.because(problem));
    }
    save_and_commit(change, &receiver, &input).await
}

pub async fn put_channel(caller: &Caller, input: PutChannel) -> ApiResult<Channel> {
    let (change, receiver) = change_receiver(caller, input.id, Permission::Admin).await?;
    save_and_commit(change, &receiver, &input).await
}

async fn save_and_commit(
    mut change: Change,
    receiver: &Receiver,
    input: &PutChannel,
) -> ApiResult<Channel> {
    let other_channels = receiver
        .channels
        .iter()
        .filter(|channel| channel.address != *input.address);
    if other_channels.count() >= MAX_CHANNELS {
        return Err(
            ErrorCode::TooMany.because(format!("A receiver has at most {MAX_CHANNELS} channels"))
        );
    }
    let channel = save(&mut change, input).await?;
    change.commit().await?;
    Ok(channel)
}

/// Adds the channel, or replaces the one with the same address.
pub(crate) async fn save(change: &mut Change, input: &PutChannel) -> ApiResult<Channel> {
    let events = checked_events(&input.events)?;
    let digest_hour = input
        .digest_hour
        .map_or(PutChannel::DEFAULT_DIGEST_HOUR, |hour| hour.get());
    let channel = sqlx::query_as!(
        Channel,
        r#"INSERT INTO channels AS c (company_id, receiver_id, address, events, digest, digest_hour, next_digest_at)
           VALUES ($1, $2, $3, $4, $5, $6, next_digest($5, $6))
           ON CONFLICT (receiver_id, address) DO UPDATE
           SET events = $4, digest = $5, digest_hour = $6, next_digest_at = excluded.next_digest_at,
               digested_at = CASE WHEN c.digest IS NULL THEN now() ELSE c.digested_at END
           RETURNING id, receiver_id, address, events AS "events: Vec<MessageKind>", digest, digest_hour,
               next_digest_at"#,
        change.company_id() as _,
        input.id as _,
        &*input.address,
        &events as _,
        input.digest as _,
        digest_hour,
    )
    .fetch_one(&mut *change.tx)
    .await?;
    change.emit(Event::ChannelSaved {
        id: channel.id,
        receiver_id: input.id,
        events,
        digest: input.digest,
    });
    Ok(channel)
}

/// Sorted, and without repeats.
fn checked_events(wanted: &[MessageKind]) -> ApiResult<Vec<MessageKind>> {
    let all_are_events = wanted.iter().all(|kind| MessageKind::EVENTS.contains(kind));
    if !all_are_events {
        let names = MessageKind::EVENTS.map(|kind| kind.to_string());
        return Err(ApiError::invalid(
            "events",
            format!("must be among {}", names.join(", ")),
        ));
    }
    let mut events = wanted.to_vec();
    events.sort();
    events.dedup();
    Ok(events)
}

pub async fn delete_channel(caller: &Caller, path: RecordPath<ChannelId>) -> ApiResult<Done> {
    let mut change = change_channel(caller, path.id).await?;
    sqlx::query!("DELETE FROM channels WHERE id = $1", path.id as _)
        .execute(&mut *change.tx)
        .await?;
    change.emit(Event::ChannelDeleted { id: path.id });
    change.commit().await?;
    Ok(Done::OK)
}

pub async fn send_digest(caller: &Caller, input: SendDigest) -> ApiResult<Done> {
    let mut change = change_channel(caller, input.id).await?;
    let scope = ("digest", Some(input.id.uuid()));
    let key = &input.idempotency_key;
    let claim = idempotency::claim::<Uuid>(&mut change.tx, caller, scope, key, &input).await?;
    if let Claim::Replay(_) = claim {
        change.discard().await?;
        return Ok(Done::OK);
    }
    let queued = sqlx::query!(
        "INSERT INTO deliveries (company_id, receiver_id, channel_id, kind, since)
         SELECT company_id, receiver_id, id, 'digest',
             now() - CASE digest WHEN 'weekly' THEN interval '7 days' ELSE '1 day' END
         FROM channels WHERE id = $1 AND receiver_id IN (SELECT id FROM live_receivers)",
        input.id as _,
    )
    .execute(&mut *change.tx)
    .await?;
    if queued.rows_affected() == 0 {
        return Err(receivers::disabled());
    }
    change.emit(Event::DigestRequested { id: input.id });
    change.commit().await?;
    Ok(Done::OK)
}

/// Begins a change in the channel's company.
async fn change_channel(caller: &Caller, id: ChannelId) -> ApiResult<Change> {
    let company_id = sqlx::query_scalar!("SELECT company_id FROM channels WHERE id = $1", id as _)
        .fetch_optional(caller.pool())
        .await?;
    caller
        .change_holding(company_id, "Channel", Lock::Exclusive, Permission::Admin)
        .await
}
